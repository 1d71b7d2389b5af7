"""Charts as plain data, and one matplotlib drawing function for each chart type."""
