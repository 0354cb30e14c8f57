"""The counts at every confidence threshold, from one pass over the examples."""

from bisect import bisect_left
from typing import Final, final

from conll_eval.core.documents import Example
from conll_eval.core.entities import Entity
from conll_eval.core.matching import ALL_LABELS, Matching, find_equal_entities
from conll_eval.core.settings import INEXACT_MATCHES
from conll_eval.core.tags import PREDICTED
from conll_eval.errors import InputError
from conll_eval.pipeline.alignment import get_confidence

# Descending thresholds, and the numbers of correct and of kept predictions at each.
type CurveColumns = tuple[list[float], list[float], list[int]]

MAX_CLUSTER_SIZE: Final = 2000  # entities; a cluster is matched once for each of its confidences


@final
class _Confidences:
    """The confidences of one row's predictions."""

    def __init__(self) -> None:
        self.predicted: list[float] = []
        self.correct: list[float] = []  # one for each full credit that is gained at that threshold
        self.partial: list[float] = []  # one for each half credit


@final
class CurveCounter:
    """Collects the confidences of examples. The rows are those of `MatchCounter`."""

    def __init__(self, match: str) -> None:
        self._match = match
        self._is_inexact = match in INEXACT_MATCHES
        self._matches_across_labels = match in ("bounds", "partial")
        self._rows: Final[dict[str, _Confidences]] = {}

    def add(self, example: Example) -> None:
        """Add the predictions of `example`, each of which must have a confidence."""
        gold, predicted = example.gold.entities, example.predicted.entities
        for entity in predicted:
            self._get_row(entity.label).predicted.append(get_confidence(entity, example.predicted))
        if not self._is_inexact:  # so no prediction's correctness depends on another
            for entity in find_equal_entities(predicted, gold):
                self._get_row(entity.label).correct.append(entity.confidence)
            return
        for golds, predictions in _find_clusters(gold, predicted):
            if len(golds) + len(predictions) > MAX_CLUSTER_SIZE:
                message = f"over {MAX_CLUSTER_SIZE:,} entities overlap here, the limit under the match {self._match}"
                location = example.predicted.format_location(PREDICTED)
                raise InputError(message, "Remove overlapping predictions, or use another match", location=location)
            if self._matches_across_labels:
                self._add_cluster(ALL_LABELS, golds, predictions)
            for label in {entity.label for entity in golds}:
                label_golds = [entity for entity in golds if entity.label == label]
                self._add_cluster(label, label_golds, [entity for entity in predictions if entity.label == label])

    def compute_label_columns(self, label: str) -> CurveColumns:
        """Return the curve of `label`."""
        return _accumulate(self._get_row(label))

    def compute_micro_columns(self) -> CurveColumns:
        """Return the curve of all labels under one threshold."""
        total = _Confidences()
        for label, row in self._rows.items():
            total.predicted += row.predicted
            if label == ALL_LABELS or not self._matches_across_labels:
                total.correct += row.correct
                total.partial += row.partial
        return _accumulate(total)

    def _add_cluster(self, label: str, gold: list[Entity], predicted: list[Entity]) -> None:
        """Match the cluster at each of its confidences, and record the credit that each adds."""
        row = self._get_row(label)
        if gold == predicted and len(gold) == 1:
            row.correct.append(predicted[0].confidence)
            return
        half_credit_count = 0
        for threshold in sorted({entity.confidence for entity in predicted}, reverse=True):
            matching = Matching(gold, [entity for entity in predicted if entity.confidence >= threshold], self._match)
            gain = 2 * len(matching.correct) + len(matching.partial) - half_credit_count
            row.correct += [threshold] * (gain // 2)
            row.partial += [threshold] * (gain % 2)
            half_credit_count += gain
            if half_credit_count == 2 * len(gold):
                break

    def _get_row(self, label: str) -> _Confidences:
        row = self._rows.get(label)
        if row is None:
            row = self._rows[label] = _Confidences()
        return row


def _find_clusters(gold: list[Entity], predicted: list[Entity]) -> list[tuple[list[Entity], list[Entity]]]:
    """Return the groups of sorted entities that overlaps connect, without the predictions that overlap no gold."""
    starts = [int(entity.start) for entity in gold]
    max_ends = [0]  # of the gold entities before each index
    for entity in gold:
        max_ends.append(max(max_ends[-1], int(entity.end)))
    candidates = [entity for entity in predicted if max_ends[bisect_left(starts, entity.end)] > entity.start]
    clusters: list[tuple[list[Entity], list[Entity]]] = []
    gold_index = predicted_index = end = 0
    while gold_index < len(gold) or predicted_index < len(candidates):
        is_gold = predicted_index == len(candidates) or (
            gold_index < len(gold) and gold[gold_index].start <= candidates[predicted_index].start
        )
        entity = gold[gold_index] if is_gold else candidates[predicted_index]
        if entity.start >= end:
            clusters.append(([], []))
        end = max(end, int(entity.end))
        if is_gold:
            clusters[-1][0].append(entity)
            gold_index += 1
        else:
            clusters[-1][1].append(entity)
            predicted_index += 1
    return [cluster for cluster in clusters if cluster[1]]


def _accumulate(row: _Confidences) -> CurveColumns:
    predicted, correct, partial = sorted(row.predicted, reverse=True), sorted(row.correct), sorted(row.partial)
    columns: CurveColumns = ([], [], [])
    credit = 0.0
    for index, threshold in enumerate(predicted):
        if index + 1 < len(predicted) and predicted[index + 1] == threshold:
            continue
        while correct and correct[-1] >= threshold:
            correct.pop()
            credit += 1
        while partial and partial[-1] >= threshold:
            partial.pop()
            credit += 0.5
        columns[0].append(float(threshold))  # which may be numpy's subclass
        columns[1].append(credit)
        columns[2].append(index + 1)
    return columns
