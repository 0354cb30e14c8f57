"""From the lines of a column file to sentences. This loop sees every byte of the file."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from conll_eval.core.documents import TOKENS, Document
from conll_eval.core.tags import Tag
from conll_eval.core.token_rows import RowLayout, TokenRows, decode_text, encode_text
from conll_eval.core.vocabulary import SideVocabulary
from conll_eval.readers.tag_documents import TagDocumentBuilder

_NEWLINE: Final = 10
_SPACE: Final = 32
_LETTER_O: Final = 79
_CACHE_SIZE: Final = 1024  # a power of two


@final
class _CachedCell:
    def __init__(self, data: bytes, tag: Tag) -> None:
        self.data: Final = data
        self.tag: Final = tag


@final
class _StoredTag:
    def __init__(self, tag: Tag) -> None:
        self.row_index: i64 = 0
        self.tag = tag


@final
class TagColumn:
    """One column of tags, with those of the current sentence. `clean_cell` takes a cell to its tag's text.

    Most tags are O, so only the others are stored.
    """

    def __init__(self, index: int, vocabulary: SideVocabulary, clean_cell: Callable[[str], str]) -> None:
        self.index: Final = index
        self._vocabulary: Final = vocabulary
        self._clean_cell: Final = clean_cell
        # A direct-mapped cache, which finds a cell's tag without allocating a string.
        self._cache: Final = [_CachedCell(b"O", vocabulary.outside)] * _CACHE_SIZE
        self._stored: Final[list[_StoredTag]] = []  # reused, so only the first `_stored_count` are current
        self._stored_count: i64 = 0

    def read_cell(self, row_index: i64, data: bytes, start: i64, end: i64) -> None:
        """Store the tag in the cell `data[start:end]`."""
        slot: i64 = 0
        index = start
        while index < end:
            slot = (33 * slot + data[index]) & (_CACHE_SIZE - 1)
            index += 1
        cell = self._cache[slot]
        if not _is_slice_equal(cell.data, data, start, end):
            tag = self._vocabulary.get_tag(self._clean_cell(decode_text(data[start:end])))
            cell = self._cache[slot] = _CachedCell(data[start:end], tag)
        if self._stored_count == len(self._stored):
            self._stored.append(_StoredTag(cell.tag))
        stored = self._stored[self._stored_count]
        stored.row_index, stored.tag = row_index, cell.tag
        self._stored_count += 1

    def build_tags(self, row_count: i64) -> list[Tag]:
        """Return the tags of the current sentence."""
        tags = [self._vocabulary.outside] * row_count
        index: i64 = 0
        while index < self._stored_count:
            tags[self._stored[index].row_index] = self._stored[index].tag
            index += 1
        return tags

    def has_same_tags(self, other: TagColumn) -> bool:
        """Return True if both columns have stored the same tags."""
        index: i64 = 0
        while index < min(self._stored_count, other._stored_count):
            stored, other_stored = self._stored[index], other._stored[index]
            if stored.row_index != other_stored.row_index or stored.tag is not other_stored.tag:
                return False
            index += 1
        return self._stored_count == other._stored_count

    def truncate(self, row_count: i64) -> None:
        """Discard the tags after the first `row_count` rows."""
        while row_count and self._stored_count and self._stored[self._stored_count - 1].row_index >= row_count:
            self._stored_count -= 1
        if not row_count:
            self._stored_count = 0


def _is_slice_equal(expected: bytes, data: bytes, start: i64, end: i64) -> bool:
    """Return `expected == data[start:end]`."""
    if len(expected) != end - start:
        return False
    index = start
    while index < end and expected[index - start] == data[index]:
        index += 1
    return index == end


@final
class _Field:
    """What a regular row has at one index."""

    def __init__(self, columns: list[TagColumn], separator: int, terminator: int, irregular_bytes: bytes) -> None:
        self.columns: Final = columns
        self.has_tags: Final = bool(columns)
        self.terminator: Final[i64] = terminator
        self.may_be_empty: Final = not columns and separator != _SPACE
        stop_codes = [*range(_SPACE), separator, *irregular_bytes, _SPACE if columns else 0]
        self.stop_table: Final = _build_table(stop_codes)
        self.max_stop_code: Final[i64] = max(stop_codes)
        self.id: bytes | None = None  # in the previous row, if this is a column of ids


def _build_table(codes: list[int]) -> bytes:
    """Return a lookup table that has 1 for each byte in `codes`, and 0 for any other."""
    table = bytearray(256)
    for code in codes:
        table[code] = 1
    return bytes(table)


# A line that starts with one of these may be indented, a comment or a marker.
_IRREGULAR_STARTS: Final = _build_table([*range(_SPACE), *b" #-@"])


@final
class RowScanner:
    """Collects rows into sentences, and makes a document of each side.

    `scan` reads a *regular* row in place: `width` fields with one `separator` between them, no quote, and no first
    character that could begin a comment or a marker. It passes any other line to `read_line`, which has the file
    format's rules, and calls `add_row` or `end_sentence`. With `has_word_ids`, a row that starts with 3-4 or 8.1 is
    not regular.
    """

    def __init__(
        self,
        file: str,
        mapping: Any,
        sides: list[list[TagColumn]],
        copies: list[TagColumn],
        splitter: Any,
        read_line: Callable[[int, str], None],
        has_word_ids: bool,
    ) -> None:
        self.documents: list[Document] = []  # complete, and not yet taken by the caller
        self.group = 0  # of the next sentence
        self.id: str | None = None  # of the current sentence, or of the next if none has started
        self.has_named_id = False
        self.is_paused = False  # the next line is passed to `read_line`, even if it is regular or blank
        self.row_count: i64 = 0  # of the current sentence or segment
        self.max_row_count: i64 = 0  # of a segment, or 0 for no limit
        self.end_line = 0  # of the last sentence's end
        self._file: Final = file
        self._sides: Final = sides
        self._copies: Final = copies
        self._columns: Final = [column for columns in [*sides, copies] for column in columns]
        self._is_single_layer: Final = len(self._columns) == len(sides)
        self._builder: Final = TagDocumentBuilder(mapping)
        self._read_line: Final = read_line
        width = len(mapping.sample.columns)
        separator = ord(splitter.separator_character or " ")
        self._layout: Final = RowLayout(separator, width, mapping.token.key if mapping.token else -1)
        self._fields: Final = [
            _Field(
                [column for column in self._columns if column.index == index],
                separator,
                separator if index < width - 1 else _NEWLINE,
                (b'"' if splitter.has_quoting else b"") + (b"-." if has_word_ids and index == 0 else b""),
            )
            for index in range(width)
        ]
        self._id_indices: list[int] = []
        self._id_counts: Final[dict[str, int]] = {}

        # The current sentence: the tokens and lines of its first rows, and then a range of regular rows.
        self._first_line = 0
        self._group = 0
        self._tokens: list[str] = []
        self._lines: list[int] = []
        self._data = b""
        self._range_start: i64 = 0
        self._range_end: i64 = 0
        self._range_line: i64 = 0

    def watch_ids(self, indices: list[int]) -> None:
        """Pass each row in which one of these columns changes to `read_line`."""
        self._id_indices = indices
        self._reset_ids()

    def scan(self, text: str, line: i64) -> None:
        """Read the lines of `text`, which starts on `line` and ends in a newline."""
        start: i64 = 0
        data = self._data = encode_text(text)
        while start < len(data):
            if data[start] == _NEWLINE and not self.is_paused:
                self.end_sentence(line)
                start += 1
                line += 1
                continue
            first_row_index = self.row_count
            end = start if self.is_paused else self._scan_rows(data, start)
            if end > start:
                self._extract_range(first_row_index)
                self._range_start, self._range_end, self._range_line = start, end, line
                if not first_row_index:
                    self._first_line, self._group = line, self.group
                line += self.row_count - first_row_index
                start = end
            if start < len(data) and (data[start] != _NEWLINE or self.is_paused):
                for column in self._columns:
                    column.truncate(self.row_count)
                end = data.find(b"\n", start)
                self._read_line(line, decode_text(data[start:end]))
                start = end + 1
                line += 1
        self._extract_range(self.row_count)

    def add_row(self, fields: list[str], line: int) -> None:
        """Add a row of `width` fields to the current sentence."""
        if self.row_count == self.max_row_count != 0:
            self._add_documents(is_partial=True)
        self._extract_range(self.row_count)
        if not self.row_count:
            self._first_line, self._group = line, self.group
        for column in self._columns:
            cell = encode_text(fields[column.index])
            column.read_cell(self.row_count, cell, 0, len(cell))
        for index in self._id_indices:
            self._fields[index].id = encode_text(fields[index])
        if self._layout.token_index >= 0:
            self._tokens.append(fields[self._layout.token_index])
        self._lines.append(line)
        self.row_count += 1

    def end_sentence(self, line: int) -> None:
        """End the current sentence, if there is one."""
        if self.row_count:
            self._add_documents(is_partial=False)
            self.end_line, self.id = line, None
        self._reset_ids()

    def _reset_ids(self) -> None:
        for index in self._id_indices:
            self._fields[index].id = b"\n"  # which no field has

    def _scan_rows(self, data: bytes, start: i64) -> i64:
        """Add the regular rows from `data[start]` on that fit into the segment, and return where they end."""
        max_row_count = self.max_row_count or -1
        while self.row_count != max_row_count and start < len(data) and not _IRREGULAR_STARTS[data[start]]:
            index = start
            for field in self._fields:
                if field.has_tags and data[index] == _LETTER_O and data[index + 1] == field.terminator:
                    index += 2
                    continue
                field_start = index
                while data[index] > field.max_stop_code or not field.stop_table[data[index]]:
                    index += 1
                if data[index] != field.terminator or (
                    index == field_start and (index == start or not field.may_be_empty)
                ):
                    return start
                if field.has_tags:
                    for column in field.columns:
                        column.read_cell(self.row_count, data, field_start, index)
                elif field.id is not None and not _is_slice_equal(field.id, data, field_start, index):
                    return start
                index += 1
            start = index
            self.row_count += 1
        return start

    def _extract_range(self, row_count: i64) -> None:
        """Move the tokens and lines of the range of regular rows, which ends at `row_count`, to the lists."""
        if self._range_start < self._range_end:
            if (rows := self._get_token_rows()) is not None:
                self._tokens += rows.extract_tokens()
            self._lines.extend(range(self._range_line, self._range_line + row_count - len(self._lines)))
        self._range_start = self._range_end = 0

    def _get_token_rows(self) -> TokenRows | None:
        if self._layout.token_index < 0:
            return None
        return TokenRows(self._data, self._range_start, self._range_end, self._layout)

    def _add_documents(self, is_partial: bool) -> None:
        row_count = self.row_count
        tokens: list[str] | TokenRows | None
        lines: list[int] | None = None
        if self._lines:
            self._extract_range(row_count)
            tokens, lines = self._tokens or None, self._lines
            self._tokens, self._lines = [], []
        else:
            tokens = self._get_token_rows()
        document = None
        id = self.id
        if id is not None:  # sentences that share an id are numbered, and so are the segments of one
            count = self._id_counts[id] = self._id_counts.get(id, 0) + 1
            id = id if count == 1 else f"{id} ({count})"
        for columns in self._sides:
            if document is None or not self._is_single_layer or not columns[0].has_same_tags(self._columns[0]):
                copies = self._copies if document is None else None
                document = Document(self._file, self._first_line, self._group)
                if id is not None:
                    document.id, document.has_named_id = id, self.has_named_id
                    document.has_sentence_id = not self.has_named_id
                document.set_tokens(tokens)
                document.has_token_lines, document.token_lines, document.is_partial = True, lines, is_partial
                if self._is_single_layer:
                    document.unit, document.tags = TOKENS, columns[0].build_tags(row_count)
                else:
                    layers = [column.build_tags(row_count) for column in columns]
                    self._builder.set_tags(document, layers, [column.build_tags(row_count) for column in copies or []])
            self.documents.append(document)
        for column in self._columns:
            column.truncate(0)
        self.row_count = self._range_start = self._range_end = 0
