"""The cost of misclassifying each row, where `--cost` names a column."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ...config.option_parsers import parse_number_or_nan
from ...config.options import ReadOptions
from ...data.arrays import IntArray
from ...data.evaluation import ColumnCosts
from ...errors import InputError, quote_value
from .samples import Samples

_CURRENCY_MARKS = re.compile(r"(?i)[\s$€£¥₩円원]|^rp\.?")
# 1.500 is a decimal or a number with a thousands separator, whereas 1.500.000 and 1.500,25 are the latter.
_AMBIGUOUS_AMOUNT = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_DOT_GROUPED_AMOUNT = re.compile(r"[1-9]\d{0,2}(?:(?:\.\d{3}){2,}(?:,\d+)?|\.\d{3},\d+)")


def read_column_costs(
    samples: Samples, actual: IntArray, positive_index: int | None, options: ReadOptions
) -> ColumnCosts | None:
    """Return the costs in the columns that `--cost` names, or None if it names none.

    Only the rows that can incur a cost need one: `fn` is read from the positive rows, and `fp` from the rest.
    """
    if not options.cost_columns or positive_index is None:
        return None
    if not samples.schema.costs:
        message = "--cost names a column, which needs a table with one row for each sample."
        raise InputError(samples.name, message, "Give numbers, as in --cost fp=1,fn=20.")
    values = np.zeros(len(actual))
    name_by_class = {}
    for outcome, name in zip(options.cost_columns, samples.schema.costs, strict=True):
        class_index = positive_index if outcome == "fn" else 1 - positive_index
        is_used = actual == class_index
        column = samples.get_cost_column(name)
        used_codes, code_of_row = np.unique(column.codes[is_used], return_inverse=True)
        cells = [column.values[code] for code in used_codes.tolist()]
        values[is_used] = np.array(_parse_cells(cells, name, samples.name))[code_of_row]
        is_invalid = ~(np.isfinite(values) & (values >= 0))
        if is_invalid.any():
            raise InputError(
                samples.locate_first_row(is_invalid),
                f"column {quote_value(name)} has no valid cost in this row.",
                f"Give a number of at least 0 in every row that can be an {outcome.upper()}.",
            )
        name_by_class[class_index] = name
    return ColumnCosts(values, name_by_class)


def _parse_cells(cells: Sequence[str], column_name: str, location: str) -> list[float]:
    """Return the amount in each of `cells`, or NaN. An amount may have separators and a currency sign."""
    texts = [_CURRENCY_MARKS.sub("", unicodedata.normalize("NFKC", cell)) for cell in cells]
    dotted_texts = [text for text in texts if "." in text]
    if any(map(_DOT_GROUPED_AMOUNT.fullmatch, dotted_texts)):
        texts = [text.replace(".", "").replace(",", ".") for text in texts]
    elif dotted_texts and all(map(_AMBIGUOUS_AMOUNT.fullmatch, dotted_texts)):
        raise InputError(
            location,
            f"can't determine whether the point in {quote_value(dotted_texts[0])}, in column "
            f"{quote_value(column_name)}, separates thousands or decimals.",
            "Save the amounts without thousands separators, or with a fourth decimal place.",
        )
    return [parse_number_or_nan(text) for text in texts]
