"""Metrics with a parameter, such as the recall at 1% of false alarms."""
