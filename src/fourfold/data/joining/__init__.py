"""The truth from one source and the answers from another, matched by id."""
