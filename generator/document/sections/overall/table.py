"""The table of all overall metrics, for the paper kit and the terminal."""

from ....i18n.prose import Cell, TableNode
from ...context import ReportContext
from ...tables import build_number_table


def build_overall_table(context: ReportContext) -> TableNode:
    """Return a table with a row for each requested overall metric. It has only the main averages."""
    translator, model = context.translator, context.model
    metrics = [
        *model.count_metrics,
        *(
            model.define_average(kind, metric)
            for metric in context.task.summary_class_metrics
            for kind in context.task.average_kinds
        ),
        *model.score_metrics,
        *model.decision_metrics,
    ]
    rows = []
    for metric in context.metric_selection.filter_requested(metrics):
        if metric not in context.presentation.omitted_overall_metrics:
            digits = context.amounts.choose_decimal_places(metric)
            value_cell = context.numbers.build_cell(model.estimate_overall(metric), digits=digits)
            rows.append([Cell(context.metric_names.format_title(metric)), value_cell])
    head = [translator.translate_to_string("table.metric"), translator.translate_to_string("table.value")]
    caption = translator.translate("overall.caption", n=context.raw_counts.sample_count)
    return build_number_table(context, head, rows, caption, name="overall")
