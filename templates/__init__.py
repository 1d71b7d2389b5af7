"""The templates of each output format, and the message catalogs."""
