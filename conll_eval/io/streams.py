"""From a path, "-" or a stream to its bytes, decompressed if its name has a compression suffix."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import IO, Any
lazy import zlib
lazy from tempfile import SpooledTemporaryFile
lazy from weakref import finalize

from conll_eval.errors import InputError, escape_invisible

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}  # each suffix with its module
_MAX_SPOOL_MEMORY = 2_000_000  # bytes
_CHUNK_SIZE = 200_000  # bytes


class SpooledInput:
    """A pipe or a stream that can be read more than once. It keeps what has been read, on disk if that is large."""

    def __init__(self, name: str, chunks: Iterable[bytes]) -> None:
        self.name = name
        self._chunks = iter(chunks)
        self._spool = SpooledTemporaryFile(_MAX_SPOOL_MEMORY)  # noqa: SIM115 (it lives as long as this object)
        finalize(self, self._spool.close)

    def read_at(self, position: int, size: int) -> bytes:
        """Return at most `size` bytes from `position`, which is at most the number of bytes read so far."""
        if position == self._spool.seek(0, os.SEEK_END):
            self._spool.write(next(self._chunks, b""))
        self._spool.seek(position)
        return self._spool.read(size)


class _SpoolCursor(io.RawIOBase):
    """A stream over a `SpooledInput`, with a position of its own."""

    def __init__(self, spooled: SpooledInput) -> None:
        self._spooled = spooled
        self._position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._spooled.read_at(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


type File = str | os.PathLike[str] | IO[bytes] | SpooledInput  # the path "-" is standard input


def is_file(value: object) -> bool:
    """Return True if `value` is a path or a stream, and not data in memory."""
    return isinstance(value, (str, os.PathLike, SpooledInput)) or hasattr(value, "read")


def is_directory(file: File) -> bool:
    """Return True if `file` is the path of a directory."""
    return isinstance(file, (str, os.PathLike)) and file != "-" and os.path.isdir(file)


def get_file_name(file: File) -> str:
    """Return the name of `file` for messages."""
    if isinstance(file, (str, os.PathLike)):
        return "<stdin>" if file == "-" else escape_invisible(os.fspath(file))
    return str(getattr(file, "name", "<stream>"))


def get_suffix(file: File) -> str:
    """Return the suffix that names the file's format, in lower case: ".csv" for both a.CSV and a.csv.gz."""
    stem, suffix = os.path.splitext(get_file_name(file).lower())
    return os.path.splitext(stem)[1] if suffix in COMPRESSIONS else suffix


def get_compression(file: File) -> ModuleType | None:
    """Return the compression module for the name of `file`, or None if it is not compressed."""
    module = COMPRESSIONS.get(os.path.splitext(get_file_name(file).lower())[1])
    return import_module(module) if module else None


def make_file_rereadable(file: File) -> File:
    """Return `file` in a form that can be read more than once."""
    if isinstance(file, SpooledInput) or is_directory(file):
        return file
    if isinstance(file, (str, os.PathLike)) and file != "-" and (os.path.isfile(file) or not os.path.exists(file)):
        return file

    def read_chunks() -> Iterator[bytes]:
        with _open_raw(file) as stream:
            while chunk := stream.read(_CHUNK_SIZE):
                yield chunk

    return SpooledInput(get_file_name(file), read_chunks())


def read_bytes(file: File) -> bytes:
    """Return all of the file's bytes."""
    with open_bytes(file) as stream:
        return stream.read()


@contextmanager
def open_bytes(file: File) -> Iterator[IO[bytes]]:
    """Open the decompressed bytes of `file`. A read error becomes an `InputError` that names the file."""
    compression = get_compression(file)
    with _open_raw(file) as stream:
        if compression is None:
            yield stream
            return
        try:
            with compression.open(stream) as decompressed:
                yield decompressed
        except (EOFError, zlib.error, getattr(compression, "LZMAError", EOFError)) as error:
            raise _build_read_error(file, error) from None


@contextmanager
def _open_raw(file: File) -> Iterator[IO[bytes]]:
    """Open `file` without decompressing it. A stream of the caller's stays open afterward."""
    if file == "-" and sys.stdin is None:
        raise InputError("standard input is closed, so there is nothing to read")
    if isinstance(file, io.TextIOBase):
        raise InputError("this is a text stream", 'Pass the path, or open it with "rb"', location=get_file_name(file))
    try:
        stream: Any = sys.stdin.buffer if file == "-" else file
        if isinstance(stream, (str, os.PathLike)):
            with open(stream, "rb") as opened:
                yield opened
        else:
            yield io.BufferedReader(_SpoolCursor(stream), _CHUNK_SIZE) if isinstance(stream, SpooledInput) else stream
    except OSError as error:
        raise _build_read_error(file, error) from None


def _build_read_error(file: File, error: Exception) -> InputError:
    message = f"cannot be read: {getattr(error, 'strerror', None) or error}"
    return InputError(message, "Check its name, and that it is complete", location=get_file_name(file))
