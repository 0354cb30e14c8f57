"""From tags to entities under the four rules, and back."""

from typing import Final, final

from mypy_extensions import i64

from conll_eval.core.entities import NO_ENTITIES, Entity
from conll_eval.core.schemes import ADJACENT, build_prefixes, is_well_formed, shorten_pattern
from conll_eval.core.tags import OUTSIDE, PREFIXES, Tag
from conll_eval.errors import InputError

# The pairs of prefixes at which conlleval.pl separates two entities of one label.
PERL_BOUNDARIES: Final = frozenset(("BB", "IB", "EE", "EI"))

_IOB2_PATTERNS: Final = {
    before + prefixes + after
    for prefixes in ("B", "BI", "BII")
    for before in ("", ADJACENT)
    for after in ("", ADJACENT)
}
_SYMBOLS: Final = PREFIXES + ADJACENT
_ADJACENT_INDEX: Final[i64] = len(PREFIXES)


@final
class _Pattern:
    """A state of the automaton that follows the prefix pattern of an open entity."""

    def __init__(self, text: str) -> None:
        self.text: Final = text
        self.count: i64 = 0  # of the entities that have ended in this state
        self.transitions: Final[list[_Pattern | None]] = [None] * len(_SYMBOLS)


@final
class SpanDecoder:
    """Decodes the sentences of one column of resolved tags, and counts their prefix patterns.

    The strict rules decode as the lenient ones do. `filter_well_formed` then drops entities.
    """

    def __init__(self, rules: str) -> None:
        self.boundaries: set[str] = set()  # the pairs of prefixes between adjacent entities of one label
        self._is_java = rules == "java"
        self._is_perl = rules == "perl"
        self._empty_pattern = _Pattern("")
        self._patterns: dict[str, _Pattern] = {}
        # The open entity, which may continue in the sentence's next segment.
        self._is_open = False
        self._pattern = self._empty_pattern
        self._first = OUTSIDE
        self._last = OUTSIDE
        self._adjoins_previous = False
        self._start: i64 = 0
        self.offset: i64 = 0  # the index of the next segment in its sentence

    def decode(self, tags: list[Tag], is_partial: bool = False) -> list[Entity]:
        """Return the entities that end in `tags`. With `is_partial`, the next call continues the sentence."""
        entities = NO_ENTITIES
        index: i64 = 0
        while True:
            if not self._is_open:
                while index < len(tags) and tags[index].prefix_index == 0:
                    index += 1
                if index == len(tags):
                    break
                self._open_entity(tags[index], index, False)
                index += 1
            while index < len(tags) and self._continues_entity(tags[index]):
                self._add_tag(tags[index])
                index += 1
            if index == len(tags) and is_partial:
                break
            next_tag = tags[index] if index < len(tags) else OUTSIDE
            if entities is NO_ENTITIES:
                entities = [self._close_entity(index, next_tag)]
            else:
                entities.append(self._close_entity(index, next_tag))
            if next_tag.prefix_index != 0:
                self._open_entity(next_tag, index, next_tag.written_label == self._last.written_label)
                index += 1
        self.offset = self.offset + index if is_partial else 0
        return entities

    def get_pattern_counts(self) -> dict[str, int]:
        """Return the number of decoded entities with each prefix pattern."""
        return {text: int(pattern.count) for text, pattern in self._patterns.items() if pattern.count}

    def _continues_entity(self, tag: Tag) -> bool:
        """Return True if `tag` continues the open entity."""
        if tag.prefix_index == 0:
            return False
        previous = self._last
        if self._is_java:
            return tag.prefix == "I"
        if tag.label != previous.label:
            return False
        if self._is_perl:
            return previous.prefix + tag.prefix not in PERL_BOUNDARIES
        if not tag.can_continue or not previous.stays_open:
            return False
        # Two labels may have been renamed to one. In IOB1, IOE1 and IO a change of label is a boundary, which
        # renaming must keep. After a B that IOB1 would not have written, it is an error that renaming repairs.
        return tag.written_label == previous.written_label or (self._first.prefix == "B" and not self._adjoins_previous)

    def _open_entity(self, tag: Tag, index: i64, adjoins_previous: bool) -> None:
        self._is_open = True
        self._first = tag
        self._start = self.offset + index
        self._adjoins_previous = adjoins_previous
        self._pattern = self._empty_pattern
        if adjoins_previous:
            self._extend_pattern(_ADJACENT_INDEX)
        self._add_tag(tag)

    def _add_tag(self, tag: Tag) -> None:
        self._last = tag
        self._extend_pattern(tag.prefix_index)

    def _close_entity(self, index: i64, next_tag: Tag) -> Entity:
        """Return the open entity, which ends before the tag `next_tag` at `index`."""
        self._is_open = False
        if next_tag.prefix_index != 0:
            if next_tag.label == self._last.label:
                self.boundaries.add(self._last.prefix + next_tag.prefix)
            if next_tag.written_label == self._first.written_label:
                self._extend_pattern(_ADJACENT_INDEX)
        self._pattern.count += 1
        return Entity(self._first.label, self._start, self.offset + index, self._pattern.text)

    def _extend_pattern(self, symbol_index: i64) -> None:
        extended = self._pattern.transitions[symbol_index]
        self._pattern = self._add_transition(symbol_index) if extended is None else extended

    def _add_transition(self, symbol_index: i64) -> _Pattern:
        text = shorten_pattern(self._pattern.text + _SYMBOLS[symbol_index])
        extended = self._pattern.transitions[symbol_index] = self._patterns.setdefault(text, _Pattern(text))
        return extended


def filter_well_formed(entities: list[Entity], scheme: str) -> list[Entity]:
    """Return the entities that the strict rules keep under `scheme`."""
    return [entity for entity in entities if is_well_formed(entity.pattern, scheme)]


def is_plain_iob2(entities: list[Entity]) -> bool:
    """Return True if all the lenient `entities` are well formed in IOB2, on which the four rules agree."""
    return all(entity.pattern in _IOB2_PATTERNS for entity in entities)


def encode_entities(entities: list[Entity], length: int, scheme: str, untyped_label: str) -> list[str]:
    """Return the `length` tags of a sentence with these sorted `entities`. `untyped_label` is not written."""
    tags = ["O"] * length
    for index, entity in enumerate(entities):
        if not 0 <= entity.start < entity.end <= length:
            raise InputError(f"{entity} is empty or lies outside the {length} tokens")
        if index and entity.start < entities[index - 1].end:
            raise InputError(f"{entity} overlaps another span, which tags cannot express")
        adjoins_previous = index > 0 and are_adjacent(entities[index - 1], entity)
        adjoins_next = index + 1 < len(entities) and are_adjacent(entity, entities[index + 1])
        if adjoins_previous and scheme == "IO":
            raise InputError(f"{entity} adjoins a span of its label, and IO would merge them", "Use another scheme")
        ending = "" if entity.label == untyped_label and scheme != "IO" else f"-{entity.label}"
        prefixes = build_prefixes(scheme, entity.end - entity.start, adjoins_previous, adjoins_next)
        for offset in range(len(prefixes)):
            tags[entity.start + offset] = prefixes[offset] + ending
    return tags


def are_adjacent(first: Entity, second: Entity) -> bool:
    """Return True if `second` starts where `first` ends, and has its label."""
    return first.end == second.start and first.label == second.label
