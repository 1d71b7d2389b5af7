"""Cells that hold several labels: lists, indicator vectors, or labels joined by a separator."""

from collections.abc import Iterable, Mapping, Sequence

from ...data.column import Column
from ...errors import InputError, quote_value
from ..cells import is_fraction, parse_label
from ..context import ReadContext
from ..detect.list_cells import parse_list
from .samples import Samples

# The items of each distinct value of a column.
type ItemLists = list[list[str]]

# Joins the labels of a set into one cell during assembly. No label contains a NUL.
_LABEL_SEPARATOR = "\0"
_TRUE_INDICATORS = ("1", "True")
_INDICATORS = ("0", "False", *_TRUE_INDICATORS)
# The number of distinct lists that are inspected for scores.
_MAX_INSPECTED_LISTS = 100


def split_label_set(cell: str) -> list[str]:
    """Return the labels in a normalized cell. A single label gives a list of one."""
    return cell.split(_LABEL_SEPARATOR) if cell else []


def join_label_set(labels: Iterable[str]) -> str:
    """Return the normalized cell that holds `labels`."""
    return _LABEL_SEPARATOR.join(labels)


def normalize_label_sets(sample_sets: Sequence[Samples], context: ReadContext) -> tuple[list[Samples], bool]:
    """Return `sample_sets` with normalized label cells, and whether any of them is multi-label."""
    normalized_sets = []
    has_multilabel_input = False
    for samples in sample_sets:
        normalized_samples, is_multilabel = _normalize_label_columns(samples, context)
        normalized_sets.append(normalized_samples)
        has_multilabel_input |= is_multilabel

    options = context.options
    if has_multilabel_input and (options.ordinal or options.positive or options.background):
        message = (
            "--ordinal, --positive and --background need one label a sample, but the data is multi-label."
        )
        raise InputError(sample_sets[0].name, message, "Omit these options.")
    return normalized_sets, has_multilabel_input


def _normalize_label_columns(samples: Samples, context: ReadContext) -> tuple[Samples, bool]:
    """Return `samples` with normalized label cells, and whether they are multi-label."""
    separator = context.options.multilabel
    columns = {name: samples.batch.text_columns[name] for name in samples.schema.label_columns}
    lists_by_column = {name: lists for name, column in columns.items() if (lists := _parse_lists(column))}
    if not separator and not lists_by_column:
        return samples, False
    _reject_score_lists(lists_by_column, samples.name)
    are_indicators = _is_indicator_matrix([*lists for lists in lists_by_column.values()])
    if are_indicators:
        context.add_note("indicators")

    label_sets: dict[str, ItemLists] = {}
    for name, column in columns.items():
        if name not in lists_by_column:
            item_lists = [value.split(separator) if separator else [value] for value in column.values]
            label_sets[name] = [_clean_labels(items) for items in item_lists]
        elif are_indicators:
            label_sets[name] = [_decode_indicators(items) for items in lists_by_column[name]]
        else:
            label_sets[name] = [_clean_labels(items) for items in lists_by_column[name]]

    # Lists that all have exactly one label are single-label data.
    is_multilabel = bool(separator) or any(
        len(labels) != 1 for name in lists_by_column for labels in label_sets[name]
    )
    if is_multilabel:
        context.add_note("multilabel")
    normalized_columns = {
        name: column.rename_values(map(join_label_set, label_sets[name])) for name, column in columns.items()
    }
    return samples.with_text_columns(normalized_columns), is_multilabel


def _clean_labels(items: Iterable[str]) -> list[str]:
    """Return the distinct, non-empty labels among `items`, sorted."""
    return sorted({parse_label(item) for item in items} - {""})


def _decode_indicators(indicators: Sequence[str]) -> list[str]:
    """Return the indices of the true `indicators`, as labels."""
    return [str(index) for index, indicator in enumerate(indicators) if indicator in _TRUE_INDICATORS]


def _reject_score_lists(lists_by_column: Mapping[str, ItemLists], location: str) -> None:
    for name, lists in lists_by_column.items():
        if any(is_fraction(item) for items in lists[:_MAX_INSPECTED_LISTS] for item in items):
            message = f"column {quote_value(name)} holds lists of scores, not labels."
            raise InputError(location, message, "Give them as scores.")


def _parse_lists(column: Column) -> ItemLists | None:
    """Return the items of each value of `column`, or None unless every non-empty value is a collection."""
    lists = []
    for value in column.values:
        items = parse_list(value)
        if items is None:
            return None
        lists.append(items)
    return lists if any(column.values) else None


def _is_indicator_matrix(lists: ItemLists) -> bool:
    """Return whether all `lists` have the same length, of at least 2, and hold only 0 and 1.

    Lists of labels would neither repeat a label nor be so regular.
    """
    lengths = {len(items) for items in lists}
    if len(lengths) != 1 or lengths.pop() < 2:
        return False
    return all(item in _INDICATORS for items in lists for item in items)
