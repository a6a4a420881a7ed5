"""From a sample to findings: every judgement, and no wording."""
