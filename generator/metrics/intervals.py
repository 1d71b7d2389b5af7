"""Formulas that lead from a standard error to a confidence interval."""

from ..formula.tree import Named, Number, Var, sqrt, square

_VALUE = Var("value", "v")
_SE = Var("se", "SE")
_T = Var("t", "t")
SYMMETRIC_LIMITS = (Named("lower_limit", _VALUE - _T * _SE), Named("upper_limit", _VALUE + _T * _SE))

# The limits of logit(v) ± h, where F = exp(h).
LOGIT_MARGIN = Named("logit_margin", _T * _SE / (_VALUE * (1 - _VALUE)), "h")
_FACTOR = Var("factor", "F")
LOGIT_LIMITS = (
    Named("lower_limit", _VALUE / (_VALUE + (1 - _VALUE) * _FACTOR)),
    Named("upper_limit", _VALUE * _FACTOR / (_VALUE * _FACTOR + (1 - _VALUE))),
)

# Korn and Graubard (1998).
EFFECTIVE_TRIALS = Named(
    "effective_trials", _VALUE * (1 - _VALUE) / square(_SE) * square(Var("independent_t", "u") / _T), "m"
)

_SD = Var("sd", "s")
_REPLICATE_COUNT = Var("parts", "J")
# Obuchowski and Rockette (1995), with the degrees of freedom of Hillis (2007).
RUN_STANDARD_ERROR = Named("run_se", sqrt(square(_SD) / _REPLICATE_COUNT + Var("covariance", "C")), "SE")
RUN_DEGREES_OF_FREEDOM = Named(
    "run_df", (_REPLICATE_COUNT - 1) * square(_REPLICATE_COUNT * square(_SE) / square(_SD)), "df"
)
# Nadeau and Bengio (2003).
FOLD_STANDARD_ERROR = Named(
    "fold_se", _SD * sqrt(Number(1) / _REPLICATE_COUNT + Number(1) / (Var("folds", "k") - 1)), "SE"
)
