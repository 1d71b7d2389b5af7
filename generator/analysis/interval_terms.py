"""The inputs from which a reader can recompute an interval, given its standard error."""

import math
from dataclasses import dataclass

from ..formula.exact import Scope
from ..formula.rounding import to_decimal_fraction
from ..metrics import per_class
from ..metrics.intervals import EFFECTIVE_TRIALS, LOGIT_LIMITS, LOGIT_MARGIN, SYMMETRIC_LIMITS
from ..metrics.metric import Measure
from ..stats.estimate import Estimate, IntervalMethod
from ..stats.intervals import IntervalCalculator, Scale
from .performance import Performance
from .uncertainty import get_scale

# With a larger margin, the interval is from 0 to 1 at any precision that a report prints.
_MAX_LOGIT_MARGIN = 20
_WALD_METHODS = (
    IntervalMethod.WALD,
    IntervalMethod.WALD_LOGIT,
    IntervalMethod.OBUCHOWSKI_ROCKETTE,
    IntervalMethod.NADEAU_BENGIO,
)


@dataclass(frozen=True)
class WaldTerms:
    """The inputs of `LOGIT_MARGIN` and `LOGIT_LIMITS` if `is_logit`, and otherwise of `SYMMETRIC_LIMITS`."""

    measure: Measure
    estimate: Estimate
    scope: Scope
    is_logit: bool


@dataclass(frozen=True)
class BetaTerms:
    """The terms of Korn and Graubard's interval.

    Attributes:
        scope: The inputs of `EFFECTIVE_TRIALS`, which is undefined without variance.
        is_size_replaced: Whether `trial_count` is the number of samples instead of `EFFECTIVE_TRIALS`.
        tail_probabilities: The quantiles of the beta distributions at the lower and the upper limit.
    """

    measure: Measure
    estimate: Estimate
    scope: Scope
    trial_count: float
    success_count: float
    is_size_replaced: bool
    tail_probabilities: tuple[float, float]


type IntervalTerms = WaldTerms | BetaTerms


def list_design_interval_terms(model: Performance) -> list[IntervalTerms]:
    """Return the terms of the first main measure whose interval can be derived, and of one class's area."""
    terms_by_measure = (
        _build_beta_terms(model, measure)
        or build_wald_terms(measure, model.estimate_measure(measure), model.interval_calculator)
        for measure in (Measure(model.primary_metric), *model.headline_measures)
    )
    selected_terms = [next(filter(None, terms_by_measure), None)]
    if model.evaluation.design.total_area:
        area_terms = (
            build_wald_terms(Measure(per_class.AREA, class_index), estimate, model.interval_calculator)
            for class_index, estimate in enumerate(model.estimate_per_class(per_class.AREA))
        )
        selected_terms.append(next(filter(None, area_terms), None))
    return [terms for terms in selected_terms if terms]


def build_wald_terms(
    measure: Measure, estimate: Estimate, calculator: IntervalCalculator
) -> WaldTerms | None:
    """Return the terms of a Wald interval on the logit or the identity scale, or None for any other."""
    scale = get_scale(measure.metric)
    if estimate.method not in _WALD_METHODS or scale not in (Scale.LOGIT, Scale.IDENTITY):
        return None
    assert estimate.interval is not None
    inputs = _collect_inputs(estimate, calculator)
    limits = SYMMETRIC_LIMITS
    if scale is Scale.LOGIT:
        margin = Scope(inputs).evaluate_defined(LOGIT_MARGIN)
        if margin > _MAX_LOGIT_MARGIN:
            return None
        inputs["factor"] = math.exp(margin)
        limits = LOGIT_LIMITS
    scope = Scope(inputs)
    # A limit that was clipped to the metric's range does not follow from the formula.
    for limit, bound in zip(limits, estimate.interval, strict=True):
        if not math.isclose(scope.evaluate_defined(limit), bound):
            return None
    return WaldTerms(measure, estimate, scope, is_logit=scale is Scale.LOGIT)


def _build_beta_terms(model: Performance, measure: Measure) -> BetaTerms | None:
    estimate = model.estimate_measure(measure)
    fraction = model.compute_sample_fraction(measure)
    if estimate.method is not IntervalMethod.KORN_GRAUBARD or fraction is None:
        return None
    assert estimate.effective_size is not None and estimate.degrees_of_freedom is not None
    calculator = model.interval_calculator
    inputs = _collect_inputs(estimate, calculator)
    degrees_of_freedom = max(fraction.denominator - 1, estimate.degrees_of_freedom)
    inputs["independent_t"] = float(calculator.compute_critical_value(degrees_of_freedom))
    scope = Scope(inputs)
    is_size_derived = scope.is_defined(EFFECTIVE_TRIALS) and math.isclose(
        scope.evaluate_defined(EFFECTIVE_TRIALS), estimate.effective_size
    )
    tail_probability = (1 - to_decimal_fraction(calculator.level)) / 2
    return BetaTerms(
        measure,
        estimate,
        scope,
        trial_count=estimate.effective_size,
        success_count=estimate.effective_size * inputs["value"],
        is_size_replaced=not is_size_derived,
        tail_probabilities=(float(tail_probability), float(1 - tail_probability)),
    )


def _collect_inputs(estimate: Estimate, calculator: IntervalCalculator) -> dict[str, float]:
    return {
        "value": estimate.number or 0.0,
        "se": estimate.standard_error or 0.0,
        "t": float(calculator.compute_critical_value(estimate.degrees_of_freedom)),
    }
