"""What the handout and the slides say, for a reader who decides and knows no metrics."""
