"""A set of names whose complete content is known only at the end of the input."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, final

from conll_eval.core.rereading import RereadError


@final
class AssumedSet:
    """A set that grows as the input is read. A name that it lacks is assumed to be absent from the whole input."""

    def __init__(self, key: str, findings: Mapping[Any, Sequence[Any]], names: Iterable[str] = ()) -> None:
        self._key = key, ()
        self._names = set(names).union(*findings.get(self._key, ()))
        self._absent_names: set[str] = set()

    def __contains__(self, name: str) -> bool:
        if name not in self._names:
            self._absent_names.add(name)
        return name in self._names

    def has_seen(self, name: str) -> bool:
        """Return True if `name` has been added so far, and assume nothing otherwise."""
        return name in self._names

    def add(self, name: str) -> None:
        """Add `name`."""
        self._names.add(name)

    def check_assumptions(self) -> None:
        """Raise `RereadError` if a name was added after it had been assumed absent."""
        if not self._absent_names.isdisjoint(self._names):
            raise RereadError(self._key, self._names)
