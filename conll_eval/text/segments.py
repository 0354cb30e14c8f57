"""Validation of in-memory references and hypotheses, and their conversion to segments."""

import re
from collections.abc import Iterable, Sequence, Set
from typing import Any, NamedTuple

from conll_eval.errors import InputError, quote_value
from conll_eval.readers.sentence_lists import build_list_error, is_list_like
from conll_eval.text.tokenizers import tokenize_unicode

type Reference = str | Iterable[str | None]  # one text or several; None is a missing reference
type References = Iterable[Reference]  # one item per segment

_MAX_SINGLE_WORD_REFERENCE_COUNT = 4


class Segment(NamedTuple):
    """A hypothesis and its references."""

    references: list[str]
    hypothesis: str


def build_segments(references: References, hypotheses: Iterable[str]) -> list[Segment]:
    """Pair `references` with `hypotheses`. Raise `InputError` unless they are equally long sequences of texts."""
    for name, value in (("the references argument", references), ("the hypotheses argument", hypotheses)):
        if not is_list_like(value):
            raise build_list_error(name, value, "Pass a list with one item per segment")
    references, hypotheses = list(references), list(hypotheses)
    if len(references) != len(hypotheses) or not hypotheses:
        message = (
            "references and hypotheses must have the same nonzero length, "
            f"got {len(references):,} and {len(hypotheses):,}"
        )
        raise InputError(message, "Pass one item per segment; an item of references may be a list")
    segments = list(map(_validate_segment, references, hypotheses, range(len(hypotheses))))
    _reject_tokenized_references(references, segments)
    return segments


def build_segment(reference: Reference, hypothesis: str) -> Segment:
    """Return the result of `build_segments` for a single pair."""
    if isinstance(reference, str):
        return _validate_segment(reference, hypothesis, 0)
    return build_segments([reference], [hypothesis])[0]


def _validate_segment(reference: Reference, hypothesis: str, index: int) -> Segment:
    if isinstance(reference, str) and isinstance(hypothesis, str):
        return Segment([reference], hypothesis)
    is_collection = is_list_like(reference) or isinstance(reference, Set)
    texts: list[Any] = [text for text in (reference if is_collection else [reference]) if text is not None]
    if not texts or not all(isinstance(text, str) for text in (*texts, hypothesis)):
        message = f"the reference and the hypothesis must be strings, got {quote_value((reference, hypothesis))}"
        hint = "Pass the hypothesis and at least one reference, each as one string"
        raise InputError(message, hint, location=f"segment {index}")
    return Segment(sorted(texts) if isinstance(reference, Set) else texts, hypothesis)


def _reject_tokenized_references(references: Sequence[Reference], segments: Sequence[Segment]) -> None:
    """Raise `InputError` if at least half of `references` resemble token lists. A set is unordered, so never does."""
    indices = [
        index
        for index, segment in enumerate(segments)
        if len(segment.references) > 1 and not isinstance(references[index], Set) and _resembles_token_list(segment)
    ]
    if 2 * len(indices) >= len(segments):
        example = quote_value(segments[indices[0]].references)
        message = f"{example} is ambiguous: it may be the tokens of one reference, or several references"
        hint = "Pass one reference as one string. If each word is a separate reference, pass them as a set"
        raise InputError(message, hint, location=f"segment {indices[0]}")


def _resembles_token_list(segment: Segment) -> bool:
    """Return True if the references have no whitespace, and are many single words or under half the hypothesis."""
    texts = list(filter(None, segment.references))
    if len(texts) < 2 or any(re.search(r"\s", text) for text in texts):
        return False
    max_length = max(len(tokenize_unicode(text)) for text in texts)
    are_many_words = max_length == 1 and len(texts) > _MAX_SINGLE_WORD_REFERENCE_COUNT
    return are_many_words or len(tokenize_unicode(segment.hypothesis)) >= 2 * max_length
