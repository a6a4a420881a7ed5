"""From the rows of any source to a sample and its ledger."""
