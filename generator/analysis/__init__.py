"""Computes every number that a report shows, selects the findings, and serialises `metrics.json`."""
