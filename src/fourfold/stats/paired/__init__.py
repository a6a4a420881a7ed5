"""Differences between two classifiers on the same cases."""
