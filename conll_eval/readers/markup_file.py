"""Plain text with one document per line and inline markup, as OpenNLP writes it."""

from conll_eval.core.tags import is_plain_tag
from conll_eval.io.text_file import enumerate_lines
from conll_eval.readers.base import ReadContext, Reader
from conll_eval.schema.comments import is_comment_line
from conll_eval.schema.table_file import TableFile
lazy from conll_eval.annotations import inline_markup
lazy from conll_eval.annotations.key_paths import VALUE_KEY
lazy from conll_eval.readers.records import Record, open_records

_SAMPLE_SIZE = 2000  # lines


def detect_format(file: TableFile, context: ReadContext) -> bool:
    """Return True if some lines have inline markup, and the lines are not rows of tags."""
    lines = file.sample_text.split("\n", _SAMPLE_SIZE)[:_SAMPLE_SIZE]
    lines = [line for line in lines if line.strip() and not is_comment_line(line)]
    tagged_count = sum(any(map(is_plain_tag, line.replace(",", " ").split()[1:])) for line in lines)
    return 3 * tagged_count <= len(lines) and any(map(inline_markup.detect_syntax, lines))


def open_reader(file: TableFile, context: ReadContext) -> Reader:
    """Return a reader of documents. Blank lines and Markdown code fences are skipped."""
    lines = ((number, line) for number, line in enumerate_lines(file.read_blocks()) if line.strip())
    records = (Record(number, {VALUE_KEY: line}) for number, line in lines if not _is_code_fence(line))
    return open_records(file.name, records, context)


def _is_code_fence(line: str) -> bool:
    return line.startswith("```") and (line[3:].strip().isalpha() or not line[3:].strip())
