"""The paper kit: LaTeX tables, derivations and a methods paragraph, and figure files to include."""

import re
from collections.abc import Iterator, Set
from typing import NamedTuple

from ..document.kit import PaperKit
from ..document.nodes import Derivation, Document, FigureNode, Section, SectionStyle, walk_blocks
from ..formula.numerals import Numerals
from ..i18n.prose import Cell, Paragraph, ParagraphStyle, TableNode, to_plain_text
from ..i18n.translator import Translator
from . import latex
from .archive import build_zip_archive
from .csv_text import escape_formula, format_csv
from .latex_symbols import has_font_dependent_character, needs_fallback_font, replace_symbols
from .latex_tables import compute_table_layout
from .markdown_text import flatten_header, render_inline, render_table
from .pdf.images import needs_two_columns, render_figure_files, submit_print_figures
from .templating import Delimiters, TemplateKind, TemplateRenderer, TemplateSet, TemplateVariables
from .writer import OutputFile, PageLinks, WriterContext, resolve_files

_MAX_UNWRAPPED_TEXT_LENGTH = 30
_HANGUL_CHARACTER = re.compile("[가-힣]")
_KANA_OR_HAN_CHARACTER = re.compile("[\u3040-\u9fff]")
_NO_SCRIPTS = frozendict(hangul_count=0, kana_han_count=0, needs_fallback_font=False)
_MISSING_GLYPH_ERROR = (
    "% A character that the font lacks is an error. By default, LuaLaTeX and XeLaTeX would omit it.\n"
    "\\global\\tracinglostchars=3\n"
)
# OT1, the default encoding of pdfLaTeX, has no straight double quote.
_DOUBLE_QUOTE_DEFAULT = "\\ProvideTextCommandDefault{\\textquotedbl}{\\UseTextSymbol{T1}\\textquotedbl}\n"


class DerivationSection(NamedTuple):
    """A section's derivations and its paragraphs that sum TP, FP, FN and TN, excluding subsections."""

    section: Section
    count_paragraphs: list[Paragraph]
    derivations: list[Derivation]


def _has_long_text(table: TableNode) -> bool:
    """Return whether a cell is too long for one line. A project's `table.tex` can call this."""
    cells = (cell for row in table.rows for cell in row)
    return any(len(to_plain_text(cell.text)) > _MAX_UNWRAPPED_TEXT_LENGTH for cell in cells)


_LATEX_TEMPLATES = TemplateKind(
    "latex",
    autoescape=False,
    filters={"to_latex": lambda text: replace_symbols(latex.render_text(text))},
    global_variables={
        "render_subject": lambda derivation: replace_symbols(latex.render_subject(derivation)),
        "render_step": lambda relation, node: replace_symbols(latex.render_step(relation, node)),
        "compute_table_layout": compute_table_layout,
        "has_long_text": _has_long_text,
    },
    # Jinja's default delimiters clash with LaTeX's braces.
    delimiters=Delimiters(block=("<%", "%>"), variable=("<<", ">>"), comment=("<#", "#>")),
)


class PaperWriter:
    """Renders a PaperKit as a directory and as a ZIP archive of it."""

    def __init__(self, context: WriterContext) -> None:
        self._context = context
        self._templates = TemplateSet(_LATEX_TEMPLATES, context.resources)

    def render_files(self, kit: PaperKit, file_name: str, links: PageLinks) -> Iterator[OutputFile]:
        """Yield the files of a directory that is named after `file_name`, then the archive."""
        svg_futures = submit_print_figures(self._context, kit.document, kit.figures)
        files = [
            OutputFile(f"figures/{path}", content)
            for path, content in render_figure_files(self._context, kit.document, kit.figures, svg_futures)
        ]
        wide_figure_names = {
            figure.name
            for figure in kit.figures
            if needs_two_columns(figure, svg_futures[figure.name].result())
        }
        files += self._templates.run_job(
            lambda renderer: _render_latex_files(kit, wide_figure_names, renderer)
        )
        files += _render_markdown_and_csv_files(kit)

        directory_name = file_name.removesuffix(".zip")
        for path, content in files:
            yield OutputFile(f"{directory_name}/{path}", content)
        yield OutputFile(file_name, lambda: build_zip_archive(resolve_files(files)))


def _render_latex_files(
    kit: PaperKit, wide_figure_names: Set[str], renderer: TemplateRenderer
) -> list[OutputFile]:
    common_variables = {
        "kit": kit,
        "translate": kit.document.translator.translate_to_string,
        "wide_figure_names": wide_figure_names,
        "main_paths": list(map(_build_float_path, kit.main_tables_and_figures)),
    }

    def render_source(template_name: str, variables: TemplateVariables = frozendict()) -> str:
        return renderer.render_template(template_name, {**common_variables, **variables})

    sources = {_build_float_path(table): render_source("table.tex", {"table": table}) for table in kit.tables}
    for node in kit.main_tables_and_figures:
        if isinstance(node, FigureNode):
            sources[_build_float_path(node)] = render_source("figure.tex", {"figure": node})
    derivation_sections = list(_iter_derivation_sections(kit.document))
    sources["workings.tex"] = render_source("workings.tex", {"derivation_sections": derivation_sections})
    sources["methods.tex"] = render_source("methods.tex")
    sources["methods-details.tex"] = render_source("methods-details.tex")
    sources = {path: _build_font_prologue(source) + source for path, source in sources.items()}
    sources["references.bib"] = render_source("references.bib")

    # The preamble loads a package for each of these scripts that the other files use.
    included_text = "".join([*sources.values(), render_source("main.tex", _NO_SCRIPTS)])
    script_variables = {
        "hangul_count": len(_HANGUL_CHARACTER.findall(included_text)),
        "kana_han_count": len(_KANA_OR_HAN_CHARACTER.findall(included_text)),
        "needs_fallback_font": needs_fallback_font(included_text),
    }
    sources["main.tex"] = render_source("main.tex", script_variables)
    return [OutputFile(path, source.encode()) for path, source in sources.items()]


def _build_float_path(node: TableNode | FigureNode) -> str:
    directory_name = "tables" if isinstance(node, TableNode) else "figures"
    return f"{directory_name}/{node.name}.tex"


def _build_font_prologue(source: str) -> str:
    """Return the lines with which any document either sets each character of `source` or stops."""
    glyph_line = _MISSING_GLYPH_ERROR if has_font_dependent_character(source) else ""
    quote_line = _DOUBLE_QUOTE_DEFAULT if r"\textquotedbl" in source else ""
    return glyph_line + quote_line


def _iter_derivation_sections(document: Document) -> Iterator[DerivationSection]:
    """Yield each section that has derivations, except the definitions of metrics."""
    for section in walk_blocks(document.blocks):
        if not isinstance(section, Section) or section.style == SectionStyle.DEFINITION:
            continue
        blocks = list(walk_blocks(block for block in section.blocks if not isinstance(block, Section)))
        derivations = [block for block in blocks if isinstance(block, Derivation)]
        count_paragraphs = [
            block for block in blocks if isinstance(block, Paragraph) and block.style == ParagraphStyle.COUNT
        ]
        if derivations:
            yield DerivationSection(section, count_paragraphs, derivations)


def _render_markdown_and_csv_files(kit: PaperKit) -> Iterator[OutputFile]:
    yield OutputFile("methods.md", f"{render_inline(kit.methods_paragraph)}\n".encode())
    yield OutputFile("methods-details.md", f"{render_inline(kit.methods_details)}\n".encode())
    yield OutputFile("README.md", _render_readme(kit).encode())
    for table in kit.tables:
        parts = [render_inline(table.caption), render_table(table), render_inline(table.notes)]
        markdown = "\n\n".join(filter(None, parts)) + "\n"
        yield OutputFile(f"tables/{table.name}.md", markdown.encode())
        yield OutputFile(f"tables/{table.name}.csv", _render_csv(table, kit.document.translator).encode())


def _render_readme(kit: PaperKit) -> str:
    """Return the README, which lists the main files and the lines that include them in a paper."""
    translate = kit.document.translator.translate
    descriptions_by_path = {
        **{_build_float_path(node): node.caption for node in kit.main_tables_and_figures},
        "methods.tex": translate("kit.readme.methods"),
        "references.bib": translate("kit.readme.references"),
    }
    items = [f"- `{path}`: {render_inline(text)}" for path, text in descriptions_by_path.items()]
    latex_lines = [
        r"\usepackage{booktabs, graphicx}",
        "",
        r"\input{methods}",
        *(
            rf"\input{{{_build_float_path(node).removesuffix('.tex')}}}"
            for node in kit.main_tables_and_figures
        ),
        r"\bibliography{references}",
    ]
    blocks = [
        f"# {render_inline(translate('kit.readme.title'))}",
        render_inline(translate("kit.readme.main_files")),
        "\n".join(items),
        render_inline(translate("kit.readme.usage")),
        "\n".join(["```latex", *latex_lines, "```"]),
        render_inline(translate("kit.readme.other_files")),
    ]
    return "\n\n".join(blocks) + "\n"


def _render_csv(table: TableNode, translator: Translator) -> str:
    """Return `table` as CSV. A column with intervals is followed by a column that holds them.

    The delimiter is a semicolon if the decimal separator is a comma, as spreadsheet programs expect.
    """
    rows = [*table.rows, *table.foot]
    decimal_separator = translator.numerals.decimal_separator
    numerals = Numerals(decimal_separator, group_separator="")
    columns = []
    for index, heading in enumerate(flatten_header(table)):
        cells = [row[index] for row in rows]
        columns.append([escape_formula(heading), *(_format_csv_value(cell, numerals) for cell in cells)])
        if any(cell.note for cell in cells):
            interval_heading = translator.translate_to_string("table.interval_of", name=heading)
            columns.append([escape_formula(interval_heading), *(cell.note for cell in cells)])
    return format_csv(zip(*columns, strict=True), delimiter=";" if decimal_separator == "," else ",")


def _format_csv_value(cell: Cell, numerals: Numerals) -> str:
    """Return the text of `cell`. A number has an ASCII minus sign, so that spreadsheet programs parse it."""
    if cell.rounded is None:
        return escape_formula(to_plain_text(cell.text))
    sign = "-" if cell.rounded.units < 0 else ""
    digits = numerals.format_units(abs(cell.rounded.units), cell.rounded.decimal_places)
    suffix = "%" if cell.rounded.is_percent else ""
    return f"{sign}{digits}{suffix}"
