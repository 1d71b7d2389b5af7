"""A Document as web pages."""
