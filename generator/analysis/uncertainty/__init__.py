"""Chooses each metric's published interval method, and withholds an interval where the method fails."""

from .classes import ClassEstimator
from .domains import DomainSizeCalculator
from .equivalents import is_proportion, resolve_equivalent_measure
from .intervals import get_scale
from .overall import OverallEstimator

__all__ = [
    "ClassEstimator",
    "DomainSizeCalculator",
    "OverallEstimator",
    "get_scale",
    "is_proportion",
    "resolve_equivalent_measure",
]
