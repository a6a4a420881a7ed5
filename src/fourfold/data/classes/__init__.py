"""From rows of any number of classes to a sample."""
