"""The pass over a dataset's examples that collects the counts of each test item, and the hashes of the gold."""

from collections.abc import Hashable, Iterator
from operator import attrgetter
from typing import Final, final
from zlib import crc32

from conll_eval.analysis.mistake_finder import Mention, MistakeFinder, build_mention, get_mention_text
from conll_eval.analysis.tasks.base import OVERALL, ItemCounts
from conll_eval.analysis.tasks.fingerprints import Fingerprint, TextHash
from conll_eval.core.accumulator import compute_label_counts
from conll_eval.core.documents import Example
from conll_eval.core.entities import NO_ENTITIES, Entity
from conll_eval.core.matching import MatchCounter, Matching
from conll_eval.core.settings import INEXACT_MATCHES
from conll_eval.core.token_rows import encode_text

_BATCH_SIZE: Final = 100  # items per update of the hashes
_get_outcome_counts: Final = attrgetter("correct", "incorrect", "missed")  # compiled access would convert int to float


@final
class ItemCollector:
    """Keeps what a measurement needs of each test item. With a `finder`, that includes the gold mention texts."""

    def __init__(self, match: str, finder: MistakeFinder | None) -> None:
        self.items: list[ItemCounts] = []
        self.fingerprint = Fingerprint()
        self.text_hash = TextHash()
        self.missed: dict[Hashable, Mention] = {}  # by keys that do not depend on the unit of their offsets
        self.gold_mentions: set[str] = set()
        self._match = match
        self._finder = finder
        self._sentence_count = 0
        self._items_by_labels: dict[object, ItemCounts] = {}
        self._unhashed_identities: list[object] = []
        self._unhashed_texts: list[str] = []

    def consume(self, examples: Iterator[Example], by_document: bool) -> None:
        """Add all of `examples`. An item is one example or, with `by_document`, all those of one document."""
        sentences: list[Example] = []
        omitted: list[Example] = []
        for example in examples:
            if example.source_gold.is_omitted:
                omitted.append(example)
                continue
            if sentences and not (by_document and example.gold.group == sentences[0].gold.group):
                self._add_item(sentences)
                sentences = []
            sentences.append(example)
        if sentences:
            self._add_item(sentences)
        self._update_hashes()
        # Each system has its own documents that the gold omits. Their ids assign them to items, which stay paired.
        for example in omitted if self.items else []:
            index = crc32(encode_text(example.source_gold.id or "")) % len(self.items)
            self.items[index] = _sum_items([self.items[index], self._add_sentence(example)])

    def _add_item(self, sentences: list[Example]) -> None:
        items = [self._add_sentence(example) for example in sentences]
        self.items.append(items[0] if len(items) == 1 else _sum_items(items))
        self._unhashed_identities.append([_get_identity(example) for example in sentences])
        if len(self._unhashed_identities) == _BATCH_SIZE:
            self._update_hashes()

    def _update_hashes(self) -> None:
        self.fingerprint.add(self._unhashed_identities)
        self.text_hash.add(self._unhashed_texts)
        self._unhashed_identities, self._unhashed_texts = [], []

    def _add_sentence(self, example: Example) -> ItemCounts:
        """Record the text and the mistakes of `example`, and return its counts."""
        self._sentence_count += 1
        self._unhashed_texts.append(_get_gold_text(example))
        gold, predicted = example.gold.entities, example.predicted.entities
        if self._finder is not None:
            self._finder.add(example)
            words = example.get_words()
            for entity in gold:
                self.gold_mentions.add(get_mention_text(entity, words))
        if gold is predicted or gold == predicted:
            return self._get_item(gold, NO_ENTITIES, NO_ENTITIES)
        exact = Matching(gold, predicted, "exact")
        ranks = {entity: rank for rank, entity in enumerate(sorted(gold, key=_get_tuple))}
        for entity in sorted(exact.missed, key=_get_tuple):
            self.missed[self._sentence_count, ranks[entity]] = build_mention(entity, example.gold, example.get_words())
        if self._match in INEXACT_MATCHES:
            return _count_inexact_matches(gold, predicted, self._match)
        return self._get_item([entity for entity, _ in exact.correct], exact.incorrect, exact.missed)

    def _get_item(self, correct: list[Entity], incorrect: list[Entity], missed: list[Entity]) -> ItemCounts:
        """Return the counts of these entities. Sentences with equal labels share one object."""
        key = _get_labels(correct), _get_labels(incorrect), _get_labels(missed)
        item = self._items_by_labels.get(key)
        if item is None:
            item = self._items_by_labels[key] = _count_labels([correct, incorrect, missed])
        return item


def _sum_items(items: list[ItemCounts]) -> ItemCounts:
    sums: dict[str, tuple[float, ...]] = {}
    for item in items:
        for name, counts in item:
            sums[name] = tuple(map(sum, zip(sums.get(name, (0, 0, 0)), counts, strict=True)))
    return tuple(sorted(sums.items()))


def _get_labels(entities: list[Entity]) -> tuple[str, ...]:
    return tuple([entity.label for entity in entities])


def _get_tuple(entity: Entity) -> tuple[str, int, int]:
    return entity.label, entity.start, entity.end


def _get_identity(example: Example) -> tuple[int, list[tuple[str, int, int]]]:
    """Return the sentence's part of the fingerprint: its number of tags, or 1 for spans, and its gold entities."""
    gold = example.source_gold
    entities = [_get_tuple(entity) for entity in gold.entities]
    entities.sort()
    return 1 if gold.tags is None else len(gold.tags), entities


def _get_gold_text(example: Example) -> str:
    """Return the gold's text. If it has none, that of the predictions serves, unless a model has generated it."""
    words = example.source_gold.get_words() or (None if example.predicted.is_response else example.get_words()) or ""
    return words if isinstance(words, str) else "".join(words)


def _count_labels(entities_by_outcome: list[list[Entity]]) -> ItemCounts:
    """Return the counts of a sentence with these correct, incorrect and missed entities."""
    counts: dict[str, list[int]] = {}
    for index, entities in enumerate(entities_by_outcome):
        for entity in entities:
            counts.setdefault(entity.label, [0, 0, 0])[index] += 1
    rows = [(label, tuple(counts[label])) for label in sorted(counts)]
    return ((OVERALL, tuple(map(len, entities_by_outcome))), *rows) if rows else ()


def _count_inexact_matches(gold: list[Entity], predicted: list[Entity], match: str) -> ItemCounts:
    counter = MatchCounter(match)
    counter.add(gold, predicted)
    labels, micro = compute_label_counts(counter.get_counts())
    return tuple((name, _get_outcome_counts(row)) for name, row in {OVERALL: micro, **labels}.items())
