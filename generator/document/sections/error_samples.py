"""The misclassified samples themselves: the cells of `--examples`, and the pictures of `--images`."""

from pathlib import Path, PureWindowsPath

from ...analysis.error_samples import ErrorGroup, list_error_groups
from ...data.labels import INVALID_LABEL
from ...data.sample_details import Passage
from ...data.tasks import MultilabelTask
from ...errors import InputError, escape_unprintable
from ...figures.thumbnails import create_thumbnail, find_local_file
from ...i18n.prose import Block, Cell, Paragraph, Span, SpanStyle, TableNode, Text, to_plain_text
from ..context import ReportContext
from ..introductions import introduce_node
from ..pictures import build_picture_cell, build_picture_table
from ..tables import build_text_table

_MAX_EXAMPLES_PER_GROUP = 3
_MAX_EXAMPLE_LENGTH = 160
_MAX_CONTEXT_WORDS = 8
_THUMBNAIL_SIZE = 104
_MAX_PICTURES_PER_GROUP = 4
# A thumbnail of noise takes 12 kB in a page, so these take at most half of a page's 3 MB.
_MAX_PICTURES_PER_REPORT = 120
# The number of rows of a group whose pictures are tried, so that missing ones are replaced.
_MAX_TRIED_ROWS = 12
_MAX_LISTED_FILES = 10


def build_error_samples(context: ReportContext) -> list[Block]:
    """Return the table of `--examples` and that of `--images`, each if it was requested and has rows."""
    return [*_build_example_blocks(context), *_build_picture_blocks(context)]


def _build_example_blocks(context: ReportContext) -> list[Block]:
    evaluation, translator = context.evaluation, context.translator
    if not evaluation.examples:
        return []
    rows = [
        _build_example_cells(context, group, row_index)
        for group in list_error_groups(context.model)
        for row_index in group.row_indices[:_MAX_EXAMPLES_PER_GROUP].tolist()
    ]
    if not rows:
        return []
    head = [heading for heading, _ in rows[0]]
    table = build_text_table(
        head, [[text for _, text in row] for row in rows], translator.translate("matrix.examples")
    )
    file_notes = [translator.translate("matrix.examples_note")] if context.has_data_files else []
    table.notes = translator.join_sentences(_describe_scores(context), *file_notes)
    return introduce_node(context, table, "cite.examples")


def _build_example_cells(
    context: ReportContext, group: ErrorGroup, row_index: int
) -> list[tuple[Text, Text]]:
    """Return the heading and the text of each cell in the row of one misclassified sample."""
    translate, details = context.translator.translate, context.evaluation.details
    prediction = _format_code(context, group.predicted)
    if details.answers and _is_invalid_answer(context, group):
        answer = _shorten_example(details.answers.get_value(row_index))
        prediction = translate("errors.answer", label=prediction, answer=answer)
    cells = [
        (translate("axis.actual"), _format_code(context, group.actual)),
        (translate("axis.predicted"), prediction),
    ]
    if context.evaluation.scores is not None:
        cells.append(
            (translate(f"errors.{_get_score_term(context)}"), [_format_score(context, group, row_index)])
        )
    tagged_text = details.tagged_text
    for name, column in context.evaluation.examples.items():
        if tagged_text is None or details.span_bounds is None or name != tagged_text.column_name:
            cells.append(([escape_unprintable(name)], [_shorten_example(column.get_value(row_index))]))
            continue
        first_index, last_index = details.span_bounds[row_index].tolist()
        for side, spans in (("actual", tagged_text.actual), ("predicted", tagged_text.predicted)):
            passages = tagged_text.mark_overlapping(spans, first_index, last_index, _MAX_CONTEXT_WORDS)
            cells.append((translate(f"errors.{side}_span"), _format_passages(context, passages)))
    return cells


def _format_passages(context: ReportContext, passages: list[Passage]) -> Text:
    """Return a sentence with each entity in bold brackets, followed by its type."""
    text: Text = []
    for passage in passages:
        words = _shorten_example(passage.text)
        if passage.entity_type:
            type_name = context.class_names.format_value(passage.entity_type)
            text += [Span(f"[{words}]", SpanStyle.STRONG), Span(f"\u00a0{type_name}", SpanStyle.MUTED), " "]
        else:
            text += [words, " "]
    return text[:-1]


def _build_picture_blocks(context: ReportContext) -> list[Block]:
    # The tables of the paper kit are text.
    table = None if context.layout.is_paper else build_error_picture_table(context)
    if table is None:
        return []
    return introduce_node(context, table, "cite.error_pictures") if table.rows else [Paragraph(table.notes)]


def build_error_picture_table(context: ReportContext, max_group_count: int | None = None) -> TableNode | None:
    """Return a row of thumbnails for each frequent confusion, or None without `--images` or errors.

    If no picture is available, the table has no rows, and its notes name the files.
    """
    translator = context.translator
    if context.evaluation.details.picture_paths is None or not (groups := list_error_groups(context.model)):
        return None
    picture_budget = max(_MAX_PICTURES_PER_REPORT // len(context.study_analysis.models), 1)
    row_size = min(_MAX_PICTURES_PER_GROUP, picture_budget)
    rows, missing_names = [], []
    for group in groups[: picture_budget // row_size][:max_group_count]:
        cells, group_missing_names = _build_picture_cells(context, group, row_size)
        missing_names += group_missing_names
        if cells:
            rows.append([Cell(_describe_confusion(context, group)), *cells])
    notes = [translator.translate("errors.pictures_note"), _describe_scores(context)] if rows else []
    if missing_names:
        distinct_names = list(dict.fromkeys(missing_names))
        listed_names = distinct_names[:_MAX_LISTED_FILES] + ["…"] * (len(distinct_names) > _MAX_LISTED_FILES)
        notes.append(translator.translate("errors.missing", files=", ".join(listed_names)))
    head: list[Text | str] = [
        translator.translate("errors.confusion"),
        *(str(rank + 1) for rank in range(_MAX_PICTURES_PER_GROUP)),
    ]
    caption = translator.translate("errors.pictures")
    return build_picture_table(context, head, rows, "error-pictures", caption, *notes)


def _build_picture_cells(
    context: ReportContext, group: ErrorGroup, max_count: int
) -> tuple[list[Cell], list[str]]:
    """Return the cells of the first available pictures of `group`, and the names of the skipped files."""
    details = context.evaluation.details
    assert details.picture_paths is not None
    project_directory = context.resources.project_directory
    root_directories = [details.input_directory, *filter(None, [project_directory])]
    # Several runs can repeat an error.
    row_by_path: dict[str, int] = {}
    for row_index in group.row_indices[:_MAX_TRIED_ROWS].tolist():
        row_by_path.setdefault(details.picture_paths.get_value(row_index), row_index)
    alt_text = to_plain_text(_describe_confusion(context, group))
    cells: list[Cell] = []
    missing_names = []
    for path_text, row_index in row_by_path.items():
        if thumbnail := _try_create_thumbnail(path_text, root_directories):
            cells.append(build_picture_cell(thumbnail, alt_text, _format_score(context, group, row_index)))
        else:
            # A report is published, so it names no directory and no query of a URL.
            file_name = PureWindowsPath(path_text.partition("?")[0]).name
            missing_names.append(_shorten_example(file_name) or "–")
        if len(cells) == max_count:
            break
    return cells, missing_names


def _try_create_thumbnail(path_text: str, root_directories: list[Path]) -> Path | None:
    """Return None if `path_text` is no decodable image under `root_directories`."""
    path = find_local_file(path_text, root_directories)
    try:
        return create_thumbnail(path, _THUMBNAIL_SIZE) if path else None
    except InputError:
        return None


def _describe_confusion(context: ReportContext, group: ErrorGroup) -> Text:
    return [*_format_code(context, group.actual), "\u00a0→ ", *_format_code(context, group.predicted)]


def _format_code(context: ReportContext, code: int) -> Text:
    """Return the class, or the set of labels, that a label `code` stands for."""
    task = context.task
    if not isinstance(task, MultilabelTask):
        return [context.class_names.build_label(code)]
    names = [context.class_names.display_names[class_index] for class_index in sorted(task.label_sets[code])]
    return (
        [Span(" + ".join(names), SpanStyle.LABEL)]
        if names
        else context.translator.translate("errors.no_label")
    )


def _is_invalid_answer(context: ReportContext, group: ErrorGroup) -> bool:
    return context.task.has_invalid_answers and context.task.axis_labels[group.predicted] == INVALID_LABEL


def _get_score_term(context: ReportContext) -> str:
    """Return the message key, under `errors`, of what the score of an error is."""
    scores = context.evaluation.scores
    if context.task.has_label_sets:
        return "label_score"
    return "confidence" if scores is not None and scores.are_probabilities else "score"


def _describe_scores(context: ReportContext) -> Text:
    if context.evaluation.scores is None:
        return []
    return context.translator.translate(f"errors.{_get_score_term(context)}_note")


def _format_score(context: ReportContext, group: ErrorGroup, row_index: int) -> str:
    """Return the score of a row's prediction. It is empty without scores, and for an invalid answer."""
    scores = context.model.matrix_views.misclassified.scores
    if scores is None or _is_invalid_answer(context, group):
        return ""
    score = float(scores[row_index])
    is_confidence = _get_score_term(context) == "confidence"
    return context.numbers.format_percent(score) if is_confidence else context.numbers.format_number(score)


def _shorten_example(text: str) -> str:
    """Return `text` on one line, truncated to `_MAX_EXAMPLE_LENGTH` characters."""
    line = " ".join(text.split())
    if len(line) > _MAX_EXAMPLE_LENGTH:
        line = line[:_MAX_EXAMPLE_LENGTH] + "…"
    return escape_unprintable(line)
