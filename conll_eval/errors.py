"""Exception types, and helpers that format error messages."""

import sys
lazy from collections.abc import Callable, Iterable, Sequence

_MAX_QUOTE_LENGTH = 60  # characters


def format_keyword(name: str, value: object) -> str:
    """Format an option as a keyword argument."""
    return f"{name}={value!r}"


class InputError(ValueError):
    """Invalid input. The error message gives the location, the cause and a fix.

    Args:
        message: The cause.
        hint: The fix. With `options`, it is the clause that precedes ", pass OPTIONS".
        location: The file and line, or the sentence and position.
        details: Additional lines, printed below `message`.
        entry_point: The function that accepts `options`, if the called function does not.
        **options: The keyword arguments that fix the error. The commands format them as flags.
    """

    def __init__(
        self,
        message: str,
        hint: str = "",
        *,
        location: str = "",
        details: Sequence[str] = (),
        entry_point: str = "",
        **options: object,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.location = location
        self.details = details
        self.entry_point = entry_point
        self.options = options

    @property
    def headline(self) -> str:
        """The location and the cause."""
        return f"{self.location}: {self.message}" if self.location else self.message

    def with_location(self, location: str) -> InputError:
        """Return a copy of this error with `location` prepended to its own location."""
        return self._copy(f"{location}: {self.location}" if self.location else location, self.entry_point)

    def with_entry_point(self, entry_point: str) -> InputError:
        """Return a copy of this error whose hint names `entry_point` as the function that accepts the options."""
        return self._copy(self.location, entry_point)

    def _copy(self, location: str, entry_point: str) -> InputError:
        return InputError(
            self.message, self.hint, location=location, details=self.details, entry_point=entry_point, **self.options
        )

    def format_message(self, format_option: Callable[[str, object], str] = format_keyword) -> str:
        """Return the complete message. `format_option` formats one option from its name and value."""
        lines = [f"{self.headline}.", *(f"  {line}" for line in self.details)]
        if self.options:
            options = " and ".join(format_option(name, value) for name, value in self.options.items())
            receiver = f" to {self.entry_point}" if self.entry_point else ""
            lines.append(f"{self.hint}, pass {options}{receiver}.")
        elif self.hint:
            lines.append(f"{self.hint}.")
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.format_message()


class CallError(InputError, TypeError):
    """A function was called with invalid arguments, such as a misspelled option."""


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""


class require_extra:  # a class, so that this module does not import contextlib
    """Context manager for the imports of the extra `name`. A missing module raises `MissingExtraError`."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        pass

    def __exit__(self, error_type: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, ModuleNotFoundError):
            interpreter = (
                f'"{sys.executable}"' if " " in sys.executable else sys.executable
            )  # pipx's is not on the path
            raise MissingExtraError(
                f"This requires {error.name}, which is installed by the extra conll-eval[{self._name}].\n"
                f'To add it to this installation, run: {interpreter} -m pip install "conll-eval[{self._name}]"'
            ) from error


class restrict_hints:  # a class, because a generator's overhead is measurable in small calls
    """Context manager for a function that accepts only `options`. A hint with any other option names `score`."""

    def __init__(self, *options: str) -> None:
        self._options = options

    def __enter__(self) -> None:
        pass

    def __exit__(self, error_type: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, InputError) and not error.options.keys() <= set(self._options):
            raise error.with_entry_point("conll_eval.score") from None


def check_choice(option_name: str, value: object, choices: Iterable[str]) -> None:
    """Raise `InputError` unless `value` is one of `choices`."""
    choices = tuple(choices)
    if value not in choices:
        raise InputError(f"unknown {option_name} {quote_value(value)}", f"Choose from {', '.join(choices)}")


def escape_invisible(text: str) -> str:
    """Return `text` with non-printable characters replaced by escape sequences."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def quote_value(value: object) -> str:
    """Return `value` quoted, escaped and truncated for use in a message."""
    text = value if isinstance(value, str) else repr(value)
    formatted = escape_invisible(text[:_MAX_QUOTE_LENGTH])
    if len(text) > _MAX_QUOTE_LENGTH:
        formatted += "..."
    return f'"{formatted}"' if isinstance(value, str) else formatted


def format_values(values: Sequence[object], max_count: int = 12) -> str:
    """Return up to `max_count` quoted values, followed by the number of omitted ones."""
    formatted = ", ".join(map(quote_value, values[:max_count])) or "none"
    if len(values) > max_count:
        return f"{formatted} and {len(values) - max_count:,} more"
    return formatted


def format_count(count: float, noun: str, plural: str = "") -> str:
    """Return `count` with its noun, as in "1 tag" and "2 tags". `plural` overrides the regular plural."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {plural or noun + 's'}"
