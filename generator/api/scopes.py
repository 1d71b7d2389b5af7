"""Which options each function takes as keywords, and what it says of the others."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
lazy import difflib

from ..config.metadata_parser import METADATA_KEYS
from ..config.option_spec import OptionGroup
from ..config.option_syntax import PYTHON_SYNTAX, OptionSyntax
from ..config.options import OPTION_SPECS
from ..errors import InputError, quote_value

# The argument of `evaluate` that takes an array in place of each option that names a column.
_ARRAY_NAMES = frozendict(
    actual="y_true",
    predicted="y_pred",
    score="scores",
    by="groups",
    weight="sample_weight",
    count="sample_weight",
    cluster="clusters",
    stratum="strata",
    run="runs",
    fold="folds",
    id="ids",
    test_set="test_set",
    period="period",
    examples="examples",
)
# What scikit-learn's keywords are called here. A value that is an option's name is written in the syntax.
_OPTION_BY_ALIAS = frozendict(
    y_score="score",
    y_prob="score",
    y_proba="score",
    probas_pred="score",
    weights="weight",
    **{array_name: name for name, array_name in _ARRAY_NAMES.items() if name not in ("count", array_name)},
)
_HINT_BY_ALIAS = frozendict(
    pos_label="Pass positive=.",
    target_names='Pass class_names={0: "cat", 1: "dog"}, with a name for each label.',
    display_labels='Pass class_names={0: "cat", 1: "dog"}, with a name for each label.',
    zero_division='Pass undefined="zero" for 0, or undefined="skip" for NaN.',
    average="Every average is reported, as in result.metrics['macro_f1'].",
    normalize="Pass it to result.plot.",
)
_ROW_OPTIONS = ("no_cluster", "aggregate", "min_group_size", "top_k", "threshold", "unpaired", "entities")


@dataclass(frozen=True)
class KeywordScope:
    """The keywords of a function.

    Attributes:
        type_name: The name of their TypedDict in `keywords.py`.
        accepts_option: Returns whether an option is among them.
        refusal: Why another option is not, as the end of a sentence.
        hint: What to do instead.
        syntax: How the function's errors write an option.
    """

    type_name: str
    accepts_option: Callable[[str], bool]
    refusal: str = ""
    hint: str = ""
    syntax: OptionSyntax = PYTHON_SYNTAX

    @property
    def option_names(self) -> list[str]:
        """The accepted options, in the order of their declaration. The title is among the metadata."""
        return [name for name in OPTION_SPECS if name not in METADATA_KEYS and self.accepts_option(name)]

    def validate_keywords(self, names: Iterable[str], parameter_names: Iterable[str]) -> None:
        """Raise InputError if one of `names` is neither a keyword of this scope nor in `parameter_names`."""
        valid_names = [*parameter_names, *self.option_names, *METADATA_KEYS]
        for name in names:
            if name in valid_names:
                continue
            if name not in OPTION_SPECS:
                message = f"there is no keyword {quote_value(name)}."
                raise InputError("", message, self._suggest_keyword(name, valid_names))
            array_name = self.syntax.array_names.get(name)
            hint = f"Pass its values as {array_name}=." if array_name in valid_names else self.hint
            raise InputError(
                "", f"{name}= {self.refusal}.", _HINT_BY_OPTION.get((self.type_name, name), hint)
            )

    def _suggest_keyword(self, name: str, valid_names: list[str]) -> str:
        if name in _HINT_BY_ALIAS:
            return _HINT_BY_ALIAS[name]
        if option_name := _OPTION_BY_ALIAS.get(name):
            keyword = self.syntax.array_names.get(option_name, option_name)
            return f"Pass {keyword}=." if keyword in valid_names else self.hint
        if matches := difflib.get_close_matches(name, valid_names, n=1):
            return f"Did you mean {quote_value(matches[0])}?"
        return "help() on the function lists its keywords."


def _describes_table(name: str) -> bool:
    """Return whether the option `name` refers to a column, or to the layout of a file."""
    spec = OPTION_SPECS[name]
    is_layout = spec.group in (OptionGroup.COLUMNS, OptionGroup.FILES)
    return is_layout or spec.metavar.startswith("COL") or name == "no_weight"


def _applies_to_matrix(name: str) -> bool:
    return name == "totals" or not (_describes_table(name) or name in _ROW_OPTIONS)


def _applies_to_result(name: str) -> bool:
    return OPTION_SPECS[name].group in (OptionGroup.OUTPUT, OptionGroup.STATISTICS) or name == "require"


READ_SCOPE = KeywordScope("ReadKeywords", lambda name: True, hint="For arrays, use evaluate.")
ARRAY_SCOPE = KeywordScope(
    "ArrayKeywords",
    lambda name: not _describes_table(name),
    "refers to a table, but the input is arrays",
    "Remove it, or pass a DataFrame to read.",
    replace(PYTHON_SYNTAX, array_names=_ARRAY_NAMES),
)
# As in scikit-learn, the `groups` of a cross-validation are its clusters.
CROSS_VALIDATION_SCOPE = replace(
    ARRAY_SCOPE,
    hint="Remove it, or pass the predictions to evaluate.",
    syntax=replace(
        PYTHON_SYNTAX, array_names={**_ARRAY_NAMES, "actual": "y", "cluster": "groups", "by": "by"}
    ),
)
MATRIX_SCOPE = KeywordScope(
    "MatrixKeywords",
    _applies_to_matrix,
    "needs a file or one row per sample, but the input is a confusion matrix",
    "Remove it, or use evaluate or read.",
)
SAVE_SCOPE = KeywordScope(
    "SaveKeywords",
    _applies_to_result,
    "decides how data is read",
    "Pass it to evaluate, read or from_matrix.",
)

_HINT_BY_OPTION: Mapping[tuple[str, str], str] = {
    (ARRAY_SCOPE.type_name, "model"): "Pass a dict with one item for each model.",
    (ARRAY_SCOPE.type_name, "where"): "Index the arrays with a mask, or pass a DataFrame to read.",
    (ARRAY_SCOPE.type_name, "no_weight"): "Omit sample_weight=.",
}
