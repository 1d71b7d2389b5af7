"""Formulas as expression trees, and their traversals: exact value, array value, worked steps, notation."""
