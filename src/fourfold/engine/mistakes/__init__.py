"""Which cases a classifier got wrong."""
