"""The analysis of a study: each model's results, the comparisons, and the requirements."""

from dataclasses import dataclass, replace
from functools import cached_property

from ..config.options import Options
from ..data.study import Study
from .comparison import Comparison, check_comparison_options, compare_models, compute_ranking_value
from .model import ModelAnalysis
from .requirements import Requirement, evaluate_requirements
from .test_sets import TestSetAnalysis


@dataclass(frozen=True)
class Analysis:
    """The results of a study.

    Attributes:
        models: Each model's result on each test set, by test set and then in input order.
        comparisons: Every pair of models within each test set or, with `--baseline`, every pair with it.
        test_sets: The results by test set, if there are several. Models are ranked within those.
    """

    study: Study
    options: Options
    models: tuple[ModelAnalysis, ...]
    comparisons: tuple[Comparison, ...]
    requirements: tuple[Requirement, ...]
    test_sets: TestSetAnalysis | None = None

    @property
    def test_set_analyses(self) -> list[Analysis]:
        """The analysis of each test set, which is this one if there is a single test set."""
        return [self] if self.test_sets is None else list(self.test_sets.analyses.values())

    @property
    def ranked_models(self) -> list[ModelAnalysis]:
        """The models from best to worst by their ranking measure."""
        return sorted(self.models, key=compute_ranking_value, reverse=True)

    @property
    def top_models(self) -> list[ModelAnalysis]:
        """The models that have the best value of the ranking measure: one, unless there is a tie."""
        top_value = compute_ranking_value(self.ranked_models[0])
        return [model for model in self.ranked_models if compute_ranking_value(model) == top_value]

    @property
    def baseline_model(self) -> ModelAnalysis | None:
        """The model that `--baseline` names, if any."""
        return next((model for model in self.models if model.is_baseline_model), None)

    @cached_property
    def ranks(self) -> dict[ModelAnalysis, int]:
        """The rank of each model within its test set, from 1 for the best. Ties share the better rank."""
        if self.test_sets is not None:
            return {**analysis.ranks for analysis in self.test_set_analyses}
        values = {model: compute_ranking_value(model) for model in self.models}
        return {model: 1 + sum(other > value for other in values.values()) for model, value in values.items()}

    @cached_property
    def ranked_comparisons(self) -> list[Comparison]:
        """The comparisons with the higher-ranked model as `b`, sorted by the rank of `b` and then of `a`.

        A baseline is `a` whatever its rank.
        """
        ranks = {model: rank for rank, model in enumerate(self.ranked_models)}
        comparisons = [
            comparison
            if comparison.a.is_baseline_model or ranks[comparison.b] < ranks[comparison.a]
            else comparison.swap_models()
            for comparison in self.comparisons
        ]
        return sorted(comparisons, key=lambda comparison: (ranks[comparison.b], ranks[comparison.a]))


def analyse_study(study: Study, options: Options) -> Analysis:
    """Return the analysis of `study`.

    Raises:
        InputError: `options.baseline`, `options.rank_by` or a rule in `options.require` is invalid.
    """
    axis = study.test_set_axis
    if axis is None or len(axis.names) == 1:
        analysis = _analyse_test_set(study, options)
        check_comparison_options(analysis.models, study, options)
        return replace(analysis, requirements=evaluate_requirements(options.require, analysis.models, study))

    analyses = {name: _analyse_test_set(part, options) for name, part in study.split_by_test_set().items()}
    models = tuple([*analysis.models for analysis in analyses.values()])
    comparisons = tuple([*analysis.comparisons for analysis in analyses.values()])
    check_comparison_options(models, study, options)
    requirements = evaluate_requirements(options.require, models, study)
    for name, analysis in analyses.items():
        test_set_requirements = [item for item in requirements if item.model.evaluation.test_set == name]
        analyses[name] = replace(analysis, requirements=tuple(test_set_requirements))
    return Analysis(study, options, models, comparisons, requirements, TestSetAnalysis(axis, analyses))


def _analyse_test_set(study: Study, options: Options) -> Analysis:
    """Return the analysis of a `study` that has a single test set, without its requirements."""
    model_count = len(study.evaluations)
    evaluation_by_name = {evaluation.name: evaluation for evaluation in study.evaluations.values()}
    baseline = None
    if options.baseline in evaluation_by_name:
        baseline = ModelAnalysis(evaluation_by_name[options.baseline], options, model_count)
    models = tuple(
        baseline
        if baseline and name == options.baseline
        else ModelAnalysis(evaluation, options, model_count, baseline, study.is_paired)
        for name, evaluation in evaluation_by_name.items()
    )
    return Analysis(study, options, models, compare_models(models, study.is_paired), requirements=())
