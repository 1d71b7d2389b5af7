"""The Python interface. Every option of the command is a keyword here: `--top-k 3` is `top_k=3`."""

from .arrays import evaluate
from .result import Result
from .tables import from_matrix, read
lazy from .cross_validation import cross_validate
lazy from .masks import evaluate_masks

__all__ = ["Result", "cross_validate", "evaluate", "evaluate_masks", "from_matrix", "read"]
