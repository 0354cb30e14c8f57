"""Precision-recall curves: the selection of a threshold, and the calibration of confidences."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from decimal import Decimal
from itertools import count
from operator import neg
from typing import Any, NamedTuple

from attrs import field, frozen

from conll_eval.core.counts import Counts

_BIN_COUNT = 10
_MIN_DECIMAL_COUNT = 3


class OperatingPoint(NamedTuple):
    """A threshold, and the counts of the predictions with at least that confidence. None keeps no prediction."""

    threshold: float | None
    counts: Counts

    def to_dict(self) -> dict[str, Any]:
        """Return the threshold, the three ratios and the three counts."""
        return {"threshold": self.threshold, **self.counts.to_dict()}


class ReliabilityBin(NamedTuple):
    """The predictions whose confidence is in one tenth of the range from 0 to 1, including its upper bound."""

    mean_confidence: float
    precision: float
    predicted: int


@frozen
class Curve:
    """The counts at each distinct confidence. It is a sequence of `OperatingPoint`, by descending threshold.

    Attributes:
        thresholds: The distinct confidences, in descending order.
        correct: The number of correct predictions at each threshold.
        predicted: The number of kept predictions at each threshold.
        gold: The number of gold entities, including those that no prediction matches.
        undefined: The value of a ratio that is 0/0.
        is_truncated: Whether `min_confidence` may have removed predictions below the last threshold.
    """

    thresholds: Sequence[float] = field(repr=False)
    correct: Sequence[float] = field(repr=False)
    predicted: Sequence[int] = field(repr=False)
    gold: int
    undefined: float = field(default=0.0, repr=False)
    is_truncated: bool = field(default=False, repr=False)

    def __len__(self) -> int:
        return len(self.thresholds)

    def __getitem__(self, index: int) -> OperatingPoint:
        correct = self.correct[index]
        correct = int(correct) if correct.is_integer() else correct
        counts = Counts.from_totals(correct, self.gold, self.predicted[index], self.undefined)
        return OperatingPoint(self.thresholds[index], counts)

    def select_point(self, min_precision: float | None = None) -> OperatingPoint:
        """Return the point with the best F1, or with the highest recall at `min_precision` percent or more.

        Of equally good points, the one with the highest threshold is selected.
        """
        rows, gold = zip(self.correct, self.predicted, strict=True), self.gold
        if min_precision is None:
            values = [correct / (gold + predicted) for correct, predicted in rows]
        else:
            values = [correct if 100 * correct / predicted >= min_precision else -1 for correct, predicted in rows]
        best_value = max(values, default=-1)
        if best_value < 0:
            return OperatingPoint(None, Counts(0, 0, gold, self.undefined))
        return self[values.index(best_value)]

    def format_threshold(self, threshold: float) -> str:
        """Return a short decimal that keeps the same predictions as `threshold`, which is one of `thresholds`."""
        lower_index = bisect_right(self.thresholds, -threshold, key=neg)
        if lower_index < len(self):
            lower = self.thresholds[lower_index]
        else:
            lower = math.nextafter(threshold, -math.inf) if self.is_truncated else -math.inf
        numerator, denominator = Decimal(repr(threshold)).as_integer_ratio()
        decimals = (
            Decimal(f"{numerator * 10**digits // denominator}e-{digits}") for digits in count(_MIN_DECIMAL_COUNT)
        )
        return next(f"{decimal:f}" for decimal in decimals if float(decimal) > lower)

    def compute_reliability(self) -> list[ReliabilityBin]:
        """Return the bins that have predictions, by ascending confidence, or none if a confidence is outside 0 to 1."""
        if not self.thresholds or self.thresholds[0] > 1 or self.thresholds[-1] < 0:
            return []
        correct, predicted = [0, *self.correct], [0, *self.predicted]
        bins, start = [], 0
        for bin_index in reversed(range(_BIN_COUNT)):
            end = bisect_left(self.thresholds, -bin_index / _BIN_COUNT, key=neg) if bin_index else len(self)
            if size := predicted[end] - predicted[start]:
                weights = [predicted[index + 1] - predicted[index] for index in range(start, end)]
                mean_confidence = math.sumprod(self.thresholds[start:end], weights) / size
                bins.append(ReliabilityBin(mean_confidence, (correct[end] - correct[start]) / size, size))
            start = end
        return bins[::-1]
