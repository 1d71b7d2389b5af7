"""The stylesheet and the script of HTML pages."""
