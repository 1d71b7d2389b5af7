"""Measures the coverage and the width of the printed 95% intervals on test sets from known populations.

    python benchmarks/intervals.py [--repetitions 1000]

The exit status is 1 if a method misses a bound.
"""

import argparse
import sys
from collections import defaultdict
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from evalsheet.analysis.model import ModelAnalysis
from evalsheet.analysis.model_tests import run_model_test
from evalsheet.config.options import Options
from evalsheet.data.column import Column
from evalsheet.data.design import Design, DesignRole
from evalsheet.data.evaluation import Evaluation
from evalsheet.data.scores import ScoreKind, Scores
from evalsheet.data.tasks import BinaryTask, MulticlassTask
from evalsheet.metrics import overall, per_class, scored
from evalsheet.metrics.metric import AverageKind, Measure

MIN_MEAN_COVERAGE = 0.93
MIN_WORST_COVERAGE = 0.89
# The median width, divided by the central 95% range of the estimate.
MAX_WIDTH_RATIO = 1.3
MIN_CLUSTERS_FOR_WIDTH = 30
MIN_SAMPLES_FOR_WIDTH = 100
# An interval that is printed less often has too few repetitions to measure.
MIN_PRINTED_PROPORTION = 0.5
POPULATION_SIZE = 150_000
RUN_COUNT = 5
POPULATION_DRAW_COUNT = 1000
OPTIONS = Options()
CLASS_METRICS = (
    *(per_class.RECALL, per_class.PRECISION, per_class.F1, per_class.YOUDEN, per_class.LR_POS),
    *(scored.ROC_AUC, scored.AVERAGE_PRECISION),
)


class Scenario(NamedTuple):
    """A population. `size` counts the clusters or else the samples, and `separation` sets the accuracy."""

    design: str
    size: int
    class_count: int
    min_prevalence: float
    separation: float


SCENARIOS = [
    Scenario("independent", 100, 2, 0.4, 1.2),
    Scenario("independent", 300, 2, 0.1, 2.0),
    Scenario("independent", 1000, 2, 0.1, 2.6),
    Scenario("independent", 120, 4, 0.1, 3.2),
    Scenario("independent", 400, 4, 0.1, 1.8),
    Scenario("weights", 300, 2, 0.4, 1.2),
    Scenario("weights", 1000, 4, 0.1, 1.8),
    Scenario("clusters", 15, 2, 0.4, 1.2),
    Scenario("clusters", 30, 2, 0.4, 1.2),
    Scenario("clusters", 100, 4, 0.1, 1.8),
    Scenario("strata", 600, 4, 0.1, 1.8),
    Scenario("runs", 200, 2, 0.4, 1.2),
]


def draw_evaluations(scenario, rng, size, run_count=RUN_COUNT):
    """Return two models on the same samples. A cluster has one difficulty and one likeliest class."""
    design_name, _, class_count, min_prevalence, separation = scenario
    unit_sizes = rng.geometric(1 / 6, size) if design_name == "clusters" else np.ones(size, int)
    units = np.repeat(np.arange(size), unit_sizes)
    prevalences = np.linspace(2 / class_count - min_prevalence, min_prevalence, class_count)
    unit_classes = rng.choice(class_count, size, p=prevalences)[units]
    row_classes = rng.choice(class_count, len(units), p=prevalences)
    actual = np.where(rng.random(len(units)) < 0.5, unit_classes, row_classes)
    unit_effects = rng.normal(0, 0.6, size)[units]
    shared_noise = rng.standard_normal((len(units), class_count))

    design = Design()
    if design_name == "weights":
        # Difficult samples tend to have the large weights.
        design = Design(weights=rng.lognormal(-0.3 * unit_effects, 0.9))
    elif design_name == "clusters":
        design = Design(clusters=units)
    elif design_name == "runs":
        run_codes = np.repeat(np.arange(run_count), size)
        units = np.tile(units, run_count)
        actual, unit_effects, shared_noise = actual[units], unit_effects[units], shared_noise[units]
        design = Design(
            clusters=units,
            runs=Column([str(code) for code in range(run_count)], run_codes),
            column_names={DesignRole.RUN: "seed"},
            rows_per_sample=Fraction(run_count),
        )

    evaluations = []
    for model_separation in (separation, 0.85 * separation):
        margins = model_separation + unit_effects
        if design.runs is not None:
            margins = margins + rng.normal(0, 0.15, run_count)[design.runs.codes]
        logits = 0.8 * shared_noise + 0.6 * rng.standard_normal(shared_noise.shape) + np.log(prevalences) / 2
        logits[np.arange(len(units)), actual] += margins * (1.4 if class_count == 2 else 1)
        evaluations.append(build_evaluation(actual, logits, design))
    return evaluations


def build_evaluation(actual, logits, design):
    """Return the evaluation of a model that predicts the class with the highest of `logits`."""
    classes = tuple(map(str, range(logits.shape[1])))
    task = (
        BinaryTask(classes=classes, positive_class=1)
        if len(classes) == 2
        else MulticlassTask(classes=classes)
    )
    probabilities = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    scores = Scores(ScoreKind.PER_CLASS, probabilities, are_probabilities=True)
    return Evaluation(
        name="",
        task=task,
        actual=actual,
        predicted=logits.argmax(axis=1),
        count=np.ones_like(actual),
        scores=scores,
        design=design,
    )


def draw_stratified_sample(population, size, rng):
    """Return equally many samples of each predicted class, as in the validation of a map."""
    class_count = population.task.class_count
    stratum_size = size // class_count
    strata = [np.flatnonzero(population.predicted == index) for index in range(class_count)]
    sample = population[np.concatenate([rng.choice(rows, stratum_size) for rows in strata])]
    weights = np.array([len(rows) for rows in strata]) / len(population.count) / stratum_size
    design = Design(weights=weights[sample.predicted], strata=sample.predicted, areas={"all": 1.0})
    return replace(sample, design=design)


def list_measures(model):
    """Return a measure of each interval family. The class metrics are those of the rarest class."""
    rarest_class = model.task.class_count - 1
    class_metrics = [*CLASS_METRICS, per_class.AREA] if model.evaluation.design.areas else CLASS_METRICS
    metrics = [
        overall.ACCURACY,
        model.define_average(AverageKind.MACRO, per_class.F1),
        overall.KAPPA,
        scored.LOG_LOSS,
    ]
    if scored.CALIBRATION_SLOPE in model.score_metrics:
        metrics.append(scored.CALIBRATION_SLOPE)
    if model.run_breakdown:
        return [Measure(overall.ACCURACY), Measure(per_class.RECALL, rarest_class)]
    return [*map(Measure, metrics), *(Measure(metric, rarest_class) for metric in class_metrics)]


def collect_estimates(evaluations):
    """Return the first model's estimates and the differences between the models, by measure and kind."""
    models = [ModelAnalysis(evaluation, OPTIONS) for evaluation in evaluations]
    model = models[0]
    estimates = {(measure, ""): model.estimate_reported_measure(measure) for measure in list_measures(model)}
    if len(models) == 2:
        for measure in model.tested_measures[-3:]:
            estimates[measure, "difference"] = run_model_test(*models, measure, is_paired=True).difference
    return estimates


def compute_true_value(populations, measure, kind):
    """Return the population's value of `measure`, or its difference between the models."""
    if measure.metric is per_class.AREA:
        measure = Measure(per_class.PREVALENCE, measure.class_index)
    value = populations[0].evaluate_measure(measure)
    return float(populations[1].evaluate_measure(measure) - value if kind else value)


def simulate_scenario(scenario, rng, repetition_count):
    """Yield each quantity's most frequent method, its name, its coverage and its width ratio."""
    if scenario.design == "runs":
        # Each draw has new samples and new runs.
        draws = [draw_evaluations(scenario, rng, 200, 2) for _ in range(POPULATION_DRAW_COUNT)]
        populations = [concatenate_evaluations(model_draws) for model_draws in zip(*draws, strict=True)]
    else:
        unit_count = POPULATION_SIZE // 2 if scenario.design == "clusters" else POPULATION_SIZE
        populations = draw_evaluations(scenario, rng, unit_count)
    estimates_by_key = defaultdict(list)
    for _ in range(repetition_count):
        if scenario.design == "strata":
            evaluations = [draw_stratified_sample(populations[0], scenario.size, rng)]
        else:
            evaluations = draw_evaluations(scenario, rng, scenario.size)
        for key, estimate in collect_estimates(evaluations).items():
            estimates_by_key[key].append(estimate)

    population_models = [ModelAnalysis(population, OPTIONS) for population in populations]
    min_size = MIN_CLUSTERS_FOR_WIDTH if scenario.design == "clusters" else MIN_SAMPLES_FOR_WIDTH
    for (measure, kind), estimates in estimates_by_key.items():
        printed = [estimate for estimate in estimates if estimate.interval]
        if len(printed) < MIN_PRINTED_PROPORTION * repetition_count:
            continue
        true_value = compute_true_value(population_models, measure, kind)
        lows, highs = np.array([estimate.interval for estimate in printed]).T
        values = [estimate.number for estimate in estimates if estimate.number is not None]
        central_range = np.ptp(np.quantile(values, [0.025, 0.975]))
        width_ratio = np.median(highs - lows) / central_range if scenario.size >= min_size else np.nan
        methods = [estimate.method for estimate in printed]
        method = max(sorted(set(methods)), key=methods.count)
        coverage = np.mean((lows <= true_value) & (true_value <= highs))
        yield f"`{method}` {kind}".strip(), measure.metric.id, coverage, width_ratio


def concatenate_evaluations(evaluations):
    """Return the rows of all `evaluations` as independent samples."""
    actual = np.concatenate([evaluation.actual for evaluation in evaluations])
    logits = np.log(np.concatenate([evaluation.scores.values for evaluation in evaluations]))
    return build_evaluation(actual, logits, Design())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repetitions", type=int, default=1000, help="test sets for each population")
    repetition_count = parser.parse_args().repetitions
    results_by_method = defaultdict(list)
    for seed, scenario in enumerate(SCENARIOS):
        results = simulate_scenario(scenario, np.random.default_rng(seed), repetition_count)
        for method, metric_id, coverage, width_ratio in results:
            results_by_method[method].append((coverage, width_ratio))
            if coverage < MIN_WORST_COVERAGE or width_ratio > MAX_WIDTH_RATIO:
                summary = f"coverage {coverage:.1%}, width {width_ratio:.2f}"
                print(f"{tuple(scenario)} {metric_id} {method}: {summary}", file=sys.stderr, flush=True)

    print("| method | mean coverage | lowest | median width | highest | bounds |\n|---|--:|--:|--:|--:|---|")
    has_missed_bound = False
    for method, results in sorted(results_by_method.items()):
        coverages, width_ratios = np.array(results).T
        median_width = np.nanmedian(width_ratios)
        is_covering = coverages.mean() >= MIN_MEAN_COVERAGE and coverages.min() >= MIN_WORST_COVERAGE
        is_met = is_covering and median_width <= MAX_WIDTH_RATIO
        has_missed_bound |= not is_met
        print(
            f"| {method} | {coverages.mean():.1%} | {coverages.min():.1%} | {median_width:.2f} "
            f"| {np.nanmax(width_ratios):.2f} | {'met' if is_met else 'missed'} |"
        )
    sys.exit(int(has_missed_bound))


if __name__ == "__main__":
    main()
