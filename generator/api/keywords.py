"""The keywords of the Python interface. Written by docs/generate.py from `config/options.py`."""
# ruff: noqa: E501
# fmt: off

import datetime
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from .argument_types import FilePath, Label, Note, Text


class _CommonKeywords(TypedDict, total=False):
    require: str | Iterable[str] | None
    """A requirement such as 'recall[spam]>=0.9'. One or a list. A failed one makes result.passed False."""
    beta: float | str | None
    """How many times more recall counts than precision in F-beta. Default: 2.0."""
    undefined: Literal["zero", "skip"] | None
    """How an undefined value enters an average. One of 'zero', 'skip'. Default: 'zero'."""
    ci: Literal["wilson", "exact"] | None
    """The interval for proportions. One of 'wilson', 'exact'. Default: 'wilson'."""
    confidence: float | str | None
    """The level of every interval. Default: 0.95."""
    digits: int | None
    """Decimals shown. With percent=True, 3 gives 81.97%. Default: 3."""
    terms: Literal["ml", "clinical", "map"] | None
    """Say recall (ml), sensitivity (clinical) or producer's accuracy (map), and so on. One of 'ml', 'clinical', 'map'. Default: 'ml'."""
    format: str | Iterable[str] | None
    """Any of html, pdf, docx, xlsx, md, handout, pptx and paper. Default: ('html',)."""
    detail: Literal["brief", "standard", "full"] | None
    """How much the report holds. One of 'brief', 'standard', 'full'. Default: 'standard'."""
    metrics: str | Iterable[str] | None
    """Show and work just these metrics."""
    sections: Literal["summary", "matrix", "table", "classes", "overall", "design", "scores", "decisions", "comparison", "groups", "meanings", "method"] | Iterable[Literal["summary", "matrix", "table", "classes", "overall", "design", "scores", "decisions", "comparison", "groups", "meanings", "method"]] | None
    """Just these of summary, matrix, table, classes, overall, design, scores, decisions, comparison, groups, meanings, method."""
    focus: str | Iterable[str] | None
    """Print the calculations of this model, test set or 'model: test set', or of all. One or a list."""
    percent: bool | None
    """Write rates as percentages."""
    no_intervals: bool | None
    """Leave intervals and tests out of the documents. metrics.json keeps them."""
    chapter: int | None
    """Write Word and PDF as a chapter: Table N.1, equation (N.1), no title block."""
    paper: Literal["a4", "letter"] | None
    """The page size. One of 'a4', 'letter'. Default: 'a4'."""
    font: FilePath | Iterable[FilePath] | None
    """A font for labels in other scripts. One or a list."""
    workings: Literal["main", "all"] | None
    """Above 100 classes, work the five main metrics or all. One of 'main', 'all'. Default: 'main'."""
    title: Text | None
    """The report's title, or one for each language."""
    model_name: Text | None
    """What the report calls the model."""
    dataset: Text | None
    """What the report calls the test data."""
    authors: str | Sequence[str] | None
    """The authors' names."""
    date: datetime.date | str | None
    """The report's date."""
    sample: Text | Sequence[str] | Mapping[str, Sequence[str]] | None
    """The noun for a sample, and its plural."""
    class_names: Mapping[Any, Text] | None
    """The name to show for each label."""
    notes: Mapping[str, Note] | None
    """Markdown, or its file, for each topic of the report."""
    remarks: Mapping[Any, Note] | None
    """Markdown, or its file, for each class."""
    sign_off: Text | Sequence[Text] | None
    """The roles that sign the report."""
    logo: FilePath | None
    """An SVG, PNG or JPEG file."""
    accent: str | None
    """The accent colour, such as "#17569c"."""


class SaveKeywords(_CommonKeywords, total=False):
    prevalence: float | str | None
    """Also give predictive values where the positive class is this common."""
    top_k: int | None
    """The k of top-k accuracy. Default: 2."""


class MatrixKeywords(_CommonKeywords, total=False):
    labels: Label | Iterable[Any] | None
    """The classes in order, or names for codes: 0=cat,1=dog. Any other prediction is no valid answer."""
    map: str | Iterable[str] | Mapping[Any, Any] | None
    """Rename predictions."""
    ignore: Label | Iterable[Any] | None
    """Leave out the rows with this actual label. One or a list."""
    background: Label | None
    """The label for nothing, which is not scored."""
    positive: Label | None
    """The positive class of a two-class problem."""
    missing: Literal["drop", "class"] | None
    """Leave out rows with an empty label or score, or make that label a class. One of 'drop', 'class'."""
    similar_labels: Literal["merge", "keep"] | None
    """What to do with labels such as Cat and cat. One of 'merge', 'keep'."""
    multilabel: str | None
    """A cell holds several labels, joined by SEP."""
    ordinal: bool | None
    """The classes are ordered, by labels= or by number."""
    totals: Literal["drop", "keep"] | None
    """Whether a row or column that looks like a total is one. One of 'drop', 'keep'."""
    name: str | Iterable[str] | None
    """What to call the model. With several, one for each, in order."""
    baseline: str | None
    """Compare the other models with this one, which is exempt from requirements."""
    rank_by: str | None
    """Rank models by this metric. A loss or a cost ranks lowest first."""
    areas: str | Iterable[str] | Mapping[Any, Any] | None
    """A map's area of each class, or of each stratum."""
    cost: FilePath | Mapping[Any, Any] | None
    """What a false positive and a false negative cost, each a number or a column, or a matrix of costs. Costs rank the models."""
    currency: str | None
    """The currency of the costs, such as USD or JPY."""
    prevalence: float | str | None
    """Also give predictive values where the positive class is this common."""
    lang: str | Iterable[str] | None
    """The languages. Default: ('en', 'id', 'ko', 'ja')."""


class MaskKeywords(_CommonKeywords, total=False):
    labels: Label | Iterable[Any] | None
    """The classes in order, or names for codes: 0=cat,1=dog. Any other prediction is no valid answer."""
    map: str | Iterable[str] | Mapping[Any, Any] | None
    """Rename predictions."""
    ignore: Label | Iterable[Any] | None
    """Leave out the rows with this actual label. One or a list."""
    background: Label | None
    """The label for nothing, which is not scored."""
    positive: Label | None
    """The positive class of a two-class problem."""
    truth: FilePath | None
    """A separate file that holds the true labels."""
    name: str | Iterable[str] | None
    """What to call the model. With several, one for each, in order."""
    baseline: str | None
    """Compare the other models with this one, which is exempt from requirements."""
    rank_by: str | None
    """Rank models by this metric. A loss or a cost ranks lowest first."""
    images: str | None
    """Publish thumbnails of the worst errors: the column of picture paths or, for masks, their directory."""
    top_k: int | None
    """The k of top-k accuracy. Default: 2."""
    lang: str | Iterable[str] | None
    """The languages. Default: ('en', 'id', 'ko', 'ja')."""


class ArrayKeywords(_CommonKeywords, total=False):
    labels: Label | Iterable[Any] | None
    """The classes in order, or names for codes: 0=cat,1=dog. Any other prediction is no valid answer."""
    map: str | Iterable[str] | Mapping[Any, Any] | None
    """Rename predictions."""
    ignore: Label | Iterable[Any] | None
    """Leave out the rows with this actual label. One or a list."""
    background: Label | None
    """The label for nothing, which is not scored."""
    entities: bool | None
    """The labels are B-/I- tags. Count whole entities."""
    positive: Label | None
    """The positive class of a two-class problem."""
    missing: Literal["drop", "class"] | None
    """Leave out rows with an empty label or score, or make that label a class. One of 'drop', 'class'."""
    similar_labels: Literal["merge", "keep"] | None
    """What to do with labels such as Cat and cat. One of 'merge', 'keep'."""
    multilabel: str | None
    """A cell holds several labels, joined by SEP."""
    ordinal: bool | None
    """The classes are ordered, by labels= or by number."""
    aggregate: Literal["mean", "max", "vote"] | None
    """Make one prediction for each cluster, such as a patient. One of 'mean', 'max', 'vote'."""
    name: str | Iterable[str] | None
    """What to call the model. With several, one for each, in order."""
    unpaired: bool | None
    """The models saw different samples, whatever their ids say."""
    baseline: str | None
    """Compare the other models with this one, which is exempt from requirements."""
    rank_by: str | None
    """Rank models by this metric. A loss or a cost ranks lowest first."""
    min_group_size: int | None
    """Merge groups of fewer samples or clusters, and don't name them. 1 names every group. Default: 5."""
    no_cluster: bool | None
    """The samples are independent, though an id repeats."""
    areas: str | Iterable[str] | Mapping[Any, Any] | None
    """A map's area of each class, or of each stratum."""
    threshold: float | str | None
    """Predict positive from this score up, or pick it by youden, f1, cost or a target such as 'recall>=0.9'."""
    cost: FilePath | Mapping[Any, Any] | None
    """What a false positive and a false negative cost, each a number or a column, or a matrix of costs. Costs rank the models."""
    currency: str | None
    """The currency of the costs, such as USD or JPY."""
    prevalence: float | str | None
    """Also give predictive values where the positive class is this common."""
    top_k: int | None
    """The k of top-k accuracy. Default: 2."""
    lang: str | Iterable[str] | None
    """The languages. Default: ('en', 'id', 'ko', 'ja')."""


class ReadKeywords(_CommonKeywords, total=False):
    actual: Label | None
    """The column of true labels."""
    predicted: Label | Iterable[Any] | None
    """The column of predictions. Pass a list to compare models."""
    score: Label | Iterable[Any] | None
    """A column of scores, or the prefix of one column a class. With several predicted=, one for each."""
    count: Label | None
    """The column that says how many samples a row stands for."""
    no_count: bool | None
    """Each row is one sample, whatever its columns are called."""
    id: Label | None
    """The column that identifies a sample, to join or pair by."""
    no_header: bool | None
    """The first row is a sample. Columns are called 1, 2, 3..."""
    rows: Literal["actual", "predicted"] | None
    """The file is a confusion matrix, and its rows are these. One of 'actual', 'predicted'."""
    matrix: Label | None
    """Which of a file's matrices to read."""
    labels: Label | Iterable[Any] | None
    """The classes in order, or names for codes: 0=cat,1=dog. Any other prediction is no valid answer."""
    map: str | Iterable[str] | Mapping[Any, Any] | None
    """Rename predictions."""
    ignore: Label | Iterable[Any] | None
    """Leave out the rows with this actual label. One or a list."""
    background: Label | None
    """The label for nothing, which is not scored."""
    entities: bool | None
    """The labels are B-/I- tags. Count whole entities."""
    positive: Label | None
    """The positive class of a two-class problem."""
    missing: Literal["drop", "class"] | None
    """Leave out rows with an empty label or score, or make that label a class. One of 'drop', 'class'."""
    similar_labels: Literal["merge", "keep"] | None
    """What to do with labels such as Cat and cat. One of 'merge', 'keep'."""
    multilabel: str | None
    """A cell holds several labels, joined by SEP."""
    ordinal: bool | None
    """The classes are ordered, by labels= or by number."""
    encoding: str | None
    """The encoding of a text file. Default: 'utf-8'."""
    sheet: str | None
    """The sheet of a workbook."""
    truth: FilePath | None
    """A separate file that holds the true labels."""
    where: str | Iterable[str] | None
    """Use only the rows with this value or, with !=, without it. One or a list."""
    pool: bool | None
    """Count splits, models or files together, on purpose."""
    totals: Literal["drop", "keep"] | None
    """Whether a row or column that looks like a total is one. One of 'drop', 'keep'."""
    model: Label | None
    """The column that says which model a row is from."""
    test_set: Label | None
    """The column of test sets, or `files` if each is a file. Each is reported apart."""
    period: str | None
    """The column of dates, or `files`. The unit is day, week, month (the default), quarter or year."""
    aggregate: Literal["mean", "max", "vote"] | None
    """Make one prediction for each cluster, such as a patient. One of 'mean', 'max', 'vote'."""
    name: str | Iterable[str] | None
    """What to call the model. With several, one for each, in order."""
    unpaired: bool | None
    """The models saw different samples, whatever their ids say."""
    baseline: str | None
    """Compare the other models with this one, which is exempt from requirements."""
    rank_by: str | None
    """Rank models by this metric. A loss or a cost ranks lowest first."""
    by: Label | Iterable[Any] | None
    """Break the results down by this column, or by its ranges, as in age:40,65. One or a list."""
    min_group_size: int | None
    """Merge groups of fewer samples or clusters, and don't name them. 1 names every group. Default: 5."""
    examples: Label | Iterable[Any] | None
    """Publish this column for the misclassified samples. One or a list."""
    images: str | None
    """Publish thumbnails of the worst errors: the column of picture paths or, for masks, their directory."""
    weight: Label | None
    """The column of sample weights."""
    no_weight: bool | None
    """Every sample counts the same, whatever the columns are called."""
    cluster: Label | None
    """The column that says which samples belong together, such as a patient's."""
    no_cluster: bool | None
    """The samples are independent, though an id repeats."""
    stratum: Label | None
    """The column of the strata that were sampled apart."""
    areas: str | Iterable[str] | Mapping[Any, Any] | None
    """A map's area of each class, or of each stratum."""
    run: Label | None
    """The column of seeds or repeats, or `files` if each is a file."""
    fold: Label | None
    """The column of cross-validation folds, or `files`."""
    threshold: float | str | None
    """Predict positive from this score up, or pick it by youden, f1, cost or a target such as 'recall>=0.9'."""
    tune_on: str | None
    """Pick the threshold on these rows, and report the others."""
    cost: FilePath | Mapping[Any, Any] | None
    """What a false positive and a false negative cost, each a number or a column, or a matrix of costs. Costs rank the models."""
    currency: str | None
    """The currency of the costs, such as USD or JPY."""
    prevalence: float | str | None
    """Also give predictive values where the positive class is this common."""
    top_k: int | None
    """The k of top-k accuracy. Default: 2."""
    lang: str | Iterable[str] | None
    """The languages. Default: ('en', 'id', 'ko', 'ja')."""
