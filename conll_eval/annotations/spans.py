"""The representations of one span: a `Span`, a tuple, a spaCy span, or a mapping with the keys of some tool."""

import math
from collections.abc import Iterator, Mapping
from numbers import Integral, Number, Real
from typing import Any, Final, cast, final

from mypy_extensions import mypyc_attr

from conll_eval.annotations.key_paths import CONVENTION_KEY, EXCLUDED_KEY, UNANNOTATED_KEY, UNLOCATED_KEY
from conll_eval.core.documents import CHARACTERS, MAX_OFFSET, TOKENS, Document
from conll_eval.core.entities import NO_CONFIDENCE, Entity, MentionText, SpanText, sort_entities
from conll_eval.core.label_cache import LabelCache
from conll_eval.core.tags import is_plain_tag
from conll_eval.errors import InputError, quote_value

OFFSET_KEYS: Final = [
    ("start_char", "end_char"),  # Stanza
    ("start_pos", "end_pos"),  # Flair
    ("start_offset", "end_offset"),  # doccano
    ("start", "end"),  # transformers, spaCy, GLiNER, Presidio, Prodigy and Label Studio
]
LABEL_KEYS: Final = [
    "label",  # spaCy, GLiNER, doccano and Prodigy
    "labels",  # Flair and Label Studio, as a list
    "entity_group",  # transformers
    "entity_type",  # Presidio
    "type",  # Stanza
    "category",
    "class",
    "tag",
]
CONFIDENCE_KEYS: Final = ["score", "confidence", "probability", "prob", "confidence_score"]
_ATTRIBUTE_NAMES: Final = [
    "start",
    "end",
    "start_char",
    "end_char",
    "label",
    "entity_type",
    "type",
    "score",
]  # of an object
_RESERVED_KEYS: Final = [EXCLUDED_KEY, UNANNOTATED_KEY, UNLOCATED_KEY]
# Keys that only tools with character offsets write.
_CHARACTER_KEYS: Final = {"start_char", "start_pos", "start_offset", "entity_group", "entity_type", "token_start"}


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class _SpanParts:
    """A span's values, not yet validated. It nearly always has one label."""

    def __init__(self, labels: list[Any], start: object, end: object, confidence: object = None) -> None:
        self.confidence: Final = confidence
        self.labels: Final = labels
        self.start: Final = start
        self.end: Final = end


@final
class _SpanKeys:
    """The meaning of the keys of a mapping. Consecutive spans nearly always have the same keys."""

    def __init__(self, keys: list[Any]) -> None:
        self.keys = keys
        self.has_text = "text" in keys
        self.offsets = [pair for pair in OFFSET_KEYS if pair[0] in keys and pair[1] in keys]
        self.labels = [key for key in LABEL_KEYS if key in keys]
        self.label = self.labels[0] if self.labels else "entity" if "entity" in keys else ""
        self.confidence = next((key for key in CONFIDENCE_KEYS if key in keys), "")
        self.has_convention = CONVENTION_KEY in keys
        self.is_special = any(key in keys for key in (*_RESERVED_KEYS, "answer"))
        self.counts_characters = not _CHARACTER_KEYS.isdisjoint(keys)

    def has_same_keys(self, span: dict[Any, Any]) -> bool:
        """Return True if `span` has exactly these keys."""
        return len(span) == len(self.keys) and all(key in span for key in self.keys)

    def get_parts(self, span: dict[Any, Any]) -> _SpanParts | None:
        """Return the parts of `span`, or None if these are not the keys of a span."""
        if not self.offsets or not self.label:
            return None
        value = span[self.label]
        labels = value if isinstance(value, list) and value and self.label == "labels" else [value]
        confidence = span[self.confidence] if self.confidence else None
        if not isinstance(value, str):
            if confidence is None and isinstance(labels[0], dict):  # as in Flair
                confidence = labels[0].get("confidence")
            labels = [label.get("value") if isinstance(label, dict) else label for label in labels]
        start_key, end_key = self.offsets[0]
        return _SpanParts(labels, span[start_key], span[end_key], confidence)

    def check_span(self, span: dict[Any, Any]) -> None:
        """Reject a pipeline's tag for one subword, and a span with two labels or two pairs of offsets."""
        if not self.labels and ("index" in span or is_plain_tag(str(span["entity"]))):
            message = f"{quote_value(span['entity'])} is the tag of one token, and not a whole entity"
            raise InputError(message, 'Run the pipeline with an aggregation_strategy, such as "first"')
        if len(self.labels) > 1 and (keys := find_conflicting_label_keys(span)):
            message = f"{' or '.join([quote_value(key) for key in keys])} could be its label"
            raise InputError(message, 'Name the right key "label"')
        if len(self.offsets) > 1:
            offsets = [[span[start], span[end]] for start, end in self.offsets]
            if offsets.count(offsets[0]) < len(offsets):
                message = (
                    f"it has different offsets under {' and '.join([quote_value(key) for key, _ in self.offsets])}"
                )
                raise InputError(message, "Keep one pair, in the same unit as the other side")


@final
class SpanParser:
    """Parses lists of spans."""

    def __init__(self, labels: LabelCache) -> None:
        self._labels = labels
        self._keys = _SpanKeys([])

    def parse(self, spans: list[Any], document: Document, side: str = "", spacy_unit: str | None = None) -> None:
        """Store the entities in `document`, with any span texts and any unit that their keys imply."""
        entities: list[Entity] = []
        for index, span in enumerate(spans):
            try:
                if isinstance(span, dict):
                    self._parse_dict(span, document, entities)
                else:
                    self._add_entities(span, _get_parts(span, spacy_unit), entities)
            except InputError as error:
                raise error.with_location(f"{side} span {index}".lstrip()) from None
        document.entities = sort_entities(entities)

    def parse_document(self, spans: list[Any], side: str, index: int, spacy_unit: str | None) -> Document:
        """Return the document at `index` of a side that is in memory."""
        document = Document("", index + 1, index)
        if spans:
            try:
                self.parse(spans, document, "", spacy_unit)
            except InputError as error:
                raise error.with_location(document.format_location(side)) from None
        return document

    def parse_documents(
        self, sides: list[tuple[str, list[list[Any]]]], spacy_unit: str | None, default_unit: str | None
    ) -> Iterator[Document]:
        """Yield the documents of one or two named `sides` of equal length, alternating between the sides."""
        for index in range(len(sides[0][1])):
            for side, span_lists in sides:
                document = self.parse_document(span_lists[index], side, index, spacy_unit)
                document.unit = document.unit or default_unit
                yield document

    def _parse_dict(self, span: dict[Any, Any], document: Document, entities: list[Entity]) -> None:
        if not self._keys.has_same_keys(span):
            self._keys = _SpanKeys(list(span))
        keys = self._keys
        if keys.is_special and self._parse_special_span(span, document):
            return
        parts = keys.get_parts(span)
        if parts is not None:
            keys.check_span(span)
        start, end = self._add_entities(span, parts, entities)
        if keys.counts_characters:
            document.unit = CHARACTERS
        elif keys.has_convention:
            convention: str = span[CONVENTION_KEY]
            document.convention, document.unit = convention, TOKENS if convention.startswith(TOKENS) else CHARACTERS
        if keys.has_text and isinstance(text := span["text"], str) and text:
            if document.span_texts is None:
                document.span_texts = []
            document.span_texts.append(SpanText(Entity("", start, end), text))

    def _parse_special_span(self, span: dict[Any, Any], document: Document) -> bool:
        """Store a span that is not an entity with offsets, and return True. Return False for any other."""
        if UNANNOTATED_KEY in span:
            document.unannotated = document.unannotated or []
            document.unannotated.append(Entity("", *span[UNANNOTATED_KEY]))
            document.unit = CHARACTERS
        elif UNLOCATED_KEY in span:
            document.unlocated_mentions = document.unlocated_mentions or []
            if label := self._labels.resolve(span["label"]):
                document.unlocated_mentions.append(MentionText(label, span[UNLOCATED_KEY]))
        elif EXCLUDED_KEY in span or span["answer"] in ("reject", "ignore"):  # the answer is Prodigy's
            document.excluded_spans = document.excluded_spans or []
            document.excluded_spans.append(span.get(EXCLUDED_KEY, "not accepted by the annotator"))
        else:
            return False
        return True

    def _add_entities(self, span: Any, parts: _SpanParts | None, entities: list[Entity]) -> tuple[int, int]:
        """Add an entity for each label of `span` that counts, and return its offsets."""
        if parts is None:
            hint = 'Write {"start": 0, "end": 3, "label": "PER"} or, for a name, one text and one label'
            if isinstance(span, Mapping) and len([value for value in span.values() if _is_integer(value)]) > 1:
                raise InputError(
                    f"{quote_value(span)} is not a span", f"{hint}. To name its keys", span_keys="START,END,LABEL"
                )
            raise InputError(f"{quote_value(span)} is not a span", hint)
        if parts.start is None and parts.end is None:  # as from a pipeline with a slow tokenizer
            hint = "Write the offsets. To match the entities by their text instead"
            raise InputError("the start and end are null", hint, input_format="names")
        start, end = _validate_offsets(parts.start, parts.end)
        for written_label in parts.labels:
            if label := self._labels.resolve(written_label):
                entities.append(Entity(label, start, end))
                if parts.confidence is not None:
                    entities[-1].confidence = parse_confidence(parts.confidence)
        return start, end


def is_spacy_span(span: object) -> bool:
    """Return True if `span` is one of spaCy's, which has offsets both in tokens and in characters."""
    return hasattr(span, "start_char") and hasattr(span, "label_")


def get_span_label(span: object) -> str | None:
    """Return the label of `span` as it is written, or None if it is not a span."""
    if isinstance(span, dict) and any(key in span for key in _RESERVED_KEYS):
        return str(span.get("label", "O"))
    parts = _get_parts(span, None)
    return None if parts is None else str(parts.labels[0])


def parse_confidence(value: Any) -> float:
    """Return `value` as a float, or `NO_CONFIDENCE` unless it is a finite number. A table has it as a string."""
    try:
        confidence = value if isinstance(value, float) else float(value)
    except TypeError, ValueError, OverflowError:
        return NO_CONFIDENCE
    return confidence if math.isfinite(confidence) and not isinstance(value, bool) else NO_CONFIDENCE


def find_conflicting_label_keys(entity: Mapping[str, Any]) -> list[str]:
    """Return the keys that could hold the label, if their values differ. The key "label" takes precedence."""
    keys = [key for key in LABEL_KEYS if key in entity]
    return keys if "label" not in keys and any(entity[key] != entity[keys[0]] for key in keys) else []


def _get_parts(span: Any, spacy_unit: str | None) -> _SpanParts | None:
    """Return the parts of `span`, or None if it is not a span."""
    if type(span) is not tuple and type(span) is not list:
        if isinstance(span, Mapping):
            return _SpanKeys(list(span)).get_parts(dict(span))
        if is_spacy_span(span):  # its `label` is a hash
            if spacy_unit == CHARACTERS:
                return _SpanParts([span.label_], span.start_char, span.end_char)
            return _SpanParts([span.label_], span.start, span.end)
        if hasattr(span, "label") and hasattr(span, "start") and hasattr(span, "end"):
            return _SpanParts([span.label], span.start, span.end, getattr(span, "score", None))
        if not isinstance(span, (str, list, tuple)) or hasattr(span, "_fields"):
            attributes = {key: getattr(span, key) for key in _ATTRIBUTE_NAMES if hasattr(span, key)}
            if (parts := _SpanKeys(list(attributes)).get_parts(attributes)) is not None:
                return parts
    if not isinstance(span, (list, tuple)) or len(span) < 3 or not isinstance(span[2], str):
        return None
    if len(span) == 3:
        return _SpanParts([span[2]], span[0], span[1])
    has_confidence = len(span) == 4 and isinstance(span[3], Real) and not isinstance(span[3], Integral)
    return _SpanParts([span[2]], span[0], span[1], span[3]) if has_confidence else None


def _validate_offsets(start: object, end: object) -> tuple[int, int]:
    if not _is_integer(start) or not _is_integer(end):
        raise InputError(f"the start and end {quote_value((start, end))} are not integers")
    bounds = _convert_to_int(start), _convert_to_int(end)
    if not 0 <= bounds[0] <= bounds[1] < MAX_OFFSET:
        message = f"start {quote_value(bounds[0])} and end {quote_value(bounds[1])} do not enclose anything in a text"
        raise InputError(message, "Offsets count from 0, and the end is one past the last position")
    return bounds


def _is_integer(value: Any) -> bool:
    if isinstance(value, int):
        return not isinstance(value, bool)
    if isinstance(value, Number) and not isinstance(value, complex):
        return float(cast(Any, value)).is_integer()
    return hasattr(value, "__index__")


def _convert_to_int(value: Any) -> int:
    return value if isinstance(value, int) else int(value)
