"""Write the made-up aerial photographs and masks of the segmentation guide to `aerial/`, beside this file."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

OUTPUT_DIRECTORY = Path(__file__).with_name("aerial")
IMAGE_COUNT = 16
WIDTH, HEIGHT = 192, 128
FIELD, ROAD, BUILDING, WATER, VOID = 0, 1, 2, 3, 255
CLASS_COLOURS = np.array([(112, 140, 84), (150, 148, 144), (232, 196, 170), (64, 104, 132)])
# The standard deviation of an outline's error in pixels, and the probability of missing an object.
MODEL_ERRORS = {"unet": (1.2, 0.06), "fcn": (2.4, 0.14)}
rng = np.random.default_rng(32)


def generate_objects():
    """Return the class and the two defining points of each object in one scene."""
    objects = []
    if rng.random() < 0.7:
        corner = rng.uniform(0, (WIDTH - 60, HEIGHT - 40))
        objects.append((WATER, np.array([corner, corner + rng.uniform((20, 16), (80, 56))])))
    objects.append((ROAD, np.column_stack([(-8, WIDTH + 8), rng.uniform(10, HEIGHT - 10, 2)])))
    for corner in rng.uniform(0, (WIDTH - 24, HEIGHT - 24), (rng.integers(2, 7), 2)):
        objects.append((BUILDING, np.array([corner, corner + rng.uniform(14, 28, 2)])))
    return objects


def draw_mask(objects, outline_error=0, miss_probability=0):
    """Return the mask of `objects`, with random errors."""
    mask = Image.new("L", (WIDTH, HEIGHT), FIELD)
    draw = ImageDraw.Draw(mask)
    for label, points in objects:
        points = points + rng.normal(0, outline_error, (2, 2))
        if label == ROAD:
            draw.line(points.ravel().tolist(), ROAD, width=8)
        elif rng.random() >= miss_probability:
            draw_shape = draw.ellipse if label == WATER else draw.rectangle
            draw_shape(np.sort(points, axis=0).ravel().tolist(), label)
    return mask


for image_index in range(IMAGE_COUNT):
    objects = generate_objects()
    truth = draw_mask(objects)
    pixels = CLASS_COLOURS[np.asarray(truth)] + rng.normal(0, 7, (HEIGHT, WIDTH, 1))
    # The annotators left a margin unlabelled.
    truth.paste(VOID, (0, 0, 4, HEIGHT))
    images = {name: draw_mask(objects, *errors) for name, errors in MODEL_ERRORS.items()}
    images |= {"truth": truth, "photos": Image.fromarray(pixels.astype(np.uint8))}
    for name, image in images.items():
        (OUTPUT_DIRECTORY / name).mkdir(parents=True, exist_ok=True)
        image.save(OUTPUT_DIRECTORY / name / f"tile_{image_index:02}.{'jpg' if name == 'photos' else 'png'}")
