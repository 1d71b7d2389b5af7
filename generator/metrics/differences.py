"""Formulas of differences, of statistics over runs or folds, and of design effects."""

from ..formula.tree import Named, Number, Sum, Var, sqrt, square

PAIRED_DIFFERENCE = Named("difference", (Var("only_b", "b") - Var("only_a", "a")) / Var("n", "n"))
VALUE_DIFFERENCE = Named("difference", Var("high", "v_1") - Var("low", "v_2"))

# A member of `parts` is one run or fold.
_VALUE = Var("value", "x")
_VALUE_COUNT = Var("parts", "J")
_MEAN = Var("mean", "m")
_SD = Var("sd", "s")
MEAN = Named("mean", Sum(_VALUE, over="parts", index="j") / _VALUE_COUNT, "m")
STANDARD_DEVIATION = Named("sd", sqrt(Var("squares", "Q") / (_VALUE_COUNT - 1)), "s")
# Nadeau and Bengio (2003). The folds of k-fold cross-validation share most of their training data.
CORRECTED_T = Named(
    "corrected_t", _MEAN / (_SD * sqrt(Number(1) / _VALUE_COUNT + Number(1) / (Var("folds", "k") - 1))), "t"
)

_PROPORTION = Var("share", "p")
_SAMPLE_COUNT = Var("n", "n")
DESIGN_EFFECT = Named(
    "design_effect", square(Var("se", "SE")) / (_PROPORTION * (1 - _PROPORTION) / _SAMPLE_COUNT), "D"
)
EFFECTIVE_SIZE = Named("effective_size", _SAMPLE_COUNT / Var("design_effect", "D"))
KISH_SIZE = Named("kish_size", square(Var("weights", "Σw")) / Var("squares", "Σw²"))
