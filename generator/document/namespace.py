"""Keeps the ids, file names and titles of one model distinct from those of the other models."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..caches import cache_per_build
from ..i18n.prose import Text
from ..i18n.translator import Translator

_MAX_SLUG_LENGTH = 40


@dataclass(frozen=True)
class ModelNamespace:
    """Qualifies names with the result, or the test set, at `model_index` in `model_names`.

    `id_prefix` is empty outside the sections of one of several models. Names are then left unchanged.
    """

    translator: Translator
    id_prefix: str
    model_names: Sequence[str]
    model_index: int
    slug_fallback: str = "model"

    @property
    def is_qualified(self) -> bool:
        return bool(self.id_prefix)

    def build_id(self, local_id: str) -> str:
        """Return the document-wide id for `local_id`."""
        return self.id_prefix + local_id

    def build_file_name(self, name: str) -> str:
        """Return the paper kit's file name for the table or figure `name`."""
        if not self.is_qualified:
            return name
        return f"{build_slug(self.model_names, self.model_index, self.slug_fallback)}-{name}"

    def add_model_name(self, text: Text) -> Text:
        """Return `text` with the model's name, for use outside the model's sections."""
        if not self.is_qualified:
            return text
        return self.translator.translate(
            "classes.of_model", label=text, model=self.model_names[self.model_index]
        )


@cache_per_build
def _convert_to_slugs(names: tuple[str, ...]) -> list[str]:
    return [re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:_MAX_SLUG_LENGTH] for name in names]


def build_slug(names: Sequence[str], index: int, fallback: str) -> str:
    """Return `names[index]` as part of a file name, or a numbered `fallback` if it is empty or ambiguous."""
    slugs = _convert_to_slugs(tuple(names))
    slug = slugs[index]
    if slug and slugs.count(slug) == 1:
        return slug
    return f"{fallback}-{index + 1}"
