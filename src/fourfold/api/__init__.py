"""The public functions and results: the only place that knows all the steps."""
