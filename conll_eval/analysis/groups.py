"""The scores of groups within a test set: its entities by length or by being seen, its files, or its documents."""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple
from unicodedata import normalize

from attrs import evolve

from conll_eval.annotations.key_paths import get_path
from conll_eval.core.counts import Counts
from conll_eval.core.documents import (
    TOKENS,
    Document,
    Example,
    format_location,
    get_entity_text,
    remove_whitespace,
)
from conll_eval.core.entities import Entity
from conll_eval.core.matching import Matching
from conll_eval.core.settings import UNIT_MATCHES
from conll_eval.core.tag_parser import TagParser
from conll_eval.core.tags import GOLD, PREDICTED
from conll_eval.errors import InputError, check_choice, format_values, quote_value
from conll_eval.options import GROUPINGS
from conll_eval.pipeline.alignment import build_missing_words_error
from conll_eval.pipeline.dataset import Dataset
from conll_eval.pipeline.inputs import Data, Input, open_input
from conll_eval.pipeline.mention_matching import get_mentions
from conll_eval.pipeline.offset_verifier import OffsetVerifier, check_verifiers
from conll_eval.pipeline.offsets import infer_units
from conll_eval.readers.base import ReadContext
from conll_eval.readers.record_fields import format_id
from conll_eval.schema import roles
from conll_eval.scores import Scores

_LENGTHS = ("1", "2", "3", "4+")
_NO_VALUE = "(none)"  # the group of the records that lack the key
_METADATA_PREFIXES = ("", "meta.", "metadata.", "data.")  # as in Prodigy and Label Studio


def compute_group_scores(dataset: Dataset, by: str | None, train: Data, by_key: str | None = None) -> Scores:
    """Return the dataset's scores with their `groups`. A matched pair counts in the group of its gold entity."""
    if by_key is not None and (by is not None or train is not None):
        raise InputError("by and by_key are both set", "Group in one way at a time")
    grouping = _build_grouping(dataset, by, train) if by_key is None else _KeyGrouping(dataset, str(by_key))
    counts: dict[str, Counter[Hashable]] = {name: Counter() for name in ("correct", "partial", GOLD, PREDICTED)}
    for example in dataset.read_examples():
        grouping.start_example(example)
        if not example.gold.entities and not example.predicted.entities:
            continue
        matching = Matching(example.gold.entities, example.predicted.entities, dataset.settings.match)
        for name, pairs in (("correct", matching.correct), ("partial", matching.partial)):
            for entity, _ in pairs:
                counts[name][grouping.get_key(entity, example, GOLD)] += 1
        for side, entities in ((GOLD, matching.missed), (PREDICTED, matching.incorrect)):
            for entity in entities:
                counts[side][grouping.get_key(entity, example, side)] += 1
    scores = dataset.compute_scores()
    groups: dict[str, Counts] = {}
    for key, name in grouping.get_names().items():
        half = counts["partial"][key] / 2 if counts["partial"][key] else 0
        row = Counts(counts["correct"][key] + half, counts[PREDICTED][key] + half, counts[GOLD][key] + half)
        groups[name] = groups.get(name, Counts(undefined=dataset.settings.zero_division)) + row
    return evolve(scores, by=by or str(by_key), groups=groups)


def _build_grouping(dataset: Dataset, by: str | None, train: Data) -> _Grouping:
    if train is not None and by != "seen":
        raise InputError("train only distinguishes seen entities from unseen ones", "To score those", by="seen")
    check_choice("grouping", by, GROUPINGS)
    if by in ("length", "seen") and dataset.settings.match in UNIT_MATCHES:
        message = f"by={by!r} groups entities, and match={dataset.settings.match!r} does not count those"
        raise InputError(message, "Use another match, or group by file or document")
    if by == "seen":
        if train is None:
            raise InputError("seen entities are those of the training set", "To name it", train="FILE")
        return _SeenGrouping(dataset, train)
    return (
        _LengthGrouping() if by == "length" else _FileGrouping(dataset) if by == "file" else _DocumentGrouping(dataset)
    )


class _Grouping(ABC):
    """One way to assign entities to groups."""

    def start_example(self, example: Example) -> None:  # noqa: B027 (optional)
        """Record the example whose entities come next."""

    @abstractmethod
    def get_key(self, entity: Entity, example: Example, side: str) -> Hashable:
        """Return the key of the group of one side's entity."""

    @abstractmethod
    def get_names(self) -> Mapping[Any, str]:
        """Return the row name of each key, in the report's order, once all examples have been read."""


class _LengthGrouping(_Grouping):
    """A word is a token where the gold has tokens, and otherwise a run of characters between whitespace."""

    def get_key(self, entity: Entity, example: Example, side: str) -> str:
        word_count = sum([_count_words(start, end, example, side) for start, end in entity.get_fragments()])
        return _LENGTHS[min(max(word_count, 1), len(_LENGTHS)) - 1]

    def get_names(self) -> Mapping[Any, str]:
        return {name: name for name in _LENGTHS}


def _count_words(start: int, end: int, example: Example, side: str) -> int:
    document = example.get_side(side)
    if document.unit == TOKENS:
        return end - start
    starts = example.gold.token_starts
    if starts and end <= len(example.gold.text or ""):
        return bisect_left(starts, end) - max(bisect_right(starts, start) - 1, 0)
    if document.unit is None and not document.has_words():
        message = "a length in words needs the text, or offsets that count tokens"
        location = document.format_location(side)
        if document.file:
            raise InputError(message, "Give the text or the tokens that the offsets count", location=location)
        raise InputError(message, "Give the text or, if they count tokens", location=location, offsets=TOKENS)
    return len(_get_text(Entity("", start, end), example, side).split())


def _get_text(entity: Entity, example: Example, side: str) -> str:
    document = example.get_side(side)
    words = document.get_words() or example.get_words()
    if not words:
        raise build_missing_words_error(document, side, "these groups depend on an entity's text, which is unknown")
    return get_entity_text(entity, words)


class _SeenGrouping(_Grouping):
    """An entity is seen if one of any label in `train` has its text. `train` is read with the gold's options."""

    def __init__(self, dataset: Dataset, train: Data) -> None:
        parser = TagParser(
            dataset.parser.settings._replace(labels=(), match="exact", min_confidence=()),
            dataset.parser.id_names or None,
        )
        options = dataset.options._replace(texts=None, tokens=None, allow_missing=False)
        input = _open_training_set(train, ReadContext([GOLD], parser, options))
        self._texts: set[str] = set()
        self._has_only_tokens = True
        verifier = OffsetVerifier("train", options)
        documents = Dataset([input], parser, options, has_only_tags=False).read_documents()
        for document in infer_units(documents, verifier.convention):
            document.entities = verifier.convert(document, document)
            verifier.add_evidence(document, [])
            self._add_document(document)
        check_verifiers([verifier])
        if not self._texts:
            message = "the training set has no entities"
            raise InputError(message, "Check that it is the right one", location=input.first.name)
        self._compact_texts = set(map(remove_whitespace, self._texts))

    def _add_document(self, document: Document) -> None:
        if document.entities and not document.get_full_text().strip():
            message = "the training set's entities are compared by their text, and here they have none"
            raise InputError(message, "Give its tokens or its texts too", location=document.format_location("train"))
        self._texts.update(normalize("NFC", mention.text) for mention in get_mentions(document))
        self._has_only_tokens &= document.unit == TOKENS

    def get_key(self, entity: Entity, example: Example, side: str) -> str:
        text = normalize("NFC", _get_text(entity, example, side))
        if self._has_only_tokens and example.get_side(side).unit == TOKENS:  # only then does whitespace count
            return "seen" if text in self._texts else "unseen"
        return "seen" if remove_whitespace(text) in self._compact_texts else "unseen"

    def get_names(self) -> Mapping[Any, str]:
        return {"seen": "seen", "unseen": "unseen"}


def _open_training_set(train: Data, context: ReadContext) -> Input:
    """Open `train`. A hint must not advise `gold_column`, which would also apply to the test set."""
    try:
        return open_input(train, context)
    except InputError as error:
        if "gold_column" not in error.options:
            raise
        hint = "Give a training set that has one column of entities"
        raise InputError(error.message, hint, location=error.location, details=error.details) from None


class _FileGrouping(_Grouping):
    """The rows are the predictions' files, unless the gold has more."""

    def __init__(self, dataset: Dataset) -> None:
        if not any(source.first.name for source in dataset.inputs):
            raise InputError("by='file' requires file inputs, got in-memory data", "Call score() once per test set")
        self._current = ("", "")  # the gold's file and the predictions'
        self._keys: dict[tuple[str, str], None] = {}

    def start_example(self, example: Example) -> None:
        self._current = example.gold.file, example.predicted.file
        self._keys[self._current] = None

    def get_key(self, entity: Entity, example: Example, side: str) -> tuple[str, str]:
        return self._current

    def get_names(self) -> Mapping[Any, str]:
        # A missing prediction has the gold's file. It belongs with the other predictions for that file.
        predicted_files = {gold: predicted for gold, predicted in self._keys if predicted != gold}
        names = {
            (gold, predicted): predicted_files.get(gold, gold) if predicted == gold else predicted
            for gold, predicted in self._keys
        }
        gold_names = {key: key[0] for key in self._keys}
        return gold_names if len(set(gold_names.values()) - {""}) > len(set(names.values()) - {""}) else names


class _KeyGrouping(_Grouping):
    """The rows are the values of one field of the gold's records, in the order of their first occurrence."""

    def __init__(self, dataset: Dataset, key: str) -> None:
        self._key = key
        self._gold_input = dataset.inputs[0]
        self._current = _NO_VALUE
        self._names: dict[str, str] = {}
        self._first_gold: Document | None = None

    def start_example(self, example: Example) -> None:
        self._first_gold = self._first_gold or example.gold
        fields, mapping = example.gold.fields or {}, self._gold_input.readers[-1].mapping
        is_table = mapping is not None and mapping.sample.is_ordered
        keys = (
            [column.key for column in roles.find_named_ids(mapping.sample, self._key)] if mapping and is_table else []
        )
        values = [fields.get(key) for key in (*keys, self._key)]
        values += [get_path(fields, prefix + self._key) for prefix in _METADATA_PREFIXES]
        value = next((value for value in values if value is not None and value != ""), _NO_VALUE)
        if isinstance(value, (list, dict)):
            message = f"the key {quote_value(self._key)} has {quote_value(value)}"
            raise InputError(message, "Name a key with one value", location=example.gold.format_location(GOLD))
        self._current = format_id(value)
        self._names[self._current] = self._current

    def get_key(self, entity: Entity, example: Example, side: str) -> str:
        return self._current

    def get_names(self) -> Mapping[Any, str]:
        if self._first_gold is not None and self._names.keys() == {_NO_VALUE}:
            mapping, location = self._gold_input.first.mapping, self._first_gold.format_location(GOLD)
            names = [column.name for column in mapping.sample.columns] if mapping and self._first_gold.fields else []
            hint = f"The keys are {format_values(names)}" if names else "Give the gold as records, such as JSON Lines"
            raise InputError(f"no gold record has the key {quote_value(self._key)}", hint, location=location)
        return self._names


class _DocumentStart(NamedTuple):
    file: str
    group: int
    line: int
    id: str | None


class _DocumentGrouping(_Grouping):
    """A document is named by its id or, if it has no unique one, by the location of its start."""

    def __init__(self, dataset: Dataset) -> None:
        self._gold_input = dataset.inputs[0]
        self._starts: list[_DocumentStart] = []
        self._example_count = 0

    def start_example(self, example: Example) -> None:
        gold, input = example.gold, self._gold_input
        self._example_count += 1
        if not self._starts or (gold.file, gold.group) != self._starts[-1][:2]:
            record_id = None if gold.has_sentence_id else gold.id
            id = gold.id if input.member_ids else input.get_document_id(gold.file, gold.group) or record_id
            self._starts.append(_DocumentStart(gold.file, gold.group, gold.line, id))

    def get_key(self, entity: Entity, example: Example, side: str) -> int:
        return len(self._starts) - 1

    def get_names(self) -> Mapping[Any, str]:
        if len(self._starts) == 1 and not self._starts[0].group and self._example_count > 1:
            message = "the gold marks no documents with -DOCSTART-, # newdoc or a column of document ids"
            raise InputError(message, "Mark them, or group by something else", location=self._starts[0].file)
        id_counts = Counter(start.id for start in self._starts)
        return {
            index: start.id if start.id and id_counts[start.id] == 1 else format_location(start.file, start.line, GOLD)
            for index, start in enumerate(self._starts)
        }
