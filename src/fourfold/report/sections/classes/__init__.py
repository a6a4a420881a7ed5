"""The sections of a report on any number of classes."""
