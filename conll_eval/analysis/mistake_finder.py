"""Which entities are wrong, and in what way."""

import re
from collections.abc import Callable, Mapping
from typing import Any, Final, NamedTuple, final

from conll_eval.core import matching
from conll_eval.core.counts import Confusion, Counts
from conll_eval.core.documents import Document, Example, Words, get_entity_text, slice_words
from conll_eval.core.entities import NO_CONFIDENCE, Bounds, Entity
from conll_eval.core.settings import INEXACT_MATCHES, UNIT_MATCHES
from conll_eval.pipeline.units import merge_units

# The unmatched entities are paired in this order. Those that remain are missed or spurious.
_PAIR_FINDERS: dict[str, matching.PairFinder] = {
    "label": matching.find_equal_bounds,
    "boundary": matching.find_same_label_overlaps,
    "label+boundary": matching.find_overlaps,
}
KINDS = (*_PAIR_FINDERS, "missed", "spurious")

# By the type of the words: the context on each side of a mistake, and the longest sentence that is not truncated.
_CONTEXT_SIZES: dict[type, int] = {list: 20, str: 120}
_MAX_SENTENCE_SIZES: dict[type, int] = {list: 150, str: 900}
# A longer text loses its middle. These count characters.
_MAX_TEXT_LENGTH: Final = 500  # of an entity
_MAX_CONTEXT_LENGTH: Final = 200  # of an entity in a long sentence, and of the text on each side of it
_MAX_SENTENCE_LENGTH: Final = 2000
_MAX_WORD_LENGTH: Final = 30  # a longer word may be cut, as in a script without spaces

_FIRST_SPACE_PATTERN: Final = re.compile(r"\s")
_LAST_SPACE_PATTERN: Final = re.compile(r"\s\S*\Z")

type _KindedPair = tuple[str, Entity | None, Entity | None]  # a mistake's kind, gold entity and predicted entity
type DocumentIdLookup = Callable[[str, int], str | None]  # the signature of `Input.get_document_id`


class Mention(NamedTuple):
    """An entity with its text. `start` and `end` count from the start of its sentence or document."""

    label: str
    start: int
    end: int
    text: str
    line: int


class Context(NamedTuple):
    """An entity's text, with the text before it and after it."""

    before: str
    text: str
    after: str


class Mistake(NamedTuple):
    """A gold entity that was missed, a predicted one that is incorrect, or a pair of them."""

    kind: str
    gold: Mention | None
    predicted: Mention | None
    file: str  # of the predictions
    line: int  # of the prediction or, if there is none, of where it should be
    words: Words  # the text or the tokens of the whole sentence
    document_id: str | None = None
    status: str = ""  # "unparsed" or "missing", if that is why the predicted document has no entities
    confidence: float | None = None  # of the prediction

    @property
    def subject(self) -> Mention:
        """The gold entity if there is one, and otherwise the predicted one."""
        subject = self.gold or self.predicted
        assert subject is not None
        return subject

    @property
    def sentence(self) -> str | None:
        """The sentence's text or, if it is very long, the part around the mistake. None if it is unknown."""
        if not self.words:
            return None
        if _is_short(self.words):
            return _abbreviate(self.words, 0, len(self.words), _MAX_SENTENCE_LENGTH)
        return _abbreviate(self.words, *self._get_context_bounds(), _MAX_TEXT_LENGTH)

    def split_context(self, full_sentence: bool = False) -> tuple[Context, Context]:
        """Return the surrounding text, split at the gold entity and at the predicted one. An ellipsis marks a cut."""
        words = self.words or []
        is_short = _is_short(words)
        start, end = (0, len(words)) if full_sentence and is_short else self._get_context_bounds()
        max_length = _MAX_SENTENCE_LENGTH if is_short else _MAX_CONTEXT_LENGTH
        gold = _split_at(self.gold, words, start, end, max_length)
        predicted = _split_at(self.predicted, words, start, end, max_length)
        return gold, predicted

    def _get_context_bounds(self) -> Bounds:
        first, words = self.subject, self.words or []
        second = self.predicted or first
        size = _CONTEXT_SIZES[str if isinstance(words, str) else list]
        return widen_bounds(words, min(first.start, second.start), max(first.end, second.end), size)

    def to_dict(self) -> dict[str, Any]:
        """Return the kind, the two entities and the sentence."""
        predicted = self.predicted._asdict() if self.predicted else None
        if predicted and self.confidence is not None:
            predicted["confidence"] = self.confidence
        return {
            "kind": self.kind,
            "gold": self.gold._asdict() if self.gold else None,
            "predicted": predicted,
            "sentence": self.sentence,
        }


def _is_short(words: str | list[str]) -> bool:
    return len(words) <= _MAX_SENTENCE_SIZES[str if isinstance(words, str) else list]


def widen_bounds(words: str | list[str], start: int, end: int, size: int) -> Bounds:
    """Return `start` and `end` with up to `size` tokens or characters of context on each side, in whole words."""
    left, right = max(min(start, len(words)) - size, 0), end + size
    if isinstance(words, str):
        if left and (space := _FIRST_SPACE_PATTERN.search(words, left - 1, min(start, left + _MAX_WORD_LENGTH))):
            left = space.end()
        last_word_start = max(end, right - _MAX_WORD_LENGTH)
        if right < len(words) and (space := _LAST_SPACE_PATTERN.search(words, last_word_start, right + 1)):
            right = space.start()
    return left, right


def get_ellipses(length: int, start: int, end: int) -> tuple[str, str]:
    """Return the prefix and the suffix that mark where `start` and `end` cut a sequence of `length` items."""
    return "… " if start else "", " …" if end < length else ""


def _split_at(mention: Mention | None, words: str | list[str], start: int, end: int, max_length: int) -> Context:
    """Return the text between two offsets, split at `mention`. Without one, all of it comes before."""
    prefix, suffix = get_ellipses(len(words), start, end)
    if mention is None:
        return Context(prefix + _abbreviate(words, start, end, 2 * max_length) + suffix, "", "")
    before = _abbreviate(words, start, mention.start, max_length)
    text = _abbreviate(mention.text, 0, len(mention.text), max_length)
    after = _abbreviate(words, mention.end, end, max_length)
    if isinstance(words, list):
        before, after = f"{before} " if before else "", f" {after}" if after else ""
    elif mention.start > len(words):  # a mention that is not in the text
        before += " ... "
    return Context(prefix + before, text, after + suffix)


def _abbreviate(words: Words, start: int, end: int, max_length: int) -> str:
    """Return the text between two offsets, without its middle if it is longer than `max_length` characters."""
    if end - start > max_length:
        end = min(end, len(words or ""))
    if end - start <= max_length and len(text := slice_words(words, start, end)) <= max_length:
        return text
    half = max_length // 2 - len(" ...")
    head, tail = slice_words(words, start, min(start + half, end)), slice_words(words, max(end - half, start), end)
    return f"{head[:half]} ... {tail[-half:]}"


def get_mention_text(entity: Entity, words: Words) -> str:
    """Return the text of `entity`, without its middle if it is very long. It is empty if `words` is None."""
    if entity.fragments:
        return get_entity_text(entity, words)
    return _abbreviate(words, entity.start, entity.end, _MAX_TEXT_LENGTH)


def build_mention(entity: Entity, document: Document, words: Words) -> Mention:
    """Return an entity of `document` with its line, and with its text if `words` are known."""
    text = get_mention_text(entity, words)
    return Mention(entity.label, entity.start, entity.end, text, document.get_line(entity.start))


@final
class MistakeFinder:
    """Collects the mistakes of examples. Each entity that does not count as fully correct is in exactly one.

    `get_document_id` gives the id of a gold sentence's document, where the sentence has no id of its own.
    """

    def __init__(self, match: str, get_document_id: DocumentIdLookup | None = None) -> None:
        self.mistakes: list[Mistake] = []
        self._match = match
        self._get_document_id = get_document_id
        self._label_pairs = Confusion()  # of each mistake, or wrong unit, and of each inexact match

    def add(self, example: Example) -> None:
        """Add the mistakes of `example`, in order."""
        gold, predicted = example.gold.entities, example.predicted.entities
        if gold is predicted or gold == predicted:
            return
        result = matching.Matching(gold, predicted, self._match)
        pairs: list[_KindedPair] = []
        if self._match in INEXACT_MATCHES:
            self._label_pairs.update((one.label, other.label) for one, other in result.correct)
            pairs += [
                ("boundary" if one.label == other.label else "label+boundary", one, other)
                for one, other in result.partial
            ]
        for kind, find_pairs in _PAIR_FINDERS.items():
            if result.missed and result.incorrect:
                pairs += [(kind, one, other) for one, other in result.extract_pairs(find_pairs)]
        pairs += [("missed", entity, None) for entity in result.missed]
        pairs += [("spurious", None, entity) for entity in result.incorrect]
        for _, gold_entity, predicted_entity in pairs:
            self._label_pairs[_get_label(gold_entity), _get_label(predicted_entity)] += 1
        if self._match in UNIT_MATCHES:
            pairs = _merge_into_runs(pairs, example)
        words, document_id = example.get_words(), example.gold.id or example.predicted.id
        if document_id is None and self._get_document_id is not None:
            document_id = self._get_document_id(example.gold.file, example.gold.group)
        mistakes = [_build_mistake(example, words, document_id, kind, one, other) for kind, one, other in pairs]
        self.mistakes += sorted(mistakes, key=_get_sort_key) if len(mistakes) > 1 else mistakes

    def compute_confusion(self, labels: Mapping[str, Counts]) -> Confusion:
        """Return the confusion of labels. Each row adds up to its gold count, so the diagonal is the remainder."""
        pairs = self._label_pairs
        confusion = Confusion({(gold, other): count for (gold, other), count in pairs.items() if gold != other})
        confused_counts, _ = confusion.compute_totals()
        for label, counts in labels.items():
            if counts.gold > confused_counts[label]:
                confusion[label, label] = counts.gold - confused_counts[label]
        return confusion


def _get_label(entity: Entity | None) -> str | None:
    return None if entity is None else entity.label


def _merge_into_runs(pairs: list[_KindedPair], example: Example) -> list[_KindedPair]:
    """Return one pair for each run of adjacent characters or tokens that have the same kind and labels."""
    groups: dict[tuple[str, str | None, str | None], list[Entity]] = {}
    for kind, gold, predicted in pairs:
        unit = predicted or gold
        assert unit is not None
        groups.setdefault((kind, _get_label(gold), _get_label(predicted)), []).append(unit)
    words = example.predicted.get_words() or example.get_words()
    return [
        (kind, None if gold_label is None else Entity(gold_label, run.start, run.end), None if label is None else run)
        for (kind, gold_label, label), units in groups.items()
        for run in merge_units(units, words if isinstance(words, str) else "")
    ]


def _get_sort_key(mistake: Mistake) -> tuple[int, int, str]:
    subject = mistake.subject
    return subject.start, subject.end, subject.label


def _build_mistake(
    example: Example, words: Words, document_id: str | None, kind: str, gold: Entity | None, predicted: Entity | None
) -> Mistake:
    document, subject = example.predicted, predicted or gold
    assert subject is not None
    gold_mention = None if gold is None else build_mention(gold, example.gold, words)
    predicted_mention = None if predicted is None else build_mention(predicted, document, document.get_words() or words)
    line = document.get_line(subject.start)
    confidence = None if predicted is None or predicted.confidence == NO_CONFIDENCE else float(predicted.confidence)
    return Mistake(
        kind, gold_mention, predicted_mention, document.file, line, words, document_id, document.status, confidence
    )
