"""Matching of gold and predicted entities: one to one, and independent of their order in the input."""

from collections import Counter
from collections.abc import Callable
from heapq import heappop, heappush
from typing import Final, final

from mypy_extensions import i64

from conll_eval.core.entities import Entity
from conll_eval.core.settings import INEXACT_MATCHES

type EntityPair = tuple[Entity, Entity]  # gold and predicted
type PairFinder = Callable[[list[Entity], list[Entity]], list[EntityPair]]
# Counts by label and by "correct", "partial", "gold" or "predicted". They pickle, add and subtract.
type MatchCounts = Counter[tuple[str, str]]

ALL_LABELS: Final = "\0"  # the label of the micro counts, under a match that disregards labels
DOCUMENTS_WITH_MISSED: Final = ("", "documents")  # the key of the examples in which the match "coverage" misses any


def find_equal_entities(gold: list[Entity], predicted: list[Entity]) -> list[Entity]:
    """Return the entities that are in both sorted lists. This is exact matching."""
    if gold is predicted:
        return gold
    equal = []
    index: i64 = 0
    for entity in gold:
        while index < len(predicted) and (order := predicted[index].compare(entity)) <= 0:
            index += 1
            if order == 0:
                equal.append(entity)
                break
    return equal


def find_equal_bounds(gold: list[Entity], predicted: list[Entity]) -> list[EntityPair]:
    """Return pairs of entities with the same fragments."""
    pairs = []
    unpaired: dict[object, list[Entity]] = {}
    for entity in reversed(predicted):
        unpaired.setdefault(tuple(entity.get_fragments()), []).append(entity)
    for entity in gold:
        if candidates := unpaired.get(tuple(entity.get_fragments())):
            pairs.append((entity, candidates.pop()))
    return pairs


def find_overlaps(gold: list[Entity], predicted: list[Entity]) -> list[EntityPair]:
    """Return a maximum matching of overlapping entities.

    The entity that ends first is paired with the overlapping one that ends first. That loses no pair, because any
    other entity that overlaps the chosen one also overlaps each alternative.
    """
    sides = (gold, predicted)
    # Each item is (end, start, label, side index, index in that side), so the smallest ends first.
    items = [
        (int(entity.end), int(entity.start), entity.label, side, index)
        for side in range(2)
        for index, entity in enumerate(sides[side])
    ]
    not_started = sorted([(item[1], item) for item in items], reverse=True)
    started: list[list[tuple[int, int, str, int, int]]] = [[], []]  # a heap for each side
    pairs = []
    for item in sorted(items):
        end, _, _, side, index = item
        while not_started and not_started[-1][0] < end:
            starting = not_started.pop()[1]
            heappush(started[starting[3]], starting)
        if not started[side] or started[side][0] != item:
            continue  # already paired
        heappop(started[side])
        if started[1 - side]:
            other_index = heappop(started[1 - side])[4]
            pairs.append((gold[other_index], predicted[index]) if side else (gold[index], predicted[other_index]))
    return pairs


def find_same_label_overlaps(gold: list[Entity], predicted: list[Entity]) -> list[EntityPair]:
    """Return a maximum matching of overlapping entities with equal labels."""
    return [
        pair for golds, predictions in _group_by_label(gold, predicted) for pair in find_overlaps(golds, predictions)
    ]


@final
class Matching:
    """The result of matching one example: its pairs, and the entities of each side that are in no pair.

    A discontinuous entity matches only one with the same fragments, under any `match`.
    """

    def __init__(self, gold: list[Entity], predicted: list[Entity], match: str) -> None:
        self.missed = gold
        self.incorrect = predicted
        self.partial: list[EntityPair] = []  # half credit
        self.correct = self.extract_pairs(_find_equal_pairs)
        if match == "overlap":
            self._match_overlaps(gold, predicted)
        elif match in ("bounds", "partial"):
            self.correct += self.extract_pairs(find_equal_bounds)
            if match == "partial":
                self.partial = self.extract_pairs(find_overlaps, contiguous_only=True)

    def extract_pairs(self, find_pairs: PairFinder, contiguous_only: bool = False) -> list[EntityPair]:
        """Return the pairs that `find_pairs` finds among the unpaired entities, and remove them from those."""
        gold, predicted = self.missed, self.incorrect
        if not gold or not predicted:
            return []
        if contiguous_only:
            gold = [entity for entity in gold if entity.fragments is None]
            predicted = [entity for entity in predicted if entity.fragments is None]
        pairs = find_pairs(gold, predicted)
        if pairs:
            self.missed = _remove_entities(self.missed, [pair[0] for pair in pairs])
            self.incorrect = _remove_entities(self.incorrect, [pair[1] for pair in pairs])
        return pairs

    def _match_overlaps(self, gold: list[Entity], predicted: list[Entity]) -> None:
        """Find a maximum matching within each label. Equal entities stay paired, unless that loses a pair."""
        has_equal_entities = bool(self.correct)
        self.correct += self.extract_pairs(find_same_label_overlaps, contiguous_only=True)
        missed, incorrect = self.missed, self.incorrect
        if not has_equal_entities or not missed or not incorrect:
            return
        self.missed, self.incorrect = gold, predicted
        pairs = self.extract_pairs(find_same_label_overlaps, contiguous_only=True)
        pairs += self.extract_pairs(_find_equal_pairs)
        if len(pairs) > len(self.correct):
            self.correct = pairs
        else:
            self.missed, self.incorrect = missed, incorrect


def _find_equal_pairs(gold: list[Entity], predicted: list[Entity]) -> list[EntityPair]:
    return [(entity, entity) for entity in find_equal_entities(gold, predicted)]


def _remove_entities(entities: list[Entity], removed: list[Entity]) -> list[Entity]:
    """Return the sorted `entities` without those in `removed`, which is a subset."""
    remaining = []
    index = 0
    removed.sort()
    for entity in entities:
        if index < len(removed) and entity.compare(removed[index]) == 0:
            index += 1
        else:
            remaining.append(entity)
    return remaining


def _group_by_label(gold: list[Entity], predicted: list[Entity]) -> list[tuple[list[Entity], list[Entity]]]:
    groups: dict[str, tuple[list[Entity], list[Entity]]] = {}
    for entity in gold:
        groups.setdefault(entity.label, ([], []))[0].append(entity)
    for entity in predicted:
        groups.setdefault(entity.label, ([], []))[1].append(entity)
    return list(groups.values())


@final
class _LabelRow:
    def __init__(self) -> None:
        self.correct: i64 = 0
        self.partial: i64 = 0
        self.gold: i64 = 0
        self.predicted: i64 = 0


@final
class MatchCounter:
    """Counts the matches of examples. A label's row considers only that label's entities.

    Under "bounds" and "partial", the row `ALL_LABELS` also has the pairs across labels.
    """

    def __init__(self, match: str) -> None:
        self._match = match
        self._is_inexact = match in INEXACT_MATCHES
        self._matches_across_labels = match in ("bounds", "partial")
        self._incomplete_count: i64 = 0  # of the examples with a missed entity, under an exact match
        self._rows: Final[dict[str, _LabelRow]] = {}

    def add(self, gold: list[Entity], predicted: list[Entity]) -> None:
        """Count the sorted entities of one example."""
        if self._matches_across_labels:
            self._add_matching(ALL_LABELS, gold, predicted)
        if gold is predicted:
            for entity in gold:
                row = self._get_row(entity.label)
                row.gold += 1
                row.predicted += 1
                row.correct += 1
        elif self._is_inexact:
            for golds, predictions in _group_by_label(gold, predicted):
                self._add_matching((golds or predictions)[0].label, golds, predictions)
        else:
            for entity in gold:
                self._get_row(entity.label).gold += 1
            for entity in predicted:
                self._get_row(entity.label).predicted += 1
            equal = find_equal_entities(gold, predicted)
            self._incomplete_count += int(len(equal) < len(gold))
            for entity in equal:
                self._get_row(entity.label).correct += 1

    def get_counts(self) -> MatchCounts:
        """Return the counts as plain data."""
        counts: MatchCounts = Counter(
            {DOCUMENTS_WITH_MISSED: self._incomplete_count} if self._match == "coverage" else {}
        )
        for label, row in self._rows.items():
            counts[label, "correct"] = row.correct
            counts[label, "partial"] = row.partial
            counts[label, "gold"] = row.gold
            counts[label, "predicted"] = row.predicted
        return counts

    def _add_matching(self, label: str, gold: list[Entity], predicted: list[Entity]) -> None:
        row, matching = self._get_row(label), Matching(gold, predicted, self._match)
        row.correct += len(matching.correct)
        row.partial += len(matching.partial)
        row.gold += len(gold)
        row.predicted += len(predicted)

    def _get_row(self, label: str) -> _LabelRow:
        row = self._rows.get(label)
        if row is None:
            row = self._rows[label] = _LabelRow()
        return row
