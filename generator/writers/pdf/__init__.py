"""PDFs and figure files, compiled by Typst."""
