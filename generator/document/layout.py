"""The medium, level of detail and class count that decide how much a report shows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum

from ..analysis.limits import MAX_CLASSES_FULL_MATRIX, MAX_CLASSES_PER_FIGURE, MAX_CLASSES_PER_PAGE
from ..i18n.prose import Block, Text
from .nodes import Collapsible

# Above this many results, each has a separate page on a screen, and only the focused ones have figures.
MAX_RESULTS_PER_PAGE = 12


class Medium(StrEnum):
    """Where a document is read. `PAPER` is the kit for a research paper."""

    SCREEN = "screen"
    PRINT = "print"
    PAPER = "paper"


class Detail(StrEnum):
    """The values of `--detail`."""

    BRIEF = "brief"
    STANDARD = "standard"
    FULL = "full"


@dataclass(frozen=True)
class Layout:
    """Decides how much a document shows. `requested_detail` is the value of `--detail`."""

    medium: Medium
    requested_detail: Detail
    class_count: int
    result_count: int = 1

    @property
    def is_screen(self) -> bool:
        return self.medium is Medium.SCREEN

    @property
    def is_print(self) -> bool:
        return self.medium is Medium.PRINT

    @property
    def is_paper(self) -> bool:
        return self.medium is Medium.PAPER

    @property
    def detail(self) -> Detail:
        """The effective level of detail. The paper kit raises standard detail to full."""
        if self.is_paper and self.requested_detail is Detail.STANDARD:
            return Detail.FULL
        return self.requested_detail

    @property
    def is_brief(self) -> bool:
        return self.detail is Detail.BRIEF

    @property
    def is_full(self) -> bool:
        return self.detail is Detail.FULL

    @property
    def is_small_matrix(self) -> bool:
        """Whether each class's section has room for the entire confusion matrix."""
        return self.class_count <= MAX_CLASSES_FULL_MATRIX

    @property
    def fits_matrix_table(self) -> bool:
        """Whether one table or figure has room for all classes."""
        return self.class_count <= MAX_CLASSES_PER_FIGURE

    @property
    def has_many_classes(self) -> bool:
        """Whether the report is split into pages on a screen and shortened in print."""
        return self.class_count > MAX_CLASSES_PER_PAGE

    @property
    def has_many_results(self) -> bool:
        """Whether there are too many models and test sets for each result to have all its sections."""
        return self.result_count > MAX_RESULTS_PER_PAGE

    @property
    def has_subpages(self) -> bool:
        """Whether a screen shows the report as several pages."""
        return self.has_many_classes or self.has_many_results

    def build_collapsible(self, summary: Text, build_blocks: Callable[[], Iterable[Block]]) -> list[Block]:
        """Return optional content as a list of at most one `Collapsible`, titled `summary`.

        It is open at full detail, closed on a screen at standard detail, and otherwise omitted.
        `build_blocks` is not called if it is omitted.
        """
        is_shown = self.is_full or (self.is_screen and self.detail is Detail.STANDARD)
        if not is_shown:
            return []
        blocks = list(build_blocks())
        return [Collapsible(summary, blocks, is_open=self.is_full)] if blocks else []
