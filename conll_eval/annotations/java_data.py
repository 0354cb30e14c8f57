"""The data that the Java library saves: one object per datum, in JSON Lines or in an SQLite file."""

from collections.abc import Mapping, Sequence
from typing import Any

from conll_eval.annotations.converters import Converter, Fields


def is_sequence(value: object) -> bool:
    """Return True if `value` is a serialized Java sequence of tags or tokens."""
    return isinstance(value, Mapping) and value.get("@type") == "vs" and isinstance(value.get("seq"), list)


def get_sequence_names(sequence: Mapping[str, Any]) -> list[Any]:
    """Return the name of each item: its "s", prefixed with "p=" if it has a "p". Malformed items are unchanged."""
    return [_get_item_name(item) if isinstance(item, Mapping) and "s" in item else item for item in sequence["seq"]]


def _get_item_name(item: Mapping[str, Any]) -> Any:
    return f"{item['p']}={item['s']}" if item.get("p") else item["s"]


def unwrap_sequences(datum: Mapping[str, Any]) -> dict[str, Any]:
    """Return `datum` with each serialized sequence replaced by a list of names."""
    return {key: get_sequence_names(value) if is_sequence(value) else value for key, value in datum.items()}


def is_from_java(sample: Sequence[Fields]) -> bool:
    """Return True if the records were saved by the Java library."""
    return any(is_sequence(value) for fields in sample for value in fields.values())


def find_java_converter(sample: Sequence[Fields]) -> Converter | None:
    """Return the converter for the Java library's records, if `sample` has such."""
    return _flatten_datum if is_from_java(sample) else None


def _flatten_datum(fields: Fields) -> Fields:
    datum = unwrap_sequences(fields)
    return {"tokens": datum["input"], **datum} if is_sequence(fields.get("input")) else datum
