"""`fourfold app`: forms in a browser. It calls `api`, and shows the report's own blocks."""
