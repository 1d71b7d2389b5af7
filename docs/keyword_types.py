"""Renders `generator/api/keywords.py`, the typed keywords of the Python interface, from the options."""

from evalsheet.api.boundary import METADATA_KEYWORDS, describe_keyword
from evalsheet.api.masks import MASK_SCOPE
from evalsheet.api.scopes import ARRAY_SCOPE, MATRIX_SCOPE, READ_SCOPE, SAVE_SCOPE
from evalsheet.config.metadata_parser import METADATA_KEYS
from evalsheet.config.option_parsers import NumberParser, parse_assignment, parse_threshold
from evalsheet.config.options import OPTION_SPECS

HEADER = '''"""The keywords of the Python interface. Written by docs/generate.py from `config/options.py`."""
# ruff: noqa: E501
# fmt: off

import datetime
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from .argument_types import FilePath, Label, Note, Text'''
SCOPES = (SAVE_SCOPE, MATRIX_SCOPE, MASK_SCOPE, ARRAY_SCOPE, READ_SCOPE)
# These are parameters of the functions, which a TypedDict of their keywords must not repeat.
PARAMETER_NAMES = {"SaveKeywords": {"lang"}}


def format_item_type(spec):
    """Return the type of one value of the option `spec`."""
    if spec.is_flag:
        return "bool"
    if spec.choices:
        return f"Literal[{', '.join(f'"{choice}"' for choice in spec.choices)}]"
    if isinstance(spec.parse, NumberParser):
        return "int" if spec.parse.number_type is int else "float | str"
    if spec.parse is parse_threshold:
        return "float | str"
    if "FILE" in spec.metavar:
        return "FilePath"
    return "Label" if spec.metavar in ("COL", "LABEL", "N|NAME", "A,B,C") else "str"


def format_keyword_type(name):
    """Return the annotation of the keyword `name`. None stands for its default."""
    if name in METADATA_KEYS:
        return f"{METADATA_KEYWORDS[name][0]} | None"
    spec = OPTION_SPECS[name]
    item_type = format_item_type(spec)
    types = [item_type]
    if spec.is_repeatable or spec.is_comma_separated:
        types.append(f"Iterable[{'Any' if item_type == 'Label' else item_type}]")
    if spec.accepts_mapping or spec.parse is parse_assignment:
        types.append("Mapping[Any, Any]")
    return " | ".join([*types, "None"])


def render_typed_dict(type_name, base_name, names):
    """Return the source of a TypedDict with the keywords `names`."""
    lines = [f"class {type_name}({base_name}, total=False):"]
    for name in names:
        lines += [
            f"    {name}: {format_keyword_type(name)}",
            f'    """{describe_keyword(name, READ_SCOPE)}"""',
        ]
    return "\n".join(lines)


def render_keywords_module():
    """Return the source of the module."""
    names_by_type = {
        scope.type_name: [
            name for name in scope.option_names if name not in PARAMETER_NAMES.get(scope.type_name, ())
        ]
        for scope in SCOPES
    }
    common_names = [name for name in OPTION_SPECS if all(name in names for names in names_by_type.values())]
    blocks = [HEADER, render_typed_dict("_CommonKeywords", "TypedDict", [*common_names, *METADATA_KEYS])]
    for type_name, names in names_by_type.items():
        specific_names = [name for name in names if name not in common_names]
        blocks.append(render_typed_dict(type_name, "_CommonKeywords", specific_names))
    return "\n\n\n".join(blocks) + "\n"
