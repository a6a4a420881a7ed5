"""The checks on whether an answer could mislead."""
