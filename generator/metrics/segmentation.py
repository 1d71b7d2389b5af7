"""The means of a class's IoU and Dice over images. `stats/overlaps.py` computes their inputs."""

from ..formula.tree import Var, ratio
from .metric import IntervalFamily, Metric

# An image is skipped for a class that neither of its masks has.
_SCORED_IMAGE_COUNT = Var("images", "N") - Var("skipped_images", "s")
IMAGE_IOU = Metric(
    "image_iou",
    ratio(Var("image_iou_sum", "S"), _SCORED_IMAGE_COUNT, "never_seen"),
    interval_family=IntervalFamily.IMAGE_MEAN,
)
IMAGE_DICE = Metric(
    "image_dice",
    ratio(Var("image_dice_sum", "S"), _SCORED_IMAGE_COUNT, "never_seen"),
    interval_family=IntervalFamily.IMAGE_MEAN,
)
IMAGE_METRICS = (IMAGE_IOU, IMAGE_DICE)
