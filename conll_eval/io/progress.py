"""A single-line progress indicator for long runs."""

import sys
from time import monotonic

_ERASE_LINE = "\r\x1b[K"
_INITIAL_DELAY = 0.5  # seconds
_UPDATE_INTERVAL = 0.1  # seconds
_MAX_WIDTH = 70  # characters


class Progress:
    """Context manager that shows progress after an initial delay, and only if standard error is a terminal."""

    _is_visible = False  # a class attribute, because all instances share one terminal line

    def __enter__(self) -> Progress:
        is_terminal = sys.stderr is not None and sys.stderr.isatty()
        self._next_update_time = monotonic() + _INITIAL_DELAY if is_terminal else None
        return self

    def __exit__(self, *exception: object) -> None:
        self.erase()

    def show(self, text: str) -> None:
        """Replace the progress line with `text` if an update is due."""
        if self._next_update_time is not None and monotonic() > self._next_update_time:
            print(_ERASE_LINE + text[-_MAX_WIDTH:], end="", file=sys.stderr, flush=True)
            self._next_update_time = monotonic() + _UPDATE_INTERVAL
            Progress._is_visible = True

    @staticmethod
    def erase() -> None:
        """Erase the progress line if it is visible."""
        if Progress._is_visible:
            print(_ERASE_LINE, end="", file=sys.stderr, flush=True)
            Progress._is_visible = False
