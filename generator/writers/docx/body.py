"""The `body` variable of the Word templates: bookmarks, links, captions, images, tables and equations."""

import io
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from docx.opc.constants import RELATIONSHIP_TYPE
from markupsafe import Markup

from ...document.nodes import Derivation, Document, FigureNode, Section, SectionStyle, walk_blocks
from ...i18n.prose import Block, Cell, TableNode
from ..pdf.compiler import PIXELS_PER_INCH
from ..pdf.images import load_raster_image, submit_figure_pngs
from ..writer import WriterContext
from .labels import Label, assign_labels
from .omml import render_equations
from .package import WordPackage
from .tables import TWIPS_PER_POINT, CellColours, TableLayout, choose_cell_colours, compute_table_layout

_POINTS_PER_INCH = 72
_EMU_PER_POINT = 12_700
_SCREEN_PIXELS_PER_INCH = 96
_FIGURE_SCALE = 0.85
_MAX_IMAGE_HEIGHT_POINTS = 560
# Above the ids of the bookmarks and images that a project's report.docx has.
_FIRST_ID = 100_000
_SECTION_LEVEL_IN_CHAPTER = 2
_EQUATION_NUMBER_EMS = 4
_MONOCHROME_COLOURS = {
    **dict.fromkeys(("ink", "muted", "accent", "tp", "fp", "fn", "tn"), "#000000"),
    "rule": "#808080",
    "wash": "#F5F5F5",
}


class EmbeddedImage(NamedTuple):
    """An image in the package. `width` and `height` are in English Metric Units (EMU)."""

    id: int
    relationship_id: str
    width: int
    height: int


class DocumentBody:
    """Computes what body.xml can't, and adds the images and links that it uses to `package`.

    Attributes:
        is_in_chapter: Whether `--chapter` is set, or a heading precedes `{{ report }}`.
        first_heading_level: The level of the report's top-level headings.
        colours: The palette, in black and greys if the base document has no colour.
        equation_column_widths: The widths in twips of a numbered equation and of its number.
    """

    def __init__(self, context: WriterContext, document: Document, package: WordPackage) -> None:
        self._context = context
        self._document = document
        self._package = package
        self._text_width = package.text_width / TWIPS_PER_POINT
        self.colours = {**document.style.colours, **(_MONOCHROME_COLOURS if package.is_monochrome else {})}
        parent_level = package.insertion_point.heading_level or int(bool(document.chapter))
        self.is_in_chapter = parent_level > 0
        self.first_heading_level = parent_level + 1
        number_width = round(_EQUATION_NUMBER_EMS * package.font_size * TWIPS_PER_POINT)
        self.equation_column_widths = [package.text_width - number_width, number_width]

        blocks = list(walk_blocks(document.blocks))
        figures = [block for block in blocks if isinstance(block, FigureNode)]
        self._figure_pngs = submit_figure_pngs(context, document, figures)
        self._bookmark_ids = {id(block): bookmark_id for bookmark_id, block in enumerate(blocks, _FIRST_ID)}
        self._image_ids = count(_FIRST_ID)
        self._nodes_by_id = {
            block.id: block for block in blocks if isinstance(block, TableNode | FigureNode) and block.id
        }
        self._labels = assign_labels(document, blocks, package.insertion_point)
        # Inner sections come later, so they overwrite the sections around them.
        self._sections_by_target_id = {
            target.id: section
            for section in blocks
            if isinstance(section, Section) and section.title
            for target in walk_blocks([section])
            if isinstance(target, Section | Derivation)
        }

    def find_section(self, link: str) -> Section | None:
        """Return the innermost titled section that contains the target of an `#id` link, if it exists."""
        return self._sections_by_target_id.get(link[1:])

    def get_referenced_node(self, link: str) -> TableNode | FigureNode:
        """Return the table or figure that the `#id` link of a reference points to."""
        return self._nodes_by_id[link[1:]]

    def get_bookmark_id(self, node: Block) -> int:
        """Return the numeric id of the bookmark of `node`."""
        return self._bookmark_ids[id(node)]

    def get_bookmark_name(self, node: Block) -> str:
        """Return the name that fields and hyperlinks refer to `node` by."""
        return f"_Ref{self.get_bookmark_id(node)}"

    def add_hyperlink(self, url: str) -> str:
        """Add a relationship to `url`, and return its id."""
        return self._package.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)

    def list_contents_entries(self) -> list[tuple[int, Section]]:
        """Return the level and section of each entry. There is a second level if models have sections."""
        sections = [block for block in self._document.blocks if isinstance(block, Section)]
        has_model_sections = any(section.style == SectionStyle.MODEL for section in sections)
        entries = []
        for section in sections:
            entries.append((1, section))
            if has_model_sections:
                entries += [(2, block) for block in section.blocks if isinstance(block, Section)]
        return [(level, section) for level, section in entries if section.title]

    def find_label(self, node: Block) -> Label | None:
        """Return the label of a table, a figure or a derivation, if it has one."""
        return self._labels.get(id(node))

    def format_heading_number(self, section: Section) -> str:
        """Return the number to type before a top-level heading that its style does not number, or ""."""
        package, insertion_point = self._package, self._package.insertion_point
        style_id = package.style_ids.get_id(f"heading {self.first_heading_level}")
        if package.is_built_in or insertion_point.is_style_numbered(style_id):
            return ""
        parent_number = insertion_point.heading_number
        if not parent_number and self.first_heading_level == _SECTION_LEVEL_IN_CHAPTER:
            parent_number = str(self._document.chapter or "")
        own_number = section.number.rpartition(".")[2]
        if not parent_number or not own_number.isdecimal():
            return ""
        return f"{parent_number}.{own_number}{insertion_point.number_suffix} "

    def embed_figure(self, figure: FigureNode) -> EmbeddedImage:
        """Add `figure` to the package as a PNG."""
        png = self._figure_pngs[figure.name].result()
        return self._embed_data(png, PIXELS_PER_INCH / _FIGURE_SCALE, _MAX_IMAGE_HEIGHT_POINTS)

    def embed_image(self, file: Path | str, max_height: float = _MAX_IMAGE_HEIGHT_POINTS) -> EmbeddedImage:
        """Add an author's image to the package, at most `max_height` points tall."""
        path = Path(file)
        data = load_raster_image(self._context, self._document, path)
        pixels_per_inch = PIXELS_PER_INCH if path.suffix.lower() == ".svg" else _SCREEN_PIXELS_PER_INCH
        return self._embed_data(data, pixels_per_inch, max_height)

    def _embed_data(self, data: bytes, pixels_per_inch: float, max_height: float) -> EmbeddedImage:
        """Add an image at its natural size, or scaled down to the text width and `max_height`."""
        relationship_id, image = self._package.part.get_or_add_image(io.BytesIO(data))
        points_per_pixel = min(
            _POINTS_PER_INCH / pixels_per_inch,
            self._text_width / image.px_width,
            max_height / image.px_height,
        )
        emu_per_pixel = _EMU_PER_POINT * points_per_pixel
        width = round(image.px_width * emu_per_pixel)
        height = round(image.px_height * emu_per_pixel)
        return EmbeddedImage(next(self._image_ids), relationship_id, width, height)

    def compute_table_layout(self, table: TableNode) -> TableLayout:
        """Return the column widths and font size that fit `table` in the text width."""
        return compute_table_layout(table, self._document.fonts, self._text_width, self._package.font_size)

    def choose_cell_colours(self, cell: Cell) -> CellColours:
        """Return the fill and text colour of `cell`."""
        return choose_cell_colours(cell, self.colours)

    def render_equations(self, derivation: Derivation) -> Iterator[Markup]:
        """Yield an `m:oMath` element for each line of `derivation`."""
        package = self._package
        width = self.equation_column_widths[0] if self.is_in_chapter else package.text_width
        return render_equations(
            derivation,
            self._document.fonts,
            width / TWIPS_PER_POINT,
            package.font_size,
            not package.is_monochrome,
        )
