"""Publishable classifier reports that show the arithmetic behind every metric."""

from .errors import InputError
from .version import VERSION

# Lazy, so that the command prints its help without importing NumPy.
lazy from .api import Result, cross_validate, evaluate, evaluate_masks, from_matrix, read

__version__ = VERSION
__all__ = ["InputError", "Result", "cross_validate", "evaluate", "evaluate_masks", "from_matrix", "read"]
