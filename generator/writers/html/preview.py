"""The HTML that `evalsheet serve` adds to each page."""

from collections.abc import Sequence
from functools import cache

from ...config.resources import Resources
from ..templating import TemplateKind, TemplateRenderer


def render_preview_overlay(
    build_id: str | int, heading: str, error_message: str, file_names: Sequence[str] = ()
) -> str:
    """Return a script that reloads the page after build `build_id`, and an alert with any `error_message`.

    The alert links to `file_names`, which are relative to the server's root.
    """
    variables = {
        "build_id": build_id,
        "heading": heading,
        "error_message": error_message,
        "file_names": file_names,
    }
    return _create_renderer().render_template("preview.html", variables)


@cache
def _create_renderer() -> TemplateRenderer:
    """Return a renderer without the project's templates, since the overlay has to report their errors."""
    return TemplateRenderer(TemplateKind("html", autoescape=True, filters={}), Resources())
