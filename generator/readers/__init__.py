"""Readers that convert files and arrays to a validated Study."""
