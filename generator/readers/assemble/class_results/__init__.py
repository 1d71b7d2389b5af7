"""From a classification report or one-vs-rest tables to each class's exact counts."""
