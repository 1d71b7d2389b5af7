"""The Writer protocol, with the types of its inputs and outputs."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from ..config.resources import Resources
from ..document.nodes import Document, FigureNode
from ..figures.jobs import render_svg_job
from ..workers import CachingExecutor

# A figure's SVG source, and its width and height in points.
type SvgFigure = tuple[str, float, float]


class OutputFile(NamedTuple):
    """A relative `path`, and its `content`: bytes, or a function that blocks until it can return them."""

    path: str
    content: bytes | Callable[[], bytes]


class LanguageLink(NamedTuple):
    """A language's name in that language, and the relative URL of its directory."""

    name: str
    directory_url: str


@dataclass(frozen=True)
class PageLinks:
    """The links from a page to other files.

    Attributes:
        languages: The link to each language, by language code.
        downloads: The URL of each download, by format name or data key.
        home_url: The URL of the site's index. Empty for a single report.
    """

    languages: Mapping[str, LanguageLink] = frozendict()
    downloads: Mapping[str, str] = frozendict()
    home_url: str = ""


class Writer[Content](Protocol):
    """Renders one kind of content, such as a Document, in one format."""

    def render_files(self, content: Content, file_name: str, links: PageLinks, /) -> Iterator[OutputFile]:
        """Yield the file called `file_name`, and any other files that it needs."""


@dataclass(frozen=True)
class WriterContext:
    """What the writers of a build share. `process_executor` draws figures; `thread_executor` runs Typst."""

    resources: Resources
    process_executor: Executor
    thread_executor: Executor

    @cached_property
    def _figure_executor(self) -> Executor:
        return CachingExecutor(self.process_executor)

    def submit_figure(
        self, figure: FigureNode, document: Document, outline_text: bool = False
    ) -> Future[SvgFigure]:
        """Start rendering `figure` in the style of `document`. Formats that show it share one future."""
        id_prefix = f"figure-{figure.name}"
        return self._figure_executor.submit(
            render_svg_job, figure.chart, document.style, id_prefix, outline_text
        )


def resolve_files(files: Iterable[OutputFile]) -> Iterator[tuple[str, bytes]]:
    """Yield the path and bytes of each file. Deferred files come last, so that their jobs run meanwhile."""
    deferred_files = []
    for path, content in files:
        if isinstance(content, bytes):
            yield path, content
        else:
            deferred_files.append((path, content))
    for path, wait_for_content in deferred_files:
        yield path, wait_for_content()
