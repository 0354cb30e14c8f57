"""Offset conventions: what a span's offsets count, and which characters or tokens they select."""

from importlib import import_module
from typing import Final, final

from mypy_extensions import i64

from conll_eval.core.documents import CHARACTERS, TOKENS
from conll_eval.core.entities import Entity, build_entity
from conll_eval.core.token_bounds import TokenBounds
from conll_eval.errors import InputError, quote_value

UTF16: Final = "utf16"
UTF8: Final = "utf8"
GRAPHEMES: Final = "graphemes"

_UNIT_DESCRIPTIONS: Final = {
    CHARACTERS: "characters",
    UTF16: "UTF-16 code units",
    UTF8: "UTF-8 bytes",
    GRAPHEMES: "grapheme clusters",
    TOKENS: "tokens",
}


@final
class Convention:
    """A unit with its modifiers. Each convention has one instance, in `CONVENTIONS`."""

    def __init__(self, unit: str, is_inclusive: bool, merges_crlf: bool) -> None:
        self.unit: Final = unit
        self.is_inclusive: Final = is_inclusive  # a span's end is its last position, and not one past it
        self.merges_crlf: Final = merges_crlf  # a CRLF is one position, as it is in a browser's text field
        self.counts_tokens: Final = unit == TOKENS
        self.needs_text: Final = merges_crlf or unit not in (CHARACTERS, TOKENS)
        self.name: Final = unit + (",inclusive" if is_inclusive else "") + (",lf" if merges_crlf else "")

    def describe(self) -> str:
        """Return what the offsets count, as in "UTF-8 bytes, with inclusive ends"."""
        modifiers = [("inclusive ends", self.is_inclusive), ("each CRLF as one position", self.merges_crlf)]
        details = " and ".join([text for text, is_set in modifiers if is_set])
        return _UNIT_DESCRIPTIONS[self.unit] + (f", with {details}" if details else "")


# In order of preference, for conventions that select the same characters.
CONVENTIONS: Final = {
    convention.name: convention
    for convention in [
        Convention(unit, is_inclusive, merges_crlf)
        for merges_crlf in (False, True)
        for is_inclusive in (False, True)
        for unit in _UNIT_DESCRIPTIONS
        if not (merges_crlf and unit in (GRAPHEMES, TOKENS))
    ]
}


def get_convention(unit: str, is_inclusive: bool, merges_crlf: bool) -> Convention:
    """Return the instance with these properties."""
    return CONVENTIONS[Convention(unit, is_inclusive, merges_crlf).name]


def parse_convention(value: object, option_name: str) -> Convention | None:
    """Return the convention that an option's `value` names, such as "utf16,inclusive", or None if it is not set."""
    if value is None:
        return None
    unit, *modifiers = [word.strip().replace("-", "") for word in str(value).lower().split(",")]
    convention = CONVENTIONS.get(",".join([unit, *sorted(modifiers)]))
    if convention is None:
        hint = f"Choose from {', '.join(_UNIT_DESCRIPTIONS)}, optionally followed by ,inclusive"
        raise InputError(f"unknown {option_name} {quote_value(value)}", hint)
    return convention


@final
class OffsetMap:
    """Converts the offsets of one convention to half-open indices of a text, or of a list of tokens.

    `starts` and `ends` have the index for each offset, or -1 inside a character. If they are None, the offsets are the
    indices, up to `length`.
    """

    def __init__(self, is_inclusive: bool, length: i64, starts: list[int] | None, ends: list[int] | None) -> None:
        self._end_increment: i64 = 1 if is_inclusive else 0
        self.length = length
        self._starts = starts
        self._ends = ends

    def get_start(self, start: i64) -> i64:
        """Return the index for a span's start, or -1 if it has none."""
        if start >= self.length:
            return -1
        return start if self._starts is None else self._starts[start]

    def get_end(self, end: i64) -> i64:
        """Return the index for a span's end, or -1 if it has none."""
        end += self._end_increment
        if end > self.length:
            return -1
        return end if self._ends is None else self._ends[end]

    def is_past_end(self, entity: Entity) -> bool:
        """Return True if `entity` ends after the last position."""
        return entity.end + self._end_increment > self.length

    def convert(self, entity: Entity) -> Entity | None:
        """Return `entity` with indices for offsets, or None if it is empty, too long or splits a character."""
        start, end = self.get_start(entity.start), self.get_end(entity.end)
        if not 0 <= start < end:
            return None
        if entity.fragments is None:
            return entity if start == entity.start and end == entity.end else entity.move(start, end)
        fragments = [(int(self.get_start(first)), int(self.get_end(last))) for first, last in entity.fragments]
        return (
            build_entity(entity.label, fragments, entity.confidence)
            if all(0 <= first < last for first, last in fragments)
            else None
        )


def build_token_map(bounds: TokenBounds, is_inclusive: bool) -> OffsetMap:
    """Return the map from token offsets to the characters in `bounds`."""
    return OffsetMap(is_inclusive, len(bounds.starts), bounds.starts, [0, *bounds.ends])


def build_text_map(text: str, convention: Convention) -> OffsetMap:
    """Return the map from the offsets of `convention`, which does not count tokens, to the characters of `text`."""
    if not convention.needs_text or (text.isascii() and "\r\n" not in text):
        return OffsetMap(convention.is_inclusive, len(text), None, None)
    indices: list[int] = []
    if convention.unit == GRAPHEMES:
        indices = [cluster.start for cluster in import_module("unicodedata").iter_graphemes(text)]
    else:
        is_utf8, is_utf16 = convention.unit == UTF8, convention.unit == UTF16
        previous_code: i64 = 0
        for index in range(len(text)):
            code: i64 = ord(text[index])
            if not (convention.merges_crlf and code == 10 and previous_code == 13):
                indices.append(index)
            if code >= 0x80 and is_utf8:
                indices.extend([-1] * (1 + int(code >= 0x800) + int(code >= 0x10000)))
            elif code >= 0x10000 and is_utf16:
                indices.append(-1)
            previous_code = code
    indices.append(len(text))
    return OffsetMap(convention.is_inclusive, len(indices) - 1, indices, indices)
