"""A look at a file before anything is asked of it: its columns, first rows and labels."""
