"""Entities, as the pipeline represents them. The public `Span` is in spans.py."""

import math
from typing import Final, final

from mypy_extensions import i64, mypyc_attr

type Bounds = tuple[int, int]  # a start, and one past the end

NO_CONFIDENCE: Final = -math.inf

# The `pattern` of an element of inline markup that lacks one of its two tags.
UNCLOSED: Final = "unclosed"
UNOPENED: Final = "unopened"


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Entity:
    """A label with half-open bounds. Entities sort by position, and are equal if label and fragments are.

    `pattern` is the prefix pattern of an entity that was decoded from tags. `fragments` is set only for a
    discontinuous entity, such as "left ... lung" in "left and right lung".
    """

    def __init__(self, label: str, start: i64, end: i64, pattern: str = "") -> None:
        self.label = label
        self.start = start
        self.end = end
        self.pattern = pattern
        self.fragments: tuple[Bounds, ...] | None = None
        self.confidence = NO_CONFIDENCE

    def get_fragments(self) -> list[Bounds]:
        """Return the bounds of each contiguous part."""
        return [(int(self.start), int(self.end))] if self.fragments is None else list(self.fragments)

    def move(self, start: i64, end: i64) -> Entity:
        """Return this entity with other bounds."""
        entity = Entity(self.label, start, end)
        entity.confidence = self.confidence
        return entity

    def compare(self, other: Entity) -> i64:
        """Return a negative number, 0 or a positive number if this entity sorts before, with or after `other`."""
        if self.start != other.start:
            return self.start - other.start
        if self.end != other.end:
            return self.end - other.end
        if self.label != other.label:
            return -1 if self.label < other.label else 1
        if self.fragments is None and other.fragments is None:
            return 0
        own_fragments, other_fragments = self.get_fragments(), other.get_fragments()
        return int(own_fragments > other_fragments) - int(own_fragments < other_fragments)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Entity) and self.compare(other) == 0

    def __lt__(self, other: Entity) -> bool:
        return self.compare(other) < 0

    def __hash__(self) -> int:
        return hash((self.label, self.start, self.end))

    def __repr__(self) -> str:
        return f"Span(label={self.label!r}, start={self.start}, end={self.end})"


@final
class MentionText:
    """An entity that is given by its text, with no offsets."""

    def __init__(self, label: str, text: str, confidence: float = NO_CONFIDENCE) -> None:
        self.label = label
        self.text = text
        self.confidence = confidence

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MentionText) and self.label == other.label and self.text == other.text

    def __hash__(self) -> int:
        return hash((self.label, self.text))


@final
class SpanText:
    """The text that a span gives for itself, which verifies its offsets. `line` is 0 if it is the document's."""

    def __init__(self, entity: Entity, text: str, line: int = 0) -> None:
        self.entity = entity
        self.text = text  # empty if the span has only a line
        self.line = line


@final
class UncertainMention:
    """A key and a value from a mention list, whose meaning depends on the text or on the gold's labels."""

    def __init__(
        self,
        key: str,
        value: str,
        is_pair: bool = False,
        is_optional: bool = False,
        is_note: bool = False,
        is_number: bool = False,
    ) -> None:
        self.key = key
        self.value = value
        self.is_pair = is_pair  # either string may be the label; otherwise `key` is
        self.is_optional = is_optional  # it is a mention only if it has a gold label, or occurs in the text
        self.is_note = is_note  # and the text is no evidence, since a note may quote it
        self.confidence = NO_CONFIDENCE
        self.is_number = is_number  # `value` is a float, whose spelling is lost

    def __eq__(self, other: object) -> bool:
        return isinstance(other, UncertainMention) and self.key == other.key and self.value == other.value

    def __hash__(self) -> int:
        return hash((self.key, self.value))


NO_ENTITIES: Final[list[Entity]] = []  # shared: no step modifies a list of entities in place


def build_entity(label: str, fragments: list[Bounds], confidence: float = NO_CONFIDENCE) -> Entity:
    """Return the entity that consists of one or more `fragments`, in order."""
    entity = Entity(label, fragments[0][0], fragments[-1][1])
    entity.confidence = confidence
    if len(fragments) > 1:
        entity.fragments = tuple(fragments)
    return entity


def sort_entities(entities: list[Entity]) -> list[Entity]:
    """Return `entities` in order and without duplicates, of which the most confident is kept."""
    for index in range(1, len(entities)):
        if entities[index - 1].compare(entities[index]) >= 0:
            return sorted(dict.fromkeys(sorted(entities, key=lambda entity: -entity.confidence)))
    return entities
