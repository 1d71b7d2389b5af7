"""Jinja templates. A project's template overrides the built-in one, and its errors become InputErrors."""

import traceback
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FunctionLoader, StrictUndefined
from jinja2.loaders import split_template_path

from ..config.resources import Resources
from ..errors import InputError
from ..version import VERSION
from .node_names import get_node_name, is_node, reject_node
from .template_errors import TemplateFrame, build_template_error, read_template

# `built-in/page.html` always names the built-in template, so that a project's template can extend it.
_BUILT_IN_PREFIX = "built-in/"

type TemplateVariables = Mapping[str, object]


@dataclass(frozen=True)
class Delimiters:
    """The start and end strings of Jinja's three kinds of tag."""

    block: tuple[str, str] = ("{%", "%}")
    variable: tuple[str, str] = ("{{", "}}")
    comment: tuple[str, str] = ("{#", "#}")


_DEFAULT_DELIMITERS = Delimiters()


@dataclass(frozen=True)
class TemplateKind:
    """The Jinja configuration of the templates in `templates/<directory_name>/`."""

    directory_name: str
    autoescape: bool
    filters: Mapping[str, Callable[..., Any]]
    global_variables: TemplateVariables = frozendict()
    delimiters: Delimiters = _DEFAULT_DELIMITERS


class TemplateRenderer:
    """Renders templates of one kind, ignoring the project's files in `excluded_paths`.

    Attributes:
        used_project_paths: The project's files that have been used, in order of first use.
    """

    def __init__(
        self, kind: TemplateKind, resources: Resources, excluded_paths: Collection[Path] = ()
    ) -> None:
        self._kind = kind
        self._excluded_paths = excluded_paths
        directories = resources.find_layers(f"templates/{kind.directory_name}")
        self._built_in_directory, *self._project_directories = directories
        self._loaded_paths: set[Path] = set()
        self.used_project_paths: list[Path] = []

    def render_template(self, name: str, variables: TemplateVariables) -> str:
        """Return the output of the template called `name`."""
        return self._environment.get_template(name).render(variables)

    def render_blocks(self, name: str, variables: TemplateVariables, *block_names: str) -> dict[str, str]:
        """Return the output of each of `block_names` in the template `name`. A missing block is empty."""
        template = self._environment.get_template(name)
        context = template.new_context(dict(variables))
        try:
            # Rendering registers the blocks of the parent templates in `context`.
            list(template.root_render_func(context))
            return dict.fromkeys(block_names, "") | {
                block_name: "".join(overrides[0](context))
                for block_name, overrides in context.blocks.items()
                if block_name in block_names
            }
        except Exception:
            # As in `Template.render`, this puts the template's line numbers in the traceback.
            self._environment.handle_exception()

    def find_project_file(self, name: str) -> Path | None:
        """Return the project's file called `name` and record its use, or return None if there is none."""
        for directory in self._project_directories:
            path = directory.joinpath(*split_template_path(name))
            if path.is_file() and path not in self._excluded_paths:
                if path not in self.used_project_paths:
                    self.used_project_paths.append(path)
                return path
        return None

    def extract_frames(self, error: Exception) -> list[TemplateFrame]:
        """Return the template lines that Jinja has put in the traceback of `error`, innermost first."""
        frames = [
            TemplateFrame(Path(frame.f_code.co_filename), line_number)
            for frame, line_number in traceback.walk_tb(error.__traceback__)
        ]
        return [frame for frame in reversed(frames) if frame.path in self._loaded_paths]

    @cached_property
    def _environment(self) -> Environment:
        delimiters = self._kind.delimiters
        environment = Environment(
            block_start_string=delimiters.block[0],
            block_end_string=delimiters.block[1],
            variable_start_string=delimiters.variable[0],
            variable_end_string=delimiters.variable[1],
            comment_start_string=delimiters.comment[0],
            comment_end_string=delimiters.comment[1],
            loader=FunctionLoader(self._load_source),
            autoescape=self._kind.autoescape,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
            # Compiling is a fifth of a small build. Jinja keeps the code in a private temporary directory.
            bytecode_cache=FileSystemBytecodeCache(pattern=f"evalsheet-{VERSION}-%s.cache"),
        )
        environment.filters.update(self._kind.filters, node_name=get_node_name)
        environment.tests.update(node=is_node)
        environment.globals.update(self._kind.global_variables, reject_node=reject_node)
        return environment

    def _load_source(self, name: str) -> tuple[str, str, None] | None:
        """Return a template's source and file name for FunctionLoader, or None if it is missing."""
        path = None if name.startswith(_BUILT_IN_PREFIX) else self.find_project_file(name)
        if path is None:
            path = self._built_in_directory.joinpath(
                *split_template_path(name.removeprefix(_BUILT_IN_PREFIX))
            )
        if not path.is_file():
            return None
        self._loaded_paths.add(path)
        return read_template(path), str(path), None


class TemplateSet:
    """The templates of one kind, with the project's overrides."""

    def __init__(self, kind: TemplateKind, resources: Resources) -> None:
        self._kind = kind
        self._resources = resources
        self._renderer = TemplateRenderer(kind, resources)

    def render_bytes(self, name: str, variables: TemplateVariables) -> bytes:
        """Return the UTF-8 output of the template called `name`, with the error handling of `run_job`."""
        return self.run_job(lambda renderer: renderer.render_template(name, variables).encode())

    def run_job[T](self, job: Callable[[TemplateRenderer], T]) -> T:
        """Return `job(renderer)`. An error that a project's template causes is raised as an InputError.

        `job` should include any parsing of the templates' output. It is called again after an error, to
        determine the cause.
        """

        def run_without(excluded_paths: Collection[Path]) -> T:
            return job(TemplateRenderer(self._kind, self._resources, excluded_paths))

        try:
            return job(self._renderer)
        except InputError:
            raise
        except Exception as error:
            project_paths = self._renderer.used_project_paths[::-1]
            if not project_paths:
                raise
            frames = self._renderer.extract_frames(error)
            description = f"{type(error).__name__}: {str(error).partition('\n')[0]}"

        # An error in evalsheet's own code or templates is raised here.
        run_without(project_paths)
        raise build_template_error(description, frames, project_paths, run_without)
