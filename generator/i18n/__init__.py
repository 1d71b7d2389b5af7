"""Localised text: message catalogs, translation, Markdown parsing and fonts."""
