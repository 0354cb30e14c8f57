"""Atomic file output."""

import os
import stat
from contextlib import contextmanager, suppress
lazy import signal
lazy import zlib
lazy from collections.abc import Iterable, Iterator
lazy from pathlib import Path

from conll_eval.errors import InputError, escape_invisible
lazy from conll_eval.io.streams import get_compression

type StrPath = str | os.PathLike[str]

_MAX_SYMLINK_DEPTH = 40  # as in Linux
_GZIP_WBITS = 31  # zlib's wbits for a 32 KB window with a gzip header
_ANY_WRITE_PERMISSION = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH

_temporary_paths: set[Path] = set()  # of the writes in progress


def write_file(path: StrPath, chunks: Iterable[bytes]) -> None:
    """Create or replace a file atomically. A pipe, a device or an open descriptor is written directly."""
    with _translate_os_errors(path):
        descriptor = _resolve_descriptor(path)
        if descriptor is not None:
            with open(descriptor, "wb", closefd=False) as stream:
                stream.writelines(chunks)
        elif os.path.exists(path) and not os.path.isfile(path):
            with open(path, "wb") as stream:
                stream.writelines(chunks)
        else:
            target = Path(os.path.realpath(path))
            with _write_temporary_file(target, chunks, _get_existing_permissions(path)) as temporary_path:
                os.replace(temporary_path, target)


def write_new_file(path: StrPath, chunks: Iterable[bytes]) -> None:
    """Create a file atomically. Among concurrent writers, all but the first get `FileExistsError`."""
    target = Path(os.path.realpath(path))
    with _translate_os_errors(path), _write_temporary_file(target, chunks, None) as temporary_path:
        try:
            os.link(temporary_path, target)
        except FileExistsError:
            raise
        except OSError:  # no hard links on this file system: reserve the name, then replace the empty file
            target.touch(exist_ok=False)
            os.replace(temporary_path, target)


def install_termination_handlers() -> None:
    """Delete temporary files on SIGTERM and SIGHUP. Only a command may call this: the handlers are process-wide."""

    def handle_signal(signal_number: int, frame: object) -> None:
        for path in list(_temporary_paths):
            with suppress(OSError):
                path.unlink()
        # Raising an exception instead would flush standard output, which blocks on a full pipe.
        signal.signal(signal_number, signal.SIG_DFL)
        signal.raise_signal(signal_number)
        os._exit(128 + signal_number)  # the default action does not apply to PID 1, as in a container

    for name in ("SIGTERM", "SIGHUP"):
        signal_number = getattr(signal, name, None)  # Windows has no SIGHUP
        if signal_number and signal.getsignal(signal_number) == signal.SIG_DFL:  # nohup sets SIG_IGN
            signal.signal(signal_number, handle_signal)


def compress_chunks(chunks: Iterable[bytes], path: StrPath) -> Iterator[bytes]:
    """Yield `chunks` compressed according to the suffix of `path`. The output is deterministic."""
    module = get_compression(path)
    if module is None:
        yield from chunks
        return
    if module.__name__ == "gzip":
        compressor = zlib.compressobj(9, wbits=_GZIP_WBITS)
    else:
        compressor = module.BZ2Compressor() if module.__name__ == "bz2" else module.LZMACompressor()
    yield from map(compressor.compress, chunks)
    yield compressor.flush()


@contextmanager
def _translate_os_errors(path: StrPath) -> Iterator[None]:
    """Convert an `OSError` to an `InputError` that names `path`."""
    try:
        yield
    except FileExistsError, BrokenPipeError:
        raise
    except OSError as error:
        message = f"{escape_invisible(os.fspath(path))}: cannot be written: {error.strerror}"
        raise InputError(message, "Check that its directory exists and is writable") from None


def _resolve_descriptor(path: StrPath) -> int | None:
    """Return the descriptor behind a path such as /dev/stdout, or None. Reopening it would truncate its file."""
    descriptor_directory = os.path.realpath("/dev/fd")
    link = os.fspath(path)
    for _ in range(_MAX_SYMLINK_DEPTH):
        directory, name = os.path.split(link)
        if name.isdecimal() and os.path.realpath(directory) == descriptor_directory:
            return int(name)
        if not os.path.islink(link):
            break
        link = os.path.join(directory, os.readlink(link))
    return None


def _get_existing_permissions(path: StrPath) -> int | None:
    """Return the permission bits of `path`, or None if it does not exist. Raise `InputError` if it is read-only."""
    if not os.path.exists(path):
        return None
    permissions = stat.S_IMODE(os.stat(path).st_mode)
    if not permissions & _ANY_WRITE_PERMISSION or not os.access(path, os.W_OK):
        message = f"{escape_invisible(os.fspath(path))}: this file is read-only"
        raise InputError(message, "Write to another file, or make this one writable")
    return permissions


@contextmanager
def _write_temporary_file(target: Path, chunks: Iterable[bytes], permissions: int | None) -> Iterator[Path]:
    """Write `chunks` to a temporary file in the directory of `target`, and delete it on exit."""
    temporary_path = target.with_name(f".{os.urandom(8).hex()}.tmp")

    def open_descriptor(name: str, flags: int) -> int:
        return os.open(name, flags, 0o666 if permissions is None else permissions)

    _temporary_paths.add(temporary_path)
    try:
        with open(temporary_path, "xb", opener=open_descriptor) as stream:
            stream.writelines(chunks)
            stream.flush()
            os.fsync(stream.fileno())
        if permissions is not None:
            with suppress(OSError):  # some mounts reject chmod; the mode is then at most as permissive as before
                os.chmod(temporary_path, permissions)
        yield temporary_path
    finally:
        temporary_path.unlink(missing_ok=True)
        _temporary_paths.discard(temporary_path)
