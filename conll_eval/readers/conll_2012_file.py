"""CoNLL-2012, the format of OntoNotes. Column 11 has the entities in brackets, as in (ORG*, * and *)."""

import re
from collections.abc import Iterator
from typing import Final

from mypy_extensions import i64

from conll_eval.core.documents import TOKENS, Document
from conll_eval.core.tags import PREDICTED, Tag, is_plain_tag
from conll_eval.core.token_rows import decode_text, encode_text
from conll_eval.core.vocabulary import SideVocabulary
from conll_eval.errors import InputError, format_count, quote_value
from conll_eval.readers.base import ReadContext, Reader
from conll_eval.readers.unsupported import check_single_side
from conll_eval.schema.table_file import TableFile

_PART_INDEX: Final = 1
_WORD_INDEX: Final = 3
_ENTITY_INDEX: Final = 10
_SAMPLE_SIZE: Final = 50  # lines
_BRACKETS: Final = re.compile(r"(?:\(([^()*]+))?\*?(\))?")
_MASKED_WORD: Final = "[WORD]"  # in the skeleton files, which are distributed without the text
_NEWLINE: Final = 10
_SPACE: Final = 32


def detect_format(file: TableFile, context: ReadContext) -> bool:
    """Return True if the leading rows have brackets or a star in column 11, and no tags."""
    lines = file.sample_text.split("\n", _SAMPLE_SIZE)[:_SAMPLE_SIZE]
    rows = [line.split() for line in lines if line.strip() and not line.startswith("#")]
    cells = [row[_ENTITY_INDEX] for row in rows if len(row) > _ENTITY_INDEX and row[2].isdecimal()]
    has_brackets = 2 * sum(cell.startswith(("(", "*")) for cell in cells) > len(rows)
    return has_brackets and 2 * sum(any(map(is_plain_tag, row[_WORD_INDEX + 1 :])) for row in rows) <= len(rows)


def open_reader(file: TableFile, context: ReadContext) -> Reader:
    """Return a reader of one side's entities, as IOB2 tags."""
    check_single_side(file.name, context.sides, "a CoNLL-2012 file")
    if any(str(context.options.get_column(side) or 11) != "11" for side in context.sides):
        message = "a CoNLL-2012 file has its entities in column 11"
        raise InputError(message, "Omit the column option for this side", location=file.name)
    return Conll2012Reader(file, context)


class Conll2012Reader(Reader):
    """A sentence's id is its document's name, its part, and its number in that part."""

    def __init__(self, file: TableFile, context: ReadContext) -> None:
        super().__init__(file.name, context.sides or [PREDICTED])
        self._file = file
        vocabulary = context.parser.vocabulary.sides[self.sides[0]]
        self._scanner = _SentenceScanner(file.name, vocabulary, context.parser.settings.suffix)

    def read_documents(self) -> Iterator[Document]:
        """Yield the document of each sentence."""
        for block in self._file.read_blocks():
            yield from self._scanner.scan(encode_text(block.text.removesuffix("\n") + "\n"), block.first_line)
        yield from self._scanner.scan(b"\n", 0)

    def get_document_id(self, group: int) -> str | None:
        """Return the name and the part of a document."""
        return self._scanner.part_ids[group - 1]


class _SentenceScanner:
    """Collects rows into sentences. It finds fields in place, since it needs only two of a dozen or more."""

    def __init__(self, name: str, vocabulary: SideVocabulary, suffix: bool) -> None:
        self.part_ids: list[str] = []
        self._name = name
        self._vocabulary = vocabulary
        self._tag_template = "{1}-{0}" if suffix else "{0}-{1}"
        self._sentence_count = 0  # in the current part
        self._first_line = 0
        self._tokens: list[str] = []
        self._tags: list[Tag] = []
        self._open_label: str | None = None
        self._open_line = 0

    def scan(self, data: bytes, line: i64) -> list[Document]:
        """Return the sentences that end in `data`, which starts on `line` and ends in a newline."""
        documents: list[Document] = []
        index: i64 = 0
        while index < len(data):
            start = index = _skip_padding(data, index)
            if data[index] == _NEWLINE or data[index] == ord("#"):
                if self._tags:
                    documents.append(self._end_sentence())
            else:
                index = self._add_row(data, start, line)
            index = data.find(b"\n", index) + 1
            line += 1
        return documents

    def _add_row(self, data: bytes, index: i64, line: i64) -> i64:
        """Add the row at `index`, and return the index after its entity column."""
        row_start = start = index
        field_index: i64 = 0
        while field_index <= _ENTITY_INDEX:
            start = index = _skip_padding(data, index)
            if data[index] == _NEWLINE:
                message = f"this row has {format_count(int(field_index), 'column')}, but CoNLL-2012 has at least 11"
                raise InputError(message, "Add the missing columns", location=f"{self._name}:{line}")
            while data[index] > _SPACE:
                index += 1
            if field_index == _WORD_INDEX:
                self._tokens.append(decode_text(data[start:index]))
            elif field_index == _PART_INDEX and not self._tags:
                self._start_sentence(" ".join(decode_text(data[row_start:index]).split()), line)
            field_index += 1
        if index == start + 1 and data[start] == ord("*") and self._open_label is None:
            self._tags.append(self._vocabulary.outside)
        else:
            self._tags.append(self._parse_brackets(decode_text(data[start:index]), line))
        return index

    def _parse_brackets(self, cell: str, line: int) -> Tag:
        match = _BRACKETS.fullmatch(cell)
        if match is None or bool(match.group(1)) == (self._open_label is not None):
            message = f"{quote_value(cell)} does not open, continue or close one entity"
            hint = "Write (PER) for one word, and (PER*, * and *) for several. Nested entities need a format of spans"
            raise InputError(message, hint, location=f"{self._name}:{line}")
        prefix, label = "I", self._open_label
        if label is None:
            prefix, label, self._open_line = "B", match.group(1), line
        self._open_label = None if match.group(2) else label
        return self._vocabulary.get_tag(self._tag_template.format(prefix, label))

    def _start_sentence(self, part_id: str, line: int) -> None:
        if not self.part_ids or self.part_ids[-1] != part_id:
            self.part_ids.append(part_id)
            self._sentence_count = 0
        self._sentence_count += 1
        self._first_line = line

    def _end_sentence(self) -> Document:
        if self._open_label is not None:
            message = f"this {quote_value(self._open_label)} entity is not closed in its sentence"
            raise InputError(message, "End it with *)", location=f"{self._name}:{self._open_line}")
        document = Document(self._name, self._first_line, len(self.part_ids))
        document.id, document.has_sentence_id = f"{self.part_ids[-1]} ({self._sentence_count})", True
        document.unit, document.tags, document.has_token_lines = TOKENS, self._tags, True
        document.set_tokens(None if self._tokens[0] == _MASKED_WORD else self._tokens)
        self._tokens, self._tags = [], []
        return document


def _skip_padding(data: bytes, index: i64) -> i64:
    while data[index] <= _SPACE and data[index] != _NEWLINE:
        index += 1
    return index
