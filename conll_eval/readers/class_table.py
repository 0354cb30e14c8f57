"""A classification file, with one item per row or JSON record, as a table."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from conll_eval.annotations.java_data import get_sequence_names, is_sequence
from conll_eval.errors import InputError, format_values, quote_value
from conll_eval.io.splitting import Line, find_width
from conll_eval.io.streams import File
from conll_eval.options import ReadingOptions
from conll_eval.readers import json_file, unsupported
from conll_eval.readers.registry import SQLITE_MAGIC
from conll_eval.schema.header import ClassValues, find_class_indices, find_named_header, find_table, is_rule
from conll_eval.schema.sample import Column, Key, Sample
from conll_eval.schema.table_file import TableFile
lazy from conll_eval.readers import sqlite_file
lazy from conll_eval.readers.records import Record

_KEY_SAMPLE_SIZE = 100  # records


class ClassTable(NamedTuple):
    """A complete file. Its `sample` has all the rows."""

    sample: Sample
    lines: Sequence[int]  # the line number of each row
    notes: Sequence[str] = ()
    has_header: bool = True  # or JSON keys; if False, the first row may still be an undetected header
    splits_at_spaces: bool = False
    errors: Mapping[Key, InputError] = (
        frozendict()
    )  # for each JSON key, the error for its first value that is not a label

    def format_location(self, row: int) -> str:
        """Return the file and line of the row at index `row`."""
        return f"{self.sample.name}:{self.lines[row]}"


def read_table(file: File, sides: Sequence[str], options: ReadingOptions) -> ClassTable:
    """Read a column, CSV or JSON file that contains `sides`."""
    input_file = TableFile(file, options.encoding, options.delimiter)
    if input_file.sample_text.startswith(SQLITE_MAGIC):
        records = sqlite_file.read_records(input_file)
    else:
        unsupported.reject_binary_file(input_file)
        if not json_file.detect_format(input_file):
            return _read_delimited(input_file, sides, options)
        records = json_file.read_records(input_file)
    items = [item for record in records for item in _split_java_datum(record, input_file.name, options)]
    return _tabulate_records(input_file.name, items)


def _split_java_datum(record: Record, name: str, options: ReadingOptions) -> list[Record]:
    """Return the items of a datum that Java has saved: one for each token if its output is a sequence.

    Any other record is one item.
    """
    fields: dict[str, Any] = {key: _get_variable_name(value) for key, value in record.fields.items()}
    label_keys = {"output", options.gold_column, options.predicted_column}
    if not any(is_sequence(value) and key in label_keys for key, value in fields.items()):
        return [Record(record.line, fields)]
    sequences = {key: get_sequence_names(value) for key, value in fields.items() if is_sequence(value)}
    if len(set(map(len, sequences.values()))) > 1:
        message = f"the sequences {format_values(list(sequences))} differ in length"
        raise InputError(message, "Give each token one item in each", location=f"{name}:{record.line}")
    rows = zip(*sequences.values(), strict=True)
    return [Record(record.line, dict(zip(sequences, row, strict=True))) for row in rows]


def _get_variable_name(value: object) -> object:
    """Return the name of a serialized Java variable, which is how a class is saved. Any other value is unchanged."""
    return get_sequence_names({"seq": [value]})[0] if isinstance(value, dict) and value.get("@type") == "v" else value


def _build_no_labels_error(name: str) -> InputError:
    return InputError("there are no labels in this file", "Check that it is not truncated", location=name)


def _tabulate_records(name: str, records: Sequence[Record]) -> ClassTable:
    if not records:
        raise _build_no_labels_error(name)
    columns = []
    errors: dict[Key, InputError] = {}
    for key in dict.fromkeys(key for record in records[:_KEY_SAMPLE_SIZE] for key in record.fields):
        values = [_parse_label(record.fields.get(key)) for record in records]
        columns.append(Column(key, key, [value or "" for value in values]))
        if None in values:
            errors[key] = _build_label_error(name, records[values.index(None)], key)
    if not columns:
        raise _build_no_labels_error(name)
    sample = Sample(name, records[0].line, columns, is_ordered=False)
    return ClassTable(sample, [record.line for record in records], errors=errors)


def _parse_label(value: object) -> str | None:
    """Return a JSON value as a label, or None if it is not a string or a finite number."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return json.dumps(value)
    return None


def _build_label_error(name: str, record: Record, key: str) -> InputError:
    location = f"{name}:{record.line}"
    if key not in record.fields:
        return InputError(
            f"there is no key {quote_value(key)}", f"It has {format_values(list(record.fields))}", location=location
        )
    serialized = quote_value(json.dumps(record.fields[key]))[1:-1]
    return InputError(
        f"the key {quote_value(key)} has {serialized}, which is not a class",
        "Give each item a class",
        location=location,
    )


def _read_delimited(file: TableFile, sides: Sequence[str], options: ReadingOptions) -> ClassTable:
    lines = [Line(line.number, [field.strip() for field in line.fields], line.text) for line in file.read_lines()]
    lines = [line for line in lines if any(line.fields)]  # a form feed, for example, is blank only after stripping
    if not lines:
        raise _build_no_labels_error(file.name)
    width, typical_row = find_width(lines, lines)
    header = find_named_header(file.name, lines, sides, options)
    table = find_table(file, lines, width, ClassValues(width), header)
    body = lines[len(table.preamble) :]
    if not body:
        raise _build_no_labels_error(file.name)

    splits_at_spaces = file.splitter.splits_at_spaces(typical_row)
    hint, hint_options = _get_width_hint(body, splits_at_spaces)
    rows = [line.fields for line in table.read_rows(body, "most have", hint, **hint_options)]
    sample = table.build_sample(rows, find_class_indices(rows))
    notes = []
    if table.preamble and not header:
        header_number = max(line.number for line in table.preamble if not is_rule(line))
        notes.append(f"{file.name}: read line {header_number} as a header")
    return ClassTable(sample, [line.number for line in body], notes, bool(table.preamble), splits_at_spaces)


def _get_width_hint(lines: Sequence[Line], splits_at_spaces: bool) -> tuple[str, dict[str, str]]:
    """Return the hint and its options for a row of the wrong width."""
    if not splits_at_spaces:
        return "Give each row the same columns", {}
    if len({line.text for line in lines}) < len(lines):  # some lines repeat, so each may be a single label
        return "If a label contains spaces", {"delimiter": r"\t"}
    return "If a label or a text contains spaces, put tabs between the columns", {}
