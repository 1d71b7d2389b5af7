"""`evaluate_masks`: the Result of segmentation masks in memory."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any, Unpack

from numpy.typing import ArrayLike

from ..config.build_config import ReportConfig
from ..config.options import ReadOptions
from ..readers.context import ReadContext
from ..readers.masks.assembly import SUPPORTED_OPTIONS
from ..readers.masks.study import read_mask_arrays
from .boundary import expose_keywords, parse_settings
from .keywords import MaskKeywords
from .result import Result
from .scopes import KeywordScope

type Masks = ArrayLike | Iterable[Any]

_TABLE_OPTIONS = {option.name for option in fields(ReadOptions)} - set(SUPPORTED_OPTIONS)
MASK_SCOPE = KeywordScope(
    "MaskKeywords",
    lambda name: name not in _TABLE_OPTIONS,
    "does not apply to segmentation masks",
    "Remove it.",
)


@expose_keywords(MASK_SCOPE)
def evaluate_masks(
    y_true: Masks, y_pred: Masks | Mapping[str, Masks], **settings: Unpack[MaskKeywords]
) -> Result:
    """Evaluate predicted segmentation masks against the true ones. One image is in memory at a time.

    Args:
        y_true: An array whose first axis is the image, or an iterable of arrays, Pillow images or paths.
            A 2-D array is one mask.
        y_pred: The predicted masks in the same form, or a dict of them by model.

    Returns:
        The Result, which a notebook displays as the report.

    Raises:
        InputError: An argument is invalid or ambiguous.

    Example:
        >>> evalsheet.evaluate_masks([[[0, 1], [1, 1]]], [[[0, 1], [0, 0]]]).metrics["jaccard/0"]
        0.3333333333333333
    """
    raw_metadata, options = parse_settings(settings)
    study = read_mask_arrays(y_true, y_pred, ReadContext(options))
    return Result(study, ReportConfig((), options), raw_metadata, has_rows=False)
