"""Counts, the ratios and averages computed from them, and confusion matrices."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from attrs import field, frozen

from conll_eval.core.ratios import Totals, divide


def to_json_number(value: float) -> float | None:
    """Return `value` as a float, or None for NaN, which JSON cannot represent."""
    return None if math.isnan(value) else float(value)


@frozen
class Counts:
    """The match counts of one label or of all labels. Instances can be added with +.

    Args:
        correct: True positives. Only partial matching gives non-integer counts.
        incorrect: False positives: predicted entities that are not in the gold.
        missed: False negatives: gold entities that were not predicted.
        undefined: The value of a ratio that is 0/0.
    """

    correct: float = 0
    incorrect: float = 0
    missed: float = 0
    undefined: float = field(default=0.0, eq=False, repr=False)

    @classmethod
    def from_totals(cls, correct: float, gold: float, predicted: float, undefined: float = 0.0) -> Counts:
        """Build counts from the numbers of correct, gold and predicted entities."""
        return cls(correct, predicted - correct, gold - correct, undefined)

    def __add__(self, other: Counts) -> Counts:
        return sum_counts([self, other], self.undefined)

    @property
    def gold(self) -> int:
        """The number of gold entities."""
        return round(self.correct + self.missed)

    @property
    def predicted(self) -> int:
        """The number of predicted entities."""
        return round(self.correct + self.incorrect)

    @property
    def totals(self) -> Totals:
        """The numbers of correct, gold and predicted entities."""
        return Totals(self.correct, self.gold, self.predicted)

    @property
    def precision(self) -> float:
        """The fraction of predicted entities that are correct."""
        return divide(self.correct, self.predicted, self.undefined)

    @property
    def recall(self) -> float:
        """The fraction of gold entities that were predicted."""
        return divide(self.correct, self.gold, self.undefined)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return divide(2 * self.correct, self.gold + self.predicted, self.undefined)

    def compute_f_beta(self, beta: float) -> float:
        """Return the F-score in which recall has `beta` times the weight of precision.

        Args:
            beta: A positive number. With 1, the result is F1.

        Returns:
            A ratio from 0 to 1.
        """
        return divide((1 + beta**2) * self.correct, beta**2 * self.gold + self.predicted, self.undefined)

    @property
    def accuracy(self) -> float:
        """The Jaccard index: correct / (correct + incorrect + missed)."""
        return divide(self.correct, self.correct + self.incorrect + self.missed, self.undefined)

    def to_dict(self) -> dict[str, Any]:
        """Return the three ratios and the three counts."""
        ratios = Average(self.precision, self.recall, self.f1).to_dict()
        return {**ratios, "correct": self.correct, "incorrect": self.incorrect, "missed": self.missed}


class Average(NamedTuple):
    """Precision, recall and F1. Each is averaged separately, so `f1` is not the harmonic mean of the other two."""

    precision: float
    recall: float
    f1: float

    def to_dict(self) -> dict[str, Any]:
        """Return the three ratios."""
        return {name: to_json_number(value) for name, value in self._asdict().items()}


class LabelCounts(NamedTuple):
    """The counts per label, in sorted order, and their sum."""

    labels: Mapping[str, Counts]
    micro: Counts


def sum_counts(rows: Iterable[Counts], undefined: float = 0.0) -> Counts:
    """Return the sum of `rows`."""
    correct: float = 0
    incorrect: float = 0
    missed: float = 0
    for row in rows:
        correct += row.correct
        incorrect += row.incorrect
        missed += row.missed
    return Counts(correct, incorrect, missed, undefined)


def compute_average(rows: Collection[Counts], weighted: bool, undefined: float = 0.0) -> Average:
    """Return the macro average of `rows`, or the average weighted by gold count if `weighted` is true."""
    weights = [row.gold if weighted else 1 for row in rows]
    return Average(
        precision=_compute_weighted_mean([row.precision for row in rows], weights, undefined),
        recall=_compute_weighted_mean([row.recall for row in rows], weights, undefined),
        f1=_compute_weighted_mean([row.f1 for row in rows], weights, undefined),
    )


def compute_average_f_beta(rows: Collection[Counts], beta: float, weighted: bool, undefined: float) -> float:
    """Return the mean of each row's F-beta, as `compute_average` does for F1."""
    weights = [row.gold if weighted else 1 for row in rows]
    return _compute_weighted_mean([row.compute_f_beta(beta) for row in rows], weights, undefined)


def _compute_weighted_mean(values: list[float], weights: list[int], undefined: float) -> float:
    """Return the weighted mean of `values`, skipping NaN."""
    defined = [(value, weight) for value, weight in zip(values, weights, strict=True) if not math.isnan(value)]
    weighted_sum = math.fsum(value * weight for value, weight in defined)
    return divide(weighted_sum, sum(weight for _, weight in defined), undefined)


class Confusion(Counter[tuple[Any, Any]]):
    """A sparse confusion matrix, keyed by (gold label, predicted label). For entities, None means no entity."""

    @classmethod
    def from_list(cls, cells: Iterable[Mapping[str, Any]]) -> Confusion:
        """Deserialize the output of `to_list`."""
        return cls({(cell["gold"], cell["predicted"]): cell["count"] for cell in cells})

    def to_list(self) -> list[dict[str, Any]]:
        """Return the cells as JSON objects, sorted by label with None last."""
        pairs = sorted(self, key=lambda pair: [(label is None, label) for label in pair])
        return [{"gold": gold, "predicted": predicted, "count": self[gold, predicted]} for gold, predicted in pairs]

    def to_matrix(self, labels: Sequence[Any]) -> list[list[int]]:
        """Return the dense matrix over `labels`, with gold labels as rows and predicted labels as columns."""
        return list(self.iter_rows(labels, int))

    def iter_rows[Cell](self, labels: Sequence[Any], convert_count: Callable[[int], Cell]) -> Iterator[list[Cell]]:
        """Yield the rows of the dense matrix, with `convert_count` applied to each count."""
        column_indices = {label: index for index, label in enumerate(labels)}
        cells_by_gold = defaultdict(list)
        for (gold, predicted), count in self.items():
            if predicted in column_indices:
                cells_by_gold[gold].append((column_indices[predicted], count))
        for label in labels:
            row = [convert_count(0)] * len(labels)
            for column, count in cells_by_gold[label]:
                row[column] = convert_count(count)
            yield row

    def compute_totals(self) -> tuple[Counter[Any], Counter[Any]]:
        """Return the row sums by gold label and the column sums by predicted label."""
        gold_counts: Counter[Any] = Counter()
        predicted_counts: Counter[Any] = Counter()
        for (gold, predicted), count in self.items():
            gold_counts[gold] += count
            predicted_counts[predicted] += count
        return gold_counts, predicted_counts
