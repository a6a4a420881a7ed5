"""Word and Excel files. Their libraries load only when one is written."""
