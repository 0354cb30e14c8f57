"""Key paths such as `choices.0.message.content`, and the keys that flattened records and spans reserve."""

from collections.abc import Mapping
from typing import Any, Final

VALUE_KEY: Final = "value"  # of a record that is not an object, but a list, text or label
EXCLUDED_KEY: Final = "\0left out"  # of a record that no annotator accepted, or of a span, with a description of it
CONVENTION_KEY: Final = "\0convention"  # of a span whose layout has its own offset convention
UNLOCATED_KEY: Final = "\0unlocated"  # of a span that lacks its offsets, with its text
UNANNOTATED_KEY: Final = "\0unannotated"  # of a range in which the annotation is missing

_WILDCARD: Final = "*"


def get_path(value: Any, path: str) -> Any:
    """Return the value at `path`, or None. A number is a list index, and with a `*` the result is a list."""
    if type(value) is dict and "." not in path and path != _WILDCARD:
        return value.get(path)
    return _get_value(value, path.split("."), 0)


def _get_value(value: Any, keys: list[str], start: int) -> Any:
    for index in range(start, len(keys)):
        key = keys[index]
        if key == _WILDCARD:
            return _collect_values(value, keys, index + 1)
        if isinstance(value, (list, tuple)):
            value = value[int(key)] if key.isdecimal() and len(key) < 10 and int(key) < len(value) else None
        elif isinstance(value, dict) or isinstance(value, Mapping):  # noqa: SIM101 (the first is a native check)
            value = value.get(key)
        else:
            return None
    return value


def _collect_values(container: Any, keys: list[str], start: int) -> list[Any] | None:
    if not isinstance(container, (list, tuple, Mapping)):
        return None
    has_wildcard = _WILDCARD in keys[start:]
    values: list[Any] = []
    for item in container.values() if isinstance(container, Mapping) else container:
        value = _get_value(item, keys, start)
        if value is not None:
            values += value if has_wildcard else [value]
    return values
