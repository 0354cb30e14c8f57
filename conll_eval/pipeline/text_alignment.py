"""Which character of a rewritten text corresponds to which of the original. Whitespace is disregarded."""

from bisect import bisect_left, bisect_right
from functools import lru_cache
from importlib import import_module
from typing import Final, final
from unicodedata import normalize

from mypy_extensions import i64

from conll_eval.core.documents import remove_whitespace
from conll_eval.core.entities import Bounds, Entity
from conll_eval.core.token_bounds import is_whitespace

_TYPOGRAPHY: Final = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u201b\u2032\u2039\u203a\u02bc\u00b4", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u201f\u2033\u00ab\u00bb", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
)
_FINAL_SIGMA: Final = "\N{GREEK SMALL LETTER FINAL SIGMA}"
_SIGMA: Final = "\N{GREEK SMALL LETTER SIGMA}"
_MIN_EVIDENCE_SIZE: Final = 3  # consecutive characters; fewer are equal by chance in any two texts
_NGRAM_SIZES: Final = [8, _MIN_EVIDENCE_SIZE, 1]  # see `_add_matching_blocks`
_MIN_COPY_RATIO: Final = 0.7  # the fraction of the original that a line must have, to be a version of all of it


@final
class MatchingBlock:
    """Consecutive characters that the two texts have in common."""

    def __init__(self, start: i64, original_start: i64, size: i64) -> None:
        self.start: Final = start  # in the rewritten text
        self.original_start: Final = original_start
        self.size: Final = size


@lru_cache(maxsize=10_000)
def _fold_character(character: str) -> str:
    """Return the compatibility decomposition of `character`, with a typographic quote or dash in its ASCII form."""
    return remove_whitespace(normalize("NFKD", character.translate(_TYPOGRAPHY))) or character


@final
class _FoldedText:
    """The folded characters of `text` without its whitespace: `cased`, and in lowercase as `characters`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.cased = remove_whitespace(text)
        self._sizes: list[int] | None = None  # of each character once it is folded, unless all are 1
        if not text.isascii():
            folded = [_fold_character(character) for character in self.cased]
            self.cased = "".join(folded)
            self._sizes = None if len(self.cased) == len(folded) else [len(string) for string in folded]
        self.characters = self.cased.lower().replace(_FINAL_SIGMA, _SIGMA)
        # The start of each run of characters whose offsets and indices increase together.
        self._run_offsets = [0]
        self._run_indices = [0]
        self._scanned_offset: i64 = 0  # the runs are found only as far as they are needed
        self._scanned_index: i64 = 0
        self._scanned_count: i64 = 0  # of the characters in `text` that are not whitespace

    def find_index(self, offset: i64) -> i64:
        """Return the index in `characters` of the first one at or after `offset`."""
        self._scan(offset, 0)
        run = _find_run(self._run_offsets, offset)
        index = self._run_indices[run] + offset - self._run_offsets[run]
        return min(index, self._run_indices[run + 1]) if run + 1 < len(self._run_indices) else index

    def get_offset(self, index: i64) -> i64:
        """Return the offset of the character that has been folded to the one at `index`."""
        if index == len(self.characters) - 1:
            return len(self.text.rstrip()) - 1
        self._scan(0, index + 1)
        run = _find_run(self._run_indices, index)
        offset = self._run_offsets[run] + index - self._run_indices[run]
        return min(offset, self._run_offsets[run + 1] - 1) if run + 1 < len(self._run_offsets) else offset

    def find_bounds(self, start: i64, end: i64) -> Bounds | None:
        """Return the text's offsets for a range of `characters`, or None if it splits a character."""
        first, last = self.get_offset(start), self.get_offset(end - 1)
        if self._sizes is not None and (self.find_index(first) != start or self.find_index(last + 1) != end):
            return None
        return int(first), int(last + 1)

    def _scan(self, end_offset: i64, end_index: i64) -> None:
        text, sizes = self.text, self._sizes
        offset, index = self._scanned_offset, self._scanned_index
        while offset < len(text) and (offset < end_offset or index < end_index):
            size: i64 = 0
            if not is_whitespace(ord(text[offset])):
                size = 1 if sizes is None else sizes[self._scanned_count]
                self._scanned_count += 1
            if size > 1:
                self._start_run(offset, index)
            offset += 1
            index += size
            if size != 1:
                self._start_run(offset, index)
        self._scanned_offset, self._scanned_index = offset, index

    def _start_run(self, offset: i64, index: i64) -> None:
        self._run_offsets.append(offset)
        self._run_indices.append(index)


def _find_run(starts: list[int], position: i64) -> i64:
    """Return the index of the last of the sorted `starts` that is at most `position`."""
    low: i64 = 0
    high: i64 = len(starts)
    while high - low > 1:
        middle = (low + high) >> 1
        if starts[middle] <= position:
            low = middle
        else:
            high = middle
    return low


@final
class TextAlignment:
    """One version of the original within a rewritten text. It extends from the offset `start` to `end`."""

    def __init__(self, text: _FoldedText, original: _FoldedText, blocks: list[MatchingBlock]) -> None:
        self._text = text
        self._original = original
        self._blocks = blocks
        self._starts = [int(block.start) for block in blocks]
        evidence = _select_evidence(blocks, len(original.characters))
        self._evidence_size = sum([int(block.size) for block in evidence])
        self.start = int(text.get_offset(evidence[0].start)) if evidence else 0
        self.end = int(text.get_offset(evidence[-1].start + evidence[-1].size - 1)) + 1 if evidence else 0
        letters = "".join([text.cased[block.start : block.start + block.size] for block in evidence])
        self._ignores_case = letters.islower() or letters.isupper()  # as from an uncased model

    def is_exact(self) -> bool:
        """Return True if the texts differ only in whitespace, Unicode normalization, and an ignored letter case."""
        if self._text.characters != self._original.characters:
            return False
        text, original = [normalize("NFD", remove_whitespace(side.text)) for side in (self._text, self._original)]
        return text == original or (self._ignores_case and text.lower() == original.lower())

    def compute_similarity(self, of_original: bool = False) -> float:
        """Return the fraction of the text, or of the original, that the other one has."""
        if self._text.characters == self._original.characters:
            return 1.0
        return self._evidence_size / max(len((self._original if of_original else self._text).characters), 1)

    def project(self, bounds: Bounds, allow_respelling: bool) -> Bounds | None:
        """Return the original's offsets for `bounds` in the text, or None if the original has other text there."""
        start, end = int(self._text.find_index(bounds[0])), int(self._text.find_index(bounds[1]))
        if start == end:
            return None
        first, last = self._project_index(start), self._project_index(end - 1)
        characters = (self._text.characters if self._ignores_case else self._text.cased)[start:end]
        original = self._original.characters if self._ignores_case else self._original.cased
        # An edit next to an entity may start or end with the same character, and so be aligned instead of it.
        for index in (first, last + 1 - len(characters) if last >= 0 else -1):
            if index >= 0 and original.startswith(characters, index):
                return self._original.find_bounds(index, index + len(characters))
        if first < 0 or last < 0 or not allow_respelling:
            return None
        return self._original.find_bounds(first, last + 1)

    def _project_index(self, index: int) -> int:
        """Return the index in the original, or -1."""
        block_index = bisect_right(self._starts, index) - 1
        if block_index < 0:
            return -1
        block = self._blocks[block_index]
        return int(block.original_start + index - block.start) if index < block.start + block.size else -1


def find_alignments(text: str, original: str, entities: list[Entity]) -> list[TextAlignment]:
    """Return an alignment for each copy of `original` in `text`, and for each rewritten version that has `entities`."""
    folded, folded_original = _FoldedText(text), _FoldedText(original)
    length = len(folded_original.characters)
    entity_starts = sorted([int(folded.find_index(entity.start)) for entity in entities])
    versions: list[list[MatchingBlock]] = []
    start = 0
    while start <= len(folded.characters):
        index = folded.characters.find(folded_original.characters, start) if length else -1
        end = len(folded.characters) if index < 0 else index
        has_entity = bisect_left(entity_starts, start) < bisect_left(entity_starts, end)
        if (has_entity and 5 * (end - start) > 2 * length) or (index < 0 and not start):
            versions += _find_rewritten_versions(folded, folded_original.characters, start, end)
        if index < 0:
            break
        versions.append([MatchingBlock(index, 0, length)])
        start = index + length
    return [TextAlignment(folded, folded_original, blocks) for blocks in versions]


def _find_rewritten_versions(text: _FoldedText, original: str, start: int, end: int) -> list[list[MatchingBlock]]:
    """Return the blocks of each line or paragraph that is a version of `original` if several are, or else of all."""
    if 2 * (end - start) > 3 * len(original):
        source = text.text[text.get_offset(start) : text.get_offset(end - 1) + 1]
        for separator in ("\n", "\n\n"):
            offset, versions = int(text.get_offset(start)), []
            for part in source.split(separator) if separator in source else []:
                first, last = int(text.find_index(offset)), int(text.find_index(offset + len(part)))
                offset += len(part) + len(separator)
                blocks = _align(text, original, first, last) if last - first > _MIN_COPY_RATIO * len(original) else []
                size = sum([int(block.size) for block in _select_evidence(blocks, len(original))])
                if size > _MIN_COPY_RATIO * len(original):
                    versions.append(blocks)
            if len(versions) > 1:
                return versions
    return [_align(text, original, start, end)]


def _select_evidence(blocks: list[MatchingBlock], original_length: int) -> list[MatchingBlock]:
    """Return the blocks that are too long to be equal by chance."""
    return [block for block in blocks if block.size >= min(_MIN_EVIDENCE_SIZE, original_length)]


def _align(text: _FoldedText, original: str, start: int, end: int) -> list[MatchingBlock]:
    blocks: list[MatchingBlock] = []
    _add_matching_blocks(text.characters[start:end], original, start, 0, 0, blocks)
    return blocks


def _add_matching_blocks(
    text: str, original: str, offset: int, original_offset: int, level: int, blocks: list[MatchingBlock]
) -> None:
    """Append what two texts have in common to `blocks`, in order. The texts start at the two offsets.

    An edit script over single characters may scatter a word's matches through an insertion, such as a preamble. So
    long n-grams are aligned first, and the gaps between their blocks are aligned again with shorter ones.
    """
    if not text or not original or level == len(_NGRAM_SIZES):
        return
    size = _NGRAM_SIZES[level]
    ngrams = [[string[index : index + size] for index in range(len(string) - size + 1)] for string in (text, original)]
    levenshtein = import_module("rapidfuzz.distance.Levenshtein")  # mypyc would compile a `lazy import` as an eager one
    end = original_end = 0
    for block in levenshtein.opcodes(*ngrams, score_hint=64).as_matching_blocks():  # the last is empty
        overlap: int = max(end - block.a, original_end - block.b, 0)
        start: int = block.a + overlap if block.size else len(text)
        original_start: int = block.b + overlap if block.size else len(original)
        gap, original_gap = text[end:start], original[original_end:original_start]
        _add_matching_blocks(gap, original_gap, offset + end, original_offset + original_end, level + 1, blocks)
        if block.size:
            length: int = block.size + size - 1 - overlap
            blocks.append(MatchingBlock(offset + start, original_offset + original_start, length))
            end, original_end = start + length, original_start + length
