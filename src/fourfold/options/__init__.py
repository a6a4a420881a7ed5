"""What a user can ask for: one table of options, and one of commands."""
