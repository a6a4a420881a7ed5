"""Reading a source again, for the rows that a classifier got wrong."""
