"""Converts a span with the keys of some tool, or with those that `span_keys` names, to our own keys."""

from collections.abc import Mapping, Sequence
from typing import Any, Final, final

from conll_eval.annotations.key_paths import CONVENTION_KEY, UNLOCATED_KEY, get_path
from conll_eval.annotations.spans import CONFIDENCE_KEYS
from conll_eval.errors import InputError, quote_value
from conll_eval.schema.column_names import get_named_side

_MAX_WRAPPER_DEPTH: Final = 3  # objects around a list of spans


@final
class SpanLayout:
    """The key paths of a span's parts, and the convention of its offsets.

    With `has_length`, `end` is the key of the length. A span with null offsets is an error, unless the layout has the
    key `unlocated_text`.
    """

    def __init__(
        self,
        start: str,
        end: str,
        label: str,
        offsets: str | None = None,
        *,
        text: str = "",
        score: str = "",
        has_length: bool = False,
        unlocated_text: str = "",
    ) -> None:
        self.start, self.end, self.label, self.offsets = start, end, label, offsets
        self.text, self.score, self.has_length, self.unlocated_text = text, score, has_length, unlocated_text
        self.is_positional = start.isdecimal()
        self._required_keys = [path.partition(".")[0] for path in (start, end, label)]

    def matches(self, item: Any) -> bool:
        """Return True if `item` is a span in this layout."""
        if self.is_positional:
            return isinstance(item, (list, tuple)) and isinstance(get_path(item, self.label), str)
        if not isinstance(item, dict):
            return False
        for key in self._required_keys:
            if key not in item:
                return False
        return get_path(item, self.label) is not None

    def convert(self, item: Any) -> dict[str, Any]:
        """Return `item`, which `matches`, with our own keys."""
        start, end, label = get_path(item, self.start), get_path(item, self.end), get_path(item, self.label)
        if self.unlocated_text and (start is None or end is None):
            return {UNLOCATED_KEY: str(item.get(self.unlocated_text) or "?"), "label": label}
        if self.has_length and isinstance(start, (int, float)) and isinstance(end, (int, float)):
            end += start
        span = {"start": start, "end": end, "labels" if isinstance(label, list) else "label": label}
        if self.offsets is not None:
            span[CONVENTION_KEY] = self.offsets
        if self.text:
            span["text"] = get_path(item, self.text)
        if self.score:
            span["score"] = get_path(item, self.score)
        if span.get("score") is None and isinstance(item, dict):
            span["score"] = next((item[key] for key in CONFIDENCE_KEYS if key in item), None)
        if isinstance(item, dict) and "answer" in item and "answer" not in self._required_keys:
            span["answer"] = item["answer"]  # Prodigy's, which may reject the span
        return span


def parse_span_keys(span_keys: str | Sequence[str] | None) -> SpanLayout | None:
    """Return the layout that the option `span_keys` describes, or None if it is not set."""
    if span_keys is None:
        return None
    keys = [str(key).strip() for key in (span_keys.split(",") if isinstance(span_keys, str) else span_keys)]
    if len(keys) != 3 or len(set(keys) - {""}) != 3:
        raise InputError(
            f"span_keys must be three different keys, got {quote_value(span_keys)}", "Write START,END,LABEL"
        )
    return SpanLayout(keys[0], keys[1], keys[2], text="" if "text" in keys else "text")


def convert_spans(items: Sequence[Any], layouts: list[SpanLayout]) -> list[Any]:
    """Return `items` with each span that is in one of `layouts` converted."""
    converted = []
    for item in items:
        for layout in layouts:
            if layout.matches(item):
                converted.append(layout.convert(item))
                break
        else:
            converted.append(item)
    return converted


def find_wrapped_spans(value: Any, layout: SpanLayout, depth: int = 0) -> list[Any] | None:
    """Return the spans in `value`, which may be wrapped in objects. If it has only empty lists, there are none.

    Sibling lists are concatenated, unless a key names a side: then `value` is ambiguous and the result is None.
    """
    if isinstance(value, list):
        return value if not value or layout.matches(value[0]) else None
    if not isinstance(value, Mapping) or depth >= _MAX_WRAPPER_DEPTH:
        return None
    members = {key: find_wrapped_spans(member, layout, depth + 1) for key, member in value.items()}
    lists = {key: spans for key, spans in members.items() if spans is not None}
    span_keys = [key for key, spans in lists.items() if spans]
    sides = {get_named_side(str(key)) for key in lists} - {None}
    if not lists or len(sides) > 1 or (len(span_keys) > 1 and any(get_named_side(str(key)) for key in span_keys)):
        return None
    return [span for spans in lists.values() for span in spans]
