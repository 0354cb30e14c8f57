"""The choice of a reader for data in memory: tags, ids and logits, spans, or records and responses."""

from collections.abc import Mapping
from functools import reduce
from itertools import starmap
from operator import getitem
from typing import Any

from conll_eval.annotations.spans import get_span_label
from conll_eval.core.tag_parser import TagParser
from conll_eval.core.tags import is_plain_tag
from conll_eval.options import ReadingOptions
from conll_eval.readers.base import ReadContext, Reader
from conll_eval.readers.sentence_lists import is_list_like, materialize
from conll_eval.readers.tag_lists import open_tag_lists
lazy from conll_eval.annotations.containers import build_keyed_record, find_container_path
lazy from conll_eval.annotations.layouts import SPAN_LAYOUTS
lazy from conll_eval.annotations.mentions import parse_mentions
lazy from conll_eval.annotations.span_layouts import parse_span_keys
lazy from conll_eval.readers.records import build_record, open_records
lazy from conll_eval.readers.span_lists import SpanListReader

_TAGS, _SPANS, _RECORDS = "tags", "spans", "records"


def open_data(sides: Mapping[str, Any], parser: TagParser, options: ReadingOptions) -> list[Reader]:
    """Return one reader for all `sides` if they are lists of one kind, and otherwise one for each."""
    sides = {side: materialize(_unwrap_records(data)) for side, data in sides.items()}
    kinds = {
        side: _RECORDS if options.get_format(side) else _detect_kind(data, options) for side, data in sides.items()
    }
    if not options.allow_missing and options.texts is None and options.tokens is None:
        if set(kinds.values()) <= {_SPANS, None}:
            return [SpanListReader(sides, parser, options.offsets)]
        if set(kinds.values()) == {_TAGS}:
            return [open_tag_lists(sides, parser)]
    return [_open_side(sides[side], kinds[side], ReadContext([side], parser, options)) for side in sides]


def _open_side(data: Any, kind: str | None, context: ReadContext) -> Reader:
    if kind == _RECORDS:
        return open_records("", (build_record(line, value) for line, value in enumerate(data, 1)), context)
    sides = dict.fromkeys(context.sides, data)
    if kind == _TAGS:
        return open_tag_lists(sides, context.parser)
    return SpanListReader(sides, context.parser, context.options.offsets)


def _unwrap_records(data: Any) -> Any:
    """Return the records in a mapping that is keyed by their ids or wraps them, and any other `data` unchanged."""
    path = find_container_path(data) if isinstance(data, Mapping) else None
    if path is None:
        return data
    container = reduce(getitem, path, data)
    return list(starmap(build_keyed_record, container.items())) if isinstance(container, Mapping) else container


def _detect_kind(data: Any, options: ReadingOptions) -> str | None:
    """Return the kind of the first item of any sentence, or None if there is no item."""
    if not is_list_like(data):
        return _TAGS  # whose reader reports the error
    for sentence in data:
        if hasattr(sentence, "ents") or hasattr(sentence, "doc") or isinstance(sentence, (set, frozenset)):
            return _SPANS
        if isinstance(sentence, Mapping):
            return _SPANS if get_span_label(sentence) else _RECORDS  # one span, where a list of them should be
        if isinstance(sentence, str):
            return _TAGS if is_plain_tag(sentence.strip().partition(" ")[0]) and "<" not in sentence else _RECORDS
        if not is_list_like(sentence):
            return _SPANS if get_span_label(sentence) else _TAGS
        for item in sentence:
            if isinstance(item, str):  # a tag, or the text in spaCy's training data
                return _RECORDS if type(sentence) in (list, tuple) and isinstance(sentence[-1], Mapping) else _TAGS
            if isinstance(item, (Mapping, list, tuple)) and _needs_flattening(item, options):
                return _RECORDS
            return _SPANS if get_span_label(item) is not None or isinstance(item, Mapping) else _TAGS
    return None


def _needs_flattening(item: Any, options: ReadingOptions) -> bool:
    """Return True for a mention, a token with its tag, or a span whose keys are not our own."""
    if (user_layout := parse_span_keys(options.span_keys)) and user_layout.matches(item):
        return True
    if not isinstance(item, Mapping):
        return len(item) > 1 and all(isinstance(member, str) and not member.isdecimal() for member in item[:2])
    if get_span_label(item) is not None:
        return False
    return any(layout.matches(item) for layout in SPAN_LAYOUTS) or parse_mentions([item]) is not None
