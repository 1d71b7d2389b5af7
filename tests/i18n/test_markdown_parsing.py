"""Parsing of Markdown into prose nodes."""

import pytest

from evalsheet.i18n.markdown import parse_blocks
from evalsheet.i18n.prose import Span, SpanStyle, to_plain_text


def test_soft_line_break_adds_no_space_in_japanese():
    blocks = parse_blocks("猫と\n**犬**\n\ncats and\ndogs")
    assert [to_plain_text(block.text) for block in blocks] == ["猫と犬", "cats and dogs"]


def test_raw_html_and_unsafe_url_stay_text():
    (block,) = parse_blocks("<b>x</b> [a](javascript:alert(1)) [b](https://example.org)")
    assert block.text == ["<b>x</b> [a](javascript:alert(1)) ", Span("b", link="https://example.org")]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("これは**「スパム」**は", ["これは", Span("「スパム」", SpanStyle.STRONG), "は"]),
        ("**정밀도(precision)**는", [Span("정밀도(precision)", SpanStyle.STRONG), "는"]),
    ],
)
def test_strong_emphasis_needs_no_space_in_east_asian_text(source, expected):
    (block,) = parse_blocks(source)
    assert block.text == expected


def test_list_can_interrupt_a_paragraph_and_nest_by_two_spaces():
    paragraph, outer_list = parse_blocks("Limits:\n- one\n  - inner\n- two")
    assert to_plain_text(paragraph.text) == "Limits:"
    assert len(outer_list.items) == 2
    inner_list = outer_list.items[0][1]
    assert to_plain_text(inner_list.items[0][0].text) == "inner"
