"""What the process tells its caller. Only a rule that failed may give 1."""

DONE, FAILED, BAD_INPUT, UNSETTLED, INTERNAL_ERROR, INTERRUPTED = 0, 1, 2, 3, 70, 130
