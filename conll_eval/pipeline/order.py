"""Pairing without ids: by position or by text, unless the documents' contents show another order."""

from bisect import bisect_left
from importlib import import_module
from itertools import accumulate
from typing import Any, Final, final

from conll_eval.core.documents import Document, remove_whitespace
from conll_eval.core.entities import MentionText
from conll_eval.core.matching import find_equal_entities
from conll_eval.core.tags import GOLD, PREDICTED
from conll_eval.errors import InputError
from conll_eval.pipeline.mention_matching import MAX_SEARCHED_MENTIONS, count_mentions_in_text

type IndexPair = tuple[int, int]  # of a gold document and of a prediction
type MatchedIndices = list[int | None]  # for each gold document, the index of its prediction

_NEIGHBOR_COUNT: Final = 50  # documents among which a rewritten text is searched for first
_MAX_FAILED_SEARCHES: Final = 50
_MAX_SHIFT: Final = 10  # documents
_PROBE_COUNT: Final = 16  # substrings of the gold's text that are searched for in a rewritten one
_MIN_CONFIRMING_FIT: Final = 0.25
_MIN_GAIN: Final = 0.3  # in the fit, from 0 to 1
_MIN_RUN_WEIGHT: Final = 3.0  # of the consecutive predictions that fit their neighbors; see `_get_weight`
_ORDER_HINT: Final = "Sort both sides the same way, or write each document as a record with an id"


@final
class DocumentOrder:
    """The evidence for the order of `predictions`, from how well each fits a document in `golds`."""

    def __init__(self, golds: list[Document], predictions: list[Document]) -> None:
        self._golds = golds
        self._predictions = predictions
        self._gold_texts = [get_characters(gold) for gold in golds]
        self._texts = [get_characters(predicted) for predicted in predictions]
        self._mentions = [_list_mentions(predicted) for predicted in predictions]

    def compute_mean_fit(self, pairs: list[IndexPair]) -> float:
        """Return the mean fit of the pairs of a gold and a predicted index, or -1 if no prediction has content."""
        fits = [self._compute_fit(gold_index, index) for gold_index, index in pairs if self._get_weight(index)]
        return sum(fits) / len(fits) if fits else -1.0

    def match_by_position(self) -> MatchedIndices:
        """Match the documents in order. If there are too many predictions, blank ones are skipped."""
        has_extra_documents = len(self._predictions) > len(self._golds)
        indices: MatchedIndices = [
            index
            for index, predicted in enumerate(self._predictions)
            if not (has_extra_documents and is_blank(predicted))
        ]
        return indices[: len(self._golds)] + [None] * (len(self._golds) - len(indices))

    def match_by_text(self) -> MatchedIndices:
        """Match the documents in order, and skip each gold document whose text no prediction has."""
        text_index = _TextIndex(self._golds, [text or "" for text in self._gold_texts])
        indices: MatchedIndices = [None] * len(self._golds)
        start = 0
        for index, predicted in enumerate(self._predictions):
            end = len(self._golds) - len(self._predictions) + index + 1
            gold_index = text_index.find(predicted, self._texts[index] or "", start, end)
            indices[gold_index] = index
            start = gold_index + 1
        return indices

    def check_numbers(self, pairs: list[IndexPair], are_rows: bool) -> None:
        """Reject records whose ids are out of order, unless their contents confirm `pairs`.

        Predictions are usually made in the gold's order, whatever its ids. So those count only if they fit better.
        """
        ids = import_module("conll_eval.pipeline.ids")  # mypyc would compile a `lazy import` as an eager one
        for side, documents in ((PREDICTED, self._predictions), (GOLD, self._golds)):
            for key, numbers in ids.find_unordered_numbers(documents):
                changed_pairs, sorted_pairs = _find_changes_by_sorting(pairs, numbers, side)
                fit, sorted_fit = self.compute_mean_fit(changed_pairs), self.compute_mean_fit(sorted_pairs)
                if side == GOLD:
                    is_confirmed = sorted_fit <= max(fit, _MIN_CONFIRMING_FIT)
                else:  # the order of empty predictions does not matter, but that of classes and texts does
                    is_confirmed = (fit > sorted_fit and fit >= _MIN_CONFIRMING_FIT) or (fit < 0 and not are_rows)
                if changed_pairs and not is_confirmed:
                    first = documents[changed_pairs[0][0] if side == GOLD else changed_pairs[0][1]]
                    raise _build_number_error(key, first.format_location(side), sorted_fit > fit)

    def check_positions(self, pairs: list[IndexPair], are_rows: bool) -> None:
        """Reject `pairs` if some predictions belong to other gold documents."""
        self._check_swapped_texts(pairs)
        self._check_only_end_is_missing(pairs)
        if not are_rows:
            self._check_shifted_runs(pairs)

    def _has_text(self, index: int) -> bool:
        """Return True if the fit of the prediction at `index` is that of its text."""
        has_gold_text = self._gold_texts[min(index, len(self._golds) - 1)] is not None
        return has_gold_text and bool(self._texts[index]) and not self._mentions[index]

    def _get_weight(self, index: int) -> float:
        """Return how unlikely the prediction at `index` is to fit a wrong document. It is 0 if it has no content."""
        predicted = self._predictions[index]
        if self._mentions[index]:
            return float(min(len(self._mentions[index]), 2))
        if self._has_text(index):
            return 10.0
        return 0.4 * min(len(predicted.entities), 3) if predicted.tags is None else 0.4

    def _compute_fit(self, gold_index: int, index: int) -> float:
        """Return the fraction of the prediction's mentions or entities, or of the gold's text, that both have."""
        gold, predicted = self._golds[gold_index], self._predictions[index]
        gold_text, text = self._gold_texts[gold_index], self._texts[index]
        if self._mentions[index]:
            searched_text = gold_text or " ".join([mention.text for mention in gold.mentions or []])
            count = min(len(self._mentions[index]), MAX_SEARCHED_MENTIONS)
            return count_mentions_in_text(self._mentions[index], searched_text) / count
        if gold_text and text:
            return 1.0 if gold_text in text else 0.99 * _compute_containment(gold_text.casefold(), text.casefold())
        if predicted.tags is not None and gold.tags is not None:
            return float(len(predicted.tags) == len(gold.tags))
        return len(find_equal_entities(gold.entities, predicted.entities)) / max(len(predicted.entities), 1)

    def _check_swapped_texts(self, pairs: list[IndexPair]) -> None:
        """Reject a prediction with the exact text of another gold document, whose own prediction has another text."""
        unequal = [
            (gold_index, index) for gold_index, index in pairs if self._gold_texts[gold_index] != self._texts[index]
        ]
        unmatched = {
            self._gold_texts[gold_index]: gold_index for gold_index, _ in unequal if self._gold_texts[gold_index]
        }
        for gold_index, index in unequal:
            if (other_index := unmatched.get(self._texts[index])) is not None:
                raise self._build_order_error("this has the text of", other_index, gold_index, index)

    def _check_only_end_is_missing(self, pairs: list[IndexPair]) -> None:
        """Reject too few predictions if, from some index on, they fit later gold documents better than their own."""
        extra_count = len(self._golds) - len(pairs)
        for shift in sorted({*range(1, min(extra_count, _MAX_SHIFT) + 1), extra_count}) if extra_count > 0 else []:
            gains = [
                self._get_weight(index) * (self._compute_fit(own + shift, index) - self._compute_fit(own, index))
                for own, index in pairs
            ]
            if any(gain > 1e-9 for gain in accumulate(reversed(gains))):
                message = f"there are {len(pairs):,} documents from here on, where the gold has {len(self._golds):,}"
                hint = "Give each document its id or its text, to show which are missing"
                raise InputError(message, hint, location=self._predictions[0].format_location(PREDICTED))

    def _check_shifted_runs(self, pairs: list[IndexPair]) -> None:
        """Reject a run of predictions that fit the gold documents at one distance better than their own."""
        fits = [self._compute_fit(own, index) if self._get_weight(index) else -1.0 for own, index in pairs]
        are_confirmed = [
            fit >= (1.0 if self._has_text(index) else 0.7) for fit, (_, index) in zip(fits, pairs, strict=True)
        ]
        run_weights = [0.0] * (_MAX_SHIFT + 1)  # by distance
        run_starts = [(0, 0)] * (_MAX_SHIFT + 1)  # the first position of each run, and that of its neighbor
        for position, (_, index) in enumerate(pairs):
            if are_confirmed[position]:
                run_weights = [0.0] * (_MAX_SHIFT + 1)
            if are_confirmed[position] or fits[position] < 0:
                continue
            weight = self._get_weight(index)
            for shift in range(1, _MAX_SHIFT + 1):
                gain, neighbor = 0.0, position
                for other in (position + shift, position - shift):
                    if not gain and 0 <= other < len(pairs) and not are_confirmed[other]:
                        gain, neighbor = self._compute_gain(pairs[other][0], index, fits[position]), other
                if gain and not run_weights[shift]:
                    run_starts[shift] = position, neighbor
                run_weights[shift] = max(run_weights[shift] + weight * (gain or -0.5), 0.0)
                if run_weights[shift] >= _MIN_RUN_WEIGHT:
                    first, neighbor = run_starts[shift]
                    raise self._build_order_error("this prediction fits", pairs[neighbor][0], *pairs[first])

    def _compute_gain(self, gold_index: int, index: int, own_fit: float) -> float:
        """Return by how much the prediction fits `gold_index` better than its own document, if it clearly does."""
        min_fit = 0.5
        if self._has_text(index):
            gold_text, min_fit = self._gold_texts[gold_index] or "", 0.8
            if len(gold_text) < _PROBE_COUNT:  # a short text occurs in others by chance
                return 0.0
            if gold_text in (self._texts[index] or ""):
                return 1.0
        fit = self._compute_fit(gold_index, index) if own_fit <= 1 - _MIN_GAIN else 0.0
        return fit - own_fit if fit >= min_fit and fit - own_fit >= _MIN_GAIN else 0.0

    def _build_order_error(self, cause: str, other_index: int, gold_index: int, index: int) -> InputError:
        other, own = self._golds[other_index].format_location(GOLD), self._golds[gold_index].format_location(GOLD)
        location = self._predictions[index].format_location(PREDICTED)
        return InputError(f"{cause} {other}, but has the position of {own}", _ORDER_HINT, location=location)


def get_characters(document: Document) -> str | None:
    """Return the document's text without whitespace, or None if it is unknown."""
    return remove_whitespace(document.get_full_text()) if document.has_words() else None


def is_blank(document: Document) -> bool:
    """Return True if the document has an empty text, which a file of tags cannot represent."""
    return get_characters(document) == "" and not document.entities and not document.mentions and not document.tags


def _find_changes_by_sorting(
    pairs: list[IndexPair], numbers: list[Any], side: str
) -> tuple[list[IndexPair], list[IndexPair]]:
    """Return the `pairs` that change if `side` is sorted by its `numbers`, and what they then become."""
    indices = sorted([pair[0] if side == GOLD else pair[1] for pair in pairs], key=numbers.__getitem__)
    changed_pairs, sorted_pairs = [], []
    for pair, index in zip(pairs, indices, strict=True):
        sorted_pair = (index, pair[1]) if side == GOLD else (pair[0], index)
        if sorted_pair != pair:
            changed_pairs.append(pair)
            sorted_pairs.append(sorted_pair)
    return changed_pairs, sorted_pairs


def _list_mentions(document: Document) -> list[MentionText]:
    """Return the document's mentions. Of a pair, the longer string stands for the mention."""
    return (document.mentions or []) + [
        MentionText("", max(mention.key, mention.value, key=len) if mention.is_pair else mention.value)
        for mention in document.uncertain_mentions or []
        if not mention.is_optional
    ]


def _compute_containment(original: str, text: str) -> float:
    """Return the fraction of evenly spaced substrings of `original` that `text` has."""
    size = min(len(original), 5 if len(original) < 500 else 12)
    starts = [index * (len(original) - size) // (_PROBE_COUNT - 1) for index in range(_PROBE_COUNT)]
    return len([start for start in starts if original[start : start + size] in text]) / _PROBE_COUNT


def _build_number_error(key: str, location: str, fits_better: bool) -> InputError:
    message = f"the records are not in the order of their ids under {key}, and the other side lacks those ids"
    hint = "If the other side is in the order of those numbers"
    if not fits_better:
        hint = f"Give both sides the same ids. {hint}"
    option: dict[str, Any] = {"id_column": key}
    return InputError(message, hint, location=location, **option)


@final
class _TextIndex:
    """Finds the gold document of which a prediction has a version."""

    def __init__(self, golds: list[Document], texts: list[str]) -> None:
        self._golds = golds
        self._texts = texts
        self._search_count = 0
        self._unrelated_locations: list[str] = []  # of the predictions that are similar to no gold document
        self._trigrams: dict[int, set[str]] = {}
        self._indices: dict[str, list[int]] = {}
        for index, text in enumerate(self._texts):
            self._indices.setdefault(text, []).append(index)

    def find(self, predicted: Document, text: str, start: int, end: int) -> int:
        """Return an index from `start` to `end`: the first with the same text, the most similar, or `start`."""
        self._search_count += 1
        equal = self._indices.get(text, [])
        position = bisect_left(equal, start)
        if position < len(equal) and equal[position] < end:
            return equal[position]
        if equal and not self._texts[start].startswith(text):
            message = f"this has the text of {self._golds[equal[0]].format_location(GOLD)}, which is out of order here"
            raise InputError(message, _ORDER_HINT, location=predicted.format_location(PREDICTED))
        similar = self._find_similar(text, start, min(start + _NEIGHBOR_COUNT, end))
        if similar is None and (predicted.entities or predicted.mentions):
            similar = self._find_similar(text, start + _NEIGHBOR_COUNT, end)
            if similar is None:
                self._add_unrelated(predicted)
        index = start if similar is None else similar
        self._check_is_one_document(predicted, text, index)
        return index

    def _add_unrelated(self, predicted: Document) -> None:
        """Count a search of all the gold that has failed. Many of those would take quadratic time."""
        locations = self._unrelated_locations
        locations.append(predicted.format_location(PREDICTED))
        if len(locations) > _MAX_FAILED_SEARCHES and 10 * len(locations) > self._search_count:
            message = f"{len(locations):,} of the first {self._search_count:,} predictions have no text of the gold"
            hint = "Check that they are for this test set, or give each document its id"
            raise InputError(message, hint, location=locations[0])

    def _find_similar(self, text: str, start: int, end: int) -> int | None:
        for index in range(start, end):
            if text and self._texts[index].startswith(text):  # the prediction is truncated
                return index
        trigrams = _get_trigrams(text)
        ranks = []
        for index in range(start, end):
            if index not in self._trigrams:
                self._trigrams[index] = _get_trigrams(self._texts[index])
            shared_count = len(trigrams & self._trigrams[index])
            if 2 * shared_count > min(len(trigrams), len(self._trigrams[index])):
                ranks.append((-shared_count, len(self._texts[index]), index))
        return min(ranks)[2] if ranks else None

    def _check_is_one_document(self, predicted: Document, text: str, index: int) -> None:
        for first in range(max(index - 1, 0), index + 1):
            neighbors = self._texts[first : first + 2]
            if len(neighbors) == 2 and min(len(neighbors[0]), len(neighbors[1])) > 3 and "".join(neighbors) in text:
                message = (
                    f"this has the text of {self._golds[first].format_location(GOLD)} and of the next gold document"
                )
                hint = "Give one prediction for each sentence, or mark the gold's documents with -DOCSTART-"
                raise InputError(message, hint, location=predicted.format_location(PREDICTED))


def _get_trigrams(text: str) -> set[str]:
    return {text[start : start + 3] for start in range(len(text) - 2)}
