"""The overall metrics: the section that derives them, and the table that lists them."""

from .section import build_overall_section
from .table import build_overall_table

__all__ = ["build_overall_section", "build_overall_table"]
