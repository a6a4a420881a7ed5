"""The mathematics of the four counts."""
