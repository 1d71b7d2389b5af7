"""Size limits, set well above real use. Input that exceeds one is rejected before it exhausts memory."""

from collections.abc import Iterable

from ..errors import InputError, quote_value

MAX_CLASSES = 25_000
MAX_ORDINAL_CLASSES = 1_000
MAX_SAMPLES = 10**15
MAX_MODELS = 20
MAX_TEST_SETS = 100
MAX_PERIODS = 400
# The number of models times the number of test sets or periods.
MAX_RESULTS = 1_200
MAX_GROUPS = 500
# The number of groups times the number of classes.
MAX_GROUP_CLASS_PAIRS = 150_000
MAX_COLUMNS = 100_000
MAX_SHEET_CELLS = 50_000_000
# The uncompressed size.
MAX_WORKBOOK_BYTES = 1_000_000_000

# Lengths are in characters.
MAX_LABEL_LENGTH = 500
MAX_LINE_LENGTH = 50_000_000
MAX_PRINTOUT_LENGTH = 30_000_000


def build_class_limit_error(location: str) -> InputError:
    """Return the error for input at `location` that has more than `MAX_CLASSES` distinct labels."""
    return InputError(
        location,
        f"the number of distinct labels exceeds the limit of {MAX_CLASSES:,} classes.",
        "Check that --actual and --predicted name columns of labels, not ids or scores.",
    )


def validate_text_length(texts: Iterable[str], noun: str, location: str) -> None:
    """Raise InputError if one of `texts` exceeds `MAX_LABEL_LENGTH`. The message calls the text `noun`."""
    longest_text = max(texts, key=len, default="")
    if len(longest_text) > MAX_LABEL_LENGTH:
        raise InputError(
            location,
            f"the {noun} {quote_value(longest_text)} has {len(longest_text):,} characters, "
            f"which is longer than the limit of {MAX_LABEL_LENGTH}.",
            "Check that the column contains labels, not free text.",
        )
