"""One module for each question that fourfold answers, and the results they return."""
