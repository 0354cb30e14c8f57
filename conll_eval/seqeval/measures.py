"""Precision, recall and F-score from counts, in seqeval's order of floating-point operations."""

import math
import warnings
from collections.abc import Collection, Iterator
from functools import reduce
from importlib.util import find_spec
from operator import add
from typing import Any, NamedTuple, Protocol

lazy import numpy

from conll_eval.core.counts import Counts, sum_counts
from conll_eval.core.ratios import compute_f_measure, divide
from conll_eval.errors import InputError, check_choice, quote_value

ALL_MEASURES = ("precision", "recall", "f-score")

# numpy's pairwise summation adds a block in parallel lanes, and splits a longer array in half.
_NUMPY_BLOCK_SIZE = 128
_NUMPY_LANE_COUNT = 8


class UndefinedMetricWarning(UserWarning):
    """A ratio was 0/0 and was set to 0."""


class Array(Protocol):
    """A numpy array with a number for each label. It is a protocol, because numpy is optional."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[float]: ...
    def __getitem__(self, index: int, /) -> float: ...
    def __mul__(self, factor: float, /) -> Array: ...
    def __rmul__(self, factor: float, /) -> Array: ...
    def __array__(self) -> Any: ...
    def __getattr__(self, name: str) -> Any: ...


class Measures(NamedTuple):
    """Four numbers or, if `average` is None, four lists in label order."""

    precision: Any
    recall: Any
    f_score: Any
    support: Any


def compute_measures(rows: Collection[Counts], average: str | None, beta: float, zero_division: Any) -> Measures:
    """Return the measures of each label, or their average."""
    check_choice("average", "None" if average is None else average, ("None", "micro", "macro", "weighted"))
    if zero_division not in ("warn", 0, 1, "0", "1"):
        raise InputError(f'zero_division must be "warn", 0 or 1, got {quote_value(zero_division)}')
    undefined = 0.0 if zero_division == "warn" else float(zero_division)
    if average == "micro" or (average and not rows):
        rows = [sum_counts(rows)]
    # With weights the counts are fractions, which `Counts.gold` and `Counts.predicted` would round.
    supports = [row.correct + row.missed for row in rows]
    precisions = [divide(row.correct, row.correct + row.incorrect, undefined) for row in rows]
    recalls = [divide(row.correct, row.correct + row.missed, undefined) for row in rows]
    f_scores = [
        recall if beta == math.inf else compute_f_measure(precision, recall, beta)
        for precision, recall in zip(precisions, recalls, strict=True)
    ]
    if average is None:
        return Measures(precisions, recalls, f_scores, supports)
    weights = supports if average == "weighted" and any(supports) else [1] * len(rows)
    return Measures(
        _compute_weighted_mean(precisions, weights),
        _compute_weighted_mean(recalls, weights),
        _compute_weighted_mean(f_scores, weights),
        sum(supports),
    )


class _FallbackArray(list[float]):
    """A list with element-wise multiplication, used if numpy is not installed."""

    def __mul__(self, factor: Any) -> _FallbackArray:
        return _FallbackArray(value * factor for value in self)

    __rmul__ = __imul__ = __mul__


def to_array(values: list[float]) -> Any:
    """Return per-label `values` as a numpy array, as seqeval does."""
    if find_spec("numpy") is None:
        return _FallbackArray(values)
    return numpy.array(values)


def warn_if_undefined(
    rows: Collection[Counts], average: str | None, warn_for: Collection[str], stacklevel: int
) -> None:
    """Warn about each measure in `warn_for` that is 0/0 for any label or, for the micro average, overall."""
    if average == "micro" or not rows:
        rows = [sum_counts(rows)]
    is_undefined = {
        "precision": any(not row.correct + row.incorrect for row in rows),
        "recall": any(not row.correct + row.missed for row in rows),
        "f-score": any(not row.correct + row.incorrect + row.missed for row in rows),
    }
    if names := [name for name in warn_for if is_undefined.get(name)]:
        message = f"Ill-defined and set to 0.0 where it is 0/0: {', '.join(names)}. Use zero_division to control this."
        warnings.warn(message, UndefinedMetricWarning, stacklevel=stacklevel + 1)


def _compute_weighted_mean(values: list[float], weights: list[float] | list[int]) -> float:
    return _sum_pairwise([value * weight for value, weight in zip(values, weights, strict=True)]) / sum(weights)


def _sum_pairwise(values: list[float]) -> float:
    """Sum in numpy's order. Another order can differ in the last bit, which changes how a tie is rounded."""
    if len(values) < _NUMPY_LANE_COUNT:
        return reduce(add, values, 0.0)
    if len(values) > _NUMPY_BLOCK_SIZE:
        half = len(values) // (2 * _NUMPY_LANE_COUNT) * _NUMPY_LANE_COUNT
        return _sum_pairwise(values[:half]) + _sum_pairwise(values[half:])
    lane_end = len(values) // _NUMPY_LANE_COUNT * _NUMPY_LANE_COUNT
    lanes = [reduce(add, values[lane:lane_end:_NUMPY_LANE_COUNT]) for lane in range(_NUMPY_LANE_COUNT)]
    while len(lanes) > 1:
        lanes = list(map(add, lanes[::2], lanes[1::2]))
    return reduce(add, values[lane_end:], lanes[0])
