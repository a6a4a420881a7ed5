"""From an alert rate to a true rate, through a validation."""
