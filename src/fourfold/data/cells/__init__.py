"""What the text of a cell means: a label or a number."""
