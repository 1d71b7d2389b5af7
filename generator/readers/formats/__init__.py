"""Readers that expose each file format or Python object as a Table of cells."""
