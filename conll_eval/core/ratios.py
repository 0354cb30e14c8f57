"""Score arithmetic. It is separate from `counts` so that `conlleval` does not import attrs."""

from typing import NamedTuple


class Totals(NamedTuple):
    """The numbers of correct, gold and predicted entities."""

    correct: float
    gold: float
    predicted: float


def divide(numerator: float, denominator: float, undefined: float = 0.0) -> float:
    """Return `numerator / denominator`, or `undefined` if `denominator` is 0."""
    return numerator / denominator if denominator else undefined


def compute_f_measure(precision: float, recall: float, beta: float = 1.0) -> float:
    """Return the F-measure, in the order of operations that Java, conlleval and seqeval share."""
    return divide((1 + beta**2) * precision * recall, beta**2 * precision + recall)
