"""Files with one sentence on each line, and only its tags."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched

from conll_eval.core.documents import TOKENS, Document
from conll_eval.core.tags import PREDICTED
from conll_eval.io.rewriting import Change, build_row_rewriter, rewrite_lines
from conll_eval.io.splitting import Line, trim_fields
from conll_eval.readers.base import ReadContext, Reader
from conll_eval.readers.unsupported import check_single_side
from conll_eval.schema.candidates import has_tags
from conll_eval.schema.cells import are_tag_lists
from conll_eval.schema.comments import is_comment
from conll_eval.schema.sample import build_columns
from conll_eval.schema.table_file import TableFile

_SAMPLE_SIZE = 100  # lines
_BATCH_SIZE = 1000  # lines; the tags of a whole batch decide how an ambiguous one is parsed


def detect_format(file: TableFile, context: ReadContext) -> bool:
    """Return True if every field is a tag, in lines of varying length."""
    parser = context.parser
    lines = [_get_fields(line) for line in file.head if not is_comment(line)]
    lines = [[str(parser.get_tag_text(tag)) for tag in line] for line in lines[:_SAMPLE_SIZE]]
    lengths = Counter(map(len, lines))
    if len(lengths) < 2 or any(map(context.options.get_column, context.sides)):
        return False
    ((common_length, count),) = lengths.most_common(1)
    if 5 * count > 4 * len(lines):  # these may be columns, with a title or a bad row among them
        columns = build_columns([line for line in lines if len(line) == common_length])
        if common_length <= 2 or not all(has_tags(column, parser) for column in columns):
            return False
        if not all(map(parser.is_tag, lines[0])):
            return False
    return are_tag_lists(lines, parser)


def open_reader(file: TableFile, context: ReadContext) -> Reader:
    """Return a reader of one side's tags."""
    check_single_side(file.name, context.sides, "a file with one sentence of tags on each line")
    return TagLineReader(file, context)


def _get_fields(line: Line) -> list[str]:
    return [field.strip(" \t") for field in trim_fields(line.fields)]


class TagLineReader(Reader):
    """Each line that is neither blank nor a comment is a sentence."""

    def __init__(self, file: TableFile, context: ReadContext) -> None:
        super().__init__(file.name, context.sides or [PREDICTED])
        self._file = file
        self._vocabulary = context.parser.vocabulary.sides[self.sides[0]]

    def read_documents(self) -> Iterator[Document]:
        """Yield the document of each sentence."""
        lines = (line for line in self._file.read_lines() if not is_comment(line))
        for batch in batched(map(self._build_document, lines), _BATCH_SIZE, strict=False):
            yield from batch

    def rewrite(self, changes: Iterable[Change]) -> Iterator[str]:
        """Yield the lines with their tags replaced."""

        def get_new_fields(fields: list[str], changes: Sequence[Change]) -> dict[int, str]:
            return {change.position: change.new for change in changes}

        return rewrite_lines(self._file, changes, build_row_rewriter(self._file.splitter, get_new_fields))

    def _build_document(self, line: Line) -> Document:
        document = Document(self.name, line.number, line.number)
        document.unit, document.tags = TOKENS, self._vocabulary.get_tags(_get_fields(line))
        return document
