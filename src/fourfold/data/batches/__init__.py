"""Cases that come in batches, counted as they come."""
