"""The nouns that every floor shares. No statistics, input or wording."""
