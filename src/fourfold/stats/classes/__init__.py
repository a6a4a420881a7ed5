"""Averages over any number of classes, and their intervals."""
