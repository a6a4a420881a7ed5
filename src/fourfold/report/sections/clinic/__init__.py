"""What the clinical and agreement vocabularies say that the default one does not."""
