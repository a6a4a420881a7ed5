"""The rows that a classifier got wrong, as a frame or a file."""
