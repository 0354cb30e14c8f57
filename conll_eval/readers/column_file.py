"""Files with one token on each line, and whitespace, a delimiter or CSV between the columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from conll_eval.core.documents import Document
from conll_eval.core.tags import GOLD, is_placeholder, is_plain_tag
from conll_eval.errors import InputError, format_count, quote_value
from conll_eval.io.splitting import Line, trim_fields
from conll_eval.io.text_file import Block
from conll_eval.readers.base import ReadContext, Reader
from conll_eval.readers.column_layout import Layout, detect_layout, is_boundary, is_document_start
from conll_eval.readers.row_scanner import RowScanner, TagColumn
from conll_eval.schema import taggers
from conll_eval.schema.sample import Column
from conll_eval.schema.table_file import TableFile
lazy from conll_eval.core.multiword_tokens import build_first_word
lazy from conll_eval.io.rewriting import Change, ColumnRewriter, rewrite_lines
lazy from conll_eval.schema.header import contradicts_header

_NEW_DOCUMENT = r"# ?newdoc\b(?: +id *= *(.*\S))?"
_SPECIAL_WORD_ID = r"[0-9]{1,9}([-.])[0-9]{1,9}"


def detect_format(file: TableFile, context: ReadContext) -> bool:
    """Return True, because any text that has no other format is read as columns."""
    return True


def open_reader(file: TableFile, context: ReadContext) -> Reader:
    """Return a reader of the file's tags."""
    layout = detect_layout(file, context)
    return ColumnReader(file, layout, context) if layout else Reader(file.name, context.sides)


class ColumnReader(Reader):
    """Has the rules for each line that is not a regular row: comments, markers, sentence ids and errors."""

    can_segment = True

    def __init__(self, file: TableFile, layout: Layout, context: ReadContext) -> None:
        mapping = layout.mapping
        super().__init__(file.name, mapping.sides, mapping, layout.notes)
        self._file = file
        self._splitter = file.splitter
        self._layout = layout
        self._width = layout.width
        self._context = context
        self._parser = context.parser
        self._docstart_is_token = context.options.as_conlleval
        self._preamble_end = max((line.number for line in layout.preamble), default=0)
        self._tag_indices = [int(column.key) for column in mapping.selected_columns]
        self._comments = layout.comment_rule
        self._splitter.detect_dialect(layout.typical_row, layout.width)
        self._has_best_rank = False

        self._last_ids = dict.fromkeys(layout.boundary_indices, "")
        self._reads_ids = len(context.sides) == 1  # two sides in one file need no pairing
        self._id_option = str(context.options.id_column)
        self._document_ids: dict[int, str] = {}  # by group
        self._last_row_group = 0
        self._has_id_boundary = False  # a change of id has ended a sentence, with no blank line
        self._blank_line_within_id = 0

        self._range_row: tuple[int, list[str]] | None = None  # a multiword token, until its words follow

        sides = [self._build_columns(columns, side) for side, columns in mapping.sides.items()]
        copies = self._build_columns(mapping.copies, GOLD)
        self._scanner = RowScanner(
            file.name, mapping, sides, copies, self._splitter, self._read_line, layout.has_word_ids
        )
        self._scanner.watch_ids(list(self._last_ids))

    def read_documents(self) -> Iterator[Document]:
        """Yield the documents of each sentence."""
        self._scanner.max_row_count = self.max_segment_length
        return chain.from_iterable(self._read_blocks())

    def get_document_id(self, group: int) -> str | None:
        """Return the id that a comment or a column gives a document."""
        return self._document_ids.get(group)

    def rewrite(self, changes: Iterable[Change]) -> Iterator[str]:
        """Yield the lines with their tags replaced."""
        return rewrite_lines(self._file, changes, ColumnRewriter(self._splitter).rewrite_row)

    def open_similar(self, file: TableFile) -> Reader | None:
        """Return a reader of `file` with this file's layout, or None if it does not start as this file does."""
        layout = self._layout.apply(self._file, file)
        return ColumnReader(file, layout, self._context) if layout else None

    def _build_columns(self, columns: Sequence[Column], side: str) -> list[TagColumn]:
        vocabulary = self._parser.vocabulary.sides[side]
        probability_indices = self._layout.mapping.sample.probability_indices
        return [
            TagColumn(int(column.key), vocabulary, partial(_clean_cell, column.key in probability_indices))
            for column in columns
        ]

    def _read_blocks(self) -> Iterator[list[Document]]:
        scanner = self._scanner
        block = Block(0, "\n", 0)
        for block in self._splitter.align_blocks_to_rows(self._file.read_blocks()):
            self._read_block(block)
            documents, scanner.documents = scanner.documents, []
            yield documents
        self._resolve_range_row([])
        scanner.end_sentence(block.first_line + block.line_count)
        if scanner.documents and not block.text.endswith("\n"):
            for document, columns in zip(scanner.documents, self._layout.mapping.sides.values(), strict=True):
                is_last_line = document.get_token_line(document.count_tags() - 1) == block.first_line
                document.may_be_truncated |= is_last_line and columns[0].key == self._width - 1
        if self._file.is_member:  # the input keeps all its readers, which may be thousands
            del self._file, self._scanner
        yield scanner.documents

    def _read_block(self, block: Block) -> None:
        splitter = self._splitter
        if (
            not splitter.separator_character
            or not block.text.endswith("\n")
            or not splitter.has_single_line_rows(block.text)
        ):
            for line in splitter.read_lines([block]):
                self._read_fields(line.number, line.fields)
            return
        preamble_size = max(min(self._preamble_end - block.first_line + 1, block.line_count), 0)
        *preamble, text = block.text.split("\n", preamble_size)
        for number, preamble_line in enumerate(preamble, block.first_line):
            self._read_line(number, preamble_line)
        self._scanner.scan(splitter.remove_padding(text), block.first_line + preamble_size)

    def _read_line(self, number: int, text: str) -> None:
        self._read_fields(number, self._splitter.split(text, number))

    def _read_fields(self, number: int, fields: list[str]) -> None:
        if number <= self._preamble_end:
            self._read_marker(number, fields)
            return
        fields = trim_fields(fields, self._width)
        if self._range_row:
            fields = self._resolve_range_row(fields)
        has_width = len(fields) == self._width
        if fields and self._comments.is_comment(fields):
            self._check_header_comment(number, fields)
            self._read_marker(number, fields)
        elif (
            fields and is_boundary(fields) and not (has_width and self._docstart_is_token and is_document_start(fields))
        ):
            self._scanner.end_sentence(number)
            self._read_marker(number, fields)
        elif self._is_blank(fields):
            self._scanner.end_sentence(number)
        elif not taggers.is_score_line(fields):
            if not has_width:
                raise self._build_width_error(number, fields)
            if self._last_ids:
                self._read_ids(number, fields)
            if self._layout.has_word_ids and (word_id := re.fullmatch(_SPECIAL_WORD_ID, fields[0])):
                if word_id[1] == "-":  # and otherwise an empty node, which is not part of the text
                    self._range_row, self._scanner.is_paused = (number, fields), True
            else:
                self._scanner.add_row(fields, number)

    def _resolve_range_row(self, fields: list[str]) -> list[str]:
        """Return `fields`, the row after a multiword token. That token is a row only if its words are omitted."""
        if not self._range_row:
            return fields
        number, token_fields = self._range_row
        self._range_row, self._scanner.is_paused = None, False
        first, last = token_fields[0].split("-")
        if len(fields) != self._width or fields[0] != first or int(last) <= int(first):
            self._scanner.add_row(token_fields, number)
            return fields
        if any(is_plain_tag(token_fields[index]) and is_placeholder(fields[index]) for index in self._tag_indices):
            message = "this multiword token has a tag, but its first word has none"
            raise InputError(message, "Give each of its words a tag", location=f"{self.name}:{number}")
        if token := self._layout.mapping.token:
            index = int(token.key)
            fields[index] = build_first_word(fields[index], token_fields[index], int(last) - int(first) + 1)
        return fields

    def _check_header_comment(self, number: int, fields: list[str]) -> None:
        may_be_header = "=" not in fields[2:3] or "column" in fields[1]
        if may_be_header and contradicts_header(Line(number, fields, ""), self._layout.mapping):
            message = (
                f"this header names the sides in another order than the rows above it: {quote_value(' '.join(fields))}"
            )
            hint = "Give all rows the same order of columns, or pass each part as a file of its own"
            raise InputError(message, hint, location=f"{self.name}:{number}")

    def _is_blank(self, fields: list[str]) -> bool:
        """Return True if a line has no token and no tag. An index or another column may still have a value."""
        filled = trim_fields(fields)
        if not filled or len(fields) != self._width:
            return not filled
        if any(fields[index].strip(" \t") for index in self._tag_indices):
            return False
        mapping = self._layout.mapping
        if mapping.token and not self._parser.is_tag(""):
            return not fields[int(mapping.token.key)].strip(" \t")
        return len(filled) == 1 and (0 in self._last_ids or mapping.sample.columns[0].is_sequential)

    def _read_marker(self, number: int, fields: list[str]) -> None:
        """Start a document at its marker, and reject the marker of a lower rank in an n-best list."""
        if not fields:
            return
        text = " ".join(fields)
        comment = re.match(_NEW_DOCUMENT, text) if "newdoc" in text else None
        if comment or is_document_start(fields):
            self._start_document(comment[1] if comment else None)
        if self._reads_ids and "=" in text and not self._scanner.row_count:
            self._read_id_comment(text)
        rank = taggers.parse_rank(fields)
        if rank == 1 and self._has_best_rank:
            message = "this is an n-best list, with several taggings of each sentence"
            raise InputError(message, "Have the tagger write only its best one", location=f"{self.name}:{number}")
        self._has_best_rank |= rank == 0

    def _read_id_comment(self, text: str) -> None:
        key, _, id = text.partition("=")
        key, scanner = key.strip("# "), self._scanner
        if key == self._id_option or (key == "sent_id" and not (scanner.id and scanner.has_named_id)):
            scanner.id, scanner.has_named_id = id.strip() or None, key == self._id_option

    def _start_document(self, id: str | None) -> None:
        self._scanner.group += 1
        if id:
            self._document_ids[self._scanner.group] = id

    def _read_ids(self, number: int, fields: list[str]) -> None:
        """End the sentence before a row with a new id. An empty cell continues the value above it."""
        scanner = self._scanner
        new_ids = {
            index: id for index, last in self._last_ids.items() if (id := fields[index].strip(" ")) not in ("", last)
        }
        self._last_ids |= new_ids
        if new_ids:
            self._has_id_boundary |= scanner.row_count > 0
            scanner.end_sentence(number)
        elif self._layout.has_sentence_id and not scanner.row_count and scanner.group == self._last_row_group:
            self._blank_line_within_id = self._blank_line_within_id or scanner.end_line
        for index in new_ids.keys() & self._layout.document_id_indices:
            self._start_document(new_ids[index])
        self._last_row_group = scanner.group
        named_column = self._layout.mapping.sample.id_column
        if self._reads_ids and not scanner.row_count and (named_column or not scanner.id):
            ids = [self._last_ids[int(named_column.key)]] if named_column else self._last_ids.values()
            scanner.id, scanner.has_named_id = " ".join(ids).strip() or None, named_column is not None
        if self._blank_line_within_id and self._has_id_boundary:
            message = "this row is empty, which ends a sentence, but the next row has the same sentence id"
            hint = "Remove the empty row, or give the next sentence an id of its own"
            raise InputError(message, hint, location=f"{self.name}:{self._blank_line_within_id}")

    def _build_width_error(self, number: int, fields: list[str]) -> InputError:
        message = (
            f"this row has {format_count(len(fields), 'column')}, but line {self._layout.typical_row.number} "
            f"has {self._width}: {quote_value(' '.join(fields))}"
        )
        hint = "Add the missing columns" if len(fields) < self._width else self._splitter.extra_field_hint
        return InputError(message, hint, location=f"{self.name}:{number}")


def _clean_cell(has_probability: bool, cell: str) -> str:
    """Return the tag in `cell`, without padding and without a probability after it."""
    tag = cell.strip(" \t")
    return taggers.strip_probabilities([tag])[0] if has_probability else tag
