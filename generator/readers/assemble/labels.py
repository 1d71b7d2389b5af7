"""The mapping from labels, as the inputs spell them, to the class names of the report."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...config.options import LabelOptions
from ...data.labels import EMPTY_LABEL
from ...errors import AmbiguousInputError, InputError, Resolution, format_values
from ..cells import compute_natural_sort_key, normalize_spelling, parse_label
from ..context import ReadContext
from ..limits import MAX_CLASSES, build_class_limit_error, validate_text_length

_DIGIT_BY_BOOLEAN = {"true": "1", "false": "0"}


@dataclass(frozen=True)
class LabelMapping:
    """The class of each label.

    Attributes:
        class_by_label: The class name for each spelling and code.
        declared_classes: The classes in the order of `--labels`. Empty without that option.
    """

    class_by_label: dict[str, str]
    declared_classes: tuple[str, ...]

    def find_class(self, label: str) -> str | None:
        """Return the class of a `label` typed in an option, or None unless its spelling identifies one."""
        label = parse_label(label)
        if label in self.class_by_label:
            return self.class_by_label[label]
        spelling = normalize_spelling(label)
        class_names = {
            class_name
            for known_label, class_name in self.class_by_label.items()
            if normalize_spelling(known_label) == spelling
        }
        return class_names.pop() if len(class_names) == 1 else None


def build_label_mapping(
    actual_columns: Sequence[Sequence[str]],
    predicted_columns: Sequence[Sequence[str]],
    has_generated_labels: bool,
    location: str,
    context: ReadContext,
) -> LabelMapping:
    """Return the mapping for the distinct labels of each of `actual_columns` and `predicted_columns`.

    `has_generated_labels` is True if the inputs are matrices without labels.
    """
    options = context.options
    all_columns = [*actual_columns, *predicted_columns]
    all_labels = list(dict.fromkeys([*column for column in all_columns]))
    # With --labels, any other prediction is an invalid answer, which may be free text.
    validated_columns = actual_columns if options.labels else all_columns
    validated_labels = list(dict.fromkeys([*column for column in validated_columns]))
    if len(validated_labels) > 2 * MAX_CLASSES:
        raise build_class_limit_error(location)
    validate_text_length(validated_labels, "label", location)

    class_by_label = _merge_spellings(validated_columns, all_labels, location, context)
    class_by_label = _merge_booleans_with_digits(all_columns, class_by_label, context)
    if not options.labels:
        return LabelMapping(class_by_label, ())

    actual_classes = {class_by_label[label] for label in validated_labels} - {options.background or ""}
    observed_classes = list(dict.fromkeys(class_by_label.values()))
    declared_names = _resolve_declared_names(
        observed_classes, actual_classes, has_generated_labels, location, context
    )
    declared_classes = tuple(dict.fromkeys(declared_names.values()))
    observed_names = {label: declared_names.get(name, name) for label, name in class_by_label.items()}
    identity_names = {name: name for name in declared_classes}
    return LabelMapping(declared_names | identity_names | observed_names, declared_classes)


def _merge_spellings(
    columns: Sequence[Sequence[str]], all_labels: Sequence[str], location: str, context: ReadContext
) -> dict[str, str]:
    """Return one spelling for each of `all_labels`, preferring that of the first of `columns`.

    Raises:
        AmbiguousInputError: One of `columns` has two spellings of a label, and `--similar-labels` is not set.
    """
    class_by_label = {label: label for label in all_labels}
    policy = context.options.similar_labels
    if policy == "keep":
        return class_by_label

    variants_by_spelling = defaultdict(list)
    for label in all_labels:
        variants_by_spelling[normalize_spelling(label)].append(label)
    column_labels = [set(column) for column in columns]
    declared_counts = Counter(map(normalize_spelling, context.options.labels))
    for spelling, variants in variants_by_spelling.items():
        # Variants that --labels lists separately are separate classes.
        if len(variants) == 1 or declared_counts[spelling] > 1:
            continue
        if not policy and any(len(labels.intersection(variants)) > 1 for labels in column_labels):
            raise AmbiguousInputError(
                location,
                f"the labels {format_values(sorted(variants))} differ only in case, width, spacing or a "
                "full stop.",
                [
                    Resolution({"similar_labels": "merge"}, "if they are one class"),
                    Resolution({"similar_labels": "keep"}, "if not"),
                ],
            )
        variants.sort(key=lambda label: (label not in column_labels[0], label))
        class_by_label |= dict.fromkeys(variants, variants[0])
        context.add_note("merged", spellings=tuple(variants), label=variants[0])
    return class_by_label


def _merge_booleans_with_digits(
    columns: Sequence[Sequence[str]], class_by_label: dict[str, str], context: ReadContext
) -> dict[str, str]:
    """Return `class_by_label` with True and False in some columns matched to 1 and 0 in the others.

    The spelling of the first of `columns`, which holds actual labels, is kept.
    """
    column_classes = [{class_by_label[label] for label in column} - {EMPTY_LABEL} for column in columns]
    all_classes = {*classes for classes in column_classes}
    booleans = {name for name in all_classes if name.casefold() in _DIGIT_BY_BOOLEAN}
    digits = all_classes - booleans
    if not booleans or not digits or not digits <= {"0", "1"}:
        return class_by_label
    if any(classes & booleans and classes & digits for classes in column_classes):
        return class_by_label

    context.add_note("booleans")
    boolean_by_digit = {_DIGIT_BY_BOOLEAN[name.casefold()]: name for name in booleans}
    if column_classes[0] & digits:
        renames = {boolean: digit for digit, boolean in boolean_by_digit.items()}
    else:
        renames = {"1": "True", "0": "False"} | boolean_by_digit
    return {label: renames.get(name, name) for label, name in class_by_label.items()}


class _ObservedLabels:
    """Finds the label in the data that an item of `--labels` refers to."""

    def __init__(self, labels: Sequence[str], options: LabelOptions) -> None:
        self.labels = set(labels)
        self._label_by_spelling: Mapping[str, str] = {}
        if options.similar_labels != "keep":
            self._label_by_spelling = {normalize_spelling(label): label for label in labels}

    def match_label(self, label: str) -> str:
        """Return `label` as the data spells it, or unchanged if the data lacks it."""
        if label in self.labels:
            return label
        return self._label_by_spelling.get(normalize_spelling(label), label)


def _resolve_declared_names(
    observed_classes: Sequence[str],
    actual_classes: set[str],
    has_generated_labels: bool,
    location: str,
    context: ReadContext,
) -> dict[str, str]:
    """Return the class name that `--labels` gives to each label or code, in the option's order."""
    items = [parse_label(item) for item in context.options.labels]
    observed = _ObservedLabels(observed_classes, context.options)
    pairs = _pair_codes_with_names(items, observed, has_generated_labels)
    name_by_code = dict(pairs)
    if len(name_by_code) < len(pairs) or not all(name_by_code.values()) or len(set(items)) < len(items):
        hint = "List each class once, separated by commas."
        raise InputError("", "--labels has an empty or repeated label.", hint)
    if has_generated_labels and len(name_by_code) != len(observed_classes):
        message = f"--labels names {len(name_by_code)} classes, but the matrix has {len(observed_classes)}."
        raise InputError(location, message, "Give one name for each row.")

    # A column may hold the names where another holds the codes.
    name_by_label = {observed.match_label(name): name for name in name_by_code.values()}
    if undeclared_labels := actual_classes - {EMPTY_LABEL, *name_by_code, *name_by_label}:
        listing = format_values(sorted(undeclared_labels, key=compute_natural_sort_key))
        hint = "List every class, or name codes as in --labels 0=cat,1=dog."
        raise InputError(location, f"--labels omits the actual labels {listing}.", hint)

    assignments = tuple(f"{code}={name}" for code, name in pairs if code != name)
    if assignments and not has_generated_labels:
        context.add_note("named", pairs=assignments)
    return name_by_code | {label: name for label, name in name_by_label.items() if label not in name_by_code}


def _pair_codes_with_names(
    items: Sequence[str], observed: _ObservedLabels, has_generated_labels: bool
) -> list[tuple[str, str]]:
    """Return a label or code and its class name for each of the `items` of `--labels`.

    The items are all `CODE=NAME`, or names for the codes 0, 1, 2..., or the labels themselves.
    """
    if all("=" in item[1:] and item not in observed.labels for item in items):
        assignments = [item.split("=", 1) for item in items]
        return [(observed.match_label(parse_label(code)), parse_label(name)) for code, name in assignments]
    if has_generated_labels or observed.labels.isdisjoint(map(observed.match_label, items)):
        return [(str(code), name) for code, name in enumerate(items)]
    return [(observed.match_label(name), name) for name in items]
