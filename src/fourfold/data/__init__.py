"""Files, frames and arrays, reduced to a tally with a ledger of every row."""
