"""JSON Lines, and JSON arrays: one sentence or document per object."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, starmap
from typing import Any

from conll_eval.annotations.converters import has_tag_pairs
from conll_eval.annotations.formats import is_single_entity
from conll_eval.annotations.key_paths import VALUE_KEY
from conll_eval.annotations.layouts import SPAN_LAYOUTS
from conll_eval.core.tags import is_plain_tag
from conll_eval.errors import InputError
from conll_eval.io.text_file import Block, TextFile, enumerate_lines
from conll_eval.readers.base import ReadContext, Reader
from conll_eval.readers.json_rewriting import rewrite_json, skip_pattern
from conll_eval.readers.records import Record, build_record, open_records
from conll_eval.schema.table_file import TableFile
lazy from conll_eval.annotations.containers import build_keyed_record, find_container_path

SUFFIXES = (".json", ".jsonl", ".ndjson")
_WHITESPACE_PATTERN = re.compile(r"\s*")


def detect_format(file: TextFile, context: ReadContext | None = None) -> bool:
    """Return True if the suffix or the leading text of `file` indicates JSON."""
    if file.suffix in SUFFIXES:
        return True
    object_start_pattern = r'\{\s*"[^"\n]+"\s*:'
    list_start_pattern = r'\[\s*(?:"[^"\n]*"\s*[,\]]|\[\s*["\[\]{])'
    return file.suffix != ".csv" and bool(
        re.match(rf"\s*(?:(?:\[\s*)?{object_start_pattern}|{list_start_pattern})", file.sample_text)
    )


def open_reader(file: TableFile, context: ReadContext) -> Reader:
    """Return a reader of the tags or spans in `file`."""
    is_array = _is_array(file)
    if not is_array and not _has_json_lines(file):
        return _open_values(file, context)
    records = read_records(file)
    first_records = list(islice(records, 2))
    if is_array and _is_one_document([_get_value(record) for record in first_records]):
        value = list(map(_get_value, chain(first_records, records)))
        return open_records(file.name, iter([build_record(1, value)]), context)
    return open_records(file.name, chain(first_records, records), context, partial(rewrite_json, file, is_array))


def read_records(file: TextFile) -> Iterator[Record]:
    """Return one record per line or per indented value or, if `file` is a JSON array, one per item."""
    if _is_array(file):
        return _read_array(_JsonText(file))
    if _has_json_lines(file):
        return chain.from_iterable(_parse_block(block, file.name) for block in file.read_blocks())
    text = _JsonText(file)
    return (build_record(text.get_line(offset), value) for offset, value in text.parse_values())


def _get_value(record: Record) -> Any:
    return record.fields[VALUE_KEY] if record.fields.keys() == {VALUE_KEY} else record.fields


def _is_one_document(items: list[Any]) -> bool:
    """Return True if the leading `items` of an array are entities, tokens with tags, or a text and its entities."""
    match items:
        case [str(), dict()]:
            return True
        case [dict() as first, *_]:
            return is_single_entity(first) or any(layout.matches(first) for layout in SPAN_LAYOUTS)
    return has_tag_pairs(items) and len(set(map(len, items))) == 1 and not is_plain_tag(items[0][0])


def _open_values(file: TextFile, context: ReadContext) -> Reader:
    """Return a reader of values that span several lines, or of a single one, which may contain the records."""
    text = _JsonText(file)
    values = list(text.parse_values())
    try:
        path = find_container_path(values[0][1]) if len(values) == 1 and isinstance(values[0][1], dict) else None
    except InputError as error:
        raise error.with_location(file.name) from None
    # Lists under unknown keys are the sides of one record, if the file must have both.
    if path is None or (
        not path and len(context.sides) != 1 and not isinstance(next(iter(values[0][1].values())), dict)
    ):
        rewrite = partial(rewrite_json, file, False) if "\n" not in text.text.strip() else None
        records = [build_record(text.get_line(offset), value) for offset, value in values]
        return open_records(file.name, iter(records), context, rewrite)
    start = values.pop()[0]
    for name in path:
        start = next(offset for key, offset, _ in text.parse_members(start) if key == name)
    members = text.parse_members(start)
    return open_records(file.name, starmap(partial(_build_member_record, text), members), context)


def _build_member_record(text: _JsonText, key: str | None, offset: int, value: Any) -> Record:
    return build_record(text.get_line(offset), value if key is None else build_keyed_record(key, value))


def parse_single_record(text: str, name: str) -> Record:
    """Parse `text`, the content of the file `name`, as one JSON value and return it as a record."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise _build_syntax_error(
            error, f"{name}:{getattr(error, 'lineno', 1)}", "Write one document per file"
        ) from None
    is_single_task = isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict) and "data" in value[0]
    return build_record(1, value[0] if is_single_task else value, name)


def _is_array(file: TextFile) -> bool:
    """Return True if `file` is one JSON array, as opposed to JSON Lines with one list per line."""
    start = file.sample_text.lstrip()
    first_line, _, rest = start.partition("\n")
    return start.startswith("[") and not (first_line.rstrip().endswith("]") and rest.lstrip().startswith("["))


def _has_json_lines(file: TextFile) -> bool:
    """Return False if `file` has a single line, or starts with an object that continues on the next line."""
    first_line, _, rest = file.sample_text.strip().partition("\n")
    is_continued = first_line.rstrip().endswith(("{", "[", ",", ":")) or rest.lstrip().startswith((",", "}"))
    return not first_line.startswith("{") or (bool(rest) and not is_continued)


def _parse_block(block: Block, name: str) -> Iterator[Record]:
    decode = json.JSONDecoder().raw_decode
    for number, text in enumerate_lines([block]):
        try:
            value, end = decode(text)
        except ValueError, RecursionError:
            value, end = None, None
        if end == len(text) and type(value) is dict:  # fast path: one object with no surrounding whitespace
            yield Record(number, value)
        elif text.strip():
            yield build_record(number, parse_line(text, name, number))


def parse_line(text: str | bytes, name: str, number: int) -> Any:
    """Parse `text`, which is line `number` of the file `name`, as one JSON value."""
    try:
        return json.loads(text)
    except (ValueError, TypeError, RecursionError) as error:
        raise _build_syntax_error(error, f"{name}:{number}") from None


def _read_array(text: _JsonText) -> Iterator[Record]:
    yield from starmap(partial(_build_member_record, text), text.parse_members(text.text.index("[")))
    if text.text[text.end :].strip():
        location = f"{text.name}:{text.get_line(text.end)}"
        raise InputError("there is extra data after the JSON array", "Write one array per file", location=location)


class _JsonText:
    """The whole text of a file, whose values are parsed one at a time so that each has its line."""

    def __init__(self, file: TextFile) -> None:
        self.name = file.name
        self.text = file.read()
        self.end = 0  # of the last array or object that `parse_members` has completed
        self._decode = json.JSONDecoder().raw_decode
        self._offset, self._line = 0, 1

    def get_line(self, offset: int) -> int:
        """Return the line of `offset`. It is quick if the offsets increase."""
        if offset < self._offset:
            self._offset, self._line = 0, 1
        self._line += self.text.count("\n", self._offset, offset)
        self._offset = offset
        return self._line

    def parse_values(self) -> Iterator[tuple[int, Any]]:
        """Yield the offset and the value of each top-level value."""
        offset = self._skip_whitespace(0)
        while offset < len(self.text):
            value, end = self._parse_value(offset)
            yield offset, value
            offset = end

    def parse_members(self, start: int) -> Iterator[tuple[str | None, int, Any]]:
        """Yield the key, the offset and the value of each member of the array, or the valid object, at `start`."""
        text, key = self.text, None
        closer = "]" if text[start] == "[" else "}"
        offset = self._skip_whitespace(start + 1)
        is_closed = text.startswith(closer, offset)
        while not is_closed:
            if closer == "}":
                key, colon_offset = self._parse_value(offset)
                offset = self._skip_whitespace(colon_offset + 1)
            value, end = self._parse_value(offset)
            yield key, offset, value
            is_closed = text.startswith(closer, end)
            if not is_closed and not text.startswith(",", end):
                message = 'expected "," or "]" after an item of the JSON array'
                raise InputError(
                    message, "Check that the file is not truncated", location=f"{self.name}:{self.get_line(end)}"
                )
            offset = end if is_closed else self._skip_whitespace(end + 1)
        self.end = offset + 1

    def _parse_value(self, offset: int) -> tuple[Any, int]:
        """Return the value at `offset`, and the offset of what follows it."""
        try:
            value, end = self._decode(self.text, offset)
        except (ValueError, RecursionError) as error:
            line = getattr(error, "lineno", None) or self.get_line(offset)
            raise _build_syntax_error(error, f"{self.name}:{line}") from None
        return value, self._skip_whitespace(end)

    def _skip_whitespace(self, offset: int) -> int:
        return skip_pattern(_WHITESPACE_PATTERN, self.text, offset)


def _build_syntax_error(error: Exception, location: str, hint: str = "") -> InputError:
    if not isinstance(error, json.JSONDecodeError):
        return InputError("a value is nested too deeply, or a number is too long", "Remove it", location=location)
    message = f"this is not JSON: {error.msg}"
    if error.msg == "Extra data":
        message = "there is extra data after the first JSON value"
    return InputError(message, hint or "Write one complete object per line, or one array of objects", location=location)
