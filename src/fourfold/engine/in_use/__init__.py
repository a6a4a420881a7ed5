"""Following a classifier in use."""
