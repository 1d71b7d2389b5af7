"""The validated data that the readers pass to the analysis."""
