"""Looks up a report's figure by the `kind` that the Python interface uses."""

from collections.abc import Sequence

from ..errors import InputError, format_values, quote_value, suggest_choice
from ..figures.charts import Chart
from ..figures.style import ChartStyle
from .context import ReportContext
from .layout import Medium
from .model_contexts import list_model_contexts
from .nodes import FigureNode, walk_blocks
from .sections.registry import SectionScope, select_sections
from .title_block import build_titled_document

# The kind of any other figure is its file name in the paper kit.
_KINDS_BY_FILE_NAME = {
    "confusion-matrix": "matrix",
    "roc-curve": "roc",
    "roc-curves": "roc",
    "pr-curve": "pr",
    "pr-curves": "pr",
    "reliability": "calibration",
    "calibration-curves": "calibration",
    "decision-curve": "decision",
    "decision-curves": "decision",
}


def find_chart(
    context: ReportContext, kind: str, model_name: str | None, test_set_name: str | None = None
) -> tuple[Chart, ChartStyle]:
    """Return the chart `kind` and its style. It is of the named result if that has one, or else of several.

    Raises:
        InputError: If there is no such model, test set or figure.
    """
    context = context.with_medium(Medium.PAPER)
    result_contexts = list_model_contexts(context)
    for noun, name, known_names in (
        ("model", model_name, [item.evaluation.name for item in result_contexts]),
        ("test set", test_set_name, [item.evaluation.test_set or "" for item in result_contexts]),
    ):
        if name is not None and name not in known_names:
            message = f"There is no {noun} {quote_value(name)}."
            raise InputError("", message, suggest_choice(name, dict.fromkeys(filter(None, known_names))))
    matches = [
        item
        for item in result_contexts
        if model_name in (None, item.evaluation.name) and test_set_name in (None, item.evaluation.test_set)
    ]

    # A later context's chart replaces an earlier one's of the same kind.
    charts: dict[str, Chart] = {}
    if len(result_contexts) > 1:
        charts |= _collect_charts(context, (SectionScope.COMPARISON, SectionScope.OVERVIEW))
    if len(matches) > 1 and test_set_name is not None:
        test_set_context = context.with_test_set(matches[0].test_set_analysis)
        charts |= _collect_charts(test_set_context, (SectionScope.COMPARISON, SectionScope.OVERVIEW))
    if len(matches) == 1:
        charts |= _collect_charts(matches[0], (SectionScope.MODEL,))
    if kind not in charts:
        hint = _suggest_result(matches) if len(matches) > 1 else suggest_choice(kind, charts)
        raise InputError("", f"These results have no figure {quote_value(kind)}.", hint)
    return charts[kind], build_titled_document(context, []).style


def _suggest_result(matches: Sequence[ReportContext]) -> str:
    """Return a hint on the keyword that would select one of `matches`."""
    model_names = dict.fromkeys(item.evaluation.name for item in matches)
    if len(model_names) > 1:
        return f"Pass model=, one of {format_values(model_names)}."
    return f"Pass test_set=, one of {format_values([item.evaluation.test_set or '' for item in matches])}."


def _collect_charts(context: ReportContext, scopes: Sequence[SectionScope]) -> dict[str, Chart]:
    """Return the charts in the context's sections of `scopes`, by kind."""
    specs = [*select_sections(context, scope) for scope in scopes]
    file_prefix = context.namespace.build_file_name("")
    charts: dict[str, Chart] = {}
    for block in walk_blocks([*spec.build_blocks(context, ()) for spec in specs]):
        if isinstance(block, FigureNode):
            file_name = block.name.removeprefix(file_prefix)
            charts[_KINDS_BY_FILE_NAME.get(file_name, file_name)] = block.chart
            if file_name.startswith("by-"):
                charts.setdefault("groups", block.chart)
    return charts
