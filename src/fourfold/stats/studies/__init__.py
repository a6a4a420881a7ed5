"""Rates that vary from one study to the next."""
