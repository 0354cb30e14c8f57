"""BERTScore (Zhang, Kishore, Wu, Weinberger and Artzi, 2020), as bert-score computes it without idf or rescaling."""

import math
import warnings
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from itertools import batched

from conll_eval.core.counts import Average
from conll_eval.core.ratios import compute_f_measure
from conll_eval.errors import InputError, format_count, quote_value
from conll_eval.io.progress import Progress
from conll_eval.text.segments import References, Segment, build_segments
lazy from conll_eval.text.encoder import EncodedText, Encoder

DEFAULT_MODEL = "roberta-large"

_BATCH_CHARACTER_COUNT = 300_000  # approximate; limits the embeddings that are in memory at once
# layers.txt lists the models of these namespaces without the prefix.
_HUB_NAMESPACES = ("FacebookAI/", "google-bert/", "distilbert/", "xlnet/", "albert/", "google-t5/")


def bertscores(
    references: References, hypotheses: Iterable[str], model_name: str = DEFAULT_MODEL, layer: int | None = None
) -> list[Average]:
    """Compute the BERTScore of each segment. It needs the `bertscore` extra, and warns if it truncates a text.

    Args:
        references: For each segment, one text or several. With several, each measure is the maximum over them.
        hypotheses: The texts to score.
        model_name: A model on Hugging Face, or a directory.
        layer: The layer whose embeddings are compared. Defaults to bert-score's tuned layer for the model.

    Returns:
        Each segment's precision, recall and f1.

    Raises:
        InputError: If the two lengths differ, or the model cannot be loaded or has no tuned layer.
        ImportError: If the extra is not installed.
    """
    scores, notes = compute_bertscores(build_segments(references, hypotheses), model_name, layer)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return scores


def corpus_bertscore(
    references: References, hypotheses: Iterable[str], model_name: str = DEFAULT_MODEL, layer: int | None = None
) -> float:
    """Compute the BERTScore of a corpus. It needs the `bertscore` extra, and warns if it truncates a text.

    Args:
        references: For each segment, one text or several.
        hypotheses: The texts to score.
        model_name: A model on Hugging Face, or a directory.
        layer: The layer whose embeddings are compared. Defaults to bert-score's tuned layer for the model.

    Returns:
        The mean F1.

    Raises:
        InputError: If the two lengths differ, or the model cannot be loaded or has no tuned layer.
        ImportError: If the extra is not installed.
    """
    scores = bertscores(references, hypotheses, model_name, layer)
    return math.fsum(score.f1 for score in scores) / len(scores)


def compute_bertscores(
    segments: Sequence[Segment], model_name: str, layer: int | None
) -> tuple[list[Average], list[str]]:
    """Return the score of each segment, and a note if any text was truncated."""
    encoder = _load_encoder(model_name, resolve_layer(model_name, layer))
    segments = [Segment(list(map(str.strip, references)), hypothesis.strip()) for references, hypothesis in segments]
    character_count = sum(len(text) for references, hypothesis in segments for text in (*references, hypothesis))
    batch_size = max(1, _BATCH_CHARACTER_COUNT * len(segments) // (1 + character_count))
    scores: list[Average] = []
    truncated_count = 0
    with Progress() as progress:
        for batch in batched(segments, batch_size, strict=False):
            all_texts = (text for references, hypothesis in batch for text in (hypothesis, *references))
            texts = list(dict.fromkeys(filter(None, all_texts)))
            encoded: dict[str, EncodedText] = {}
            if texts:
                ids, batch_truncated_count = encoder.tokenize_texts(texts)
                truncated_count += batch_truncated_count
                for index, encoded_text in encoder.encode_texts(ids):
                    encoded[texts[index]] = encoded_text
                    completed_count = len(scores) + len(batch) * len(encoded) / len(texts)
                    progress.show(f"BERTScore: {completed_count / len(segments):.0%}")
            scores += [_score_segment(segment, encoded) for segment in batch]
    truncated_texts = format_count(truncated_count, "text")
    note = f"BERTScore truncated {truncated_texts} to the {encoder.max_length} tokens of {model_name}"
    return scores, [note] if truncated_count else []


@cache
def _load_encoder(model_name: str, layer: int) -> Encoder:
    return Encoder(model_name, layer)


@cache
def resolve_layer(model_name: str, layer: int | None = None) -> int:
    """Return `layer` or, if it is None, bert-score's tuned layer for the model."""
    if layer is not None:
        return layer
    namespace = next((namespace for namespace in _HUB_NAMESPACES if model_name.startswith(namespace)), "")
    for line in files("conll_eval.text").joinpath("layers.txt").read_text("utf-8").splitlines():
        number, *model_names = line.split()
        if number != "#" and model_name.removeprefix(namespace) in model_names:
            return int(number)
    raise InputError(f"there is no tuned layer for the model {quote_value(model_name)}", "To choose one", layer="N")


def _score_segment(segment: Segment, encoded: dict[str, EncodedText]) -> Average:
    """Return the maximum precision, recall and F1 over the references, each maximized independently."""
    scores = [_match_greedily(encoded.get(text), encoded.get(segment.hypothesis)) for text in segment.references]
    return Average(*(max(values) for values in zip(*scores, strict=True)))


def _match_greedily(reference: EncodedText | None, hypothesis: EncodedText | None) -> Average:
    """Score each non-special token by its most similar token in the other text, which may be a special token."""
    if not (reference and hypothesis and reference.word_indices and hypothesis.word_indices):
        return Average(0.0, 0.0, 0.0)
    similarity = hypothesis.embeddings @ reference.embeddings.T
    precision = min(1.0, similarity.amax(dim=1)[hypothesis.word_indices].mean().item())
    recall = min(1.0, similarity.amax(dim=0)[reference.word_indices].mean().item())
    return Average(precision, recall, compute_f_measure(precision, recall))
