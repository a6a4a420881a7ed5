"""The nouns that belong to one kind of question."""
