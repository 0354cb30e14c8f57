"""The ROUGE scores of validated segments."""

from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from conll_eval.core.ratios import compute_f_measure
from conll_eval.text.ngrams import count_matching_ngrams
from conll_eval.text.segments import Segment
from conll_eval.text.tokenizers import Tokenizer
from conll_eval.text.union_lcs import count_union_lcs_matches

type Ratios = tuple[float, float, float]  # precision, recall and F1


def compute_rouge_f1_scores(
    segments: Sequence[Segment], tokenizer: Tokenizer, metrics: list[str]
) -> dict[str, list[float]]:
    """Map each of `metrics` to the F1 of each segment."""
    columns: list[list[float]] = [[] for _ in metrics]
    for segment in segments:
        for index, ratios in enumerate(score_segment(segment, tokenizer, metrics)):
            columns[index].append(ratios[2])
    return dict(zip(metrics, columns, strict=True))


def score_segment(segment: Segment, tokenizer: Tokenizer, metrics: list[str]) -> list[Ratios]:
    """Compute each of `metrics` against the first reference that maximizes its F1."""
    best_scores = _score_pair(segment.references[0], segment.hypothesis, tokenizer, metrics)
    for reference in segment.references[1:]:
        for index, ratios in enumerate(_score_pair(reference, segment.hypothesis, tokenizer, metrics)):
            if ratios[2] > best_scores[index][2]:
                best_scores[index] = ratios
    return best_scores


def _score_pair(reference: str, hypothesis: str, tokenizer: Tokenizer, metrics: list[str]) -> list[Ratios]:
    """Compute each of `metrics` against one reference."""
    reference_tokens, hypothesis_tokens = tokenizer(reference), tokenizer(hypothesis)
    reference_length, hypothesis_length = len(reference_tokens), len(hypothesis_tokens)
    unigram_count, bigram_count = count_matching_ngrams([reference_tokens], hypothesis_tokens, 2)
    scores = []
    for name in metrics:
        if name == "rouge_1":
            scores.append(_compute_ratios(unigram_count, reference_length, hypothesis_length))
        elif name == "rouge_2":
            scores.append(_compute_ratios(bigram_count, reference_length - 1, hypothesis_length - 1))
        elif name == "rouge_lsum" and ("\n" in reference or "\n" in hypothesis):
            scores.append(_compute_lsum(reference, hypothesis, tokenizer))
        else:  # for single sentences, ROUGE-Lsum equals ROUGE-L
            lcs_length = LCSseq.similarity(reference_tokens, hypothesis_tokens)
            scores.append(_compute_ratios(lcs_length, reference_length, hypothesis_length))
    return scores


def _compute_lsum(reference: str, hypothesis: str, tokenizer: Tokenizer) -> Ratios:
    reference_sentences = [tokenizer(line) for line in reference.split("\n")]
    hypothesis_sentences = [tokenizer(line) for line in hypothesis.split("\n")]
    match_count = count_union_lcs_matches(reference_sentences, hypothesis_sentences)
    return _compute_ratios(match_count, sum(map(len, reference_sentences)), sum(map(len, hypothesis_sentences)))


def _compute_ratios(match_count: int, reference_count: int, hypothesis_count: int) -> Ratios:
    if not match_count:
        return 0.0, 0.0, 0.0
    precision, recall = match_count / hypothesis_count, match_count / reference_count
    return precision, recall, compute_f_measure(precision, recall)
