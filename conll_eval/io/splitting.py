"""Splitting lines into fields: at whitespace, at a delimiter, or as CSV (RFC 4180)."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, tee
lazy import csv
lazy import re

from conll_eval.errors import InputError
from conll_eval.io.text_file import MAX_LINE_LENGTH, Block, enumerate_lines
lazy from conll_eval.core.tags import is_plain_tag

type Delimiter = str | re.Pattern[str] | None

# Delimiter patterns that treat a tab like a space.
_SPACE_OR_TAB_PATTERNS = (r"\s", r"\s+", r"[ \t]", r"[ \t]+", r"[\t ]+")
_CSV_DELIMITERS = (",", ";", "\t")
_CSV_SAMPLE_SIZE = 200
_QUOTED_CELL_PATTERN = r'(?m)(?:^|\t)"(?:[^"]|"")+"(?:\t|$)'  # delimited by tabs
_LITERAL_QUOTE_PATTERN = r'(?m)(?:^|\t)"\t[^"\n]*$'


class Line:
    """A line and its fields. A CSV row may span several lines of the file, and has an empty `text`."""

    __slots__ = ("fields", "number", "text")

    def __init__(self, number: int, fields: list[str], text: str) -> None:
        self.number = number
        self.fields = fields
        self.text = text


class Splitter:
    """Splits at `delimiter`. Without one, a line with an inner tab splits at tabs, and any other at spaces."""

    has_quoting = False
    extra_field_hint = "If a token contains a space, put tabs between the columns"

    def __init__(self, delimiter: Delimiter = None) -> None:
        self.delimiter = None if delimiter == " " else delimiter
        # The dialect, which is detected from a typical row.
        self.separator_character: str | None = None  # the separator character, if lines can be split in bulk
        self._width = 0
        self._is_padded = False
        self._is_indented = False
        self._tabs_are_spaces = False

    def read_lines(self, blocks: Iterable[Block]) -> Iterator[Line]:
        """Yield each line of `blocks` with its fields."""
        for number, text in enumerate_lines(blocks):
            yield Line(number, self.split(text, number), text)

    def split(self, text: str, number: int) -> list[str]:
        """Return the fields of one line."""
        if isinstance(self.delimiter, str):
            return text.split(self.delimiter)
        if self.delimiter:  # not `re.split`, which would add the pattern's groups to the fields
            return self.delimiter.sub("\0", text).split("\0")
        content = text.strip(" \t")
        if "\t" in content or ("\t" in text and " " not in content):
            return text.split("\t")
        fields = content.split(" ")
        if "" in fields:
            fields = [field for field in fields if field]
        if len(fields) == self._width - 1 and text.startswith(" ") and not self._is_indented:
            return [" ", *fields]  # the token is a space, or empty
        return fields

    def read_row(self, line: str, next_lines: Iterator[str]) -> tuple[list[str], list[str]]:
        """Return the lines and the fields of the row that starts with `line`, which includes its line terminator."""
        return [line], self.split(line.rstrip("\r\n"), 0)

    def splits_at_spaces(self, line: Line) -> bool:
        """Return True if spaces separate the fields of `line`, so that it may also be prose."""
        return not isinstance(self.delimiter, str) and "\t" not in line.text.strip(" \t")

    def align_blocks_to_rows(self, blocks: Iterator[Block]) -> Iterator[Block]:
        """Yield `blocks`, split again so that no row spans two blocks."""
        return blocks

    def has_single_line_rows(self, text: str) -> bool:
        """Return True if no row in `text` spans several lines."""
        return True

    def detect_dialect(self, row: Line, width: int) -> None:
        """Detect the separator, padding and indentation from a typical `row` of `width` fields."""
        self._width = width
        if self.delimiter is None:
            self.separator_character = "\t" if "\t" in row.text.strip(" \t") else " "
            self._is_indented = row.text.startswith(" ")
            self._is_padded = self.separator_character == " " and (row.text != row.text.strip(" ") or "  " in row.text)
        elif isinstance(self.delimiter, str):
            self.separator_character = self.delimiter if self.delimiter in ("\t", "|", ",", ";") else None
        elif self.delimiter.pattern in _SPACE_OR_TAB_PATTERNS or (
            self.delimiter.pattern == " +" and "\t" not in row.text
        ):
            self.separator_character = " "
            self._tabs_are_spaces = "\t" in row.text
            self._is_padded = self.delimiter.pattern.endswith("+") and "  " in row.text

    def remove_padding(self, text: str) -> str:
        """Return `text` without alignment padding."""
        if self._tabs_are_spaces:
            text = text.replace("\t", " ")
        if not self._is_padded or "\t" in text:
            return text
        text = re.sub("  +", " ", text).replace(" \n", "\n")
        return text.removeprefix(" ").replace("\n ", "\n") if self._is_indented else text


def trim_fields(fields: list[str], width: int = 0) -> list[str]:
    """Return `fields` without the trailing empty ones beyond `width`, which spreadsheets and stray tabs add."""
    end = len(fields)
    while end > width and not fields[end - 1].strip(" \t"):
        end -= 1
    return fields if end == len(fields) else fields[:end]


def find_width(rows: Sequence[Line], lines: Iterable[Line]) -> tuple[int, Line]:
    """Return the most common number of columns in `rows`, and the first row that has it.

    Trailing empty fields do not count, unless one of `lines` has a value there.
    """
    ((common_width, _),) = Counter(len(row.fields) for row in rows).most_common(1)
    typical_row = next(row for row in rows if len(row.fields) == common_width)
    if len(trim_fields(typical_row.fields)) == common_width:
        return common_width, typical_row
    return max(len(trim_fields(line.fields)) for line in lines if len(line.fields) == common_width), typical_row


# CSV.


def create_csv_splitter(name: str, delimiter: Delimiter, sample_text: str) -> Splitter:
    """Return the splitter for a .csv file that starts with `sample_text`."""
    if delimiter is not None and (not isinstance(delimiter, str) or len(delimiter) > 1 or delimiter == '"'):
        raise InputError("the delimiter of a CSV file must be one character other than the quote", location=name)
    # The field size limit is process-wide and below the line limit by default. It is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), 4 * MAX_LINE_LENGTH))
    delimiter = delimiter or _detect_delimiter(sample_text)
    if delimiter == "\t" and not _has_quoting(sample_text):
        return Splitter("\t")
    return CsvSplitter(name, delimiter)


def _has_quoting(text: str) -> bool:
    """Return True if tab-separated `text` quotes its cells. Many writers treat a quote as an ordinary character."""
    return bool(re.search(_QUOTED_CELL_PATTERN, text)) and not re.search(_LITERAL_QUOTE_PATTERN, text)


def _detect_delimiter(text: str) -> str:
    """Return the delimiter that gives most rows the same number of fields. The default is the comma."""

    def measure_regularity(delimiter: str) -> tuple[float, int]:
        lines = io.StringIO(text.replace("\0", ""))
        if delimiter == "\t" and not _has_quoting(text):
            rows = islice((line.split("\t") for line in lines if line.strip()), _CSV_SAMPLE_SIZE)
        else:
            rows = islice(csv.reader(lines, delimiter=delimiter), _CSV_SAMPLE_SIZE)
        widths = Counter(len(row) for row in rows if row)
        width, row_count = max(widths.items(), key=lambda item: (item[1], item[0]), default=(1, 0))
        return (row_count / widths.total(), width) if width > 1 else (0, 0)

    return max(_CSV_DELIMITERS, key=measure_regularity)


class CsvSplitter(Splitter):
    """Splits rows whose cells may be quoted, and may then contain delimiters and newlines."""

    has_quoting = True
    extra_field_hint = "Put quotes around a token that contains the delimiter"

    def __init__(self, name: str, delimiter: str) -> None:
        super().__init__()
        self._name = name
        self.delimiter: str = delimiter
        self._empty_row = "\n\n"

    def read_lines(self, blocks: Iterable[Block]) -> Iterator[Line]:
        """Yield each row of the blocks, with the number of its first line."""
        for block in blocks:
            reader = csv.reader(io.StringIO(block.text), delimiter=self.delimiter, strict=True)
            number = block.first_line
            try:
                for fields in reader:
                    next_number = block.first_line + reader.line_num
                    if next_number > number + 1 and self._has_unintended_quote(fields):
                        raise csv.Error("a quoted cell extends over other rows")
                    yield Line(number, fields, "")
                    number = next_number
            except csv.Error as error:
                hint = 'Close each quoted cell within 1 MB, and write a token that is a quote as """"'
                raise InputError(f"this is not valid CSV: {error}", hint, location=f"{self._name}:{number}") from None

    def _has_unintended_quote(self, fields: list[str]) -> bool:
        """Return True if a quote that was meant as a token opened a cell that includes the following rows."""
        for index, field in enumerate(fields):
            first_line, newline, _ = field.partition("\n")
            token, *remainder = first_line.split(self.delimiter)
            completes_row = len(remainder) == len(fields) - index - 1
            if newline and remainder and completes_row and (not token or any(map(is_plain_tag, remainder))):
                return True
        return False

    def split(self, text: str, number: int) -> list[str]:
        """Return the fields of a single-line row."""
        if text and '"' not in text:
            return text.split(self.delimiter)
        return next((line.fields for line in self.read_lines([Block(number, text, 1)])), [])

    def read_row(self, line: str, next_lines: Iterator[str]) -> tuple[list[str], list[str]]:
        """Return the lines and the fields of the row that starts with `line`, which includes its line terminator."""
        lines, copies = tee(chain([line], next_lines))
        reader = csv.reader(lines, delimiter=self.delimiter)
        fields = next(reader)
        return list(islice(copies, reader.line_num)), fields

    def align_blocks_to_rows(self, blocks: Iterator[Block]) -> Iterator[Block]:
        """Yield the blocks, split again so that no quoted cell spans two blocks."""
        remainder = Block(0, "", 0)  # the incomplete last row of the previous block
        for block in blocks:
            if remainder.text:
                block = Block(
                    remainder.first_line, remainder.text + block.text, remainder.line_count + block.line_count
                )
            complete, remainder = self._split_incomplete_row(block)
            if complete.text:
                yield complete
            if len(remainder.text) > MAX_LINE_LENGTH:
                break  # splitting it raises the error
        if remainder.text:
            yield remainder

    def _split_incomplete_row(self, block: Block) -> tuple[Block, Block]:
        """Return the complete rows of `block`, and the remainder: a row that ends inside quotes, or an empty block."""
        if self.has_single_line_rows(block.text):
            return block, Block(0, "", 0)
        texts = io.StringIO(block.text).readlines()
        # The appended line is a separate row, unless it continues an open quote. In both cases the last row is dropped.
        reader = csv.reader([*texts, "\n"], delimiter=self.delimiter)
        row_ends = [0, *(reader.line_num for _ in reader)]
        count = row_ends[-2]
        complete = Block(block.first_line, "".join(texts[:count]), count)
        return complete, Block(block.first_line + count, "".join(texts[count:]), block.line_count - count)

    def has_single_line_rows(self, text: str) -> bool:
        """Return True if the quotes on every line of `text` are balanced."""
        return '"' not in text or all(fragment.count('"') % 2 == 0 for fragment in re.findall('".*', text))

    def detect_dialect(self, row: Line, width: int) -> None:
        """Record the text of an empty row."""
        self._empty_row = f"\n{self.delimiter * (width - 1)}\n"
        self.separator_character = self.delimiter if self.delimiter in _CSV_DELIMITERS else None

    def remove_padding(self, text: str) -> str:
        """Return `text` with each row of empty cells replaced by a blank line."""
        return text.replace(self._empty_row, "\n\n")
