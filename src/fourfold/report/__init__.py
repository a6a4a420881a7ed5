"""A result's plain data as blocks of words and tables, and a writer for each format."""
