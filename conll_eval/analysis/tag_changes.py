"""The tags of a sentence that differ in another scheme."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any, Final, final

from conll_eval.core.decoding import are_adjacent, encode_entities, filter_well_formed
from conll_eval.core.documents import Document
from conll_eval.core.tag_parser import UNTYPED
from conll_eval.core.tags import OUTSIDE
from conll_eval.errors import InputError
from conll_eval.io.rewriting import Change

_get_line: Final = attrgetter("line")


@final
class TagChangeFinder:
    """Converts the columns of `side`, which have `keys`, to `scheme`, without what `strict_scheme` rejects."""

    def __init__(self, side: str, keys: list[Any], scheme: str, strict_scheme: str | None, settings: Any) -> None:
        self.keys = keys
        self._side = side
        self._scheme = scheme
        self._strict_scheme = strict_scheme
        self._has_suffix = bool(settings.suffix)
        self._outside_texts: set[object] = {"o", *settings.outside, *settings.ignore}  # which stay as they are

    def add_changes(self, document: Document, key: Any, indices: list[int] | None, changes: list[Change]) -> None:
        """Append a change for each token whose tag differs. `indices` are those of the tokens in the input."""
        tags, entities = document.tags or [], document.entities
        if self._strict_scheme is not None:
            entities = filter_well_formed(entities, self._strict_scheme)
        for index in range(1, len(entities) if self._scheme == "IO" else 0):
            if are_adjacent(entities[index - 1], entities[index]):
                location = document.format_token_location(self._side, entities[index - 1].start)
                message = "two entities of one label are adjacent here, and IO would merge them"
                raise InputError(message, "Use another scheme", location=location)
        for index, text in enumerate(encode_entities(entities, len(tags), self._scheme, UNTYPED)):
            tag = tags[index]
            if tag is OUTSIDE or (text == "O" and tag.value in self._outside_texts):
                continue
            new_text = f"{text[2:]}-{text[0]}" if self._has_suffix and len(text) > 1 else text
            if new_text != tag.value:
                line, position = document.get_token_line(index), indices[index] if indices else index
                changes.append(Change(line, document.group, position, key, str(tag.value), new_text))


def find_changes(documents: Iterator[Document], finders: list[TagChangeFinder]) -> Iterator[Change]:
    """Yield the changes in the order of their lines. `documents` alternate between the sides of `finders`."""
    changes: list[Change] = []
    for number, document in enumerate(documents):
        finder = finders[number % len(finders)]
        for index, layer in enumerate(document.get_layers()):
            finder.add_changes(layer, finder.keys[index], document.token_indices, changes)
        if finder is finders[-1] and changes:
            changes.sort(key=_get_line)
            for change in changes:  # noqa: UP028 (`yield from` is not compiled to a native loop)
                yield change
            changes = []
