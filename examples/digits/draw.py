"""Draw the digits that a model misread into `pictures/`, from scikit-learn's copy of the data."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.datasets import load_digits

MAX_INK = 16

directory = Path(__file__).parent
(directory / "pictures").mkdir(exist_ok=True)
images = load_digits().images
results = pd.concat(map(pd.read_csv, directory.glob("*.csv")))
for row in results[results.actual != results.predicted].itertuples():
    grey_levels = np.round(255 * (1 - images[row.id] / MAX_INK)).astype(np.uint8)
    Image.fromarray(grey_levels).save(directory / row.picture)
