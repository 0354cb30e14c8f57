"""A file's text, as blocks of complete lines."""

import codecs
import io
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

from conll_eval.errors import InputError, quote_value
from conll_eval.io.progress import Progress
from conll_eval.io.streams import File, get_file_name, get_suffix, open_bytes

MAX_LINE_LENGTH = 1_000_000  # characters
MAX_FILE_LENGTH = 200_000_000  # characters of a file that is read into memory, such as a JSON array
# In characters. Both are under MAX_LINE_LENGTH, so that only a block's last line can exceed it.
_FIRST_BLOCK_LENGTH = 100_000  # the sample for format detection
_BLOCK_LENGTH = 25_000  # a block's documents then fit in the CPU cache


class Block(NamedTuple):
    """Complete lines. Only a file's last block may lack the final newline, and it is then a single line."""

    first_line: int
    text: str
    line_count: int


class TextFile:
    """A file that is read once, from its start. Its first lines can be inspected before that.

    Bytes that the encoding lacks pass through as surrogates. Lines may end in LF, CRLF or CR.
    """

    def __init__(self, file: File, encoding: str | None, as_stored: bool = False) -> None:
        self.file = file
        self.name = get_file_name(file)
        self.suffix = get_suffix(file)
        self.max_length: int | None = None  # characters
        self._as_stored = as_stored
        self._encoding = encoding
        self._unread_chunks = self._read_chunks()
        self._peeked_chunks: list[str] = []

    @cached_property
    def sample_text(self) -> str:
        """The first lines of the text: at least two, unless the first exceeds `MAX_LINE_LENGTH`."""
        chunks = self._peek_chunks()
        first = next(chunks, "")
        return first if first.count("\n") > 1 else first + next(chunks, "")

    def reopen(self, as_stored: bool = False) -> TextFile:
        """Return a second reader of the same file, which must be a path or a `SpooledInput`."""
        copy = TextFile(self.file, self._encoding, as_stored)
        copy.max_length = self.max_length
        return copy

    def peek_blocks(self) -> Iterator[Block]:
        """Yield blocks from the start, and keep them to be read again."""
        return self._split_blocks(self._peek_chunks())

    def read_blocks(self) -> Iterator[Block]:
        """Yield all the blocks."""
        with Progress() as progress:
            for block in self._split_blocks(chain(self._peeked_chunks, self._unread_chunks)):
                yield block
                progress.show(f"{self.name}: {block.first_line + block.line_count:,} lines")

    def read(self) -> str:
        """Return all the text, with no limit on the length of a line."""
        self.max_length = self.max_length or MAX_FILE_LENGTH
        return "".join(chain(self._peeked_chunks, self._unread_chunks))

    def read_stored_lines(self) -> tuple[str, Iterator[str]]:
        """Read the file again, to write it back. Return its byte-order mark, and its lines with their own newlines."""

        def read_lines() -> Iterator[str]:
            encoding = get_lossless_encoding(self.file, self._encoding)
            with open_bytes(self.file) as stream, io.TextIOWrapper(stream, encoding, "surrogateescape", "") as text:
                yield from text

        lines = read_lines()
        first = next(lines, "")
        byte_order_mark = "\ufeff" if first.startswith("\ufeff") else ""
        return byte_order_mark, chain([first.removeprefix(byte_order_mark)], lines)

    def _peek_chunks(self) -> Iterator[str]:
        yield from list(self._peeked_chunks)
        for chunk in self._unread_chunks:
            self._peeked_chunks.append(chunk)
            yield chunk

    def _read_chunks(self) -> Iterator[str]:
        """Yield the text in chunks. Each ends in a newline, unless its last line is too long or ends the file."""
        with open_bytes(self.file) as stream:
            try:
                newline = "" if self._as_stored else None
                text = io.TextIOWrapper(stream, self._encoding or "utf-8", "surrogateescape", newline)
            except LookupError:
                raise InputError(
                    f"unknown encoding {quote_value(self._encoding)}", "Use a name such as utf-16"
                ) from None
            try:
                chunks = iter(partial(_read_chunk, text, _BLOCK_LENGTH), "")
                first = _read_chunk(text, _FIRST_BLOCK_LENGTH).removeprefix("" if self._as_stored else "\ufeff")
                self._reject_wide_encoding(first[:8])
                length = 0
                for chunk in filter(None, chain([first], chunks)):
                    length += len(chunk)
                    self._check_length(length)
                    yield chunk
            except UnicodeError as error:
                message = f"this is not {self._encoding} text: {error}"
                raise InputError(message, "To name its encoding", location=self.name, encoding="NAME") from None
            finally:
                if not text.closed:
                    text.detach()  # or it would close a stream of the caller's

    def _check_length(self, length: int) -> None:
        if self.max_length and length > self.max_length:
            message = f"this file is read into memory, and exceeds the limit of {self.max_length // 10**6} MB"
            raise InputError(message, "Write its documents as JSON Lines, outside a directory", location=self.name)

    def _reject_wide_encoding(self, start: str) -> None:
        """Reject UTF-16 or UTF-32 that was decoded with another encoding, and name the right one."""
        if start.startswith(("\udcff\udcfe\0\0", "\0\0\udcfe\udcff")):
            encoding = "utf-32"
        elif start.startswith(("\udcff\udcfe", "\udcfe\udcff")):
            encoding = "utf-16"
        elif start[1::2] == "\0" * 4 and start[::2].strip().isprintable():
            encoding = "utf-16-le"
        elif start[::2] == "\0" * 4 and start[1::2].strip().isprintable():
            encoding = "utf-16-be"
        else:
            return
        message = f"this looks like {encoding.upper()} text"
        raise InputError(message, "To read it with that encoding", location=f"{self.name}:1", encoding=encoding)

    def _split_blocks(self, chunks: Iterable[str]) -> Iterator[Block]:
        first_line = 1
        for text in chunks:
            last_line_start = text.rfind("\n", 0, -1) + 1
            newline_count = text.count("\n")
            if "\0" in text:
                location = f"{self.name}:{first_line + text.count('\n', 0, text.index('\0'))}"
                message = "this line has a NUL character, so the file is binary or damaged"
                raise InputError(message, "Save it as text", location=location)
            if len(text[last_line_start:].removesuffix("\n")) > MAX_LINE_LENGTH:
                location = f"{self.name}:{first_line + text.count('\n', 0, last_line_start)}"
                raise InputError("this line is longer than the limit of 1 MB", "Check its newlines", location=location)
            if text.endswith("\n"):
                yield Block(first_line, text, newline_count)
            else:
                if newline_count:
                    yield Block(first_line, text[:last_line_start], newline_count)
                yield Block(first_line + newline_count, text[last_line_start:], 1)
            first_line += newline_count


def _read_chunk(text: io.TextIOWrapper, length: int) -> str:
    """Return the next `length` characters, and the rest of their last line."""
    return text.read(length) + text.readline(MAX_LINE_LENGTH + 1)


def enumerate_lines(blocks: Iterable[Block]) -> Iterator[tuple[int, str]]:
    """Return each line's number, and its text without the newline."""
    return chain.from_iterable(enumerate(text.removesuffix("\n").split("\n"), first) for first, text, _ in blocks)


def get_lossless_encoding(file: File, encoding: str | None) -> str:
    """Return the codec that decodes a byte-order mark as a character, and so encodes exactly what it decoded."""
    name = codecs.lookup(encoding or "utf-8").name.removesuffix("-sig")
    if name not in ("utf-16", "utf-32"):
        return name
    with open_bytes(file) as stream:
        is_big_endian = stream.read(4).lstrip(b"\0").startswith(b"\xfe\xff")
    return f"{name}-be" if is_big_endian else f"{name}-le"


def read_text_as_stored(file: File, encoding: str | None, max_length: int = MAX_FILE_LENGTH) -> str:
    """Return all the text of `file`, with its own newlines and any byte-order mark."""
    text_file = TextFile(file, encoding, as_stored=True)
    text_file.max_length = max_length
    return text_file.read()
