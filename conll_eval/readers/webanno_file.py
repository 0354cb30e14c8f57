"""WebAnno TSV 3, as INCEpTION exports it: a header of layers, and then one row per token or sub-token."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, Final

from conll_eval.errors import InputError, format_count, quote_value
from conll_eval.io.text_file import enumerate_lines
from conll_eval.readers.base import ReadContext, Reader
from conll_eval.readers.record_fields import Record
from conll_eval.readers.records import open_records
from conll_eval.readers.webanno_header import LabelColumn, parse_header, select_columns
from conll_eval.schema.table_file import TableFile

_MAX_PADDING: Final = 1_000_000  # characters between the sentences of one file, which are restored as spaces
_MAX_TOKEN_GAP: Final = 10_000  # characters between two tokens, which keeps the search for them linear
_OFFSETS: Final = re.compile(r"([0-9]{1,15})-([0-9]{1,15})")
_STACKED_VALUE: Final = re.compile(r"(?:\\.?|[^\\|])+")
_ESCAPE: Final = re.compile(r"\\(.)")
_CONTROL_CHARACTERS: Final = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}

type Span = dict[str, Any]


def detect_format(file: TableFile, context: ReadContext) -> bool:
    """Return True, because the precheck has found the format's first line."""
    return True


def open_reader(file: TableFile, context: ReadContext) -> Reader:
    """Return a reader of the spans in each sentence."""
    return open_files(file.name, [file], context)


def open_files(name: str, files: Iterable[TableFile], context: ReadContext) -> Reader:
    """Return one reader of all `files`. A file declares only the layers that it uses."""
    keys, context = select_columns([column for file in files for column in parse_header(file)[1]], context)
    records = chain.from_iterable(_FileParser(file, keys).read_records() for file in files)
    notes = [f"{name}: no span layer is declared that could hold entities"] if "" in keys else []
    return open_records(name, records, context, notes=notes)


class _FileParser:
    """A record is a sentence, the sentences that one span crosses or, in a directory, the whole file."""

    def __init__(self, file: TableFile, keys: dict[str, str]) -> None:
        self._file = file
        self._keys = keys
        self._width, columns = parse_header(file)
        self._columns: list[LabelColumn] = [column for column in columns if column.name in keys]
        self._empty_cells = "\t_" * (self._width - 3) + "\t"
        self._record: Record | None = None
        self._texts: list[str] = []  # of the record
        self._length = 0  # of `_texts`, in characters
        self._end = 0  # of the previous sentence in the document, in UTF-16 code units
        self._padding_length = 0
        self._token_count = 0
        self._open_spans: dict[str, tuple[Span, int]] = {}  # by column and value, with the number of the last token

    def read_records(self) -> Iterator[Record]:
        """Yield the records."""
        texts: list[str] = []
        rows: list[str] = []
        id: str | None = None
        first_line = 0
        for number, line in chain(enumerate_lines(self._file.read_blocks()), [(0, "")]):
            if line and not line.startswith("#") and not line.isspace():
                first_line = first_line if rows else number
                rows.append(line)
                continue
            if rows:
                if record := self._add_sentence("\n".join(texts), rows, first_line, id):
                    yield record
                texts, rows, id = [], [], None
            if line.startswith("#Text="):
                texts.append(_unescape(line.removeprefix("#Text=")))
            elif line.startswith("#Sentence.id="):
                id = line.partition("=")[2].strip()
            elif line.startswith("#FORMAT=") and self._record is not None:
                hint = "Keep each document in its own file, and pass the files or their directory"
                raise InputError("a second WebAnno document starts here", hint, location=self._locate(number))
        if record := self._end_record():
            yield record

    def _add_sentence(self, text: str, rows: list[str], first_line: int, id: str | None) -> Record | None:
        """Add a sentence to the current record or to a new one. Return the record that this completes, if any."""
        first_row = self._split_row(rows[0], first_line)
        base = self._parse_offsets(first_row, first_line)[0]
        is_joined = self._file.is_member or self._continues_span(rows, first_line)
        completed_record = None if is_joined else self._end_record()
        if self._record is None:
            fields: dict[str, Any] = {key: [] for key in self._keys.values()}
            self._record = Record(first_line, {"sent_id": id, "text": "", **fields}, self._file.name, None, 0)
        if is_joined:
            self._add_padding(base - self._end if base >= self._end else 1, first_line)
        utf16_length = len(text) if text.isascii() else _count_code_units(text)
        if utf16_length != len(text) or not self._add_rows(rows, first_line, text, base, None):
            self._add_rows(rows, first_line, text, base, self._search_bounds(rows, first_line, text))
        self._texts.append(text)
        self._length += len(text)
        self._end = base + utf16_length
        return completed_record

    def _add_padding(self, length: int, line: int) -> None:
        self._padding_length += length
        if self._padding_length > _MAX_PADDING:
            message = f"the offsets leave more than {_MAX_PADDING:,} characters between the sentences"
            raise InputError(message, "Correct them", location=self._locate(line))
        self._texts.append(" " * length)
        self._length += length

    def _end_record(self) -> Record | None:
        record = self._record
        if record is not None:
            record.fields["text"] = "".join(self._texts)
        self._record, self._texts, self._length, self._open_spans = None, [], 0, {}
        return record

    def _continues_span(self, rows: list[str], first_line: int) -> bool:
        """Return True if a span on the previous token is also on the first token of `rows`, or on a part of it."""
        prefix = rows[0].partition("\t")[0]
        for index, row in enumerate(rows):
            if not self._open_spans or (index and not row.startswith(prefix + ".")):
                break
            fields = self._split_row(row, first_line + index)
            for column in self._columns:
                for value in _split_values(fields[column.column_index]):
                    entry = self._open_spans.get(f"{column.name}\t{value}")
                    if entry is not None and entry[1] == self._token_count:
                        return True
        return False

    def _add_rows(
        self, rows: list[str], first_line: int, text: str, base: int, bounds: list[tuple[int, int]] | None
    ) -> bool:
        """Add the spans in `rows`. Without `bounds`, return False instead if their offsets miss a token in `text`."""
        units: list[tuple[list[str], int, int, int, int]] = []
        token_count = self._token_count
        empty_cells, unterminated_cells = self._empty_cells, self._empty_cells[:-1]
        for index, row in enumerate(rows):
            if row.endswith(empty_cells) or row.endswith(unterminated_cells):
                token_count += not _is_sub_token(row)
                continue
            line = first_line + index
            fields = self._split_row(row, line)
            token_count += "." not in fields[0]
            if bounds is None:
                start, end = self._parse_offsets(fields, line)
                start, end = start - base, end - base
                if start < 0 or text[start:end] != fields[2]:
                    return False
            else:
                start, end = bounds[index]
            units.append((fields, self._length + start, self._length + end, token_count, line))
        for fields, start, end, token_number, line in units:
            for column in self._columns:
                for value in _split_values(fields[column.column_index]):
                    self._add_value(column, value, start, end, token_number, line)
        self._token_count = token_count
        return True

    def _add_value(self, column: LabelColumn, value: str, start: int, end: int, token_number: int, line: int) -> None:
        """Start a span, or extend the one that has the same number in brackets."""
        key = f"{column.name}\t{value}"
        has_number = value.endswith("]") and value.rpartition("[")[2][:-1].isdecimal()
        entry = self._open_spans.get(key) if has_number else None
        if entry is None:
            label = value.rpartition("[")[0] if has_number else value
            label = column.layer if label == "*" else _unescape(label)
            span: Span = {"start_char": start, "end_char": end, "label": label}
            assert self._record is not None
            self._record.fields[self._keys[column.name]].append(span)
        elif entry[1] < token_number - 1:
            message = f"the span {quote_value(value)} continues here, but is not on the previous token"
            raise InputError(message, "Give each span its own number", location=self._locate(line))
        else:
            span = entry[0]
            span["start_char"], span["end_char"] = min(span["start_char"], start), max(span["end_char"], end)
        if has_number:
            self._open_spans[key] = span, token_number

    def _search_bounds(self, rows: list[str], first_line: int, text: str) -> list[tuple[int, int]]:
        """Return the character offsets of each row in `text`, which does not depend on the unit of the file's own."""
        bounds: list[tuple[int, int]] = []
        token, token_start, written_start = "", 0, 0
        for line, row in enumerate(rows, first_line):
            fields = self._split_row(row, line)
            written_offset = self._parse_offsets(fields, line)[0]
            is_sub_token = "." in fields[0]
            start = token_start + len(token)
            if is_sub_token:
                prefix = token.encode("utf-16-le", "surrogatepass")[: 2 * max(written_offset - written_start, 0)]
                start = token_start + len(prefix.decode("utf-16-le", "surrogatepass"))
            unit = fields[2]
            start, unit = _find_token(text, unit, start)
            if start < 0 or (is_sub_token and start + len(unit) > token_start + len(token)):
                message = f"the token {quote_value(unit)} is not in the #Text= line of its sentence"
                raise InputError(message, "Export the file again", location=self._locate(line))
            if not is_sub_token:
                token, token_start, written_start = unit, start, written_offset
            bounds.append((start, start + len(unit)))
        return bounds

    def _split_row(self, row: str, line: int) -> list[str]:
        fields = row.split("\t")
        if len(fields) < self._width or (len(fields) > self._width and "".join(fields[self._width :]).strip()):
            count = format_count(len(row.rstrip().split("\t")), "column")
            message = f"this row has {count}, but the header declares {self._width}"
            raise InputError(message, "Give each row the same columns, with tabs", location=self._locate(line))
        return fields

    def _parse_offsets(self, fields: list[str], line: int) -> tuple[int, int]:
        match = _OFFSETS.fullmatch(fields[1])
        if match is None:
            message = f"{quote_value(fields[1])} is not a pair of offsets"
            raise InputError(message, "Write them as in 4-8", location=self._locate(line))
        return int(match.group(1)), int(match.group(2))

    def _locate(self, line: int) -> str:
        return f"{self._file.name}:{line}"


def _is_sub_token(row: str) -> bool:
    """Return True if the row's id is like 1-3.1."""
    return "." in row and "." in row.partition("\t")[0]


def _find_token(text: str, token: str, start: int) -> tuple[int, str]:
    """Return the next index of `token`, or -1, and its text. Some writers escape reserved characters in a token."""
    end = start + _MAX_TOKEN_GAP + len(token)
    matches = [(text.find(spelling, start, end), spelling) for spelling in {token, _unescape(token)}]
    return min([match for match in matches if match[0] >= 0], default=(-1, token))


def _count_code_units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _split_values(cell: str) -> Sequence[str]:
    """Return the stacked values in `cell`."""
    cell = cell.strip(" ")
    if cell in ("_", ""):
        return ()
    return _STACKED_VALUE.findall(cell) if "\\" in cell else cell.split("|")


def _unescape(text: str) -> str:
    if "\\" not in text:
        return text
    return _ESCAPE.sub(lambda match: _CONTROL_CHARACTERS.get(match.group(1), match.group(1)), text)
