"""Several models or test sets side by side, and whether their differences are significant."""

from .conclusions import describe_comparison, describe_leading_comparison, describe_top_model
from .curves import build_curves_section
from .plots import build_opening_chart
from .section import build_comparison_section
from .summary import build_comparison_summary, describe_results, list_overview_findings
from .tables import build_model_table, build_opening_table

__all__ = [
    "build_comparison_section",
    "build_comparison_summary",
    "build_curves_section",
    "build_model_table",
    "build_opening_chart",
    "build_opening_table",
    "describe_comparison",
    "describe_leading_comparison",
    "describe_results",
    "describe_top_model",
    "list_overview_findings",
]
