"""What is said of a classifier in use."""
