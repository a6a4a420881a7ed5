"""The methods: a paragraph for a paper, and the command that reproduces the run."""
