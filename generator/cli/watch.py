"""The files that a build reads, and notification of changes to them."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from watchfiles import Change, watch

from ..config.build_config import BuildConfig
from ..document.author_notes import list_image_paths
from ..writers.html.css_assets import list_stylesheet_assets

# Changes are grouped until none has come for this long.
_QUIET_PERIOD_MILLISECONDS = 30
_TIMEOUT_MILLISECONDS = 60


def list_source_paths(config: BuildConfig) -> set[Path]:
    """Return the files and directories that a build of `config` reads, whether or not they exist."""
    paths: list[str | Path | None] = [config.project_file]
    for report in config.reports:
        paths += [*report.inputs, report.options.truth, report.options.cost_file, *report.options.font]
    for metadata in (config.metadata, *(report.metadata for report in config.reports)):
        paths.append(metadata.logo)
        for translated_note in (*metadata.notes.values(), *metadata.remarks.values()):
            for note in translated_note.values.values():
                paths += [note.location, *list_image_paths(note)]
                # A file name with a space is read as the note's text for as long as no such file exists.
                if note.source.endswith(".md") and note.source.isprintable():
                    paths.append(note.directory / note.source)
    if project_directory := config.resources.project_directory:
        paths += [project_directory / "templates", project_directory / "static"]
        paths += list_stylesheet_assets(project_directory)
    return {Path(path) for path in paths if path}


@contextmanager
def watch_paths(paths: Collection[Path]) -> Iterator[Iterator[object]]:
    """Yield an iterator whose `next` blocks until one of `paths` has changed since the context was entered.

    A path may be a directory, or not exist yet.
    """
    # A symbolic link can be replaced, and its target can be edited.
    targets = {path.resolve() for path in paths} | {path.parent.resolve() / path.name for path in paths}
    # An editor may save by replacing the file, so its directory is watched. A recursive watch of a project
    # could include a whole data set, so only directories among `paths` are descended into.
    directories = {
        next(parent for parent in (target, *target.parents) if parent.is_dir()) for target in targets
    }
    directories |= {directory for target in targets for directory, _, _ in target.walk()}

    def is_relevant(_: Change, changed_name: str) -> bool:
        changed = Path(changed_name)
        if any(changed.is_relative_to(target) for target in targets):
            return True
        return changed not in directories and any(target.is_relative_to(changed) for target in targets)

    batches = watch(
        *directories,
        watch_filter=is_relevant,
        recursive=False,
        step=_QUIET_PERIOD_MILLISECONDS,
        rust_timeout=_TIMEOUT_MILLISECONDS,
        yield_on_timeout=True,
    )
    with closing(batches):
        # The generator starts its watcher on the first `next`, which the timeout ends.
        next(batches)
        yield filter(None, batches)
