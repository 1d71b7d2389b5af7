"""Inputs and readers that several test files share."""

import csv
import io
import os
import subprocess
import sys
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import Path
from typing import override

import numpy as np
import pandas as pd
import pypdfium2

import evalsheet

ROOT = Path(__file__).parent.parent
LANGUAGES = ("en", "id", "ko", "ja")
# The worked example of the README: rows actual, columns predicted.
ABC = [[50, 5, 10], [4, 40, 5], [7, 5, 25]]
MARKUP_LABELS = [
    "$5-$10",
    "*a* #b [c]",
    "<b>x</b>",
    "=1+1",
    "{{ 7*7 }}",
    "猫 고양이",
    "50%_a&b",
    '\\x "q" `t`',
]


# Made-up images of 60 patients in three regions, with weights and two models' probabilities.
PATIENTS = pd.read_csv(ROOT / "tests/data/patients.csv")


def generate_model_predictions(seed, size=300, accuracies=(0.7, 0.75, 0.85)):
    """Return actual labels of three classes, and by name the predictions of a model of each accuracy."""
    rng = np.random.default_rng(seed)
    actual = rng.integers(3, size=size)
    return actual, {
        f"m{i}": np.where(rng.random(size) < accuracy, actual, (actual + 1) % 3)
        for i, accuracy in enumerate(accuracies)
    }


STUDIES = {
    "weighted patients": lambda: evalsheet.evaluate(
        PATIENTS.actual,
        scores=PATIENTS.a,
        sample_weight=PATIENTS.w,
        clusters=PATIENTS.patient,
        groups=PATIENTS.region,
    ),
    "folds": lambda: evalsheet.evaluate(*generate_model_predictions(0), folds=np.arange(300) % 5),
    "runs": lambda: evalsheet.evaluate(
        np.tile(generate_model_predictions(0)[0], 3),
        np.concatenate([*generate_model_predictions(0)[1].values()]),
        runs=np.repeat([1, 2, 3], 300),
        ids=np.tile(range(300), 3),
    ),
    "decisions": lambda: evalsheet.evaluate(
        PATIENTS.actual,
        scores=PATIENTS.a,
        threshold="cost",
        cost="fp=1,fn=3",
        require=["recall>=0.5"],
        prevalence=0.05,
    ),
    "map": lambda: evalsheet.from_matrix(
        ABC, rows="actual", labels="A,B,C", areas="A=100,B=2000,C=350", terms="map"
    ),
    "invalid answers": lambda: evalsheet.evaluate(list("aabbcc") * 9, list("ab?bcc") * 9, labels="a,b,c"),
    "detector": lambda: evalsheet.from_matrix(
        [[9, 1, 2], [2, 7, 3], [4, 1, 0]], rows="actual", labels="a,b,none", background="none"
    ),
}


def run_command(*args, cwd=None, env=None, **run_options):
    """Run evalsheet in a subprocess, and return the CompletedProcess."""
    command = [sys.executable, "-m", "evalsheet", *map(str, args)]
    return subprocess.run(
        command, cwd=cwd, env=os.environ | (env or {}), capture_output=True, encoding="utf-8", **run_options
    )


def generate_matrix(seed, max_class_count=6):
    """Return a random matrix with small counts, so that empty cells, rows and columns are common."""
    rng = np.random.default_rng(seed)
    size = rng.integers(2, max_class_count + 1)
    matrix = rng.integers(0, rng.choice([2, 4, 60]), (size, size)) * (rng.random((size, size)) < 0.8)
    matrix[rng.random(size) < 0.15, :] = 0
    matrix[:, rng.random(size) < 0.15] = 0
    matrix[0, 0] += 1
    matrix[1, rng.integers(size)] += 1
    return matrix


def expand_matrix(matrix, labels=None):
    """Return the actual and predicted label of every sample in a matrix."""
    matrix = np.array(matrix)
    names = np.array(labels or range(len(matrix)))
    return [names[np.repeat(axis.ravel(), matrix.ravel())].tolist() for axis in np.indices(matrix.shape)]


def format_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def format_predictions_csv(matrix, labels=None):
    return format_csv([("actual", "predicted"), *zip(*expand_matrix(matrix, labels), strict=True)])


def get_model_json(result):
    return result.to_dict()["models"][0]


def get_cell_counts(result):
    """Return the non-zero counts by actual and predicted label, without computing any metric."""
    evaluation = next(iter(result._analysis.study.evaluations.values()))
    labels = evaluation.task.axis_labels
    counts = Counter()
    for actual, predicted, count in zip(
        evaluation.actual, evaluation.predicted, evaluation.count.tolist(), strict=True
    ):
        counts[labels[actual], labels[predicted]] += count
    return dict(counts)


def read_directory(directory):
    return {
        path.relative_to(directory).as_posix(): path.read_bytes()
        for path in directory.rglob("*")
        if path.is_file()
    }


@dataclass
class Element:
    tag: str
    attributes: dict
    nodes: list = field(default_factory=list)

    @property
    def children(self):
        return [node for node in self.nodes if isinstance(node, Element)]

    @property
    def text(self):
        return "".join(node if isinstance(node, str) else node.text for node in self.nodes)

    def find_all(self, tag=None, **attributes):
        """Return the descendants with `tag` and `attributes`. `class_name` stands for class."""
        expected = {"class" if name == "class_name" else name: value for name, value in attributes.items()}
        matches = []
        for child in self.children:
            if tag in (None, child.tag) and expected.items() <= child.attributes.items():
                matches.append(child)
            matches += child.find_all(tag, **attributes)
        return matches

    def find_first(self, tag=None, **attributes):
        return self.find_all(tag, **attributes)[0]


class _TreeBuilder(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open_elements = [Element("", {})]

    @override
    def handle_starttag(self, tag, attrs):
        self.open_elements[-1].nodes.append(element := Element(tag, dict(attrs)))
        if tag not in ("meta", "link", "img", "input", "br"):
            self.open_elements.append(element)

    @override
    def handle_startendtag(self, tag, attrs):
        self.open_elements[-1].nodes.append(Element(tag, dict(attrs)))

    @override
    def handle_endtag(self, tag):
        assert self.open_elements.pop().tag == tag

    @override
    def handle_data(self, data):
        self.open_elements[-1].nodes.append(data)


def parse_page(path):
    tree = _TreeBuilder()
    tree.feed(Path(path).read_text("utf-8"))
    return tree.open_elements[0]


def extract_pdf_text(path):
    """Return the text of a PDF, with a form feed after each page."""
    with closing(pypdfium2.PdfDocument(path)) as document:
        pages = [page.get_textpage().get_text_range() for page in document]
    # PDFium writes U+FFFE for a hyphen at the end of a line.
    return "".join(page.replace("\r\n", "\n").replace("\ufffe", "-\n") + "\n\f" for page in pages)
