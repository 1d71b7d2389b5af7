"""Metric declarations: one formula tree for each metric."""
