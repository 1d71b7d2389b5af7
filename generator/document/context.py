"""The inputs and collaborators that the parts of a report are built from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from ..analysis.confusion_matrix import ConfusionMatrix
from ..analysis.focus import select_focused_results
from ..analysis.model import ModelAnalysis
from ..analysis.study import Analysis
from ..config.metadata import ReportMetadata
from ..config.options import Options
from ..config.resources import Resources
from ..data.evaluation import Evaluation
from ..data.labels import EMPTY_LABEL
from ..data.tasks import Task
from ..formula.math_nodes import MathNode
from ..formula.tree import Named
from ..i18n.fonts import Fonts
from ..i18n.number_formatter import NumberFormatter
from ..i18n.translator import Translator
from ..metrics.costs import MONEY_METRIC_IDS
from .amounts import AmountFormatter
from .class_names import ClassNames
from .layout import Detail, Layout, Medium
from .metric_names import MetricNames
from .metric_selection import MetricSelection
from .namespace import ModelNamespace
from .presentation import Presentation, resolve_presentation


@dataclass(frozen=True, eq=False)
class ReportContext:
    """One model of an analysis, in one language, for one medium.

    A context that a `with_` method derives shares `footnotes` and `formula_cache` with its source.

    Attributes:
        model: The model that is being described.
        command: The command line that rebuilds the report.
        slug: Distinguishes the report from others with the same title in a site.
        id_prefix: Distinguishes the ids of `model` from those of the other models.
        parent_analysis: The analysis of the whole study, if `analysis` is that of one of its test sets.
        has_data_files: Whether data files, such as `misclassified.csv`, are written with the report.
        footnotes: The message keys of the table footnotes that have already been shown.
        formula_cache: The typeset formula of each quantity.
    """

    translator: Translator
    fonts: Fonts
    metadata: ReportMetadata
    analysis: Analysis
    model: ModelAnalysis
    medium: Medium = Medium.SCREEN
    command: str = ""
    slug: str = ""
    id_prefix: str = ""
    parent_analysis: Analysis | None = None
    resources: Resources = field(default_factory=Resources)
    has_data_files: bool = True
    footnotes: set[str] = field(default_factory=set)
    formula_cache: dict[Named, MathNode] = field(default_factory=dict)

    # Inputs

    @property
    def options(self) -> Options:
        return self.study_analysis.options

    @property
    def study_analysis(self) -> Analysis:
        """The analysis of all test sets."""
        return self.parent_analysis or self.analysis

    @property
    def test_set_analysis(self) -> Analysis:
        """The analysis of the test set of `model`, within which it is compared with other models."""
        test_sets = self.study_analysis.test_sets
        return self.analysis if test_sets is None else test_sets.analyses[self.evaluation.test_set or ""]

    @property
    def axis_key(self) -> str:
        """The catalog table with the wording for the study's periods, or else for its test sets."""
        axis = self.study_analysis.study.test_set_axis
        return "periods" if axis is not None and axis.is_periodic else "test_sets"

    @cached_property
    def focused_models(self) -> list[ModelAnalysis]:
        """The results whose calculations are shown in every medium."""
        return select_focused_results(self.study_analysis, self.options.focus)

    @property
    def evaluation(self) -> Evaluation:
        return self.model.evaluation

    @property
    def task(self) -> Task:
        return self.model.evaluation.task

    @property
    def counts(self) -> ConfusionMatrix:
        """The model's confusion matrix, which holds sums of weights if the samples have weights."""
        return self.model.matrix

    @property
    def raw_counts(self) -> ConfusionMatrix:
        """The model's confusion matrix without weights."""
        return self.model.unweighted_matrix

    # Collaborators

    @cached_property
    def layout(self) -> Layout:
        result_count = len(self.study_analysis.models)
        return Layout(self.medium, Detail(self.options.detail), self.task.class_count, result_count)

    @cached_property
    def presentation(self) -> Presentation:
        return resolve_presentation(self.task)

    @cached_property
    def numbers(self) -> NumberFormatter:
        options = self.options
        has_intervals = not options.no_intervals
        return NumberFormatter(
            self.translator, options.digits, options.percent, options.confidence, has_intervals
        )

    def create_number_formatter(self, metric: Named) -> NumberFormatter:
        """Return `numbers` with the decimal places of `metric` and, if it is a cost, with the currency."""
        digits = self.amounts.choose_decimal_places(metric)
        if digits is None:
            return self.numbers
        currency = self.options.currency if metric.id in MONEY_METRIC_IDS else None
        return replace(self.numbers, digits=digits, currency=currency)

    @cached_property
    def amounts(self) -> AmountFormatter:
        return AmountFormatter(self.numbers, self.model)

    @cached_property
    def class_names(self) -> ClassNames:
        return ClassNames(self.translator, self.task.axis_labels, self.metadata.class_names, self.namespace)

    @cached_property
    def metric_names(self) -> MetricNames:
        measure = self.model.ranking_measure
        measure_labels = {}
        if measure.class_index is not None and measure.class_index != self.task.positive_index:
            measure_labels[measure] = self.class_names.display_names[measure.class_index]
        return MetricNames(self.translator, self.options.beta, self.options.top_k, measure_labels)

    @cached_property
    def metric_selection(self) -> MetricSelection:
        return MetricSelection(self.model, self.options.metrics)

    @cached_property
    def namespace(self) -> ModelNamespace:
        if self.parent_analysis is not None and self.parent_analysis.test_sets is not None:
            test_set_names = self.parent_analysis.test_sets.axis.names
            index = test_set_names.index(self.evaluation.test_set)
            return ModelNamespace(self.translator, self.id_prefix, test_set_names, index, "test-set")
        result_names = tuple(self.format_result_name(model) for model in self.analysis.models)
        model_index = self.analysis.models.index(self.model)
        return ModelNamespace(self.translator, self.id_prefix, result_names, model_index)

    def format_result_name(self, model: ModelAnalysis, separator: str = " / ") -> str:
        """Return the name of the model, of its test set or of both, whichever the study has several of."""
        test_sets, evaluation = self.study_analysis.test_sets, model.evaluation
        if test_sets is None:
            return evaluation.name
        test_set_name = evaluation.test_set or ""
        if test_set_name == EMPTY_LABEL:
            test_set_name = self.translator.translate_to_string("format.empty")
        return test_set_name if len(test_sets.series) == 1 else evaluation.name + separator + test_set_name

    # Derived contexts

    def with_model(self, model: ModelAnalysis, id_prefix: str | None = None) -> Self:
        """Return the context of `model`. It keeps this context's prefix unless `id_prefix` is passed."""
        return replace(self, model=model, id_prefix=self.id_prefix if id_prefix is None else id_prefix)

    def with_test_set(self, analysis: Analysis) -> Self:
        """Return the context of one test set's `analysis`, whose ids and file names are distinct."""
        study_analysis = self.study_analysis
        if study_analysis.test_sets is None:
            return self
        model = analysis.models[0]
        number = study_analysis.test_sets.axis.names.index(model.evaluation.test_set) + 1
        return replace(
            self, analysis=analysis, model=model, id_prefix=f"set-{number}-", parent_analysis=study_analysis
        )

    def with_medium(self, medium: Medium) -> Self:
        """Return the same context for `medium`."""
        return replace(self, medium=medium)

    def with_translator(self, translator: Translator) -> Self:
        """Return the same context with the messages of `translator`."""
        return replace(self, translator=translator)

    def with_slug(self, slug: str) -> Self:
        """Return the same context with `slug` added to the report's title."""
        return replace(self, slug=slug)

    def with_new_footnotes(self) -> Self:
        """Return the same context for a new document, in which no footnote has been shown."""
        return replace(self, footnotes=set())


def build_context(
    analysis: Analysis,
    metadata: ReportMetadata,
    language_code: str = "en",
    resources: Resources | None = None,
    command: str = "",
) -> ReportContext:
    """Return the context of the first model of `analysis`, for a screen, in the language `language_code`."""
    sample_words = metadata.sample.get_for_language(language_code)
    variants = _select_message_variants(analysis)
    translator = Translator(language_code, resources, variants, sample_words)
    fonts = Fonts(translator.translate_to_string("language.font"), analysis.options.font)
    context = ReportContext(
        translator,
        fonts,
        metadata,
        analysis,
        analysis.models[0],
        command=command,
        resources=resources or Resources(),
    )
    if _has_positive_homonym(context):
        return context.with_translator(
            Translator(language_code, resources, [*variants, "homonym"], sample_words)
        )
    return context


def _has_positive_homonym(context: ReportContext) -> bool:
    """Return whether a class name contains the language's word for "positive", as Korean "benign" does."""
    key = "terms.positive_homonym"
    if not context.translator.has_message(key):
        return False
    homonym = context.translator.translate_to_string(key)
    return any(homonym in name for name in context.class_names.display_names)


def _select_message_variants(analysis: Analysis) -> list[str]:
    """Return the catalog tables that override the default messages. A later one takes precedence."""
    model = analysis.models[0]
    design = model.evaluation.design
    variants = [analysis.options.terms, *resolve_presentation(model.task).message_variants]
    if model.matrix.is_weighted:
        variants.append("weighted")
    if design.clusters_are_patients:
        variants.append("patients")
    if design.rows_per_sample > 1:
        variants.append("runs")
    if analysis.options.no_intervals:
        variants.append("no_intervals")
    return variants
