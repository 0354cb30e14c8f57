"""Parquet, as the datasets library saves it: one sentence per row, and the names of the tag ids in the metadata."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from conll_eval.errors import InputError, require_extra
from conll_eval.io.streams import read_bytes
from conll_eval.readers.base import ReadContext, Reader
from conll_eval.readers.records import Record, open_records
from conll_eval.schema.table_file import TableFile

with require_extra("parquet"):
    import pyarrow
    import pyarrow.parquet

_BATCH_SIZE = 1000  # rows


def open_reader(file: TableFile, context: ReadContext) -> Reader:
    """Return a reader of `file`. Each row counts as one line."""
    records = (Record(number, row) for number, row in enumerate(_read_rows(file), 1))
    return open_records(file.name, records, context)


def _read_rows(file: TableFile) -> Iterator[dict[str, Any]]:
    data = read_bytes(file.file)
    try:
        table = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        features = _read_features(table.schema_arrow.metadata or {})
        for batch in table.iter_batches(_BATCH_SIZE, use_threads=False):
            for row in batch.to_pylist(maps_as_pydicts="strict"):
                yield _resolve_class_labels(row, features)
    except (pyarrow.ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError(
            f"this Parquet file is truncated or corrupt: {error}", "Write it again", location=file.name
        ) from None


def _read_features(metadata: Mapping[bytes, bytes]) -> Any:
    """Return the description of the columns that the datasets library stores, without those that have no labels."""
    try:
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
        return {key: feature for key, feature in features.items() if '"names"' in json.dumps(feature)}
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        return {}  # the ids stay unresolved, and the later error asks for id2label


def _resolve_class_labels(value: Any, feature: Any) -> Any:
    """Return `value` with the name for each id of a `ClassLabel`, which may be nested in lists and objects."""
    if isinstance(feature, list) and feature:
        return _resolve_class_labels(value, feature[0])
    if not isinstance(feature, dict):
        return value
    if "feature" in feature and not (isinstance(value, dict) and "feature" in value):  # a `List` or a `Sequence`
        return _resolve_class_labels(value, feature["feature"])
    if isinstance(value, list):
        return [_resolve_class_labels(item, feature) for item in value]
    if isinstance(value, dict):
        return {key: _resolve_class_labels(member, feature.get(key)) for key, member in value.items()}
    names = feature.get("names")
    return names[value] if isinstance(names, list) and type(value) is int and 0 <= value < len(names) else value
