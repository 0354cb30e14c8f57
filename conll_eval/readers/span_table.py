"""A table with one span per row: a document id, two offsets and a label. The rows of a document may be anywhere."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, Final

from conll_eval.errors import InputError, format_count, quote_value
from conll_eval.io.splitting import trim_fields
from conll_eval.io.text_file import MAX_FILE_LENGTH
from conll_eval.readers.base import ReadContext, Reader
from conll_eval.readers.record_fields import Record
from conll_eval.readers.records import open_records
from conll_eval.readers.span_columns import SpanColumns, find_offset_header, has_unnamed_offsets
from conll_eval.schema.table_file import TableFile

_MAX_DIGIT_COUNT: Final = 20


def detect_format(file: TableFile, context: ReadContext) -> bool:
    """Return True if the table has a pair of offsets in each row, and no column of tags."""
    return find_offset_header(file, context) is not None or has_unnamed_offsets(file, context)


def open_reader(file: TableFile, context: ReadContext) -> Reader:
    """Return a reader of the documents that have a row."""
    reader = open_files(file.name, [file], context)
    reader.is_sparse = True
    return reader


def open_files(name: str, files: Iterable[TableFile], context: ReadContext) -> Reader:
    """Return one reader of the documents in all `files`."""
    tables = ((file, SpanColumns(file, context)) for file in files)
    first_table = next(tables)
    records = chain.from_iterable(_read_records(*table) for table in chain([first_table], tables))
    options = context.options._replace(span_keys=None, id_column=None, **first_table[1].options)
    return open_records(name, records, context._replace(options=options))


def _read_records(file: TableFile, columns: SpanColumns) -> Iterator[Record]:
    file.max_length = file.max_length or MAX_FILE_LENGTH
    name = file.name
    width: int = columns.width
    first_line: int = columns.first_line
    names: list[str] = columns.names
    id_indices: list[int] = columns.id_indices
    labels: list[tuple[str, int]] = list(columns.labels.items())
    text_index: int | None = columns.document_text_index
    records = {"": _build_record(name, first_line, "", labels)} if file.is_member else {}
    parser = _SpanParser(name, columns)
    for line in file.read_lines():
        number: int = line.number
        fields: list[str] = line.fields
        if number < first_line or fields == names:  # concatenated tables repeat their header
            continue
        if len(fields) != width and len(trim_fields(fields, width)) != width:
            if fields[0].startswith("#"):
                continue
            message = f"this row has {format_count(len(fields), 'column')}, but the table has {width}"
            raise InputError(message, "Give each row the same columns", location=f"{name}:{number}")
        id = " ".join([fields[index].strip() for index in id_indices])
        if id_indices and not id.strip():
            raise InputError("this row has no document id", "Repeat the id in each row", location=f"{name}:{number}")
        record = records.get(id)
        if record is None:
            record = records[id] = _build_record(name, number, id, labels)
        if text_index is not None and record.fields.setdefault("text", fields[text_index]) != fields[text_index]:
            message = f"this row has the document id of line {record.line}, but another text"
            raise InputError(message, "Give each text its own id", location=f"{name}:{number}")
        for key, index in labels:
            if span := parser.parse(fields, fields[index].strip(), number, len(labels) > 1):
                record.fields[key].append(span)
    yield from records.values()


def _build_record(name: str, line: int, id: str, labels: list[tuple[str, int]]) -> Record:
    fields: dict[str, Any] = {key: [] for key, _ in labels}
    fields["id"] = id
    return Record(line, fields, name)


class _SpanParser:
    def __init__(self, name: str, columns: SpanColumns) -> None:
        self._name = name
        self._start_index: int = columns.start_index
        self._end_index: int = columns.end_index
        self._start_key: str = columns.offset_keys[0]
        self._end_key: str = columns.offset_keys[1]
        self._text_index: int | None = columns.span_text_index
        self._score_index: int | None = columns.score_index

    def parse(self, fields: list[str], label: str, line: int, is_label_optional: bool) -> dict[str, Any] | None:
        """Return the row's span, or None if the row only lists its document or has no span in this label column."""
        start, end = fields[self._start_index], fields[self._end_index]
        if not label and (is_label_optional or not (start + end).strip()):
            return None
        start_offset, end_offset = _parse_offset(start), _parse_offset(end)
        if not label or not 0 <= start_offset <= end_offset:
            message = (
                f"the start {quote_value(start)}, end {quote_value(end)} and label {quote_value(label)} are no span"
            )
            hint = "Give each row two ascending integers and a label"
            raise InputError(message, hint, location=f"{self._name}:{line}")
        span = {self._start_key: start_offset, self._end_key: end_offset, "label": label}
        if self._text_index is not None and fields[self._text_index]:
            span["text"] = fields[self._text_index]
        if self._score_index is not None:
            span["score"] = _parse_number(fields[self._score_index])
        return span


def _parse_offset(cell: str) -> int:
    """Return the integer in `cell`, or -1. pandas writes 12.0 if the column has an empty cell."""
    if cell.isdecimal() and len(cell) < _MAX_DIGIT_COUNT:
        return int(cell)
    number = None if "," in cell else _parse_number(cell)
    return int(number) if number is not None and number.is_integer() else -1


def _parse_number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None
