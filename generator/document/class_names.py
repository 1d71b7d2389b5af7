"""The displayed names of classes and groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..config.metadata import Translated
from ..data.labels import EMPTY_LABEL, INVALID_LABEL, MERGED_GROUP_LABEL, NO_ENTITY_LABEL
from ..errors import escape_unprintable
from ..i18n.prose import Cell, Span, SpanStyle, Text
from ..i18n.translator import Translator
from .namespace import ModelNamespace

_RESERVED_LABEL_KEYS = {
    EMPTY_LABEL: "format.empty",
    MERGED_GROUP_LABEL: "groups.merged_name",
    INVALID_LABEL: "format.invalid",
    NO_ENTITY_LABEL: "format.no_entity",
}
_MAX_LISTED_CLASSES = 4


@dataclass(frozen=True)
class ClassNames:
    """Names the classes of one model, and links to their sections.

    Attributes:
        labels: The labels of the confusion matrix's axis, which a `class_index` indexes.
        custom_names: The author's names, by label.
    """

    translator: Translator
    labels: Sequence[str]
    custom_names: Mapping[str, Translated[str]]
    namespace: ModelNamespace

    @cached_property
    def display_names(self) -> list[str]:
        """The name of each of `labels`: the author's for this language, or else the label."""
        return [self.format_value(self._find_custom_name(label) or label) for label in self.labels]

    def _find_custom_name(self, label: str) -> str | None:
        names = self.custom_names.get(label)
        return None if names is None else names.get_for_language(self.translator.code)

    def format_value(self, value: str) -> str:
        """Return a class label or a group's `value` for display. A reserved label is translated."""
        if value in _RESERVED_LABEL_KEYS:
            return self.translator.translate_to_string(_RESERVED_LABEL_KEYS[value])
        return escape_unprintable(value)

    def build_label(self, class_index: int) -> Span:
        """Return the name of a class, styled as a label."""
        return Span(self.display_names[class_index], SpanStyle.LABEL)

    def format_labels(self, class_indices: Sequence[int]) -> Text:
        """Return the quoted names of the first few `class_indices`, and the number of omitted ones."""
        quoted_names = [
            self.translator.translate("format.quoted", text=self.build_label(class_index))
            for class_index in class_indices[:_MAX_LISTED_CLASSES]
        ]
        return self.translator.join_items(quoted_names, len(class_indices))

    def build_section_id(self, class_index: int) -> str:
        """Return the id of a class's section."""
        return self.namespace.build_id(f"class-{class_index + 1}")

    def build_link_cell(self, class_index: int) -> Cell:
        """Return a table cell with the name of a class, linked to its section."""
        link = f"#{self.build_section_id(class_index)}"
        return Cell([Span(self.display_names[class_index], SpanStyle.LABEL, link)])
