"""One module for each type of findings, with its `OUTLINE`."""
