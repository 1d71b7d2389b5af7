"""Translation of messages into one language.

Markdown is parsed before placeholders are filled, so a user's text is never interpreted as markup.
"""

import copy
import datetime
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from babel import Locale, UnknownLocaleError
lazy from babel.dates import format_date

from ..config.resources import Resources
from ..errors import InputError, escape_unprintable, quote_value
from ..formula.numerals import Numerals
from ..formula.rounding import round_to_units
from ..formula.tree import Exact
from . import markdown
from .catalog import PLACEHOLDER_PATTERN, Catalog, load_catalog
from .prose import Block, Span, SpanStyle, Text, join_texts, to_plain_text, to_span

# A tuple holds names, which are quoted and listed. Any other sequence is inline text.
type PlaceholderValue = int | float | str | Span | tuple[str, ...] | Sequence[Span | str]

_MAX_LISTED_NAMES = 6
# Defined by a language that puts a comma before the last of three or more items.
_SERIAL_CONJUNCTION_KEY = "terms.serial_conjunction"


@dataclass(frozen=True, slots=True)
class _Placeholder:
    """A `{name}` or `{name:unit}` in a message, and the style of the text around it."""

    name: str
    unit: str | None
    style: SpanStyle


type _Template = list[Span | str | _Placeholder]


class Translator:
    """The messages of one language, and its formats for numbers, dates and lists.

    Args:
        code: The language code.
        resources: The locator of a project's own catalogs. By default only the built-in ones are used.
        variants: The names of catalog tables, such as `clinical`, that override the default messages.
        sample_words: The author's word for a sample, optionally followed by its plural or its counter.

    Raises:
        InputError: If the language does not exist or its catalog is malformed.
    """

    def __init__(
        self,
        code: str,
        resources: Resources | None = None,
        variants: Sequence[str] = (),
        sample_words: Sequence[str] | None = None,
    ) -> None:
        self.code = code
        self.is_plain_language = False
        self._variants = variants

        messages, _ = load_catalog(code, resources or Resources())
        for variant in variants:
            messages |= _extract_table(variant, messages)
        if sample_words:
            messages |= _build_sample_terms([escape_unprintable(word) for word in sample_words], messages)
        self._messages = messages
        self._terms = _parse_terms(messages)
        self._template_cache: dict[str, _Template] = {}

        self._locale = self._parse_locale()
        self._select_plural_category = self._locale.plural_form
        symbols = self._locale.number_symbols["latn"]
        self.numerals = Numerals(symbols["decimal"], symbols["group"])

    @cached_property
    def english(self) -> Translator:
        """The English translator with the same variants."""
        return Translator("en", variants=self._variants)

    def to_plain_language(self) -> Self:
        """Return a copy for the handout, which prefers the jargon-free messages of the `plain` table."""
        plain_messages = _extract_table("plain", self._messages)
        messages = self._messages | plain_messages
        for variant in self._variants:
            messages |= _extract_table(variant, self._messages)
            messages |= _extract_table(variant, plain_messages)
        translator = copy.copy(self)
        translator._messages = messages
        translator.is_plain_language = True
        return translator

    def with_overrides(self, table_name: str) -> Self:
        """Return a copy that prefers the messages of the table `table_name`, and of its variants."""
        overrides = _extract_table(table_name, self._messages)
        translator = copy.copy(self)
        translator._messages = self._messages | overrides
        for variant in self._variants:
            translator._messages |= _extract_table(variant, overrides)
        return translator

    def has_message(self, key: str) -> bool:
        """Return whether the catalog has the message `key`."""
        return key in self._messages

    def translate(self, key: str, /, **placeholders: PlaceholderValue) -> Text:
        """Return the message `key` with `placeholders` filled in. The value `n` selects the plural form."""
        message = self._messages[key]
        if isinstance(message, dict):
            message = self._select_plural_form(message, placeholders.get("n"))
        if message not in self._template_cache:
            self._template_cache[message] = self._compile_template(markdown.parse_inline(message))
        return self._fill_template(self._template_cache[message], placeholders)

    def translate_to_string(self, key: str, /, **placeholders: PlaceholderValue) -> str:
        """Return the result of `translate` without styles or links."""
        return to_plain_text(self.translate(key, **placeholders))

    def translate_explanation(self, id: str, /, **placeholders: PlaceholderValue) -> list[Block]:
        """Return the section `id` of explanations.md, with `placeholders` filled in."""
        blocks = markdown.parse_blocks(str(self._messages[f"explain.{id}"]))
        return markdown.map_texts(
            blocks, lambda text: self._fill_template(self._compile_template(text), placeholders)
        )

    def join_items(
        self, items: Sequence[Text], total_count: int = 0, last_separator_key: str = "format.between"
    ) -> Text:
        """Return `items` as a list within a sentence.

        Args:
            items: The items to show.
            total_count: If it exceeds the number of `items`, the text ends with the number of omitted ones.
            last_separator_key: The key of the message that separates the last two items.
        """
        text = join_texts(items[:-1], self.translate_to_string("format.between"))
        has_serial_comma = len(items) > 2 and self.has_message(_SERIAL_CONJUNCTION_KEY)
        if has_serial_comma and last_separator_key == "format.between_last":
            last_separator_key = _SERIAL_CONJUNCTION_KEY
        if len(items) > 1:
            text.append(self.translate_to_string(last_separator_key))
        if items:
            text += items[-1]
        if total_count > len(items):
            return self.translate("format.and_more", items=text, n=total_count - len(items))
        return text

    def join_sentences(self, *sentences: Text) -> Text:
        """Return the non-empty `sentences`, joined by the language's sentence separator."""
        return join_texts(filter(None, sentences), self.translate_to_string("format.between_sentences"))

    def format_integer(self, value: int) -> str:
        """Return `value` with the language's group separator."""
        return str(value) if 0 <= value < 1000 else self.numerals.format_units(value, 0)

    def format_decimal(self, value: Exact | float, digits: int) -> str:
        """Return `value` rounded to `digits` decimal places as by `round_to_units`."""
        return self.numerals.format_units(*round_to_units(value, digits))

    def format_date(self, value: datetime.date | str) -> str:
        """Return the date `value` in the locale's long format. A string is returned unchanged."""
        return value if isinstance(value, str) else format_date(value, "long", self._locale)

    def _parse_locale(self) -> Locale:
        identifier = self.translate_to_string("language.locale")
        try:
            return Locale.parse(identifier.replace("-", "_"))
        except UnknownLocaleError, ValueError:
            raise InputError(
                f"templates/locales/{self.code}",
                f"language.locale is {quote_value(identifier)}, which is not a known locale.",
                "Set it to a locale with the same number format.",
            ) from None

    def _select_plural_form(self, forms: Mapping[str, str], count: PlaceholderValue | None) -> str:
        """Return the form for the CLDR plural category of `count`. `zero` applies in every language."""
        if count == 0 and "zero" in forms:
            return forms["zero"]
        if isinstance(count, int):
            return forms.get(self._select_plural_category(count), forms["other"])
        return forms["other"]

    def _compile_template(self, text: Text) -> _Template:
        """Return `text` split at its placeholders, with those that name a term already replaced."""
        template: _Template = []
        for run in text:
            span = to_span(run)
            position = 0
            for match in PLACEHOLDER_PATTERN.finditer(span.text):
                template += _copy_style(span.text[position : match.start()], run)
                name, unit = match.groups()
                if name in self._terms:
                    template += self._expand_term(name, run)
                else:
                    template.append(_Placeholder(name, unit, span.style))
                position = match.end()
            template += _copy_style(span.text[position:], run)
        return template

    def _expand_term(self, name: str, enclosing_run: Span | str) -> Text:
        """Return the term `name`. It keeps its own italics, unless `enclosing_run` has a style or a link."""
        term = self._terms[name]
        if isinstance(enclosing_run, str):
            return term
        return _copy_style(to_plain_text(term), enclosing_run)

    def _fill_template(self, template: _Template, placeholders: Mapping[str, PlaceholderValue]) -> Text:
        text: Text = []
        for part in template:
            if not isinstance(part, _Placeholder):
                text.append(part)
                continue
            value = placeholders[part.name]
            runs = self.translate(f"units.{part.unit}", n=value) if part.unit else self._format_value(value)
            if part.style:
                text += [Span(to_plain_text([run]), part.style) for run in runs]
            else:
                text += runs
        return text

    def _format_value(self, value: PlaceholderValue) -> Sequence[Span | str]:
        if isinstance(value, int):
            return [self.format_integer(value)]
        if isinstance(value, str):
            return [escape_unprintable(value)]
        if isinstance(value, float):
            return [self.numerals.format_shortest(value)]
        if isinstance(value, tuple):
            quoted_names = [self.translate("format.quoted", text=name) for name in value[:_MAX_LISTED_NAMES]]
            return self.join_items(quoted_names, len(value))
        if isinstance(value, Span):
            return [value]
        return value


def capitalize_first(text: str) -> str:
    """Return `text` with its first character in upper case, unless its second one is, as in mIoU."""
    if text[1:2].isupper():
        return text
    return text[:1].upper() + text[1:]


def _capitalize_markdown(source: str) -> str:
    """Return `source` with its first word character, which may follow markup, in upper case."""
    return re.sub(r"\w", lambda match: match[0].upper(), source, count=1)


def _copy_style(content: str, source_run: Span | str) -> Text:
    """Return `content` as a run with the style and the link of `source_run`, or no run if it is empty."""
    if not content:
        return []
    if isinstance(source_run, str):
        return [content]
    return [Span(content, source_run.style, source_run.link)]


def _extract_table(table_name: str, messages: Catalog) -> Catalog:
    """Return the messages under `table_name`, with that prefix removed from their keys."""
    prefix = f"{table_name}."
    return {key.removeprefix(prefix): message for key, message in messages.items() if key.startswith(prefix)}


def _parse_terms(messages: Catalog) -> dict[str, Text]:
    """Return the parsed terms by placeholder name. A capitalised name gives the capitalised term."""
    terms = {name: str(term) for name, term in _extract_table("terms", messages).items()}
    capitalized_terms = {capitalize_first(name): _capitalize_markdown(term) for name, term in terms.items()}
    return {name: markdown.parse_inline(term) for name, term in (capitalized_terms | terms).items()}


def _build_sample_terms(sample_words: Sequence[str], messages: Catalog) -> Catalog:
    """Return the terms that name a sample in the author's words.

    The second of `sample_words` is the plural or, in a language that has counters, the counter.
    """
    singular = sample_words[0]
    has_second_word = len(sample_words) > 1
    if "terms.counter" not in messages:
        regular_plural = f"{singular}{messages.get('terms.plural_ending', '')}"
        plural = sample_words[1] if has_second_word else regular_plural
        return {"terms.sample": singular, "terms.samples": plural}

    default_counter = messages.get(f"counters.{singular}", messages["terms.counter"])
    counter = sample_words[1] if has_second_word else default_counter
    # The form of a particle can depend on the counter that precedes it.
    particles = _extract_table(f"after.{counter}", messages)
    particle_terms = {f"terms.{name}": particle for name, particle in particles.items()}
    return {"terms.sample": singular, "terms.samples": singular, "terms.counter": counter, **particle_terms}
