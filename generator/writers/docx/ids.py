"""Style and numbering ids that don't collide with those of a project's report.docx."""

from collections.abc import Iterable

from docx.oxml.numbering import CT_Numbering
from docx.oxml.styles import CT_Style


class StyleIds:
    """Maps style names to ids. Word in another language keeps the names of its styles, but not their ids."""

    def __init__(self, existing_styles: Iterable[CT_Style]) -> None:
        self._existing_ids = {
            style.name_val.casefold(): style.styleId for style in existing_styles if style.name_val
        }

    def has_style(self, name: str) -> bool:
        """Return whether the base document already defines the style called `name`."""
        return name.casefold() in self._existing_ids

    def get_id(self, name: str) -> str:
        """Return the id of the existing style called `name`, or else an unused id derived from `name`."""
        if existing_id := self._existing_ids.get(name.casefold()):
            return existing_id
        new_id = name.title().replace(" ", "")
        return f"Report{new_id}" if new_id in self._existing_ids.values() else new_id


class NumberingIds:
    """Allocates numbering ids above those of the base document.

    Attributes:
        headings_id: The id of the numbering of headings.
        list_starts: The first number of each list, or None for a bulleted one, by id.
    """

    def __init__(self, existing_numbering: CT_Numbering) -> None:
        existing_ids = existing_numbering.xpath("*/@w:abstractNumId | */@w:numId")
        self.headings_id = 1 + max(map(int, existing_ids), default=0)
        self.list_starts: dict[int, int | None] = {}

    def add_list(self, start: int | None) -> int:
        """Return the id of a new list that counts from `start`, or that is bulleted if `start` is None."""
        list_id = self.headings_id + len(self.list_starts) + 1
        self.list_starts[list_id] = start
        return list_id
