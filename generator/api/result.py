"""`Result`: the numbers, the figures and the report of an evaluation."""

import json
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any, Literal, Unpack

lazy import pandas
lazy from matplotlib import pyplot
lazy from matplotlib.axes import Axes
lazy from matplotlib.colors import Colormap

from ..analysis.export import encode_metrics_json
from ..analysis.requirements import RequirementStatus
from ..analysis.study import Analysis, analyse_study
from ..config.build_config import BuildConfig, ReportConfig
from ..config.metadata_parser import parse_metadata
from ..config.option_spec import OptionGroup
from ..config.option_syntax import PYTHON_SYNTAX
from ..config.options import OPTION_SPECS
from ..config.resources import Resources
from ..data.study import Study
from ..document.context import build_context
from ..errors import InputError
from ..writers.front_matter import read_front_matter
from ..writers.output_directory import write_file_atomically
from .argument_types import FilePath
from .boundary import expose_keywords, split_settings
from .frames import build_frame, collect_metrics, concatenate_frames
from .keywords import SaveKeywords
from .misclassified import RowSource, build_misclassified_frames
from .scopes import SAVE_SCOPE
lazy from .. import build
lazy from ..writers.terminal import render_terminal_text
lazy from .plots import plot_figure

# A frame's `prefers-color-scheme` is the `color-scheme` of its element. The selectors are the themes of
# JupyterLab, VS Code and Colab.
_THEME_STYLE = (
    "<style>"
    ':is([data-jp-theme-light="true"], .vscode-light, [theme="light"]) .evalsheet { color-scheme: light }'
    ':is([data-jp-theme-light="false"], .vscode-dark, [theme="dark"]) .evalsheet { color-scheme: dark }'
    "</style>"
)


class Result:
    """The metrics of an evaluation. A notebook displays it as the report."""

    def __init__(
        self,
        study: Study,
        report: ReportConfig,
        raw_metadata: Mapping[str, object],
        row_source: RowSource | None = None,
        has_rows: bool = True,
    ) -> None:
        self._analysis = analyse_study(study, report.options)
        self._raw_metadata = raw_metadata
        self._report = replace(report, metadata=parse_metadata(raw_metadata, Resources(), ""))
        self._row_source = row_source
        self._has_rows = has_rows

    @property
    def metrics(self) -> dict[str, float]:
        """Every metric as a float, under keys such as `accuracy` and `recall/cat`, for `mlflow.log_metrics`.

        Over folds or runs a value is their mean, as in the report's headline. An undefined one is NaN.
        Several models or test sets prefix the key, as in `forest/accuracy`. A character that MLflow refuses
        becomes `_`.
        """
        return collect_metrics(self._analysis.models)

    @property
    def passed(self) -> bool:
        """Whether no rule of `require` failed, which is when the command exits with status 0."""
        return all(item.status is not RequirementStatus.FAILED for item in self._analysis.requirements)

    def to_dict(self) -> dict[str, Any]:
        """Return every number, unrounded, in the structure of `metrics.json`."""
        data: dict[str, Any] = json.loads(encode_metrics_json(self._analysis))
        return data

    def to_frame(
        self, intervals: bool = False, *, level: Literal["class", "overall", "group"] = "class"
    ) -> pandas.DataFrame:
        """Return the metrics as a table, with one column for each.

        Args:
            intervals: Whether to add each metric's limits, as `<metric>_low` and `<metric>_high`.
            level: Whether a row is a class, a model or a group.

        Returns:
            A DataFrame, indexed by model and test set too if there are several. An undefined value is NaN and
            an infinite one is inf. Over folds or runs, "overall" has their means and the other levels are
            pooled, and the name of the column axis says so.

        Example:
            >>> evalsheet.evaluate(["a", "b", "b"], ["a", "b", "a"]).to_frame()["recall"].to_dict()
            {'a': 1.0, 'b': 0.5}
        """
        return build_frame(self._analysis.models, level, intervals)

    @PYTHON_SYNTAX.rewrite_errors()
    def get_misclassified(self) -> pandas.DataFrame:
        """Return the misclassified samples, the most confident first.

        Returns:
            A DataFrame of `actual`, `predicted` and any `score`, `run`, `fold` and examples. Its index is
            that of the pandas input, or else the position in the arrays. The rows of a file, and aggregated
            ones, are indexed by `rank`, and equal ones share a row with a `count`. Several models add a
            level.

        Example:
            >>> result = evalsheet.evaluate([0, 1, 1, 0], scores=[0.6, 0.1, 0.8, 0.2])
            >>> result.get_misclassified().index.tolist()
            [1, 0]
        """
        if not self._has_rows:
            message = "get_misclassified needs one row per sample, but the input has only counts."
            raise InputError("", message, "Pass the predictions to evaluate or read.")
        frames = build_misclassified_frames(self._analysis, self._row_source)
        return concatenate_frames(self._analysis.models, frames)

    @expose_keywords(SAVE_SCOPE)
    def to_html(self, lang: str | None = None, **settings: Unpack[SaveKeywords]) -> str:
        """Return the report as one self-contained HTML page.

        Args:
            lang: The language. Default: the first of the result's.

        Example:
            >>> "<html" in evalsheet.evaluate(["a", "b", "b"], ["a", "b", "a"]).to_html(detail="brief")
            True
        """
        content, _ = build.render_single_file(".html", *self._apply_settings({"lang": lang, **settings}))
        return content.decode()

    @expose_keywords(SAVE_SCOPE)
    def save(
        self, path: FilePath, lang: str | Iterable[str] | None = None, **settings: Unpack[SaveKeywords]
    ) -> Path:
        """Write the report.

        Args:
            path: A directory, or one file that ends in .html, .pdf, .docx, .xlsx, .md or .json.
            lang: The languages. One file is written in the first.

        Returns:
            The path that was written.

        Example:
            >>> evalsheet.evaluate(["a", "b", "b"], ["a", "b", "a"]).save("numbers.json").name
            'numbers.json'
        """
        target = Path(path).expanduser()
        report, analysis = self._apply_settings({"lang": lang, **settings})
        if target.suffix.lower() in build.SINGLE_FILE_SUFFIXES:
            content, images = build.render_single_file(target.suffix.lower(), report, analysis)
            content = read_front_matter(target) + content
            for name, data in {**images, target.name: content}.items():
                write_file_atomically(target.with_name(name), data)
        else:
            build.build_reports(BuildConfig((report,), target), [analysis])
        return target

    @PYTHON_SYNTAX.rewrite_errors()
    def plot(
        self,
        kind: str = "matrix",
        ax: Axes | None = None,
        *,
        model: str | None = None,
        test_set: str | None = None,
        lang: str | None = None,
        normalize: Literal["true", "pred", "all"] | None = None,
        cmap: str | Colormap | None = None,
    ) -> Axes:
        """Draw one of the report's figures. One that pools folds or runs says so.

        Args:
            kind: matrix, classes, roc, pr, calibration, decision, groups or comparison.
            ax: The Axes to draw on. Default: those of a new Figure, which is saved at 300 dpi.
            model: Which of several models to draw.
            test_set: Which of several test sets or periods to draw.
            lang: The language of the labels.
            normalize: Divide the matrix by the totals of the true classes, of the predicted ones, or of all.
            cmap: The matplotlib colormap of the matrix.

        Returns:
            The Axes.

        Example:
            >>> result = evalsheet.evaluate(["a", "b", "b"], ["a", "b", "a"])
            >>> result.plot(normalize="true", cmap="Greens").figure.savefig("matrix.png")
        """
        context = build_context(self._analysis, self._report.metadata, lang or self._report.options.lang[0])
        axes = plot_figure(context, kind, ax, model, test_set, normalize, cmap)
        if ax is None and "ipykernel" in sys.modules:
            # A notebook displays the figures that are registered with pyplot.
            pyplot.figure(axes.figure)
        return axes

    def _apply_settings(self, settings: Mapping[str, object]) -> tuple[ReportConfig, Analysis]:
        """Return the report and the analysis under `settings`, which must not affect how data is read."""
        raw_metadata, raw_options = split_settings(settings)
        needs_analysis = any(OPTION_SPECS[name].group is not OptionGroup.OUTPUT for name in raw_options)
        options = self._report.options.with_raw_options(raw_options)
        metadata = parse_metadata({**self._raw_metadata, **raw_metadata}, Resources(), "")
        report = ReportConfig(self._report.inputs, options, metadata)
        if needs_analysis:
            return report, analyse_study(self._analysis.study, options)
        return report, replace(self._analysis, options=options)

    def __repr__(self) -> str:
        models = self._analysis.models
        sizes = f"{models[0].matrix.total:,} samples, {models[0].task.class_count:,} classes"
        model_count = f"{len(models)} models, " if len(models) > 1 else ""
        return f"<evalsheet.Result: {model_count}{sizes}>"

    def __str__(self) -> str:
        return render_terminal_text(build_context(self._analysis, self._report.metadata))

    def _repr_html_(self) -> str:
        """Return the report in an iframe, which isolates its styles from the notebook's."""
        # Without this base URL, a fragment link would load the notebook into the iframe.
        page = self.to_html().replace("<head>", '<head><base href="about:srcdoc">', 1)
        attributes = (
            'class="evalsheet" title="evalsheet" sandbox="allow-scripts" allow="clipboard-write"'
            ' style="width: 100%; height: 46rem; border: 1px solid #8886; resize: vertical"'
        )
        return f'<div>{_THEME_STYLE}<iframe {attributes} srcdoc="{escape(page)}"></iframe></div>'
