"""Finding scikit-learn's `classification_report` and one-vs-rest tables in an input."""
