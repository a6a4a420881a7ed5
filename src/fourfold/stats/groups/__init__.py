"""The same statistics for many groups at once."""
