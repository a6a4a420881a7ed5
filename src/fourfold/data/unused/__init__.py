"""The columns that no option names, where they change what the named ones mean."""
