"""The page's colours, for Word and Excel."""

INK, MUTED, BLUE, RULE, WASH = "1C2733", "4B5764", "0069A4", "D3D9DF", "F4F7F9"
TONES = {"pass": "E8F2F8", "fail": "F5EBF0", "doubt": "F5EBF0", "open": "FDF5E3"}
# By row and column of a matrix, the headings being at 0.
CELLS = {(1, 1): "D6E8F3", (1, 2): "FBEFD6", (2, 1): "EADBE3", (2, 2): "EEF1F4"}
FONT = "Calibri"
