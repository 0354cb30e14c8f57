"""Evidence that a side's offsets follow another convention than the assumed one, from the whole input.

A span gets two points if it neither splits a word nor has whitespace at an edge, and one if the other side has its
bounds. Each convention is compared with the assumed one on the spans that the two place differently.
"""

from typing import Final, final

from mypy_extensions import i64

from conll_eval.core.conventions import (
    CONVENTIONS,
    GRAPHEMES,
    UTF8,
    UTF16,
    Convention,
    OffsetMap,
    build_text_map,
    build_token_map,
    get_convention,
)
from conll_eval.core.documents import CHARACTERS, Document
from conll_eval.core.entities import Entity
from conll_eval.core.token_bounds import find_token_bounds, is_whole_words, skip_whitespace, skip_whitespace_backward

# The properties of a document that decide which conventions can differ in it.
_HAS_TEXT: Final = 1
_HAS_TOKENS: Final = 2
_HAS_NON_ASCII: Final = 4
_HAS_SURROGATE_PAIRS: Final = 8
_HAS_CRLF: Final = 16

_INVALID: Final = -1  # the points of a span that is empty, ends past the text or splits a character
_MIN_GAIN: Final = 6  # points, where a few wrong predictions could fit the other convention by chance
_MIN_SHIFT_GAIN: Final = 3  # points, where the other convention moves both ends of a span by the same distance
_MIN_VOTE_RATIO: Final = 9  # spans that fit the other convention better, for each that fits it worse
_MAX_TIE_RATIO: Final = 3  # spans that fit both alike, for each that fits the other convention better


@final
class Votes:
    """How the spans fit one convention, compared with the assumed one."""

    def __init__(self, convention: Convention) -> None:
        self.convention = convention
        self.better_count: i64 = 0
        self.worse_count: i64 = 0
        self.tie_count: i64 = 0
        self.invalid_count: i64 = 0
        self.repaired_count: i64 = 0  # spans that are invalid only under the assumed convention
        self.gain: i64 = 0  # points
        self.location = ""  # of the first document with a span that fits better
        self.decisive_count: i64 = 0  # documents whose spans all fit only this convention
        self.decisive_location = ""

    def merge(self, other: Votes) -> None:
        """Add the votes of `other`."""
        self.better_count += other.better_count
        self.worse_count += other.worse_count
        self.tie_count += other.tie_count
        self.invalid_count += other.invalid_count
        self.repaired_count += other.repaired_count
        self.gain += other.gain
        self.decisive_count += other.decisive_count
        self.location = self.location or other.location
        self.decisive_location = self.decisive_location or other.decisive_location

    def is_uncontested(self) -> bool:
        """Return True if the convention fits some spans better, and hardly any worse."""
        return self.gain > 0 and self.better_count >= _MIN_VOTE_RATIO * self.worse_count


@final
class _DocumentGroup:
    """The votes of the documents with the same properties, in which equivalent conventions are evaluated once."""

    def __init__(self, assumed: Convention, properties: i64) -> None:
        self.assumed = assumed
        self.properties = properties
        own = _simplify(assumed, properties)
        alternatives = {_simplify(convention, properties) for convention in _list_alternatives()}
        self.votes = [Votes(convention) for convention in alternatives if convention and convention is not own]


@final
class OffsetEvidence:
    """Collects the votes of one side's documents."""

    def __init__(self, side: str) -> None:
        self._side = side
        self._groups: list[_DocumentGroup] = []
        self._document_count = 0

    def add(self, entities: list[Entity], assumed: Convention, aligned: Document, others: list[Entity]) -> None:
        """Add `entities` as they are written. `aligned` has their words, to which the other side's `others` refer."""
        text = aligned.text if aligned.unit == CHARACTERS else None
        has_tokens = assumed.counts_tokens or (text is not None and aligned.has_tokens())
        properties = _get_text_properties(text) | (_HAS_TOKENS if has_tokens else 0)
        own_map = _build_map(assumed, aligned, text, 0)
        if not own_map.length:  # the tokens are not those of the text
            return
        own_points = [_count_points(entity, own_map, text, others) for entity in entities]
        self._document_count += 1
        for votes in self._get_group(assumed, properties).votes:
            offset_map = _build_map(votes.convention, aligned, text, entities[0].end)
            is_decisive = text is not None and len(own_points) > 1
            for index, entity in enumerate(entities):
                points, own = _count_points(entity, offset_map, text, others), own_points[index]
                is_decisive = is_decisive and points == 3 and own <= 0
                votes.gain += points - own
                votes.invalid_count += int(points == _INVALID)
                if points > own:
                    votes.repaired_count += int(own == _INVALID)
                    votes.better_count += 1
                    votes.location = votes.location or aligned.format_location(self._side)
                elif points < own:
                    votes.worse_count += 1
                elif not _is_same_placement(entity, offset_map, own_map):
                    votes.tie_count += 1
            if is_decisive:
                votes.decisive_count += 1
                votes.decisive_location = votes.decisive_location or aligned.format_location(self._side)

    def find_better_convention(self, has_invalid_span: bool) -> Votes | None:
        """Return the votes of the convention that nearly all spans fit better, or that makes every span valid."""
        best: Votes | None = None
        for votes in self._merge_groups():
            is_significant = votes.gain >= (_MIN_SHIFT_GAIN if self._is_shift(votes.convention) else _MIN_GAIN)
            is_significant = is_significant and _MAX_TIE_RATIO * votes.better_count >= votes.tie_count
            is_repair = has_invalid_span and not votes.invalid_count
            is_supported = votes.is_uncontested() and (is_significant or is_repair)
            # If both sides have the other convention, their valid spans agree under the assumed one.
            is_supported = is_supported or (is_repair and votes.repaired_count > max(1, votes.worse_count // 4))
            if is_supported and (best is None or votes.gain > best.gain):
                best = votes
        return best

    def find_minority_convention(self) -> Votes | None:
        """Return the votes of a convention that some documents follow, although the others do not."""
        for votes in self._merge_groups():
            # A model that ends several entities one character early also fits inclusive ends.
            min_count = max(3, self._document_count // 50) if votes.convention.is_inclusive else 1
            if votes.decisive_count >= min_count:
                return votes
        return None

    def _is_shift(self, convention: Convention) -> bool:
        return all(
            convention.is_inclusive == group.assumed.is_inclusive
            and convention.counts_tokens == group.assumed.counts_tokens
            for group in self._groups
        )

    def _get_group(self, assumed: Convention, properties: i64) -> _DocumentGroup:
        for group in self._groups:
            if group.assumed is assumed and group.properties == properties:
                return group
        self._groups.append(_DocumentGroup(assumed, properties))
        return self._groups[-1]

    def _merge_groups(self) -> list[Votes]:
        totals = [Votes(convention) for convention in _list_alternatives()]
        for total in totals:
            for group in self._groups:
                for votes in group.votes:
                    if votes.convention is _simplify(total.convention, group.properties):
                        total.merge(votes)
        return totals


def _list_alternatives() -> list[Convention]:
    """Return the conventions to consider. The tools that count graphemes also write each span's text."""
    return [convention for convention in CONVENTIONS.values() if convention.unit != GRAPHEMES]


def _get_text_properties(text: str | None) -> i64:
    if text is None:
        return 0
    properties: i64 = _HAS_TEXT | (_HAS_CRLF if "\r\n" in text else 0)
    if not text.isascii():
        properties |= _HAS_NON_ASCII | (_HAS_SURROGATE_PAIRS if max(text) > "\uffff" else 0)
    return properties


def _simplify(convention: Convention, properties: i64) -> Convention | None:
    """Return the simplest convention that equals `convention` in a document with `properties`, if it can apply."""
    if convention.counts_tokens:
        return convention if properties & _HAS_TOKENS else None
    if not properties & _HAS_TEXT and (properties & _HAS_TOKENS or convention.needs_text):
        return None
    unit = convention.unit
    if (unit == UTF8 and not properties & _HAS_NON_ASCII) or (unit == UTF16 and not properties & _HAS_SURROGATE_PAIRS):
        unit = CHARACTERS
    return get_convention(unit, convention.is_inclusive, convention.merges_crlf and bool(properties & _HAS_CRLF))


def _build_map(convention: Convention, aligned: Document, text: str | None, min_length: i64) -> OffsetMap:
    """Return the map of `convention`. It is empty for fewer tokens than `min_length`, which saves locating them."""
    if text is None:
        return OffsetMap(convention.is_inclusive, aligned.count_positions(), None, None)
    if not convention.counts_tokens:
        return build_text_map(text, convention)
    tokens = aligned.get_tokens() or []
    bounds = find_token_bounds(text, tokens) if min_length <= len(tokens) else None
    return OffsetMap(False, 0, None, None) if bounds is None else build_token_map(bounds, convention.is_inclusive)


def _is_same_placement(entity: Entity, first: OffsetMap, second: OffsetMap) -> bool:
    has_same_start = first.get_start(entity.start) == second.get_start(entity.start)
    return has_same_start and first.get_end(entity.end) == second.get_end(entity.end)


def _count_points(entity: Entity, offset_map: OffsetMap, text: str | None, others: list[Entity]) -> i64:
    start, end = offset_map.get_start(entity.start), offset_map.get_end(entity.end)
    if not 0 <= start < end:
        return _INVALID
    points: i64 = 0
    if text is not None:
        points = 2 if is_whole_words(text, start, end) else 0
        start, end = skip_whitespace(text, start), skip_whitespace_backward(text, end)
    return points + 1 if _has_bounds(others, start, end) else points


def _has_bounds(entities: list[Entity], start: i64, end: i64) -> bool:
    """Return True if one of the sorted `entities` has these bounds."""
    low: i64 = 0
    high: i64 = len(entities)
    while low < high:
        middle = (low + high) >> 1
        entity = entities[middle]
        if entity.start == start and entity.end == end:
            return True
        if entity.start < start or (entity.start == start and entity.end < end):
            low = middle + 1
        else:
            high = middle
    return False
