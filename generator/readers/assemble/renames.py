"""Renaming of predictions by `--map`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...errors import InputError, quote_value, suggest_choice
from ..cells import parse_label
from ..context import ReadContext
from .label_sets import join_label_set, split_label_set
from .samples import Samples


def parse_renames(sample_sets: Sequence[Samples], context: ReadContext) -> dict[str, str]:
    """Return the new label for each old label in `--map`.

    Raises:
        InputError: An old label occurs in no prediction and no score column's name, so it is probably a typo.
    """
    renames = {}
    for assignment in context.options.map:
        # The first character belongs to the old label, even if it is "=".
        separator_index = assignment.index("=", 1)
        renames[parse_label(assignment[:separator_index])] = parse_label(assignment[separator_index + 1 :])
    if renames:
        _validate_renames(renames, sample_sets)
        context.add_note("mapped", pairs=tuple(f"{old}={new}" for old, new in renames.items()))
    return renames


def rename_predictions(samples: Samples, renames: Mapping[str, str]) -> Samples:
    """Return `samples` with `renames` applied to the predictions, and to a matrix's predicted-only labels."""
    # Stored counts were renamed when they were first read.
    if not renames or samples.stored_model_name:
        return samples

    def rename_cell(cell: str) -> str:
        return join_label_set(renames.get(label, label) for label in split_label_set(cell))

    renamed_columns = {}
    for name in samples.schema.predicted:
        column = samples.batch.text_columns[name]
        renamed_columns[name] = column.rename_values(map(rename_cell, column.values))
    actual_labels = set(samples.actual_column.values)
    matrix_labels = tuple(
        label if label in actual_labels else renames.get(label, label) for label in samples.matrix_labels
    )
    return replace(samples.with_text_columns(renamed_columns), matrix_labels=matrix_labels)


def _validate_renames(renames: Mapping[str, str], sample_sets: Sequence[Samples]) -> None:
    predicted_cells: set[str] = set()
    score_names: list[str] = []
    for samples in sample_sets:
        for name in samples.schema.predicted:
            predicted_cells.update(samples.batch.text_columns[name].values)
        score_names += samples.schema.scores

    # A label can also be a substring: of a list of labels, a tag sequence or a column name.
    texts = [*predicted_cells, *score_names]
    for old_label in renames:
        if old_label not in predicted_cells and not any(old_label in text for text in texts):
            raise InputError(
                sample_sets[0].name,
                f"--map renames {quote_value(old_label)}, which is not among the predictions.",
                suggest_choice(old_label, sorted(predicted_cells)),
            )
