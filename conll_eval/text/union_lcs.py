"""The union of longest common subsequences (LCS) between sentences, for ROUGE-Lsum."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from conll_eval.text.ngrams import build_position_masks
from conll_eval.text.tokenizers import Tokens

_BLOCK_SIZE = 4096  # tokens


def count_union_lcs_matches(reference: list[Tokens], hypothesis: list[Tokens]) -> int:
    """Return the total length of the union LCS of each `reference` sentence, clipped to the counts in `hypothesis`."""
    occurrences: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for sentence_index, sentence in enumerate(hypothesis):
        for token_index, token in enumerate(sentence):
            occurrences[token].append((sentence_index, token_index))
    match_counts: Counter[str] = Counter()
    for sentence in reference:
        blocks = [
            _Block(start, len(tokens := sentence[start : start + _BLOCK_SIZE]), build_position_masks(tokens))
            for start in range(0, len(sentence), _BLOCK_SIZE)
        ]
        matches = [occurrence for token in set(sentence) for occurrence in occurrences.get(token, ())]
        union = {index for tokens in _filter_sentences(hypothesis, matches) for index in _backtrack_lcs(blocks, tokens)}
        match_counts.update(sentence[index] for index in union)
    return (match_counts & Counter(chain.from_iterable(hypothesis))).total()


def _filter_sentences(sentences: Sequence[Tokens], matches: list[tuple[int, int]]) -> Iterator[Tokens]:
    """Yield each sentence that has `matches`, reduced to the matching tokens and the token after each.

    Consecutive non-matching tokens have the same effect on LCS tie-breaking as the first of them.
    """
    retained_indices: defaultdict[int, set[int]] = defaultdict(set)
    for sentence_index, token_index in matches:
        retained_indices[sentence_index].update((token_index, token_index + 1))
    for sentence_index, token_indices in retained_indices.items():
        tokens = sentences[sentence_index]
        yield [tokens[index] for index in sorted(token_indices) if index < len(tokens)]


class _Block(NamedTuple):
    """A slice of a reference sentence. Processing one block at a time keeps the memory of the LCS table linear."""

    start: int
    width: int
    masks: dict[str, int]  # from `build_position_masks`


def _backtrack_lcs(blocks: Sequence[_Block], hypothesis: Tokens) -> Iterator[int]:
    """Yield the reference indices of the LCS that rouge-score selects. rapidfuzz breaks ties differently."""
    block_carries = [bytearray(len(hypothesis))]
    for block in blocks[:-1]:
        _, carries = _fill_lcs_table(block, hypothesis, block_carries[-1])
        block_carries.append(carries)
    row_index = len(hypothesis) - 1
    for block, carries in zip(reversed(blocks), reversed(block_carries), strict=False):
        rows, _ = _fill_lcs_table(block, hypothesis[: row_index + 1], carries)
        end = block.width
        while row_index >= 0:
            mask = block.masks.get(hypothesis[row_index], 0)
            # Move to the nearest preceding column that matches, or at which the LCS length increases.
            end = ((mask | ~rows[row_index]) & ((1 << end) - 1)).bit_length()
            if not end:
                break
            if mask >> (end - 1) & 1:
                end -= 1
                yield block.start + end
            row_index -= 1


def _fill_lcs_table(block: _Block, hypothesis: Tokens, input_carries: bytearray) -> tuple[list[int], bytearray]:
    """Return one table row per `hypothesis` token, and the carry bit of each row for the next block.

    A row is an integer with one bit per reference token, which is 0 where the LCS length increases (Hyyrö, 2004).
    """
    row = full_mask = (1 << block.width) - 1
    rows = []
    output_carries = bytearray()
    for mask, carry in zip(map(block.masks.get, hypothesis), input_carries, strict=False):
        if mask or (carry and row != full_mask):  # otherwise the row and the carry are unchanged
            matches = row & (mask or 0)
            total = row + (matches + carry)
            carry = total >> block.width
            row = (total | (row ^ matches)) & full_mask
        rows.append(row)
        output_carries.append(carry)
    return rows, output_carries
