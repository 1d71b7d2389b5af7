"""Generators of synthetic results files of any size."""

import numpy as np
import pandas as pd


def generate_predictions(row_count, class_count, rng, accuracy=0.8):
    """Return predictions for classes of unequal size, whose errors mostly fall on a neighbouring class."""
    weights = 1 / np.sqrt(np.arange(1, class_count + 1))
    actual = rng.choice(class_count, row_count, p=weights / weights.sum())
    actual[: min(row_count, class_count)] = np.arange(min(row_count, class_count))
    names = [f"class_{k}" for k in range(class_count)]
    predicted = simulate_predictions(actual, class_count, rng, accuracy)
    columns = {"actual": actual, "predicted": predicted}
    return pd.DataFrame({name: pd.Categorical.from_codes(codes, names) for name, codes in columns.items()})


def simulate_predictions(actual, class_count, rng, accuracy):
    row_count = len(actual)
    step = np.where(
        rng.random(row_count) < 0.7, rng.integers(1, 4, row_count), rng.integers(1, class_count, row_count)
    )
    return np.where(rng.random(row_count) < accuracy, actual, (actual + step) % class_count)


def number_classes(frame, rng):
    """Return `frame` with integer labels, and an id that makes every row distinct."""
    return frame.apply(lambda column: column.cat.codes).reset_index(names="id")


def shuffle_predictions(frame, rng):
    """Return `frame` with permuted predictions, which fill most cells of the matrix."""
    return frame.assign(predicted=frame.predicted.array[rng.permutation(len(frame))])


def with_scores(frame, rng):
    names = frame.actual.cat.categories
    scores = rng.random((len(frame), len(names)), dtype=np.float32)
    scores[np.arange(len(frame)), frame.predicted.cat.codes] += len(names) * rng.random(len(frame)) + 1
    scores /= scores.sum(axis=1, keepdims=True)
    return frame.join(pd.DataFrame(scores.round(6), columns=[f"p_{name}" for name in names]))


def with_numbered_scores(frame, rng):
    """Return `with_scores` with integer labels, on which scikit-learn is over three times as fast."""
    numbered = frame.apply(lambda column: column.cat.rename_categories(range(len(column.cat.categories))))
    return with_scores(numbered, rng)


def with_models(frame, rng, models=5):
    names, actual = frame.actual.cat.categories, frame.actual.cat.codes.to_numpy()
    codes_by_model = {
        f"m{i}": simulate_predictions(actual, len(names), rng, 0.7 + i / 20) for i in range(models)
    }
    return frame[["actual"]].assign(**{model: names[codes] for model, codes in codes_by_model.items()})


def with_groups(frame, rng, groups=50):
    return frame.assign(site=rng.integers(groups, size=len(frame)))


def to_label_sets(frame, rng):
    other = frame.iloc[rng.permutation(len(frame))].reset_index(drop=True)
    return frame.astype(str) + "|" + other.astype(str)


def with_weights(frame, rng):
    return frame.assign(sample_weight=rng.lognormal(size=len(frame)).round(4))


def with_clusters(frame, rng):
    return frame.assign(patient_id=rng.integers(len(frame) // 10, size=len(frame)))


def with_runs(frame, rng, runs=5):
    """Return as many rows as `frame` has, divided among `runs` runs on the same samples."""
    samples = frame.iloc[: len(frame) // runs].reset_index(names="id")
    names, actual = frame.actual.cat.categories, samples.actual.cat.codes.to_numpy()
    return pd.concat(
        samples.assign(seed=seed, predicted=names[simulate_predictions(actual, len(names), rng, 0.8)])
        for seed in range(runs)
    )


def with_folds(frame, rng):
    return with_models(frame, rng, 3).assign(fold=rng.integers(5, size=len(frame)))


def to_tags(frame, rng):
    """Return sentences of 20 tokens, in which all classes but the largest are entity tags."""
    tags = np.array(["O", *(f"{'BI'[k % 2]}-T{k // 2}" for k in range(len(frame.actual.cat.categories) - 1))])
    return pd.DataFrame(
        {name: tags[frame[name].cat.codes.to_numpy()].reshape(-1, 20).tolist() for name in frame}
    )


def save_frame(frame, path):
    if path.suffix == ".xlsx":
        frame.to_excel(path, index=False)
    elif path.suffix == ".jsonl":
        frame.to_json(path, orient="records", lines=True)
    elif path.suffix == ".parquet":
        frame.to_parquet(path)
    else:
        frame.to_csv(path, index=False)
    return path
