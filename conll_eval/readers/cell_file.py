"""Tables with one sentence per row, as pandas saves a data set. A cell contains all the tags of a sentence."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

from conll_eval.io.splitting import Line
from conll_eval.readers.base import ReadContext, Reader
from conll_eval.schema.candidates import has_tags
from conll_eval.schema.cells import contains_tag_lists, is_list, split_cell
from conll_eval.schema.sample import Column, build_columns
from conll_eval.schema.table_file import TableFile
lazy from conll_eval.io.rewriting import Change, build_row_rewriter, replace_in_order, rewrite_lines
lazy from conll_eval.readers.records import Record, open_records
lazy from conll_eval.schema.header import TagListValues, find_named_header, find_table, format_preamble_notes

_SAMPLE_SIZE = 50


def detect_format(file: TableFile, context: ReadContext) -> bool:
    """Return True if some column contains tag lists, and no column contains one tag per row."""
    columns = _build_data_columns(_select_regular_lines(file))
    list_columns = [column for column in columns if contains_tag_lists(column.values, context.parser)]
    if not list_columns:
        return False
    lengths = {column: [len(split_cell(cell)) for cell in column.values] for column in columns}
    scalar_columns = [column for column in columns if column not in list_columns and max(lengths[column]) == 1]
    if any(has_tags(column, context.parser) for column in scalar_columns):
        return False
    # Tagger output that mixes spaces and tabs also has several tags in a cell, but exactly two in every row.
    first_column = list_columns[0]
    has_parallel_column = list(lengths.values()).count(lengths[first_column]) > 1
    return is_list(first_column.values[0]) or has_parallel_column or set(lengths[first_column]) != {2}


def open_reader(file: TableFile, context: ReadContext) -> Reader:
    """Return a reader of the tags or spans in `file`."""
    lines = _select_regular_lines(file)
    columns = _build_data_columns(lines)
    tag_indices = [index for index, column in enumerate(columns) if contains_tag_lists(column.values, context.parser)]
    header = find_named_header(file.name, file.head, context.sides, context.options)
    table = find_table(file, lines, len(columns), TagListValues(tag_indices, context.parser), header, lines[-1])
    table.preamble = [line for line in file.head if line.number < table.first_line]  # of any width
    sample = table.build_sample([line.fields for line in lines if line.number >= table.first_line], tag_indices)

    rows = table.read_rows(file.read_lines(), f"line {table.first_line} has", "Give each row the same columns")
    records = (Record(row.number, dict(enumerate(row.fields))) for row in rows)
    rewriter = partial(rewrite_lines, file, rewrite_row=build_row_rewriter(file.splitter, _apply_changes))
    return open_records(file.name, records, context, rewriter, sample, format_preamble_notes(file.name, table.preamble))


def _build_data_columns(lines: Sequence[Line]) -> list[Column]:
    """Return the columns of `lines` without the first line, a possible header, unless it is the only one."""
    return build_columns([line.fields for line in lines[1:] or lines])


def _select_regular_lines(file: TableFile) -> list[Line]:
    """Return the leading lines that have the most common number of fields."""
    lines = file.head[:_SAMPLE_SIZE]
    widths = Counter(len(line.fields) for line in lines)
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    return [line for line in lines if len(line.fields) == width]


def _apply_changes(fields: list[str], changes: Sequence[Change]) -> dict[int, str]:
    new_tags: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for change in changes:
        new_tags[change.column][change.position] = change.new
    return {index: replace_in_order(fields[index], split_cell(fields[index]), tags) for index, tags in new_tags.items()}
