"""The measures that were asked for by name, and the thresholds that give them."""
