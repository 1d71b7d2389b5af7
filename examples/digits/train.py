"""Train two models on scikit-learn's handwritten digits, and save their predictions beside this script.

The images and labels are Alpaydin and Kaynak's "Optical Recognition of Handwritten Digits" (UCI, CC BY 4.0).
"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

MODELS = {
    "logistic": LogisticRegression(C=0.01, max_iter=2000),
    "forest": RandomForestClassifier(max_depth=5, random_state=0),
}
TRAINING = 1000

images, digits = load_digits(return_X_y=True)
tested, actual = images[TRAINING:], digits[TRAINING:]
ink = pd.qcut(tested.sum(axis=1), 3, labels=["light", "medium", "heavy"])

for name, model in MODELS.items():
    model.fit(images[:TRAINING], digits[:TRAINING])
    results = pd.DataFrame({"id": np.arange(TRAINING, len(digits)), "ink": ink, "actual": actual})
    results["predicted"] = model.predict(tested)
    results[[f"p_{digit}" for digit in model.classes_]] = model.predict_proba(tested)
    results["picture"] = [f"pictures/{index}.png" for index in results.id]
    results.to_csv(Path(__file__).with_name(f"{name}.csv"), index=False, float_format="%.4g")
