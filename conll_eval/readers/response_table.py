"""A table with a header and one model response per row."""

from conll_eval.annotations.formats import detect_annotation_format
from conll_eval.errors import InputError
from conll_eval.readers.base import ReadContext, Reader
from conll_eval.schema.candidates import has_tags
from conll_eval.schema.cells import split_cell
from conll_eval.schema.sample import build_columns
from conll_eval.schema.table_file import TableFile
lazy from conll_eval.readers.records import Record, open_records
lazy from conll_eval.schema.header import ResponseValues, find_table

_SAMPLE_SIZE = 100


def detect_format(file: TableFile, context: ReadContext) -> bool:
    """Return True if some column contains inline markup or mention lists, and no column contains one tag per row."""
    if len(file.head) < 2:
        return False
    header, *lines = file.head[:_SAMPLE_SIZE]
    rows = [line.fields for line in lines if len(line.fields) == len(header.fields)]
    columns = build_columns(rows, header.fields)
    word_columns = [column for column in columns if all(len(split_cell(value)) <= 1 for value in column.counts)]
    if any(has_tags(column, context.parser) for column in word_columns):
        return False
    formats = [detect_annotation_format(column.name, column.values) for column in columns]
    return any(format and format.labels for format in formats)


def open_reader(file: TableFile, context: ReadContext) -> Reader:
    """Return a reader of documents whose keys are the column names."""
    if not file.head:
        return Reader(file.name, context.sides)
    header = file.head[0]
    table = find_table(file, [header], len(header.fields), ResponseValues())
    if not table.preamble:
        message = "a table of responses needs a header with a distinct name for each column"
        raise InputError(message, "Add one such as `id,output`", location=f"{file.name}:{header.number}")
    names = [field.strip() for field in header.fields]
    rows = table.read_rows(file.read_lines(), "the header has", "Put quotes around each response")
    records = (Record(row.number, dict(zip(names, row.fields, strict=True))) for row in rows)
    return open_records(file.name, records, context)
