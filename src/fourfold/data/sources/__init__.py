"""One `Source` for each format and each kind of data in memory. `formats` picks among them."""
