"""Detection of the annotation format of a record field: span objects, inline markup or mention lists."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from conll_eval.annotations.spans import get_span_label
from conll_eval.core.documents import NAMES
from conll_eval.core.tags import is_plain_tag
from conll_eval.schema import column_names
from conll_eval.schema.cells import is_list, split_cell
lazy from conll_eval.annotations import inline_markup
lazy from conll_eval.annotations.mentions import Mention, extract_values, get_label, parse_mentions, select_mentions

SPANS, INLINE_MARKUP = "spans", "marks"
AMBIGUOUS = "marks or names"


class AnnotationFormat(NamedTuple):
    """The format of the entities in a field, as inferred from its sampled values."""

    name: str  # "spans", "marks" (inline markup), "names" (mention lists) or AMBIGUOUS
    labels: Sequence[str]
    syntax: str = ""  # of the inline markup
    is_clear: bool = True  # if False, the field is a candidate only if there are too few others


def detect_annotation_format(key: str, values: Sequence[Any]) -> AnnotationFormat | None:
    """Return the format of the field `key` with these `values`, or None if it contains tags or no entities."""
    texts = [value for value in values if isinstance(value, str)]
    if 2 * len(texts) > len(values):
        return _detect_text_format(key, texts)
    items = [item for value in values if isinstance(value, (list, tuple)) for item in value]
    if items and isinstance(items[0], (Mapping, list, tuple)):
        return _detect_item_format(key, items)
    objects = [value for value in values if isinstance(value, Mapping)]
    if objects and (column_names.is_annotation_name(key) or column_names.is_response_name(key)):
        mention_lists = [mentions for mentions in map(parse_mentions, objects) if mentions is not None]
        labels = _get_labels(mention_lists)
        return AnnotationFormat(NAMES, labels, is_clear=bool(labels)) if mention_lists else None
    return None


def is_single_entity(fields: Mapping[Any, Any]) -> bool:
    """Return True if `fields` describe one span or mention, and not a record that contains them."""
    if any(isinstance(value, (list, dict)) or "<" in str(value) for value in fields.values()):
        return False
    has_responses = any(column_names.is_response_name(str(name)) for name in fields)
    return not has_responses and _detect_item_format("", [fields]) is not None


def _get_labels(mention_lists: Sequence[Sequence[Mention]]) -> list[str]:
    return [get_label(mention) for mentions in mention_lists for mention in mentions]


def _detect_item_format(key: str, items: Sequence[Any]) -> AnnotationFormat | None:
    if labels := [label for label in map(get_span_label, items) if label is not None]:
        return AnnotationFormat(SPANS, labels)
    labels = _get_labels([parse_mentions([item]) or [] for item in items])
    if labels and set(labels) != {"text"}:  # the type of a content block in a chat message
        return AnnotationFormat(NAMES, labels)
    return (
        AnnotationFormat(SPANS, ["?"]) if column_names.is_generic_name(key) or column_names.is_side_name(key) else None
    )


def _detect_text_format(key: str, texts: Sequence[str]) -> AnnotationFormat | None:
    """Return the format of responses. Prose may contain some markup by chance, and a prompt contains examples."""
    is_response = column_names.is_response_name(key)
    candidate_texts = [
        text for text in texts if any(marker in text for marker in ("<", "](", "{", "[]", "[[", "[(", "]\n"))
    ]
    if column_names.is_prompt_name(key) or not (candidate_texts or is_response):
        return None
    spans = [item for text in candidate_texts if is_list(text) for item in split_cell(text)]
    if spans and all(get_span_label(item) is not None for item in spans):
        return None  # these are lists in cells
    answers = (select_mentions(extract_values(text)) for text in candidate_texts)
    mention_lists = [mentions for mentions in answers if mentions is not None]
    mention_list_count = sum(map(bool, mention_lists))
    syntaxes = Counter(filter(None, map(inline_markup.detect_syntax, candidate_texts)))
    minority_count, majority_count = sorted([mention_list_count, syntaxes.total()])
    is_clear = (
        majority_count > 0 and (is_response or 5 * majority_count > len(texts)) and not column_names.is_token_name(key)
    )
    if 4 * minority_count > majority_count:
        return AnnotationFormat(AMBIGUOUS, [], max(syntaxes, key=syntaxes.__getitem__), is_clear)
    if mention_list_count > syntaxes.total() or (
        mention_lists and is_response and not syntaxes and not all(map(is_list, texts))
    ):
        return AnnotationFormat(NAMES, _get_labels(mention_lists), is_clear=is_clear)
    if not syntaxes:
        return (
            AnnotationFormat(INLINE_MARKUP, [], is_clear=False)
            if is_response and not all(map(is_plain_tag, texts))
            else None
        )
    syntax = max(syntaxes, key=syntaxes.__getitem__)
    labels = [
        span.label for text in candidate_texts for span in inline_markup.parse_markup(text, syntax).get_closed_spans()
    ]
    return AnnotationFormat(INLINE_MARKUP, labels, syntax, is_clear)
