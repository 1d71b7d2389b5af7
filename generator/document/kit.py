"""The kit for papers: the report's tables, figures and derivations, and a methods paragraph."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..i18n.prose import TableNode, Text
from .captions import qualify_model_captions
from .context import ReportContext
from .kit_methods import build_kit_methods
from .model_contexts import find_best_model_context, list_model_contexts
from .nodes import Document, FigureNode, walk_blocks
from .pooling import label_pooled_blocks
from .report import build_report
from .sections.class_table import build_featured_class_tables
from .sections.matrix_views import build_count_table
from .sections.method_topics import BibliographyEntry, collect_references
from .sections.overall import build_overall_table


@dataclass(frozen=True)
class PaperKit:
    """What an author copies into a paper.

    Attributes:
        document: The full report.
        tables: The tables that have a file name.
        figures: The figures that have a file name.
        main_tables_and_figures: Those of `tables` and `figures` that most papers need.
        methods_paragraph: The text for the paper's methods section.
        methods_details: The methods in full, for a supplement.
        references: The works that the methods cite, by citation key.
    """

    document: Document
    tables: list[TableNode]
    figures: list[FigureNode]
    main_tables_and_figures: list[TableNode | FigureNode]
    methods_paragraph: Text
    methods_details: Text
    references: dict[str, BibliographyEntry]


def build_paper_kit(context: ReportContext) -> PaperKit:
    """Return the report's named tables and figures, each model's summary tables, and the methods."""
    document = build_report(context)
    blocks = list(walk_blocks(document.blocks))
    tables = [block for block in blocks if isinstance(block, TableNode) and block.name]
    for model_context in list_model_contexts(context):
        tables += _build_summary_tables(model_context)
    figures = [block for block in blocks if isinstance(block, FigureNode) and block.name]
    main_tables_and_figures = _select_main_tables_and_figures(context, tables, figures)
    methods = build_kit_methods(context)
    references = collect_references(context)
    return PaperKit(
        document, tables, figures, main_tables_and_figures, methods.paragraph, methods.details, references
    )


def _build_summary_tables(context: ReportContext) -> list[TableNode]:
    """Return the tables of a model's results that the report shows as derivations or as a figure."""
    tables = [build_overall_table(context), *build_featured_class_tables(context)]
    if context.task.has_confusion_matrix and context.layout.fits_matrix_table:
        tables.append(build_count_table(context))
    label_pooled_blocks(context, tables)
    qualify_model_captions(context, tables)
    return tables


def _select_main_tables_and_figures(
    context: ReportContext, tables: Sequence[TableNode], figures: Sequence[FigureNode]
) -> list[TableNode | FigureNode]:
    """Return the comparison or overall table, the top model's class table and matrix, and the ROC figure.

    Without scores, the tests between models or a plot of the classes take the place of the ROC curve.
    """
    tables_by_name = {table.name: table for table in tables}
    figures_by_name = {figure.name: figure for figure in figures}
    build_name = find_best_model_context(context).namespace.build_file_name
    floats = [
        tables_by_name.get("comparison") or tables_by_name.get(build_name("overall")),
        tables_by_name.get(build_name("classes")),
        figures_by_name.get(build_name("confusion-matrix")),
        figures_by_name.get("roc-curves")
        or figures_by_name.get(build_name("roc-curve"))
        or tables_by_name.get("differences")
        or figures_by_name.get(build_name("classes")),
    ]
    return [node for node in floats if node is not None]
