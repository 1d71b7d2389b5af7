"""The class counts and class sizes at which the content of a report changes."""

# Up to this many classes, each class's section shows the full confusion matrix.
MAX_CLASSES_FULL_MATRIX = 12
# Up to this many classes, one figure can show all of them.
MAX_CLASSES_PER_FIGURE = 30
# Above this many classes, a report is split into pages on screen and shortened in print.
MAX_CLASSES_PER_PAGE = 100
# A class needs this many samples to be reported as the weakest.
MIN_SUPPORT_TO_RANK = 10
