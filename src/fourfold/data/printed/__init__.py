"""Tables that were laid out to be read by people."""
