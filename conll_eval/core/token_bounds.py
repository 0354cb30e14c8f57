"""The character offsets of a text's tokens, and the evidence that they give of an offset unit."""

from typing import final

from mypy_extensions import i64

from conll_eval.core.documents import CHARACTERS, TOKENS
from conll_eval.core.entities import Entity


@final
class TokenBounds:
    """The character offsets at which each token of a text starts and ends."""

    def __init__(self, token_count: int) -> None:
        self.starts = [0] * token_count
        self.ends = [0] * token_count

    def convert(self, entity: Entity) -> Entity:
        """Return `entity` with its token offsets converted to character offsets."""
        return entity.move(self.starts[entity.start], self.ends[entity.end - 1])


def compute_joined_bounds(tokens: list[str]) -> TokenBounds:
    """Return the bounds of `tokens` in the text that has one space between them."""
    bounds = TokenBounds(len(tokens))
    start: i64 = 0
    for index, token in enumerate(tokens):
        bounds.starts[index], bounds.ends[index] = start, start + len(token)
        start += len(token) + 1
    return bounds


def find_token_bounds(text: str, tokens: list[str]) -> TokenBounds | None:
    """Return the bounds of `tokens` in `text`, or None if the two differ in more than whitespace."""
    bounds = TokenBounds(len(tokens))
    size: i64 = len(text)
    end: i64 = 0
    index = skip_whitespace(text, 0)
    for token_index, token in enumerate(tokens):
        bounds.starts[token_index] = index
        position: i64 = 0
        while position < len(token):
            code: i64 = ord(token[position])
            if not is_whitespace(code):
                if index == size or ord(text[index]) != code:
                    return None
                end = index + 1
                index = skip_whitespace(text, end)
            position += 1
        bounds.ends[token_index] = end
    return bounds if index == size else None


def is_whitespace(code: i64) -> bool:
    """Return True if the code point `code` is whitespace."""
    return not 32 < code < 128 and (code == 32 or chr(code).isspace())


def skip_whitespace(text: str, index: i64) -> i64:
    """Return the index of the first character from `index` on that is not whitespace."""
    while index < len(text) and is_whitespace(ord(text[index])):
        index += 1
    return index


def skip_whitespace_backward(text: str, end: i64) -> i64:
    """Return the index after the last character before `end` that is not whitespace."""
    while end > 0 and is_whitespace(ord(text[end - 1])):
        end -= 1
    return end


def is_whole_words(text: str, start: i64, end: i64) -> bool:
    """Return True if the characters from `start` to `end` split no word, and have no whitespace at an edge."""
    first: i64 = ord(text[start])
    last: i64 = ord(text[end - 1])
    if is_whitespace(first) or is_whitespace(last):
        return False
    if start > 0 and _is_word_character(first) and _is_word_character(ord(text[start - 1])):
        return False
    return not (end < len(text) and _is_word_character(last) and _is_word_character(ord(text[end])))


def _is_word_character(code: i64) -> bool:
    """Return True for a letter, digit or combining mark, in a script whose entities are delimited by spaces."""
    if code < 128:
        return 97 <= code | 32 <= 122 or 48 <= code <= 57
    is_east_asian = code >= 0x2E80 or 0xE00 <= code < 0x10A0 or 0x1100 <= code < 0x1200 or 0x1780 <= code < 0x1800
    return not is_east_asian and (0x300 <= code < 0x370 or chr(code).isalnum())


def trim_entity(entity: Entity, text: str) -> Entity:
    """Return `entity` without the whitespace at its edges in `text`."""
    start = skip_whitespace(text, entity.start)
    end = skip_whitespace_backward(text, min(entity.end, len(text)))
    is_unchanged = start >= end or entity.fragments is not None or (start == entity.start and end == entity.end)
    return entity if is_unchanged else entity.move(start, end)


@final
class UnitEvidence:
    """Collects evidence of the unit of one side's offsets, from documents whose tokens are known."""

    def __init__(self) -> None:
        self.span_count = 0  # whose meaning depends on the unit
        self.out_of_range_count = 0  # that end after the last token, if they count tokens
        self._aligned_count = 0  # that cover whole tokens, if they count characters

    def add(self, entities: list[Entity], token_count: int, bounds: TokenBounds | None) -> None:
        """Add one document's entities. Without `bounds`, only `token_count` gives evidence."""
        starts, ends = set(bounds.starts if bounds else []), set(bounds.ends if bounds else [])
        for entity in entities:
            is_out_of_range = entity.end > token_count or entity.start == token_count
            if bounds is None or is_out_of_range or bounds.convert(entity) != entity:
                self.span_count += 1
                self.out_of_range_count += int(is_out_of_range)
                self._aligned_count += int(entity.start in starts and entity.end in ends)

    def infer_unit(self) -> str | None:
        """Return the unit that both kinds of evidence support, or None if there is none or they conflict."""
        are_most_aligned = 2 * self._aligned_count > self.span_count
        if self.out_of_range_count and are_most_aligned:
            return CHARACTERS
        return TOKENS if self.span_count and not self.out_of_range_count and not are_most_aligned else None
