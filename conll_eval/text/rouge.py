"""ROUGE-1, ROUGE-2, ROUGE-L and ROUGE-Lsum (Lin, 2004), as rouge-score computes them."""

import math
from collections.abc import Iterable
from itertools import starmap

from conll_eval.core.counts import Average
from conll_eval.errors import InputError, check_choice
from conll_eval.text.segments import Reference, References, build_segment, build_segments
from conll_eval.text.tokenizers import get_tokenizer
lazy from conll_eval.text.rouge_scoring import compute_rouge_f1_scores, score_segment

DEFAULT_ROUGE_TOKENIZER = "words"
DEFAULT_ROUGE_METRICS = ("rouge_1", "rouge_2", "rouge_l")
ROUGE_METRICS = (*DEFAULT_ROUGE_METRICS, "rouge_lsum")


def rouge(
    reference: Reference,
    hypothesis: str,
    tokenize: str | None = None,
    lowercase: bool = True,
    *,
    stem: bool = False,
    metrics: Iterable[str] = DEFAULT_ROUGE_METRICS,
) -> dict[str, Average]:
    """Compute the ROUGE of one segment.

    Args:
        reference: One text, or several. Each metric uses the reference that maximizes its F1.
        hypothesis: The text to score.
        tokenize: "words" (the default), "ascii" (rouge-score's own), "unicode", or any of sacrebleu's.
        lowercase: Whether to ignore letter case.
        stem: Whether to use rouge-score's Porter stemmer, which is for English.
        metrics: Any of "rouge_1", "rouge_2", "rouge_l" and "rouge_lsum", which treats each line as a sentence.
            Defaults to the first three.

    Returns:
        The precision, recall and f1 of each metric.

    Raises:
        InputError: If an argument is not text, or the tokenizer or a metric is unknown.
        ImportError: If the stemmer or the tokenizer needs the `text` extra, and that is not installed.
    """
    tokenizer = get_tokenizer(tokenize or DEFAULT_ROUGE_TOKENIZER, lowercase, stem)
    segment, names = build_segment(reference, hypothesis), _validate_metrics(metrics)
    return dict(zip(names, starmap(Average, score_segment(segment, tokenizer, names)), strict=True))


def corpus_rouge(
    references: References,
    hypotheses: Iterable[str],
    tokenize: str | None = None,
    lowercase: bool = True,
    *,
    stem: bool = False,
    metrics: Iterable[str] = DEFAULT_ROUGE_METRICS,
) -> dict[str, float]:
    """Compute the ROUGE of a corpus.

    Args:
        references: For each segment, one text or several.
        hypotheses: The texts to score.
        tokenize: "words" (the default), "ascii" (rouge-score's own), "unicode", or any of sacrebleu's.
        lowercase: Whether to ignore letter case.
        stem: Whether to use rouge-score's Porter stemmer, which is for English.
        metrics: Any of "rouge_1", "rouge_2", "rouge_l" and "rouge_lsum", which treats each line as a sentence.
            Defaults to the first three.

    Returns:
        The mean F1 of each metric.

    Raises:
        InputError: If the two lengths differ, an item is not text, or the tokenizer or a metric is unknown.
        ImportError: If the stemmer or the tokenizer needs the `text` extra, and that is not installed.
    """
    tokenizer = get_tokenizer(tokenize or DEFAULT_ROUGE_TOKENIZER, lowercase, stem)
    f1_scores = compute_rouge_f1_scores(build_segments(references, hypotheses), tokenizer, _validate_metrics(metrics))
    return {name: math.fsum(values) / len(values) for name, values in f1_scores.items()}


def _validate_metrics(metrics: Iterable[str]) -> list[str]:
    """Return `metrics` as a list. Raise `InputError` if it is empty or has an unknown name."""
    if metrics is DEFAULT_ROUGE_METRICS:
        return list(DEFAULT_ROUGE_METRICS)
    names = [metrics] if isinstance(metrics, str) else list(metrics)
    if not names:
        raise InputError("metrics is empty", f"Choose from {', '.join(ROUGE_METRICS)}")
    for name in names:
        check_choice("metric", name, ROUGE_METRICS)
    return names
