"""`evaluate_classes` and its result."""
