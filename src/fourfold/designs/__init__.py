"""How the cases were sampled, which decides every interval."""
