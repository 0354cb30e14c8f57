"""The registry of file formats. To add a format, write a reader module and add an entry to `FORMATS`."""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from conll_eval.io.streams import File, make_file_rereadable
from conll_eval.readers import unsupported
from conll_eval.readers.base import ReadContext, Reader
from conll_eval.schema.comments import is_comment
from conll_eval.schema.table_file import HEAD_LINE_COUNT, TableFile

SQLITE_MAGIC = "SQLite format 3\0"
_PREFIX_LENGTH = 5000  # characters
_CONLLEVAL_HEAD_LINE_COUNT = 120  # enough to detect a header, since conlleval's columns are fixed


class Format(NamedTuple):
    """A module of `conll_eval.readers` that defines `open_reader(file, context)`.

    A file has this format if an option specifies `name`, if it matches `suffix` or `magic`, or if the module's
    `detect_format(file, context)` returns True. The module is imported only if the precheck `is_possible` passes,
    which keeps the startup time low.
    """

    module: str
    is_possible: Callable[[TableFile], bool] = lambda file: True
    name: str = ""  # the value of `input_format` that selects it
    suffix: str = ""
    magic: str = ""  # the magic number of a binary format
    joins_files: bool = False  # the module also defines `open_files(name, files, context)`, for a directory


def _skip_detection(file: TableFile) -> bool:
    return False


def _may_be_json(file: TableFile) -> bool:
    return "json" in file.suffix or file.sample_text.lstrip().startswith(("{", "["))


def _may_have_markup(file: TableFile) -> bool:
    return any(marker in file.sample_text for marker in ("</", "<START", "]("))


def _may_be_response_table(file: TableFile) -> bool:
    return file.suffix in (".csv", ".tsv") and (_may_have_markup(file) or "{" in file.sample_text)


def _may_be_conllu(file: TableFile) -> bool:
    return "# global.columns" in file.sample_text[:100] or any(len(line.fields) == 10 for line in file.head[-5:])


def _may_be_webanno(file: TableFile) -> bool:
    return file.sample_text.lstrip().startswith("#FORMAT=WebAnno")


def _may_be_pubtator(file: TableFile) -> bool:
    return "|t|" in file.sample_text[:_PREFIX_LENGTH]


def _may_be_conll_2012(file: TableFile) -> bool:
    prefix = file.sample_text[:_PREFIX_LENGTH]
    return ("*" in prefix or "(" in prefix) and any(len(line.split()) > 10 for line in prefix.split("\n", 20)[:20])


def _may_be_slash(file: TableFile) -> bool:
    prefix = file.sample_text[:_PREFIX_LENGTH]
    return "/" in prefix and 2 * prefix.count("/") >= len(prefix.split())


def _may_be_span_table(file: TableFile) -> bool:
    """Return True if one of the last rows in `head` has two numbers, or there may be no row but the header."""
    rows = [line.fields if len(line.fields) > 2 else line.text.replace(";", ",").split(",") for line in file.head[-5:]]
    has_numbers = any(sum(field.strip('" ')[:1].isdecimal() for field in row) > 1 for row in rows)
    return has_numbers or (len(rows) == 1 and len(rows[0]) > 2)


def _has_lists_in_cells(file: TableFile) -> bool:
    cells = [cell.strip() for line in file.head[-20:] if not is_comment(line) for cell in line.fields]
    return any(" " in cell or "," in cell[1:] or cell.startswith(("['", '["', "[]")) for cell in cells)


def _has_lines_of_varying_length(file: TableFile) -> bool:
    return len({len(line.fields) for line in file.head if not is_comment(line) and line.fields[0][:1] != "-"}) > 1


# In order of precedence: the first matching format is used.
FORMATS = [
    Format("parquet_file", _skip_detection, "parquet", ".parquet"),
    Format("spacy_file", _skip_detection, "spacy", ".spacy"),
    Format("brat_file", _skip_detection, "brat", ".ann"),
    Format("sqlite_file", _skip_detection, magic=SQLITE_MAGIC),
    Format("json_file", _may_be_json, "json"),
    Format("webanno_file", _may_be_webanno, "webanno", joins_files=True),
    Format("pubtator_file", _may_be_pubtator, "pubtator", joins_files=True),
    Format("conll_2012_file", _may_be_conll_2012, "conll-2012"),
    Format("slash_file", _may_be_slash, "slash"),
    Format("conllu_file", _may_be_conllu, "conllu", joins_files=True),
    Format("span_table", _may_be_span_table, "span-table", joins_files=True),
    Format("response_table", _may_be_response_table),
    Format("markup_file", _may_have_markup),
    Format("tag_lines", _has_lines_of_varying_length),
    Format("cell_file", _has_lists_in_cells),
    Format("column_file", name="columns"),
]


def open_file(file: File, context: ReadContext) -> Reader:
    """Return a reader of `file`, in the format that an option or the suffix specifies, or else the detected one."""
    options = context.options
    head_line_count = _CONLLEVAL_HEAD_LINE_COUNT if options.as_conlleval else HEAD_LINE_COUNT
    input_file = TableFile(make_file_rereadable(file), options.encoding, options.delimiter, head_line_count)
    return open_table_file(input_file, context)


def open_table_file(file: TableFile, context: ReadContext) -> Reader:
    """Return what `open_file` returns, for a file that is already open."""
    reader: Reader = import_reader_module(find_format(file, context)).open_reader(file, context)
    return reader


def find_format(file: TableFile, context: ReadContext) -> Format:
    """Return the format of `file`. Raise `InputError` if it is a known format that is not supported."""
    return _get_specified_format(file, context) or _detect_format(file, context)


def find_corpus_format(file: TableFile, context: ReadContext) -> Format | None:
    """Return the format of `file` if it is a named one that no model response could be mistaken for."""
    formats = (format for format in FORMATS if format.name not in ("", "json", "columns"))
    return next((format for format in formats if _has_format(file, context, format)), None)


def import_reader_module(format: Format) -> ModuleType:
    """Return the module that reads `format`."""
    return import_module(f"conll_eval.readers.{format.module}")


def _get_specified_format(file: TableFile, context: ReadContext) -> Format | None:
    if context.file_format:
        return next(format for format in FORMATS if format.name == context.file_format)
    if context.expects_responses and "json" not in file.suffix and file.suffix not in (".csv", ".tsv"):
        unsupported.reject_corpus_markup(file.sample_text, file.name)
        return Format("json_file" if file.sample_text.lstrip().startswith('{"') else "markup_file")
    if context.expects_responses and "json" not in file.suffix:
        return Format("response_table")
    return next((format for format in FORMATS if format.suffix and format.suffix == file.suffix), None)


def _detect_format(file: TableFile, context: ReadContext) -> Format:
    for format in FORMATS:
        if format.magic and file.sample_text.startswith(format.magic):
            return format
    unsupported.reject_binary_file(file)
    unsupported.reject_unsupported_format(file)
    return next(format for format in FORMATS if _has_format(file, context, format))


def _has_format(file: TableFile, context: ReadContext, format: Format) -> bool:
    return format.is_possible(file) and import_reader_module(format).detect_format(file, context)
