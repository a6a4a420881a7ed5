"""The mathematics of scores and probabilities."""
