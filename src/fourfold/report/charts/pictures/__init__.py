"""From a chart to a picture: on an Axes, in a page, or in a file."""
