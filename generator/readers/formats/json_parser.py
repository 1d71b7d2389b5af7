"""Parsing of JSON text, with errors that name the line."""

import json

from ...errors import InputError
from .table import RowUnit, format_row_location

type JsonValue = str | int | float | bool | JsonArray | JsonObject | None
type JsonArray = list[JsonValue]
type JsonObject = dict[str, JsonValue]

SUPPORTED_SHAPES_HINT = (
    'Save a list of records, {"y_true": [...], "y_pred": [...]}, or {"labels": [...], "matrix": [[...]]}.'
)


def parse_json(text: str, name: str, first_line_number: int = 1) -> JsonValue:
    """Return the value in `text`, which starts at `first_line_number` of the file `name`."""
    try:
        value: JsonValue = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            format_row_location(name, RowUnit.LINE, first_line_number + error.lineno - 1),
            f"invalid JSON ({error.msg.lower()}, column {error.colno}).",
            "If the file is truncated, save it again. "
            "JSON needs double quotes, and no comma after the last item.",
        ) from None
    except RecursionError, ValueError:
        raise build_json_limit_error(name) from None
    return value


def build_json_limit_error(name: str) -> InputError:
    """Return the error for a file `name` that exceeds Python's limit on recursion or on integer digits."""
    message = "the JSON exceeds the limit of about 1,000 nesting levels or 4,300 digits in a number."
    return InputError(name, message, SUPPORTED_SHAPES_HINT)
