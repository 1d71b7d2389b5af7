"""Recognition of sequence-labelling tags, such as B-PER and I-PER, which delimit entities."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

OUTSIDE_PREFIX = "O"
# The entity type of the bare tags B, I and so on.
UNTYPED_ENTITY = "ENTITY"

# Begin, inside or middle, end or last, and single or unit.
_PREFIX = "(?P<prefix>[BIMELSU])"
_STANDARD_TAG = re.compile(rf"{_PREFIX}-(?P<type>\S.*)")
_TAG_PATTERNS = (
    _STANDARD_TAG,
    re.compile(rf"{_PREFIX}(?:_(?P<type>\S.*))?"),
    re.compile(rf"(?P<type>\S.*)[-_]{_PREFIX}"),
)
_LIST_PUNCTUATION_TO_SPACES = str.maketrans(dict.fromkeys(",'\"[]()", " "))
_PADDING_LABELS = frozenset(("-100", ""))
_MAX_INSPECTED_CELLS = 1000


class Tag(NamedTuple):
    """A token's position in its entity, such as B, and the entity's type, which is empty for O."""

    prefix: str
    entity_type: str


def split_tags(cell: str) -> list[str]:
    """Return the tags in `cell`, which holds a list literal or space-separated tags."""
    return cell.translate(_LIST_PUNCTUATION_TO_SPACES).split()


def parse_tag(tag: str) -> Tag | None:
    """Return the parts of a `tag` such as O, B-PER, B_PER, PER-B or B. None if it has no such form."""
    if tag == OUTSIDE_PREFIX:
        return Tag(OUTSIDE_PREFIX, "")
    for pattern in _TAG_PATTERNS:
        if match := pattern.fullmatch(tag):
            return Tag(match["prefix"], match["type"] or UNTYPED_ENTITY)
    return None


def is_tag_set(labels: Iterable[str]) -> bool:
    """Return whether `labels` are entity tags, ignoring padding such as -100."""
    tags = set(labels) - _PADDING_LABELS
    prefixes = set()
    for tag in tags:
        if (parsed_tag := parse_tag(tag)) is None:
            return False
        prefixes.add(parsed_tag.prefix)
    if not all(map(_STANDARD_TAG.fullmatch, tags - {OUTSIDE_PREFIX})):
        # Classes are often single letters too, such as B and M for benign and malignant.
        return any(prefixes.issuperset(scheme) for scheme in ("BIO", "BME", "BIE", "BIL"))
    return any(prefixes.issuperset(pair) for pair in ("BO", "IO", "BI", "BE", "BL"))


def contains_tag_sequences(cells: Sequence[str]) -> bool:
    """Return whether each of `cells` lists the tags of a sentence, as opposed to a set of labels."""
    sequences = [split_tags(cell) for cell in cells[:_MAX_INSPECTED_CELLS] if is_tag_sequence(cell)]
    if not sequences:
        return False
    # A set of labels has no duplicates, so these are tags even if some have no known form.
    has_repeated_outside_tag = any(sequence.count(OUTSIDE_PREFIX) > 1 for sequence in sequences)
    return has_repeated_outside_tag or is_tag_set(split_tags(" ".join(cells)))


def is_tag_sequence(cell: str) -> bool:
    """Return whether `cell` holds the tags of a sentence rather than the tag of one token."""
    return cell.startswith(("[", "(")) or " " in cell
