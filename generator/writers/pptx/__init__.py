"""The slides, as a PowerPoint file with native text, tables and charts."""
