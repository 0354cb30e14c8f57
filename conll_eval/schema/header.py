"""Header detection, for every table reader.

`find_table` splits the leading lines of a file into a preamble (titles, comments and headers) and data rows.
The readers differ only in their `ValueType`, which defines what counts as a value in an annotation column.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
lazy import re
lazy from typing import Any

from conll_eval.core.tags import GOLD, PREDICTED, SIDES, is_placeholder, is_plain_tag, is_special
from conll_eval.errors import InputError, format_count, quote_value
from conll_eval.io.splitting import Line, trim_fields
from conll_eval.schema import column_names, taggers
from conll_eval.schema.candidates import find_class_candidates, is_clear_tag
from conll_eval.schema.comments import CommentRule, is_comment
from conll_eval.schema.sample import Column, Sample, build_columns, parse_column_choice
lazy from conll_eval.core.tag_parser import TagParser
lazy from conll_eval.options import ReadingOptions
lazy from conll_eval.schema.cells import is_list, split_cell
lazy from conll_eval.schema.mapping import ColumnMapping
lazy from conll_eval.schema.table_file import TableFile

MAX_HEADER_LINE_COUNT = 100  # titles and headers before the first data row

_CLASS_SAMPLE_SIZE = 1000  # rows
_MIN_ROWS_FOR_UNIQUE_LABEL = 100  # in a shorter file, a label that occurs only in the first row is no evidence
_COLUMNS_COMMENT_PATTERN = r"(?i)#+ *[\w. ]*(?:column|field|format|header)[\w. ]*[:=]"  # "# global.columns = ID FORM"


class Header:
    """A line with one name for each column."""

    def __init__(self, line: Line, names: list[str], may_be_title: bool = False) -> None:
        self.line = line
        self.names = names
        self.may_be_title = may_be_title


# What counts as a value.


class ValueType:
    """The kind of value in the annotation columns of a table, which are at `indices`."""

    indices: Sequence[int] = ()
    has_unprefixed_labels = True  # a cell may be one unprefixed word, which looks like a column name
    is_free_text = False  # any text is a value, so the table has at most one header and no comments
    accepts_any_label = False  # as the IO scheme does

    def observe_rows(self, rows: Sequence[Sequence[str]]) -> None:
        """Receive the rows below the first line, before that line is classified. Called only if `is_free_text`."""

    def get_cells(self, line: Line) -> list[str]:
        """Return the cells of `line` in the annotation columns."""
        return [line.fields[index] for index in self.indices]

    def get_values(self, line: Line) -> list[str]:
        """Return the values of `line` that identify it as a data row if they recur in another line."""
        return self.get_cells(line)

    def classify_line(self, line: Line) -> bool | None:
        """Return True if the syntax of `line` shows a data row, False if it excludes one, and otherwise None."""
        raise NotImplementedError

    def has_name_over_numbers(self, line: Line) -> bool:
        """Return True if `line` has a word in a column that is otherwise numeric, or the default pandas header."""
        return False


class TagValues(ValueType):
    """One tag per cell."""

    def __init__(self, tag_columns: Sequence[Column], width: int, parser: TagParser) -> None:
        self.indices = [int(column.key) for column in tag_columns]
        self.accepts_any_label = parser.settings.scheme == "IO"
        self._width = width
        self._parser = parser
        self._comment_rule = CommentRule(width, tag_columns, parser)

    def get_cells(self, line: Line) -> list[str]:
        return taggers.strip_probabilities([line.fields[index].strip(" \t") for index in self.indices])

    def get_values(self, line: Line) -> list[str]:
        return [cell for cell in self.get_cells(line) if cell]

    def classify_line(self, line: Line) -> bool | None:
        if is_comment(line):
            are_names = all(map(column_names.is_annotation_name, self.get_cells(line)))
            return not are_names and not self._comment_rule.is_comment(trim_fields(line.fields, self._width))
        values = self.get_values(line)
        if not values:
            return self._parser.is_tag("")
        fields = [field for field in line.fields if field]
        may_be_tag_ids = bool(self._parser.id_names) and len(fields) == len(self.indices)
        if len(fields) > 1 and _is_default_header(fields) and not may_be_tag_ids:
            return False
        return any(map(self._is_tag_value, values)) or None

    def _is_tag_value(self, text: str) -> bool:
        is_tag = self._parser.is_ignored(text) or is_clear_tag(self._parser.get_tag_text(text), self._parser)
        return is_tag or is_placeholder(text) or is_special(text)


class TagListValues(ValueType):
    """The tags or spans of a complete sentence in each cell."""

    has_unprefixed_labels = False

    def __init__(self, indices: Sequence[int], parser: TagParser) -> None:
        self.indices = indices
        self._parser = parser

    def get_values(self, line: Line) -> list[str]:
        return [item for cell in self.get_cells(line) if not is_list(cell) for item in split_cell(cell)]

    def classify_line(self, line: Line) -> bool | None:
        has_list = any(map(is_list, self.get_cells(line)))
        return has_list or any(is_clear_tag(item, self._parser) for item in self.get_values(line)) or None


class ClassValues(ValueType):
    """One class per cell. Any text can be a class, so a header is detectable only by comparison with the rows."""

    is_free_text = True
    _columns: Sequence[Column] = ()

    def __init__(self, width: int) -> None:
        self._width = width

    def observe_rows(self, rows: Sequence[Sequence[str]]) -> None:
        self._columns = build_columns(rows)
        self.indices = find_class_indices(rows)

    def classify_line(self, line: Line) -> bool | None:
        if not self._columns:
            return not column_names.is_annotation_name(line.fields[self._width - 1])
        # A name over an index column proves a header, even if the next name is also a class.
        return False if 0 not in self.indices and _is_name_over_numbers(line.fields[0], self._columns[0]) else None

    def has_name_over_numbers(self, line: Line) -> bool:
        fields = line.fields[: self._width]
        is_default = _is_default_header(fields) and not self._columns[-1].is_numeric
        return is_default or any(map(_is_name_over_numbers, fields, self._columns))


class ResponseValues(ValueType):
    """One model response per cell. Column names are short, distinct and free of markup."""

    is_free_text = True

    def classify_line(self, line: Line) -> bool | None:
        fields = [field.strip() for field in line.fields]
        return len(set(fields)) < len(fields) or not all(re.fullmatch(r"[^<\[{]{0,40}", field) for field in fields)


def find_class_indices(rows: Sequence[Sequence[str]]) -> list[int]:
    """Return the indices of the columns of `rows` that may contain classes."""
    sample = Sample("", 0, build_columns(rows[:_CLASS_SAMPLE_SIZE]))
    return [int(candidate.column.key) for candidate in find_class_candidates(sample)]


def _is_default_header(fields: list[str]) -> bool:
    """Return True if `fields` are the column names that pandas generates: 0, 1, 2 and so on."""
    return fields == list(map(str, range(len(fields))))


def _is_name_over_numbers(field: str, column: Column) -> bool:
    is_number = bool(field) and Column(column.key, "", [field]).is_numeric
    return not is_number and len(column.values) > 1 and column.is_numeric and "" not in column.counts


# Where the data rows start.


class Table:
    """Rows of `width` fields from line number `first_line` on, below the lines of the `preamble`."""

    def __init__(
        self, file: TableFile, width: int, first_line: int, preamble: Sequence[Line], named_header: Header | None
    ) -> None:
        self.file = file
        self.width = width
        self.first_line = first_line
        self.preamble = preamble
        self._named_header = named_header

    def read_rows(self, lines: Iterable[Line], width_source: str, hint: str, **options: Any) -> Iterator[Line]:
        """Yield the data rows among `lines`, without trailing empty fields.

        A row of another width raises an `InputError` with `hint` and `options`. `width_source` is the clause of its
        message that precedes the expected width, such as "the header has".
        """
        for line in lines:
            if line.number < self.first_line:
                continue
            fields = trim_fields(line.fields, self.width)
            if len(fields) != self.width:
                message = f"this row has {format_count(len(fields), 'column')}, but {width_source} {self.width}"
                raise InputError(message, hint, location=f"{self.file.name}:{line.number}", **options)
            yield line if fields is line.fields else Line(line.number, fields, line.text)

    def build_sample(self, rows: Sequence[Sequence[str]], annotation_indices: Collection[int]) -> Sample:
        """Return `rows` as columns, named by the header that the options select or else by the best in the preamble."""
        name, columns = self.file.name, build_columns(rows)
        if self._named_header:
            names = _fit_names(self._named_header.names, columns)
            if names is None:
                name_count = len(self._named_header.names)
                message = f"this row has {format_count(len(columns), 'column')}, but the header has {name_count}"
                raise InputError(message, "Give the columns by number", location=f"{name}:{self.first_line}")
            return Sample(name, self.first_line, build_columns(rows, names))
        headers = [
            header
            for line in self.preamble
            for names in _split_names(line)
            if (header := _parse_header(line, names, columns, annotation_indices, self.file))
        ]
        if best := max(headers, key=_rank_header, default=None):
            return Sample(name, self.first_line, build_columns(rows, best.names), may_be_title=best.may_be_title)
        is_reversed = any(map(_has_predictions_before_gold, self.preamble))
        return Sample(name, self.first_line, columns, suggests_reversed_order=is_reversed)


def find_table(
    file: TableFile,
    lines: Sequence[Line],
    width: int,
    value_type: ValueType,
    named_header: Header | None = None,
    default_row: Line | None = None,
    is_default_certain: bool = False,
) -> Table:
    """Return the table that starts among `lines`, the non-blank leading lines of `file`.

    Args:
        file: The file that is being read.
        lines: The lines to search.
        width: The number of columns.
        value_type: What counts as a value in an annotation column.
        named_header: The result of `find_named_header`.
        default_row: The first row if no line is detected as a data row. Without it, the table then has no rows.
        is_default_certain: Whether `default_row` is known to be a data row, so that the search stops there.
    """
    full_lines = [line for line in lines if len(trim_fields(line.fields, width)) == width]
    full_lines = [line for line in full_lines if len(lines) == 1 or not is_rule(line)]
    header_line = named_header.line if named_header else None
    if value_type.is_free_text and not header_line:
        header_line = _find_only_header_line(lines, full_lines, width, value_type, file.name)
    header_number = header_line.number if header_line else 0
    remaining = (line for line in lines if line.number > header_number)

    if value_type.is_free_text:
        first_row = next(remaining, None)
        if header_line and first_row and _is_underline(first_row, lines):
            first_row = next(remaining, None)
    elif header_line and value_type.has_unprefixed_labels:
        first_row = next((line for line in remaining if not is_rule(line)), None)
    else:
        first_row = default_row
        is_below_header = False
        for line in full_lines[:MAX_HEADER_LINE_COUNT] if value_type.indices else ():
            if is_default_certain and default_row and line.number >= default_row.number:
                break
            if line.number > header_number and _is_data_row(line, full_lines, value_type, is_below_header, file.name):
                first_row = line
                break
            is_below_header = is_below_header or not is_comment(line)

    first_line = first_row.number if first_row else lines[-1].number + 1
    return Table(file, width, first_line, [line for line in lines if line.number < first_line], named_header)


def is_rule(line: Line) -> bool:
    """Return True if `line` only underlines a header, as "-----" and "|---|:--|" do."""
    text = " ".join(line.fields)[:1000]
    return not text.strip("-=_+|:~* ") and re.search("[-=_~*]{2}", text) is not None


def _is_underline(line: Line, lines: Sequence[Line]) -> bool:
    """Return True if `line` is a rule, and not a row whose classes are spelled like "--"."""
    if not is_rule(line) or "|" in line.text:
        return is_rule(line)
    is_repeated = any(line.fields[-1] in other.fields for other in lines if other.number > line.number)
    return max(map(len, line.fields)) > 2 and not is_repeated


def _find_only_header_line(
    lines: Sequence[Line], full_lines: Sequence[Line], width: int, value_type: ValueType, file_name: str
) -> Line | None:
    """Return the header of a table of free text, or None. Such a table can have a title only above a header."""
    start = 0
    while start < len(full_lines) - 1 and width > 1 and len(trim_fields(full_lines[start].fields)) == 1:
        start += 1  # a title in the first cell of a spreadsheet
    if not full_lines:
        return None
    first, *rows = full_lines[start:]
    if len(set(first.fields)) == len(first.fields) and _are_column_names(first.fields):
        rows = [row for row in rows if sorted(row.fields) != sorted(first.fields)]  # a repeated header is no evidence
    value_type.observe_rows([line.fields[:width] for line in rows])
    if not _is_data_row(first, rows, value_type, False, file_name):
        return first
    # A header that names a side may be one column off, as in R's output.
    previous = next((line for line in reversed(lines) if line.number < first.number and not is_rule(line)), None)
    if previous and width > 1 and abs(len(previous.fields) - width) == 1:
        return previous if any(map(column_names.get_named_side, previous.fields)) else None
    return None


def _is_data_row(
    line: Line, lines: Sequence[Line], value_type: ValueType, is_below_header: bool, file_name: str
) -> bool:
    """Return True if `line` is a data row. The evidence is its syntax, then recurrence in `lines`, then its words."""
    if (is_row := value_type.classify_line(line)) is not None:
        return is_row
    values = set(value_type.get_values(line))
    others = (other for other in lines if other is not line and (value_type.is_free_text or not is_comment(other)))
    if any(not values.isdisjoint(value_type.get_values(other)) for other in others):
        return True
    if not value_type.has_unprefixed_labels or value_type.has_name_over_numbers(line):
        return False

    cells = value_type.get_cells(line)
    are_equal = len(cells) > 1 and len(set(cells)) == 1  # as a correct prediction and its gold are
    if all(map(column_names.is_annotation_name, cells)):
        return are_equal and not value_type.is_free_text and not any(map(column_names.is_token_name, line.fields))
    if are_equal:
        return True
    if value_type.is_free_text:
        return not any(map(_is_common_column_name, line.fields))
    is_ambiguous = len(lines) > 1 and (len(cells) > 1 or len(lines) >= _MIN_ROWS_FOR_UNIQUE_LABEL)
    if value_type.accepts_any_label and is_ambiguous and not is_below_header:
        labels = " or ".join(map(quote_value, cells))
        message = f"this row may be a header, as no row below has {labels}, but under the IO scheme it is an entity"
        hint = "Remove it if it is a header. If it is not, put a header such as `token gold predicted` above it"
        raise InputError(message, hint, location=f"{file_name}:{line.number}")
    return value_type.accepts_any_label


def _are_column_names(fields: Sequence[str]) -> bool:
    """Return True if `fields` look like a header. A single word such as "gold" or "target" may well be a class."""
    if len(fields) == 1:
        return bool(re.search("(?i)label|^pred|^y_", fields[0])) and column_names.is_annotation_name(fields[0])
    return any(map(_is_common_column_name, fields)) and not any(field[:1].isdecimal() for field in fields)


def _is_common_column_name(field: str) -> bool:
    is_short = len(field.split()) <= 2  # a longer text may contain the word "true" or "no"
    tests = (
        column_names.is_token_name,
        column_names.is_id_name,
        column_names.is_generic_name,
        column_names.get_named_side,
    )
    return is_short and any(test(field) for test in tests)


def format_preamble_notes(file_name: str, preamble: Sequence[Line]) -> list[str]:
    """Return a note on the lines of `preamble` that are not comments, or no note if there are none."""
    skipped = [line for line in preamble if not is_comment(line)]
    if not skipped:
        return []
    lines = f"line {skipped[-1].number}" if len(skipped) == 1 else f"the lines up to {skipped[-1].number}"
    quoted = next((line for line in reversed(skipped) if not is_rule(line)), skipped[-1])
    return [f"{file_name}: read {lines} as a title or header ({quote_value(' '.join(trim_fields(quoted.fields)))})"]


# Which line of the preamble names the columns.


def find_named_header(
    file_name: str, lines: Sequence[Line], sides: Sequence[str], options: ReadingOptions
) -> Header | None:
    """Return the first line with every column name that `options` give for `sides`, or None if they give no name."""
    choices = [choice for choice in (*map(options.get_column, sides or SIDES), options.token_column) if choice]

    def get_expected_names(names: Sequence[str]) -> list[str]:
        return [item for choice in choices for item in parse_column_choice(choice, names) if isinstance(item, str)]

    if not get_expected_names(()):  # `id_column` may be meant for the other side, and a token may be spelled like it
        names = [field.strip(" ") for field in lines[0].fields] if lines else []
        has_id_name = options.id_column in names and not str(options.id_column).lstrip("-").isdecimal()
        return Header(lines[0], names) if has_id_name and not any(map(is_plain_tag, names)) else None
    for line in lines[: 2 * MAX_HEADER_LINE_COUNT]:
        for names in _split_names(line):
            if set(get_expected_names(names)) <= set(names):
                return Header(line, names)
    message = f"no header row names the column {' and '.join(map(quote_value, get_expected_names(())))}"
    raise InputError(message, "Check the spelling, or give the column's number", location=file_name)


def contradicts_header(comment: Line, mapping: ColumnMapping) -> bool:
    """Return True if `comment`, below the first row, names a side in a column that is not read as that side."""
    if not _mentions_side(" ".join(comment.fields)[:200]):
        return False
    columns = mapping.sample.columns
    for fields in _split_names(comment):
        names = _fit_names(fields, columns)
        if names is None or column_names.is_prose(names) or names == [column.name for column in columns]:
            continue
        sides = [column_names.get_named_side(name) for name in names]
        is_reordered = sorted(names) == sorted(column.name for column in columns)
        for side, selected in mapping.sides.items():
            is_elsewhere = side in sides[1:] and all(sides[int(column.key)] != side for column in selected)
            is_replaced = any(names[int(column.key)] != column.name for column in selected)
            is_other_side = len(mapping.sides) > 1 and any(
                sides[int(column.key)] not in (None, side) for column in selected
            )
            if is_elsewhere or is_other_side or (is_reordered and is_replaced):
                return True
    return False


@lru_cache(maxsize=64)
def _mentions_side(text: str) -> bool:
    return any(map(column_names.get_named_side, text.split()[:30]))


def _rank_header(header: Header) -> tuple[bool, bool, bool, int]:
    """Prefer a header that is not a possible title, names a side, is not a comment, and is closest to the rows."""
    has_side_name = any(map(column_names.get_named_side, header.names))
    return not header.may_be_title, has_side_name, not is_comment(header.line), header.line.number


def _parse_header(
    line: Line, fields: list[str], columns: Sequence[Column], annotation_indices: Collection[int], file: TableFile
) -> Header | None:
    """Return `fields` as the header of `columns`, or None if they cannot be one."""
    names = _fit_names(fields, columns)
    may_be_prose = file.splitter.splits_at_spaces(line)
    if names is None or is_rule(line) or (may_be_prose and column_names.is_prose(fields)):
        return None
    if len(columns) > 1 and sum(map(bool, names)) == 1 and names[0]:
        return None  # a title in the first cell of a spreadsheet
    annotation_names = [names[index] for index in annotation_indices]
    other_names = [name for index, name in enumerate(names) if index not in annotation_indices]
    is_recognized = all(map(column_names.is_annotation_name, annotation_names)) or any(
        column_names.is_token_name(name) or column_names.is_id_name(name) for name in other_names
    )
    if is_comment(line) and not is_recognized and not any(map(column_names.get_named_side, annotation_names)):
        return None
    return Header(line, names, may_be_title=may_be_prose and not is_recognized)


def _split_names(line: Line) -> list[list[str]]:
    """Return each way to split `line` into column names. A comment's # may be a name, part of one, or neither."""
    fields = [field.strip(" ") for field in line.fields]
    if not is_comment(line):
        return [fields]
    if prefix := re.match(_COLUMNS_COMMENT_PATTERN, " ".join(fields)[:200]):
        return [" ".join(fields)[prefix.end() :].replace(",", " ").split()]
    if "=" in "".join(fields):
        return []  # such as "# text = the gold rush"
    first_name = fields[0].lstrip("# ")
    return [[first_name, *fields[1:]]] if first_name else [fields[1:], fields]


def _fit_names(fields: list[str], columns: Sequence[Column]) -> list[str] | None:
    """Return one name for each column, or None if `fields` do not fit. R leaves its column of row names unnamed."""
    fields = trim_fields(fields, len(columns))
    if len(fields) == len(columns) - 1 and columns[0].is_numeric:
        return ["", *fields]
    return fields if len(fields) == len(columns) else None


def _has_predictions_before_gold(line: Line) -> bool:
    """Return True if `line`, which does not fit the columns, resembles a header with the sides reversed."""
    words = " ".join(line.fields).split()
    if column_names.is_prose(words) or "=" in "".join(words):
        return False
    sides = [column_names.get_named_side(word) for word in words[:50]]
    return GOLD in sides and PREDICTED in map(column_names.get_suggested_side, words[: sides.index(GOLD)])
