"""`true_rate`: its function, its two inputs and its result."""
