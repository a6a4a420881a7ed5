"""The mathematics: counts, metrics, intervals and tests. No input, output or sentences."""
