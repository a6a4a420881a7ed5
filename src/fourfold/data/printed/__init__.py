"""Confusion matrices as books and programs print them: counts under their labels."""
