"""A Briefing as a PowerPoint file."""

from collections.abc import Iterator

from ...document.briefing.nodes import Briefing
from ..pdf.images import load_raster_image
from ..writer import OutputFile, PageLinks, WriterContext
lazy from .deck import Deck

_TEMPLATE_NAME = "templates/pptx/slides.pptx"


class PptxWriter:
    """Renders a title slide, and a slide for each topic."""

    def __init__(self, context: WriterContext) -> None:
        self._context = context

    def render_files(self, briefing: Briefing, file_name: str, links: PageLinks) -> Iterator[OutputFile]:
        """Yield the slides, on the master of the project's template if it has one."""
        document = briefing.document
        template_path = next(iter(self._context.resources.find_layers(_TEMPLATE_NAME)), None)
        logo = load_raster_image(self._context, document, document.logo) if document.logo else None
        yield OutputFile(file_name, Deck(briefing, template_path).render_file(logo))
