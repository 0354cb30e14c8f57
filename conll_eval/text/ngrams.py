"""Clipped n-gram match counts, for BLEU and ROUGE."""

from collections import Counter

from conll_eval.text.tokenizers import Tokens

_MAX_BITMASK_LENGTH = 2000  # tokens; bitmasks take quadratic time, and are faster than counters up to about here


def count_bleu_row(references: list[Tokens], hypothesis: Tokens, max_order: int) -> list[int]:
    """Return the hypothesis length, the closest reference length, the matches per order and the n-grams per order."""
    length, closest_length = len(hypothesis), len(references[0])
    for reference in references:
        excess_distance = abs(len(reference) - length) - abs(closest_length - length)
        if excess_distance < 0 or (excess_distance == 0 and len(reference) < closest_length):
            closest_length = len(reference)
    row = [length, closest_length, *count_matching_ngrams(references, hypothesis, max_order)]
    for index in range(max_order):
        row.append(max(length - index, 0))
    return row


def count_matching_ngrams(references: list[Tokens], hypothesis: Tokens, max_order: int) -> list[int]:
    """Return the number of `hypothesis` n-grams that occur in `references`, for each n from 1 to `max_order`.

    The count of an n-gram is clipped to its maximum count in any one reference.
    """
    if len(hypothesis) > _MAX_BITMASK_LENGTH:
        return [_count_clipped_matches(references, hypothesis, order) for order in range(1, max_order + 1)]
    masks = build_position_masks(hypothesis)
    match_masks = [0] * max_order  # per order, one bit for each matched n-gram of the hypothesis
    for reference in references:
        token_masks = [masks.get(token, 0) for token in reference]
        end_masks = token_masks.copy()  # for each reference n-gram, the hypothesis positions at which it ends
        for index in range(max_order):
            assigned = 0
            for start in range(len(reference) - index):
                if mask := end_masks[start]:
                    if index:
                        mask = (mask << 1) & token_masks[start + index]
                        end_masks[start] = mask
                    available = mask & ~assigned
                    assigned |= available & -available  # the lowest set bit is the first unassigned position
            match_masks[index] |= assigned
    return [mask.bit_count() for mask in match_masks]


def build_position_masks(tokens: Tokens) -> dict[str, int]:
    """Map each distinct token to a bitmask of its indices in `tokens`."""
    masks: dict[str, int] = {}
    bit = 1
    for token in tokens:
        masks[token] = masks.get(token, 0) | bit
        bit += bit
    return masks


def _count_clipped_matches(references: list[Tokens], hypothesis: Tokens, order: int) -> int:
    """Return the clipped match count for one `order`, in linear time."""
    hypothesis_counts = _count_ngrams(hypothesis, order)
    matches: Counter[tuple[str, ...]] = Counter()
    for reference in references:
        matches |= _count_ngrams(reference, order) & hypothesis_counts
    return matches.total()


def _count_ngrams(tokens: Tokens, order: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(tokens[start:] for start in range(order)), strict=False))
