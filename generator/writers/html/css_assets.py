"""The files that a project's stylesheet refers to. They are embedded, so that a page stays one file."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from ...config.resources import Resources, read_text
from ...errors import InputError, quote_value
from ...figures.images import load_image

STYLESHEET_NAMES = ("static/report.css", "static/custom.css")
_MAX_ASSET_BYTES = 20_000_000
_FONT_SUFFIXES = (".woff2", ".woff", ".ttf", ".otf", ".eot")
_IMAGE_SUFFIXES = (".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".ico")
# Comments and other strings match without a group, so that a `url(` inside them is not a reference.
_TOKEN = re.compile(
    r"""/\*.*?\*/
    | (?P<at_import>@import\s*)?
      (?P<url> url\(\s* (?:"[^"]*"|'[^']*'|[^)]*?) \s*\) | (?(at_import) (?:"[^"]*"|'[^']*') | (?!)))
      (?(at_import) (?P<media>[^;]*);?)
    | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
# A URL with a scheme, a path from the site's root, or only a fragment.
_NON_RELATIVE_URL = re.compile(r"[a-z][a-z0-9+.-]*:|[/#]|$", re.IGNORECASE)


def load_stylesheet(resources: Resources, name: str) -> str:
    """Return the stylesheet `name`. If it is the project's, the files that it refers to are embedded."""
    directory = resources.project_directory
    if directory is None or not (directory / name).is_file():
        return resources.read_resource(name)
    return _embed_assets(directory / name, directory, ())


def list_stylesheet_assets(project_directory: Path) -> set[Path]:
    """Return the project's stylesheets and the files that they refer to, whether or not they exist."""
    paths: set[Path] = set()
    pending_paths = [project_directory / name for name in STYLESHEET_NAMES]
    while pending_paths:
        path = pending_paths.pop().resolve()
        if path not in paths and path.suffix.lower() == ".css" and path.is_file():
            pending_paths += _iter_referenced_paths(path)
        paths.add(path)
    return paths


def _iter_referenced_paths(stylesheet_path: Path) -> Iterator[Path]:
    for match in _TOKEN.finditer(read_text(stylesheet_path)):
        if url := _get_relative_url(match):
            yield _resolve_url(url, stylesheet_path)


def _get_relative_url(match: re.Match[str]) -> str:
    """Return the relative URL in a match of `_TOKEN`, or an empty string if it has none."""
    url = re.sub(r"(?is)^url\((.*)\)$", r"\1", match["url"] or "").strip().strip("\"'")
    return "" if _NON_RELATIVE_URL.match(url) else url


def _resolve_url(url: str, stylesheet_path: Path) -> Path:
    relative_path = re.split("[?#]", url)[0].replace("\\ ", " ")
    return (stylesheet_path.parent / unquote(relative_path)).resolve()


def _embed_assets(stylesheet_path: Path, project_directory: Path, importers: tuple[Path, ...]) -> str:
    """Return a stylesheet with its files embedded. `importers` are the stylesheets that import it."""
    importers = (*importers, stylesheet_path.resolve())

    def replace_reference(match: re.Match[str]) -> str:
        url = _get_relative_url(match)
        if not url:
            return match[0]
        path = _resolve_url(url, stylesheet_path)
        _validate_asset(path, url, stylesheet_path, project_directory)
        suffix = path.suffix.lower()
        if suffix == ".css":
            # As in a browser, a circular import is empty.
            css = "" if path in importers else _embed_assets(path, project_directory, importers)
            return _apply_import_conditions(css, match["media"] or "", stylesheet_path)
        if suffix in _FONT_SUFFIXES:
            return f'url("data:font/{suffix[1:]};base64,{base64.b64encode(path.read_bytes()).decode()}")'
        fragment = "".join(url.partition("#")[1:])
        return f'url("{load_image(path).to_data_uri()}{fragment}")'

    return _TOKEN.sub(replace_reference, read_text(stylesheet_path))


def _apply_import_conditions(css: str, conditions: str, stylesheet_path: Path) -> str:
    """Return the imported `css` under the media query that follows the URL of its `@import`."""
    conditions = conditions.strip()
    if conditions.lower().startswith(("layer", "supports")):
        message = f"can't embed an @import with {quote_value(conditions)}."
        raise InputError(str(stylesheet_path), message, "Put @layer or @supports in the imported file.")
    return f"@media {conditions} {{\n{css}\n}}" if conditions else css


def _validate_asset(path: Path, url: str, stylesheet_path: Path, project_directory: Path) -> None:
    """Raise InputError if the file at `path`, which a stylesheet refers to as `url`, can't be embedded."""
    if not path.is_relative_to(project_directory.resolve()):
        problem, hint = "is outside the project directory", "Copy it into static/."
    elif path.suffix.lower() not in (".css", *_FONT_SUFFIXES, *_IMAGE_SUFFIXES):
        problem, hint = "is not an image, a font or a stylesheet", "Remove the reference."
    elif not path.is_file():
        problem, hint = "does not exist", "Use a path relative to the stylesheet's directory."
    elif path.stat().st_size > _MAX_ASSET_BYTES:
        problem, hint = f"exceeds the size limit of {_MAX_ASSET_BYTES // 1_000_000} MB", "Use a smaller file."
    else:
        return
    raise InputError(str(stylesheet_path), f"the file {quote_value(url)} {problem}.", hint)
