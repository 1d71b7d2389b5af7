"""Fixed rules that select the statements of a report's summary."""

from .finding import Finding, FindingCaveat, FindingKey
from .overall_rules import build_baseline_finding, build_gap_finding, select_gap_findings
from .selection import select_findings

__all__ = [
    "Finding",
    "FindingCaveat",
    "FindingKey",
    "build_baseline_finding",
    "build_gap_finding",
    "select_findings",
    "select_gap_findings",
]
