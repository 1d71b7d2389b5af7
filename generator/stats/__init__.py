"""Variances, intervals, tests, rankings and calibration, on arrays. No metric is known here by name."""
