"""The selection of one matrix from a file that contains several."""

from collections.abc import Sequence

from ...errors import AmbiguousInputError, Resolution, quote_value
from .. import names
from ..cells import is_number
from ..formats.table import Table
from .grid import Grid

_MAX_RESOLUTIONS = 12


def select_matrix(matrices: Sequence[Grid], table: Table) -> Grid:
    """Return the one of `matrices` that `--matrix` names, or the best labelled if they are all equal."""
    selector = table.context.options.matrix
    if selector is None and all(_is_duplicate(grid, matrices[0]) for grid in matrices):
        return max(matrices, key=lambda grid: (len(grid.row_roles), bool(grid.row_labels)))
    matches = _match_selector(matrices, selector) if selector else []
    if len(matches) != 1:
        raise _build_selection_error(matrices, selector, table)
    table.context.add_note("matrix", i=matrices.index(matches[0]) + 1, n=len(matrices))
    return matches[0]


def _is_duplicate(first: Grid, second: Grid) -> bool:
    """Return whether two grids have equal cells and do not contradict each other's orientation."""
    return first.cells == second.cells and len(first.row_roles | second.row_roles) < 2


def _match_selector(matrices: Sequence[Grid], selector: str) -> list[Grid]:
    """Return the `matrices` that `selector` matches by number, else by title, else by part of a heading."""
    for number, grid in enumerate(matrices, 1):
        if str(number) == selector:
            return [grid]
    normalized_selector = names.normalize_name(selector)
    title_matches = [grid for grid in matrices if names.normalize_name(grid.title) == normalized_selector]
    if title_matches:
        return title_matches
    return [grid for grid in matrices if normalized_selector in names.normalize_name(_join_heading(grid))]


def _join_heading(grid: Grid) -> str:
    return " ".join(cell for row in grid.rows_above for cell in row.cells if not is_number(cell))


def _build_selection_error(
    matrices: Sequence[Grid], selector: str | None, table: Table
) -> AmbiguousInputError:
    message = f"the file contains {len(matrices)} matrices"
    if selector:
        message += f", and --matrix {quote_value(selector)} doesn't match exactly one"
    resolutions = [
        Resolution({"matrix": str(number)}, f"({_describe_matrix(grid, table)})")
        for number, grid in enumerate(matrices[:_MAX_RESOLUTIONS], 1)
    ]
    return AmbiguousInputError(table.name, f"{message}.", resolutions)


def _describe_matrix(grid: Grid, table: Table) -> str:
    first_cells = " ".join(grid.cells[0][:3])
    details = [grid.title, f"{table.row_unit} {grid.lines[0]}", f"starting {first_cells}"]
    return ", ".join(filter(None, details))
