"""The translated names of metrics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..formula.tree import Named
from ..i18n.prose import Text, apply_link, merge_spans, to_plain_text
from ..i18n.translator import Translator, capitalize_first
from ..metrics import per_class
from ..metrics.metric import Measure, Metric


@dataclass(frozen=True)
class MetricNames:
    """Names metrics in one language. `beta` and `top_k` are part of the names of F-beta and top-k accuracy.

    Where a method has the parameter `short`, it selects the abbreviated name if the catalog has one.
    """

    translator: Translator
    beta: float
    top_k: int
    # The class label of each measure whose class a reader cannot assume to be the positive one.
    measure_labels: Mapping[Measure, str] = frozendict()
    _link_cache: dict[Named, Text] = field(default_factory=dict, init=False, repr=False, compare=False)

    def resolve_message_key(self, metric: Named) -> str:
        """Return the key of the messages of `metric`, under `metric` and `explain`.

        The one-vs-rest forms of accuracy, balanced accuracy and MCC share an id with the overall
        metric, but have separate messages.
        """
        class_key = f"class_{metric.id}"
        if metric in per_class.SECONDARY_METRICS and self.translator.has_message(f"metric.{class_key}.name"):
            return class_key
        return metric.id

    def format_term(self, key: str, short: bool = True) -> Text:
        """Return the name that the catalog has under `metric.<key>`."""
        form = "short" if short and self.translator.has_message(f"metric.{key}.short") else "name"
        return self.translator.translate(f"metric.{key}.{form}", beta=self.beta, k=self.top_k)

    def format_plain_term(self, key: str, short: bool = True) -> str:
        """Return `format_term` without styles."""
        return to_plain_text(self.format_term(key, short))

    def format_phrase(self, metric: Named, short: bool = False) -> Text:
        """Return the name of `metric` for use inside a sentence."""
        if (
            isinstance(metric, Metric)
            and metric.averaged_metric
            and not self.translator.has_message(f"metric.{metric.id}.name")
        ):
            averaged_name = self.format_term(metric.averaged_metric.id)
            return self.translator.translate(f"average.{metric.average_kind}.of", metric=averaged_name)
        return self.format_term(self.resolve_message_key(metric), short)

    def format_title(self, metric: Named, short: bool = False) -> Text:
        """Return the capitalised name of `metric`, with any italics that the catalog specifies."""
        first_span, *other_spans = merge_spans(self.format_phrase(metric, short))
        return [replace(first_span, text=capitalize_first(first_span.text)), *other_spans]

    def format_plain_title(self, metric: Named, short: bool = False) -> str:
        """Return `format_title` without styles."""
        return to_plain_text(self.format_title(metric, short))

    def format_measure(self, measure: Measure) -> Text:
        """Return the short name of the metric of `measure`, for use inside a sentence."""
        return self._append_class_label(self.format_phrase(measure.metric, short=True), measure)

    def format_measure_title(self, measure: Measure) -> Text:
        """Return the capitalised short name of `measure`."""
        return self._append_class_label(self.format_title(measure.metric, short=True), measure)

    def _append_class_label(self, name: Text, measure: Measure) -> Text:
        if measure not in self.measure_labels:
            return name
        return self.translator.translate("classes.of_model", label=name, model=self.measure_labels[measure])

    def format_measures(self, measures: Sequence[Measure]) -> Text:
        """Return the short names of `measures` as a list inside a sentence."""
        names = [self.format_measure(measure) for measure in measures]
        return self.translator.join_items(names, last_separator_key="format.between_last")

    def build_headings(self, *columns: str | Named | Measure) -> list[Text | str]:
        """Return the heading of each of `columns`, which is a message key, a metric or a measure."""
        return [self._format_heading(column) for column in columns]

    def _format_heading(self, column: str | Named | Measure) -> Text:
        if isinstance(column, str):
            return self.translator.translate(column)
        if isinstance(column, Measure):
            return self.format_measure_title(column)
        return self.format_title(column, short=True)

    def build_link(self, metric: Named) -> Text:
        """Return the title of `metric`, linked to its glossary entry if it has one."""
        if metric not in self._link_cache:
            is_average = isinstance(metric, Metric) and metric.averaged_metric is not None
            key = "averages" if is_average else self.resolve_message_key(metric)
            link = f"#meaning-{key}" if self.translator.has_message(f"explain.{key}") else ""
            self._link_cache[metric] = apply_link(self.format_title(metric), link)
        return self._link_cache[metric]
