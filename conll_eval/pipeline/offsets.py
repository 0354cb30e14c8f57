"""Offset units: inferring whether offsets count tokens or characters, and converting tokens to characters."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Final

from conll_eval.core.conventions import Convention
from conll_eval.core.documents import CHARACTERS, TOKENS, Document
from conll_eval.core.entities import sort_entities
from conll_eval.core.token_bounds import UnitEvidence, compute_joined_bounds, find_token_bounds, trim_entity

_SAMPLE_SPAN_COUNT: Final = 100
_MAX_SAMPLE_SIZE: Final = 2000  # documents
_MIN_SPAN_COUNT: Final = 3  # to doubt that the offsets beside a text count its characters


def convert_to_characters(document: Document, other_text: str | None) -> None:
    """Make the offsets of `document` count characters, with no whitespace at an entity's edges.

    Tokens are located in `other_text`. If they differ from it, their text is the tokens joined with spaces.
    """
    if document.unit != TOKENS:
        text = document.text or ""
        document.entities = sort_entities([trim_entity(entity, text) for entity in document.entities])
        return
    tokens, joined_tokens = document.get_tokens() or [], document.get_full_text()
    bounds = None if other_text is None or other_text == joined_tokens else find_token_bounds(other_text, tokens)
    document.text = joined_tokens if bounds is None else other_text
    bounds = bounds or compute_joined_bounds(tokens)
    document.entities = sort_entities([bounds.convert(entity) for entity in document.entities])
    if document.unannotated:
        document.unannotated = [bounds.convert(missing) for missing in document.unannotated]
    document.unit, document.token_starts = CHARACTERS, bounds.starts


def infer_units(documents: Iterator[Document], convention: Convention | None) -> Iterator[Document]:
    """Yield one side's documents, each with the unit of `convention`, of its spans' keys, or that its words imply."""
    sample = []
    span_count = 0
    for document in documents:
        sample.append(document)
        span_count += len(document.entities)
        if span_count >= _SAMPLE_SPAN_COUNT or len(sample) >= _MAX_SAMPLE_SIZE:
            break
    text_unit = _infer_unit_beside_text(
        [document for document in sample if document.unit is None and document.text is not None]
    )
    for document in chain(sample, documents):
        if convention is not None and document.has_written_offsets():
            document.unit = TOKENS if convention.counts_tokens else CHARACTERS
        elif document.unit is None and document.text is not None:
            document.unit = CHARACTERS if text_unit and not document.get_tokens() else text_unit
        elif document.unit is None and document.has_tokens():
            document.unit = TOKENS
        yield document


def _infer_unit_beside_text(documents: list[Document]) -> str | None:
    """Return the unit of offsets that come with a text, and perhaps with tokens, or None if it is ambiguous."""
    evidence = UnitEvidence()
    for document in documents:
        if document.entities:
            text = document.text or ""
            tokens = document.get_tokens() or re.findall(r"\w+|[^\w\s]", text)
            evidence.add(document.entities, len(tokens), find_token_bounds(text, tokens))
    if not any(document.get_tokens() for document in documents):
        return None if evidence.infer_unit() == TOKENS and evidence.span_count >= _MIN_SPAN_COUNT else CHARACTERS
    are_most_out_of_range = 2 * evidence.out_of_range_count > evidence.span_count
    return CHARACTERS if not evidence.span_count or are_most_out_of_range else evidence.infer_unit()
