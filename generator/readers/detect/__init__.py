"""Detection of a Table's structure: its layout, its header, and the role of each row and column."""
