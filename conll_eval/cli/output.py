"""The output of both commands: standard output, notes, error messages and exit statuses."""

import os
import sys
lazy import re
lazy from collections.abc import Callable, Iterable
lazy from contextlib import suppress
lazy from typing import TextIO

from conll_eval.errors import InputError, MissingExtraError, escape_invisible
from conll_eval.io.progress import Progress

EXIT_BAD_INPUT = 2
EXIT_INTERRUPTED = 130
EXIT_BROKEN_PIPE = 141

# Control and bidirectional formatting characters, except tabs and newlines.
_CONTROL_PATTERN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)"
_CHUNK_SIZE = 1_000_000  # characters encoded per write


def print_text(text: str) -> None:
    """Write `text` to standard output: as UTF-8 to a file or a pipe, and in its own encoding to a terminal."""
    for start in range(0, len(text) or 1, _CHUNK_SIZE):
        print_bytes(text[start : start + _CHUNK_SIZE].encode("utf-8", "backslashreplace"))


def is_terminal() -> bool:
    """Return True if standard output is a terminal."""
    return sys.stdout is not None and sys.stdout.isatty()


def supports_color() -> bool:
    """Return True if standard output is a terminal with ANSI colors that the user has not disabled."""
    is_legacy_windows_console = os.name == "nt" and not {"WT_SESSION", "TERM", "TERM_PROGRAM"} & os.environ.keys()
    is_disabled = bool(os.environ.get("NO_COLOR")) or os.environ.get("TERM") == "dumb"
    return is_terminal() and not is_disabled and not is_legacy_windows_console


def print_colored(text: str) -> None:
    """Write `text` to the terminal unescaped. All escape sequences in it must come from the renderer."""
    _write_stdout(text.encode(sys.stdout.encoding, "backslashreplace"))


def print_chunks(chunks: Iterable[bytes]) -> None:
    """Write `chunks`, which may split a UTF-8 sequence. They are joined first if they will be decoded."""
    for chunk in [b"".join(chunks)] if is_terminal() or not hasattr(sys.stdout, "buffer") else chunks:
        print_bytes(chunk)


def print_bytes(data: bytes) -> None:
    """Write `data` to standard output unchanged or, to a terminal, with control characters escaped."""
    stream = sys.stdout
    if stream is None:
        raise InputError("standard output is closed, so the result cannot be written")
    if not hasattr(stream, "buffer"):  # redirected to a text stream, such as StringIO
        stream.write(data.decode("utf-8", "backslashreplace"))
        return
    _write_stdout(_escape_for_terminal(data, stream.encoding) if stream.isatty() else data)


def _write_stdout(data: bytes) -> None:
    flush_output()
    remaining = memoryview(data)
    try:
        while remaining:  # an unbuffered stream may do a partial write
            remaining = remaining[sys.stdout.buffer.write(remaining) or 0 :]
    except OSError as error:
        raise _handle_stdout_error(error) from None
    flush_output()


def flush_output() -> None:
    """Flush standard output while an error can still be reported."""
    try:
        if sys.stdout is not None:
            sys.stdout.flush()
    except OSError as error:
        raise _handle_stdout_error(error) from None


def print_error(text: str) -> None:
    """Write a line to standard error, unless it is closed or full."""
    if sys.stderr is None:
        return
    try:
        print(text, file=sys.stderr, flush=True)
    except OSError:
        _redirect_to_null(sys.stderr)


def print_notes(notes: Iterable[str]) -> None:
    """Write `notes` as one line to standard error."""
    if text := "; ".join(notes):
        print_error(f"note: {text}.")


def _escape_for_terminal(data: bytes, encoding: str) -> bytes:
    """Return `data` in `encoding`, with control characters replaced by escape sequences."""
    text = data.decode("utf-8", "backslashreplace")
    text = re.sub(_CONTROL_PATTERN, lambda match: escape_invisible(match[0]), text)
    return text.encode(encoding, "backslashreplace")


def _handle_stdout_error(error: OSError) -> Exception:
    """Disable standard output after `error`, and return the exception to raise."""
    _redirect_to_null(sys.stdout)
    if isinstance(error, BrokenPipeError):
        return error
    return InputError(f"standard output cannot be written: {error.strerror}")


def _redirect_to_null(stream: TextIO) -> None:
    """Redirect a failed stream to the null device, so that the flush at exit does not print another error."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def quote_shell_argument(value: object) -> str:
    """Return `value` as a shell argument, quoted if necessary."""
    text = str(value)
    if re.fullmatch(r"[\w@%+=:,./-]+", text):
        return text
    return "'" + text.replace("'", "'\\''") + "'"


def format_flag(name: str, value: object) -> str:
    """Format a keyword argument as `conll-eval` flags."""
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    if isinstance(value, dict):
        value = [f"{old}={new}" for old, new in value.items()]
    flags = []
    for argument in map(quote_shell_argument, value if isinstance(value, list) else [value]):
        resembles_flag = re.match("-[^0-9]", argument)
        flags.append(f"--{flag}={argument}" if resembles_flag else f"--{flag} {argument}")
    return " ".join(flags)


def run_command(command: Callable[[], int], format_error: Callable[[InputError], str]) -> int:
    """Run `command` and return its exit status. `format_error` formats the message of an `InputError`."""
    try:
        try:
            return command()
        finally:
            Progress.erase()
            flush_output()
    except BrokenPipeError:
        return EXIT_BROKEN_PIPE
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except InputError as error:
        print_error(format_error(error))
    except (MissingExtraError, OSError) as error:
        print_error(str(error))
    return EXIT_BAD_INPUT
