"""The click parameters that are generated from the option declarations."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, override

import click

from ..config.option_spec import OptionGroup
from ..config.options import OPTION_SPECS, format_default
from ..errors import InputError, format_flag

_GENERAL_HEADING = "Common options"
# These stand on the first screen of the help, in this order.
_COMMON_OPTIONS = (
    "lang",
    "format",
    "actual",
    "predicted",
    "score",
    "positive",
    "labels",
    "rows",
    "by",
    "test_set",
    "require",
)
# The output options that also affect what `evalsheet metrics` prints.
_TERMINAL_OUTPUT_OPTIONS = ("lang", "metrics", "percent")


class GroupedCommand(click.Command):
    """A command whose help lists the common options, and then the others by group."""

    @override
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        records_by_heading: dict[str, list[tuple[str, str]]] = {_GENERAL_HEADING: [], OptionGroup.OUTPUT: []}
        for parameter in sorted(self.get_params(ctx), key=_rank_parameter):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                spec = OPTION_SPECS.get(parameter.name or "")
                heading = spec.group if spec and parameter.name not in _COMMON_OPTIONS else _GENERAL_HEADING
                records_by_heading.setdefault(heading, []).append(record)
        for heading, records in records_by_heading.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)


def _rank_parameter(parameter: click.Parameter) -> int:
    """Return a sort key that puts the common options first, and keeps the order of the others."""
    return (
        _COMMON_OPTIONS.index(parameter.name) if parameter.name in _COMMON_OPTIONS else len(_COMMON_OPTIONS)
    )


def add_report_options[F: Callable[..., Any]](*, include_output: bool) -> Callable[[F], F]:
    """Return a decorator that gives a command the FILE arguments and the declared options."""

    def add_parameters(command: F) -> F:
        for name, spec in reversed(OPTION_SPECS.items()):
            if include_output or spec.group is not OptionGroup.OUTPUT or name in _TERMINAL_OUTPUT_OPTIONS:
                default = format_default(name)
                click.option(
                    format_flag(name),
                    is_flag=spec.is_flag,
                    default=None,
                    multiple=not spec.is_flag,
                    metavar=spec.placeholder,
                    help=f"{spec.help} Default: {default}." if default else spec.help,
                )(command)
        return click.argument("files", nargs=-1, metavar="[FILE]...")(command)

    return add_parameters


def add_single_option[F: Callable[..., Any]](*names: str, **attributes: Any) -> Callable[[F], F]:
    """Return `click.option` for an option that rejects a second value, where click would keep the last."""
    return click.option(
        *names,
        multiple=True,
        callback=lambda _, option, values: _require_single_value(option.name, values),
        **attributes,
    )


def collect_raw_options(parameters: Mapping[str, Any]) -> dict[str, object]:
    """Return the options that were on the command line, in the form that `Options.from_raw` takes."""
    raw_options: dict[str, object] = {}
    for name, values in parameters.items():
        if not values:
            continue
        spec = OPTION_SPECS[name]
        if spec.is_flag or spec.is_repeatable:
            raw_options[name] = values
        elif spec.is_comma_separated:
            raw_options[name] = ",".join(values)
        else:
            raw_options[name] = _require_single_value(name, values)
    return raw_options


def _require_single_value[T](name: str, values: Sequence[T]) -> T | None:
    if len(values) > 1:
        raise InputError("", f"{format_flag(name)} is given {len(values)} times.", "Give it once.")
    return values[0] if values else None
