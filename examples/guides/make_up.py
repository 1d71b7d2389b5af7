"""Write the made-up results that the guides use, beside this file."""

from pathlib import Path

import numpy as np
import pandas as pd

HERE, rng = Path(__file__).parent, np.random.default_rng(2027)


def answers(actual, classes, right):
    """Each is right with this chance, and otherwise most often the next class."""
    step = rng.choice([1, 1, 1, *range(2, len(classes))], len(actual))
    return np.array(classes)[
        np.where(rng.random(len(actual)) < right, actual, (actual + step) % len(classes))
    ]


def leaves():
    classes, actual = (
        ["healthy", "blast", "blight", "brown_spot", "tungro"],
        np.repeat(range(5), [80, 60, 45, 40, 25]),
    )
    ease = rng.normal(0, 0.1, len(actual))
    models = {
        name: answers(actual, classes, right + ease)
        for name, right in (("knn", 0.72), ("svm", 0.84), ("cnn", 0.91))
    }
    return pd.DataFrame(
        {"fold": np.arange(len(actual)) % 5 + 1, "actual": np.array(classes)[actual], **models}
    )


def lesions():
    patient = np.repeat(np.arange(260), rng.integers(1, 5, 260))
    ill = rng.random(len(patient)) < rng.beta(1, 2.5, 260)[patient]
    logit = 2.6 * ill - 2.2 + rng.normal(0, 0.9, 260)[patient] + rng.normal(0, 1.2, len(patient))
    return pd.DataFrame(
        {
            "patient_id": patient + 1,
            "split": np.where(patient < 80, "val", "test"),
            "sex": rng.choice(["female", "male"], 260)[patient],
            "age": rng.integers(25, 86, 260)[patient],
            "actual": np.where(ill, "malignant", "benign"),
            "p_malignant": (1 / (1 + np.exp(-logit))).round(3),
        }
    )


def tickets():
    classes, actual, ease = ["billing", "delivery", "refund"], rng.integers(3, size=80), rng.beta(5, 0.7, 80)
    runs = []
    for seed in range(1, 6):
        said = answers(actual, classes, ease).astype(object)
        refused = rng.random(80) < 0.04
        said[refused] = rng.choice(["I can't help with that.", "unsure", "billing or refund"], refused.sum())
        runs.append(
            pd.DataFrame(
                {"id": range(1, 81), "seed": seed, "actual": np.array(classes)[actual], "predicted": said}
            )
        )
    return pd.concat(runs)


def tags():
    sentences = []
    for _ in range(80):
        actual, predicted = [], []
        for kind in rng.choice(["PER", "ORG", "LOC"], rng.integers(1, 4)):
            span = [f"B-{kind}", *[f"I-{kind}"] * rng.integers(3), "O", "O"]
            slips = [
                span,
                ["O"] * len(span),
                [*span[:-2], f"I-{kind}", "O"],
                [tag.replace(kind, "ORG") for tag in span],
            ]
            actual, predicted = actual + span, predicted + slips[rng.choice(4, p=[0.82, 0.06, 0.06, 0.06])]
        sentences.append({"actual": actual, "predicted": predicted})
    return pd.DataFrame(sentences)


def welds():
    cracked = rng.random(600) < 0.12
    score = 1 / (1 + np.exp(-(4.2 * cracked - 3.8 + rng.normal(0, 1.9, 600))))
    return pd.DataFrame(
        {
            "split": np.where(np.arange(600) < 200, "val", "test"),
            "actual": np.where(cracked, "不良", "良品"),
            "score": score.round(3),
        }
    )


def ratios():
    classes, splits = ["healthy", "blast", "blight", "tungro"], []
    for ratio, row_count in (("70:30", 300), ("80:20", 200), ("90:10", 100)):
        actual = np.arange(row_count) % len(classes)
        accuracies = {"knn": 0.74, "svm": 0.84, "cnn": 0.92}
        models = {name: answers(actual, classes, accuracy) for name, accuracy in accuracies.items()}
        splits.append(pd.DataFrame({"ratio": ratio, "actual": np.array(classes)[actual], **models}))
    return pd.concat(splits)


def cohorts():
    cohort = np.repeat(["val", "internal", "external"], [200, 400, 400])
    is_malignant = rng.random(len(cohort)) < 0.3
    logit = np.where(cohort == "external", 1.5, 2.6) * is_malignant - 2.1 + rng.normal(0, 1.5, len(cohort))
    actual = np.where(is_malignant, "malignant", "benign")
    return pd.DataFrame(
        {"cohort": cohort, "actual": actual, "p_malignant": (1 / (1 + np.exp(-logit))).round(3)}
    )


for table in (leaves, lesions, tickets, welds):
    table().to_csv(HERE / f"{table.__name__}.csv", index=False)
tags().to_json(HERE / "tags.jsonl", orient="records", lines=True)

for table in (ratios, cohorts):
    table().to_csv(HERE / f"{table.__name__}.csv", index=False)
