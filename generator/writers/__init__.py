"""One writer for each output format, and the atomic update of the output directory."""
