"""Recomputes each step of a derivation from its MathML, independently of the package."""

import re
from decimal import ROUND_HALF_UP, Decimal, getcontext
from itertools import pairwise

getcontext().prec = 60
TOLERANCE = Decimal("1e-50")


class NotNumericError(Exception):
    """The expression contains a symbol or an abbreviated sum."""


def parse_number(text, language):
    """Return the Decimal that `text` denotes, and assert that it has the separators of `language`."""
    if text.endswith("%"):
        return parse_number(text[:-1], language).scaleb(-2)
    group_separator, decimal_separator = (".", ",") if language == "id" else (",", ".")
    assert re.fullmatch(rf"−?\d{{1,3}}(\{group_separator}\d{{3}})*(\{decimal_separator}\d+)?", text), text
    return Decimal(text.replace(group_separator, "").replace(decimal_separator, ".").replace("−", "-"))


def evaluate_mathml(node, language):
    """Return the value of the MathML element `node`."""
    if node.tag == "mn":
        return parse_number(node.text, language)
    if node.tag == "mi":
        raise NotNumericError
    operators = [child.text for child in node.children if child.tag == "mo"]
    operands = [evaluate_mathml(child, language) for child in node.children if child.tag != "mo"]
    if node.tag == "mfrac":
        return operands[0] / operands[1]
    if node.tag == "msup":
        return operands[0] ** operands[1]
    if node.tag == "msqrt":
        return operands[0].sqrt()
    if operators == ["(", ")"]:
        return operands[0]
    if operators == ["|", "|"]:
        return abs(operands[0])
    terms = operands[:1]
    for operator, operand in zip(operators, operands[1:], strict=True):
        if operator == "×":
            terms[-1] *= operand
        else:
            terms.append({"+": operand, "−": -operand}[operator])
    return sum(terms)


def check_chain(chain, language):
    """Assert that every = and ≈ in `chain` holds, and return the number of relations that were checked."""
    steps = chain.find_all("math")
    relations = [step.children[0].text for step in steps]
    expressions = [step.children[1] for step in steps]
    assert all(previous != current for previous, current in pairwise(expressions))

    values = []
    for expression in expressions:
        try:
            values.append(evaluate_mathml(expression, language))
        except NotNumericError:
            values.append(None)
        except ArithmeticError:
            assert chain.find_all(class_name="outcome"), "a division by zero must state its reason"
            return 0
    result = values[-1]
    if result is None:
        return 0

    checked_count = 0
    for (previous, current), relation in zip(pairwise(values), relations[1:], strict=True):
        if previous is not None and current is not None:
            assert (abs(previous - current) < TOLERANCE) == (relation == "="), chain.text
            checked_count += 1
    for value in filter(None, values):
        assert (value + TOLERANCE.copy_sign(value)).quantize(result, ROUND_HALF_UP) == result, chain.text
    return checked_count
