"""Charts, drawn once with Matplotlib for both the HTML report and `result.plot`."""
