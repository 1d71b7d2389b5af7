"""Every section that a report can have. To add one, write its module and register it here."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto
from typing import override

from ...i18n.prose import Block
from ..context import ReportContext
from .class_table import build_class_table_section
from .classes import build_classes_section
from .comparison import build_comparison_section, build_comparison_summary, build_curves_section
from .decisions import build_decisions_section
from .design import build_design_section
from .glossary import build_glossary_section
from .groups import build_groups_section
from .images import build_images_section
from .matrix import build_matrix_section
from .method import build_method_section
from .overall import build_overall_section
from .scores import build_scores_section
from .summary import build_model_summary


class SectionScope(Enum):
    """What a section describes, which decides how often and where it appears."""

    # Once, before the results' sections, if there are several models or test sets.
    OVERVIEW = auto()
    # Once for each result, which is one model on one test set.
    MODEL = auto()
    # Once, after the results' sections, if there are several.
    COMPARISON = auto()
    # Once, after all results.
    STUDY = auto()


@dataclass(frozen=True)
class SectionSpec(ABC):
    """The registration of a section.

    Attributes:
        name: Its name in `--sections`.
        is_in_brief: Whether a report at brief detail has it.
        precedes_notes: Whether it comes before the author's opening notes.
        is_pooled: Whether a model's section shows only results that are pooled over its runs or folds.
    """

    name: str
    scope: SectionScope
    _: KW_ONLY
    is_in_brief: bool = False
    precedes_notes: bool = False
    is_pooled: bool = True

    @abstractmethod
    def build_blocks(self, context: ReportContext, preceding_blocks: Sequence[Block]) -> list[Block]:
        """Return the section, or an empty list if the analysis has nothing for it."""


@dataclass(frozen=True)
class StandaloneSection(SectionSpec):
    """A section that is built from the context alone."""

    builder: Callable[[ReportContext], list[Block]]

    @override
    def build_blocks(self, context: ReportContext, preceding_blocks: Sequence[Block]) -> list[Block]:
        return self.builder(context)


@dataclass(frozen=True)
class DependentSection(SectionSpec):
    """A section of scope `STUDY` whose content depends on the blocks that precede it."""

    builder: Callable[[ReportContext, Sequence[Block]], list[Block]]

    @override
    def build_blocks(self, context: ReportContext, preceding_blocks: Sequence[Block]) -> list[Block]:
        return self.builder(context, preceding_blocks)


# In report order.
SECTION_SPECS: tuple[SectionSpec, ...] = (
    StandaloneSection(
        "summary", SectionScope.OVERVIEW, build_comparison_summary, is_in_brief=True, precedes_notes=True
    ),
    StandaloneSection("comparison", SectionScope.OVERVIEW, build_curves_section),
    StandaloneSection(
        "summary",
        SectionScope.MODEL,
        build_model_summary,
        is_in_brief=True,
        precedes_notes=True,
        is_pooled=False,
    ),
    StandaloneSection("matrix", SectionScope.MODEL, build_matrix_section, is_in_brief=True),
    StandaloneSection("table", SectionScope.MODEL, build_class_table_section, is_in_brief=True),
    StandaloneSection("table", SectionScope.MODEL, build_images_section),
    StandaloneSection("classes", SectionScope.MODEL, build_classes_section, is_in_brief=True),
    StandaloneSection("overall", SectionScope.MODEL, build_overall_section),
    StandaloneSection("design", SectionScope.MODEL, build_design_section, is_pooled=False),
    StandaloneSection("scores", SectionScope.MODEL, build_scores_section),
    StandaloneSection("decisions", SectionScope.MODEL, build_decisions_section),
    StandaloneSection("groups", SectionScope.MODEL, build_groups_section),
    StandaloneSection("comparison", SectionScope.COMPARISON, build_comparison_section),
    DependentSection("meanings", SectionScope.STUDY, build_glossary_section),
    StandaloneSection("method", SectionScope.STUDY, build_method_section),
)


def select_sections(context: ReportContext, scope: SectionScope) -> list[SectionSpec]:
    """Return the sections of `scope` that the options request and the task's presentation has, in order."""
    return [spec for spec in SECTION_SPECS if spec.scope is scope and _is_included(context, spec)]


def _is_included(context: ReportContext, spec: SectionSpec) -> bool:
    if spec.name in context.presentation.omitted_sections:
        return False
    if context.options.sections:
        return spec.name in context.options.sections
    return spec.is_in_brief or not context.layout.is_brief
