"""One module for each question that fourfold answers."""
