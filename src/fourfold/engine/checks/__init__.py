"""The guards: whether the data are what they were taken for, and what that withholds."""
