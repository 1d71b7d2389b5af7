"""The content of a report: builds format-neutral nodes from an analysis and a translator."""
