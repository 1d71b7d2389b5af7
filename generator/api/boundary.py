"""What every public function does with its keywords and its errors."""

import annotationlib
import inspect
import textwrap
from collections.abc import Callable, Mapping
from functools import wraps

from ..config.metadata_parser import METADATA_KEYS
from ..config.options import OPTION_SPECS, Options
from .scopes import KeywordScope

# The type and the description of each key of the report's metadata.
METADATA_KEYWORDS = frozendict(
    title=("Text", "The report's title, or one for each language."),
    model_name=("Text", "What the report calls the model."),
    dataset=("Text", "What the report calls the test data."),
    authors=("str | Sequence[str]", "The authors' names."),
    date=("datetime.date | str", "The report's date."),
    sample=("Text | Sequence[str] | Mapping[str, Sequence[str]]", "The noun for a sample, and its plural."),
    class_names=("Mapping[Any, Text]", "The name to show for each label."),
    notes=("Mapping[str, Note]", "Markdown, or its file, for each topic of the report."),
    remarks=("Mapping[Any, Note]", "Markdown, or its file, for each class."),
    sign_off=("Text | Sequence[Text]", "The roles that sign the report."),
    logo=("FilePath", "An SVG, PNG or JPEG file."),
    accent=("str", 'The accent colour, such as "#17569c".'),
)
_DOCSTRING_WIDTH = 100


def describe_keyword(name: str, scope: KeywordScope) -> str:
    """Return the help text of the keyword `name`, which refers to other options as `scope` does."""
    if name in METADATA_KEYWORDS:
        return METADATA_KEYWORDS[name][1]
    spec = OPTION_SPECS[name]
    description = scope.syntax.rewrite_text(spec.help).replace("Repeatable.", "One or a list.")
    description = description.replace("Repeat it", "Pass a list")
    description = description.replace("gives exit status 1", "makes result.passed False")
    if spec.choices and not spec.is_comma_separated:
        description += f" One of {', '.join(map(repr, spec.choices))}."
    return f"{description} Default: {spec.default!r}." if spec.default else description


def expose_keywords[**P, R](scope: KeywordScope) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Return a decorator for a public function that takes the keywords of `scope` as `**settings`.

    The function then refuses any other keyword, lists each in its signature and its docstring, and raises
    errors that name keywords and not flags.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        # Annotations stay text, because evaluating them would import pandas and matplotlib.
        signature = inspect.signature(function, annotation_format=annotationlib.Format.STRING)
        *parameters, _ = signature.parameters.values()
        parameter_names = [parameter.name for parameter in parameters]
        names = [name for name in (*scope.option_names, *METADATA_KEYS) if name not in parameter_names]

        @wraps(function)
        def call_function(*args: P.args, **kwargs: P.kwargs) -> R:
            scope.validate_keywords(kwargs, parameter_names)
            with scope.syntax.rewrite_errors():
                return function(*args, **kwargs)

        parameters += [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in names
        ]
        vars(call_function)["__signature__"] = signature.replace(parameters=parameters)
        call_function.__doc__ = f"{function.__doc__}\nKeyword Args:\n{_format_keywords(names, scope)}"
        return call_function

    return decorate


def _format_keywords(names: list[str], scope: KeywordScope) -> str:
    wrapper = textwrap.TextWrapper(_DOCSTRING_WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8)
    return "\n".join(wrapper.fill(f"{name}: {describe_keyword(name, scope)}") for name in names)


def split_settings(settings: Mapping[str, object]) -> tuple[dict[str, object], dict[str, object]]:
    """Return the raw metadata and the raw options in `settings`, without the values that are None."""
    raw_options = {name: value for name, value in settings.items() if value is not None}
    raw_metadata = {name: raw_options.pop(name) for name in METADATA_KEYS if name in raw_options}
    return raw_metadata, raw_options


def parse_settings(settings: Mapping[str, object]) -> tuple[dict[str, object], Options]:
    """Return the raw metadata and the validated options in `settings`."""
    raw_metadata, raw_options = split_settings(settings)
    return raw_metadata, Options.from_raw(raw_options)
