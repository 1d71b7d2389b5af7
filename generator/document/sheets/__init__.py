"""A workbook whose formulas recompute the metrics from the confusion matrix."""
