"""The label under which each written label counts."""

from collections.abc import Callable
from typing import Final, final


@final
class LabelCache:
    """Keeps the results of `resolve_label`, so that compiled code makes one uncompiled call for each distinct label."""

    def __init__(self, resolve_label: Callable[[object], str]) -> None:
        self._resolve_label = resolve_label
        self._labels: Final[dict[str, str]] = {}

    def resolve(self, written_label: object) -> str:
        """Return the label that counts, or "" if `written_label` is not scored."""
        if not isinstance(written_label, str):
            return self._resolve_label(written_label)  # which rejects it
        label = self._labels.get(written_label)
        if label is None:
            label = self._labels[written_label] = self._resolve_label(written_label)
        return label
