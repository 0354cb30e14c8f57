"""One JSON object that holds many records: keyed by their ids, or as a list under some wrapper keys."""

from collections.abc import Mapping
from typing import Any

from conll_eval.annotations.converters import has_tag_pairs
from conll_eval.annotations.flattening import find_layout
from conll_eval.annotations.formats import detect_annotation_format
from conll_eval.annotations.key_paths import VALUE_KEY
from conll_eval.annotations.layouts import SPAN_LAYOUTS
from conll_eval.annotations.mentions import parse_mentions
from conll_eval.annotations.spans import get_span_label
from conll_eval.core.tags import is_plain_tag
from conll_eval.errors import InputError, format_values
from conll_eval.schema import column_names

_MAX_WRAPPER_DEPTH = 3
_SAMPLE_SIZE = 1000  # members


def find_container_path(value: Any, depth: int = 0) -> list[Any] | None:
    """Return the keys that lead to the records in `value`, or None if it is one record itself."""
    if isinstance(value, list):
        return [] if any(map(_is_record, value[:_SAMPLE_SIZE])) and not _has_entities(value) else None
    if not isinstance(value, Mapping) or depth > _MAX_WRAPPER_DEPTH or _has_record_keys(value):
        return None
    paths = []
    for key, member in value.items() if len(value) <= _SAMPLE_SIZE else ():
        if not column_names.is_error_name(str(key)) and (path := find_container_path(member, depth + 1)) is not None:
            paths.append([key, *path])
    if len(paths) > 1:
        message = f"this object has lists of records under {format_values([path[0] for path in paths])}"
        raise InputError(message, "Write the records to be scored to a file of their own")
    return paths[0] if paths else [] if _is_keyed_by_id(value) else None


def build_keyed_record(id: Any, value: Any) -> dict[Any, Any]:
    """Return the fields of the record that an object has under `id`."""
    return {**value, "id": id} if isinstance(value, Mapping) else {"id": id, VALUE_KEY: value}


def _has_record_keys(value: Mapping[Any, Any]) -> bool:
    """Return True if `value` has a text or tokens, or the markers of a known layout."""
    layout, _ = find_layout([value])
    has_words = any(
        (column_names.is_token_name(str(key)) or key in ("sentence", "data")) and _is_words(key, member)
        for key, member in value.items()
    )
    return has_words or bool(layout and layout.markers)


def _is_words(key: object, value: object) -> bool:
    if key == "data":  # a task from Label Studio
        return (
            isinstance(value, Mapping)
            and bool(value)
            and all(not isinstance(item, (list, dict)) for item in value.values())
        )
    return isinstance(value, str) or (isinstance(value, list) and bool(value) and isinstance(value[0], str))


def _is_record(item: Any) -> bool:
    """Return True if the list item `item` is a whole document."""
    if isinstance(item, Mapping):
        return any(isinstance(member, (list, Mapping)) or _is_response(member) for member in item.values())
    is_pair = isinstance(item, list) and len(item) == 2 and isinstance(item[0], str) and isinstance(item[1], Mapping)
    return is_pair or _is_response(item) or _has_entities(item)


def _is_response(value: Any) -> bool:
    format = detect_annotation_format("output", [value]) if isinstance(value, str) else None
    return format is not None and format.is_clear


def _has_entities(value: Any) -> bool:
    """Return True if `value` is a non-empty list of one document's tags, spans or labeled mentions."""
    if not isinstance(value, (list, tuple)) or not value:
        return False
    first = value[0]
    if isinstance(first, str):
        return is_plain_tag(first)
    if (
        get_span_label(first) is not None
        or has_tag_pairs(value)
        or any(layout.matches(first) for layout in SPAN_LAYOUTS)
    ):
        return True
    is_flat = not isinstance(first, Mapping) or not any(
        isinstance(member, (list, Mapping)) for member in first.values()
    )
    return (
        is_flat
        and not any(map(_is_response, first.values() if isinstance(first, Mapping) else ()))
        and (
            bool(parse_mentions([first]))
            or (isinstance(first, Mapping) and any(type(member) is int for member in first.values()))
        )
    )


def _is_keyed_by_id(value: Mapping[Any, Any]) -> bool:
    names = [str(key) for key in value if not any(map(str.isdigit, str(key)))]
    if any(column_names.is_generic_name(name) or column_names.is_response_name(name) or name == "id" for name in names):
        return False
    members = list(value.values())
    has_documents = any(
        isinstance(member, Mapping) or _is_response(member) or _has_entities(member) for member in members
    )
    return has_documents or (bool(value) and not names and not any(members))
