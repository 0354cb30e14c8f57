"""BLEU (Papineni, Roukos, Ward and Zhu, 2002), as sacrebleu computes it."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from string import ascii_letters

from conll_eval.errors import InputError, quote_value
from conll_eval.text.batch_tokenization import tokenize_batch_13a
from conll_eval.text.ngrams import count_bleu_row
from conll_eval.text.segments import Reference, References, Segment, build_segment, build_segments
from conll_eval.text.tokenizers import UNSPACED_RANGES, Tokens, get_tokenizer

DEFAULT_BLEU_TOKENIZER = "13a"

_HAN_PATTERN = "[\u4e00-\u9fff]"
_KANA_PATTERN = "[\u3041-\u3096\u30a1-\u30fa]"  # letters only, since Chinese also uses the middle dot
_ASCII_BYTES = bytes(range(128))


def sentence_bleu(
    reference: Reference, hypothesis: str, n: int = 4, tokenize: str | None = None, lowercase: bool = True
) -> float:
    """Compute the BLEU of one segment. N-gram orders greater than the hypothesis length are omitted.

    Args:
        reference: One text, or several. A list that resembles the tokens of one text is rejected.
        hypothesis: The text to score.
        n: The maximum n-gram order.
        tokenize: "unicode" (the default), or any of sacrebleu's, such as "13a", "zh" or "char".
        lowercase: Whether to ignore letter case.

    Returns:
        The score, from 0 to 1.

    Raises:
        InputError: If an argument is not text, or `n` or the tokenizer is invalid.
        ImportError: If the tokenizer needs the `text` extra, and that is not installed.
    """
    if not isinstance(n, int) or not 1 <= n <= 100:
        raise InputError(f"n must be an integer from 1 to 100, got {quote_value(n)}", "Pass the maximum n-gram order")
    (statistics,) = count_bleu_statistics([build_segment(reference, hypothesis)], tokenize or "unicode", lowercase, n)
    return compute_bleu(statistics, effective_order=True)


def corpus_bleu(
    references: References, hypotheses: Iterable[str], tokenize: str | None = None, lowercase: bool = False
) -> float:
    """Compute the BLEU of a corpus from its summed counts, with sacrebleu's defaults.

    Args:
        references: For each segment, one text or several. None is a missing reference.
        hypotheses: The texts to score.
        tokenize: "13a" (the default), any other of sacrebleu's, or "unicode". WMT22 has "zh" for Chinese and
            "char" for Japanese.
        lowercase: Whether to ignore letter case.

    Returns:
        The score, from 0 to 1.

    Raises:
        InputError: If the two lengths differ, or the text is in an unspaced script and `tokenize` is omitted.
        ImportError: If the tokenizer needs the `text` extra, and that is not installed.
    """
    rows = count_bleu_statistics(build_segments(references, hypotheses), tokenize, lowercase)
    return compute_bleu([sum(column) for column in zip(*rows, strict=True)])


def count_bleu_statistics(
    segments: Sequence[Segment], tokenize: str | None, lowercase: bool, max_order: int = 4
) -> list[list[int]]:
    """Return the result of `count_bleu_row` for each segment.

    If `tokenize` is None, the default tokenizer is used, and text in an unspaced script is rejected.
    """
    texts = [text for references, hypothesis in segments for text in (*references, hypothesis)]
    if not tokenize:
        _reject_unspaced_text(texts)
    tokenized_texts = _tokenize_texts(texts, tokenize or DEFAULT_BLEU_TOKENIZER, lowercase)
    return [
        count_bleu_row(list(islice(tokenized_texts, len(references))), next(tokenized_texts), max_order)
        for references, _ in segments
    ]


def compute_bleu(statistics: Sequence[float], effective_order: bool = False) -> float:
    """Return the exponentially smoothed BLEU of a row of `count_bleu_statistics`, or of a sum of rows."""
    length, reference_length, *ngram_counts = statistics
    max_order = len(ngram_counts) // 2
    match_counts, totals = ngram_counts[:max_order], ngram_counts[max_order:]
    if not any(match_counts) or not (effective_order or all(totals)):
        return 0.0
    log_precisions = []
    smoothed_count = 1.0  # replaces a match count of 0, and is halved before each use
    for match_count, total in zip(match_counts, totals, strict=True):
        if total and not match_count:
            smoothed_count /= 2
        if total:
            log_precisions.append(math.log((match_count or smoothed_count) / total))
    log_brevity_penalty = min(0.0, 1 - reference_length / length)
    return math.exp(log_brevity_penalty + sum(log_precisions) / len(log_precisions))


def _tokenize_texts(texts: list[str], tokenize: str, lowercase: bool) -> Iterator[Tokens]:
    if tokenize == "13a":
        return tokenize_batch_13a(list(map(str.lower, texts)) if lowercase else texts)
    return map(get_tokenizer(tokenize, lowercase), texts)


def _reject_unspaced_text(texts: list[str]) -> None:
    """Raise `InputError` if most letters are in an unspaced script, where 13a yields one token per sentence."""
    data = b"".join([text.encode("utf-8", "ignore") for text in texts])
    text = data.translate(None, _ASCII_BYTES).decode()  # the characters that are not ASCII
    unspaced_count = sum(map(len, re.findall(f"[{UNSPACED_RANGES}]+", text))) if text else 0
    if not unspaced_count:
        return
    ascii_letter_count = len(data) - len(data.translate(None, ascii_letters.encode()))
    if 2 * unspaced_count <= ascii_letter_count + sum(map(str.isalpha, text)):
        return
    message = "most of this text is in a script without spaces, which the tokenizer 13a does not split"
    if 20 * len(re.findall(_KANA_PATTERN, text)) > unspaced_count:  # Chinese text may quote some Japanese
        raise InputError(message, "For Japanese, as at WMT22", tokenize="char")
    if 2 * len(re.findall(_HAN_PATTERN, text)) > unspaced_count:
        raise InputError(message, "For Chinese, as at WMT22", tokenize="zh")
    raise InputError(message, "To split it by character", tokenize="char")
