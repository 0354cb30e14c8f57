"""A text file with the splitter and the leading lines that format detection needs."""

from collections.abc import Iterator
from functools import cached_property

from conll_eval.errors import InputError
from conll_eval.io.splitting import Delimiter, Line, Splitter, create_csv_splitter, trim_fields
from conll_eval.io.streams import File
from conll_eval.io.text_file import TextFile
from conll_eval.schema.comments import is_comment

HEAD_LINE_COUNT = 500
_MAX_HEAD_LENGTH = 500_000
_MAX_PREAMBLE_LINES = 100_000
_MAX_PREAMBLE_LENGTH = 10_000_000  # characters


class TableFile(TextFile):
    """A text file whose lines can be split into fields. It is read lazily."""

    is_member = False  # of a directory, in which each file is one document

    def __init__(
        self,
        file: File,
        encoding: str | None,
        delimiter: Delimiter,
        head_line_count: int = HEAD_LINE_COUNT,
    ) -> None:
        super().__init__(file, encoding)
        if isinstance(delimiter, str) and (not delimiter or "\n" in delimiter or "\r" in delimiter):
            raise InputError("the delimiter is empty or contains a newline", "Give the text that separates the columns")
        self._delimiter = "\t" if delimiter in (r"\t", "tab") else delimiter
        self._head_lines = head_line_count

    @cached_property
    def splitter(self) -> Splitter:
        """The splitter for this file. Only a .csv file has quoting."""
        if self.suffix != ".csv":
            return Splitter(self._delimiter)
        return create_csv_splitter(self.name, self._delimiter, self.sample_text)

    @cached_property
    def head(self) -> list[Line]:
        """The leading non-blank lines. Comments are included, but do not count toward `head_lines`."""
        head: list[Line] = []
        row_count = length = 0
        for block in self.splitter.align_blocks_to_rows(self.peek_blocks()):
            for line in self.splitter.read_lines([block]):
                if trim_fields(line.fields):
                    head.append(line)
                    row_count += not is_comment(line)
                if row_count == self._head_lines:
                    return head
            length += len(block.text)
            exceeds_limit = length > _MAX_PREAMBLE_LENGTH or len(head) > _MAX_PREAMBLE_LINES
            if exceeds_limit and not row_count:
                message = f"comments and blank lines before the first row exceed {_MAX_PREAMBLE_LINES:,} lines or 10 MB"
                raise InputError(message, "Remove them", location=self.name)
            if exceeds_limit or (length > _MAX_HEAD_LENGTH and row_count > 1):
                break
        return head

    def set_splitter(self, splitter: Splitter) -> None:
        """Replace the splitter, so that `head` is split again."""
        self.splitter = splitter
        vars(self).pop("head", None)

    def read_lines(self) -> Iterator[Line]:
        """Yield every line that is not blank."""
        lines = self.splitter.read_lines(self.splitter.align_blocks_to_rows(self.read_blocks()))
        return (line for line in lines if trim_fields(line.fields))
