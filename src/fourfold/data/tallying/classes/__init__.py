"""From rows to a sample of any number of classes."""
