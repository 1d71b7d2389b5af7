"""The counts of actual and predicted label pairs, which the label checks inspect."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from ...data.labels import EMPTY_LABEL
from ..cells import compute_natural_sort_key
from .labels import LabelMapping
from .samples import Samples

# Ends the hint of every check that `--labels` turns off.
OVERRIDE_HINT = "If the labels are correct, list every class with --labels."


@dataclass(frozen=True)
class LabelPairs:
    """One model's labels, under their class names.

    Attributes:
        predicted_name: The column of predictions, or that of actual labels if the model has only scores.
        counts: The number of samples with each pair of actual and predicted class.
    """

    samples: Samples
    predicted_name: str
    counts: Counter[tuple[str, str]]

    @classmethod
    def from_samples(cls, samples: Samples, predicted_name: str | None, label_mapping: LabelMapping) -> Self:
        """Return the pairs in `samples`. Without `predicted_name`, actual labels pair with themselves."""
        actual_name = samples.schema.actual
        predicted_name = predicted_name or actual_name
        batch = samples.batch.select_columns([actual_name, predicted_name]).merge_equal_rows()
        actual = batch.text_columns[actual_name]
        predicted = batch.text_columns[predicted_name]
        class_by_label = label_mapping.class_by_label

        counts = Counter[tuple[str, str]]()
        rows = zip(actual.codes.tolist(), predicted.codes.tolist(), batch.counts.tolist(), strict=True)
        for actual_code, predicted_code, count in rows:
            if count:
                actual_class = class_by_label[actual.values[actual_code]]
                predicted_class = class_by_label[predicted.values[predicted_code]]
                counts[actual_class, predicted_class] += count
        return cls(samples, predicted_name, counts)

    @property
    def location(self) -> str:
        """The input's name, for error messages."""
        return self.samples.name

    @cached_property
    def actual_labels(self) -> set[str]:
        """The non-empty actual labels."""
        return {label for label, _ in self.counts} - {EMPTY_LABEL}

    @cached_property
    def predicted_labels(self) -> set[str]:
        """The non-empty predicted labels."""
        return {label for _, label in self.counts} - {EMPTY_LABEL}

    @cached_property
    def all_labels(self) -> set[str]:
        """The labels that are actual or predicted."""
        return self.actual_labels | self.predicted_labels

    @cached_property
    def shared_labels(self) -> set[str]:
        """The labels that are both actual and predicted."""
        return self.actual_labels & self.predicted_labels

    @cached_property
    def unknown_labels(self) -> list[str]:
        """The predicted labels that are never actual, in natural order."""
        return sorted(self.predicted_labels - self.actual_labels, key=compute_natural_sort_key)

    @property
    def labels_by_column(self) -> list[tuple[str, set[str]]]:
        """The name and the labels of the actual column, and then of the predicted column."""
        return [
            (self.samples.schema.actual, self.actual_labels),
            (self.predicted_name, self.predicted_labels),
        ]

    @property
    def replication_factor(self) -> int:
        """The greatest common divisor of `counts`. It makes a check invariant to replicating the rows."""
        return math.gcd(*self.counts.values())

    def locate_prediction(self, label: str) -> str:
        """Return the location of the first row that predicts `label`, or else the input's name."""
        mask = self.samples.batch.text_columns[self.predicted_name].mask_values([label])
        return self.samples.locate_first_row(mask) if mask.any() else self.location
