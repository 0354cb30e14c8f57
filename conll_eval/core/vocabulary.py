"""Interning of tag values, so that each distinct tag is parsed once and tags compare by identity."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from conll_eval.core.tags import GOLD, OUTSIDE, PREDICTED, Tag

_OUTSIDE_TEXT: Final[object] = "O"


@final
class Vocabulary:
    """The distinct tags of one input. `create_tag` makes the unresolved `Tag` for a value or an id."""

    def __init__(self, create_tag: Callable[[object], Tag]) -> None:
        self.unresolved_count: i64 = 0
        self.has_ignored_tag = False
        self._create_tag = create_tag
        self._tags: dict[object, Tag] = {}  # by `Tag.value`
        self.outside = OUTSIDE
        if create_tag("O").is_ignored:
            self.outside = self.intern("O")
        self._tags["O"] = self.outside
        self.sides = {side: SideVocabulary(self) for side in (GOLD, PREDICTED)}

    def intern(self, value: object) -> Tag:
        """Return the one `Tag` for `value`."""
        new_tag = self._create_tag(value)
        try:
            tag = self._tags.setdefault(new_tag.value, new_tag)
        except TypeError:  # not hashable, which `TagParser.resolve` reports with its location
            tag = new_tag
        self.unresolved_count += int(tag is new_tag)
        self.has_ignored_tag = self.has_ignored_tag or tag.is_ignored
        return tag


@final
class SideVocabulary:
    """The tags of one side. They decide how an ambiguous tag on that side is parsed, and which hint an error has."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.tags: Final[dict[object, Tag]] = {}  # by the value or id in the input
        self.outside: Final = vocabulary.outside
        self._vocabulary: Final = vocabulary

    def get_tag(self, value: object) -> Tag:
        """Return the `Tag` for `value`."""
        if value is _OUTSIDE_TEXT:
            return self.outside
        try:
            tag = self.tags.get(value)
        except TypeError:
            return self._vocabulary.intern(value)
        if tag is None:
            tag = self.tags[value] = self._vocabulary.intern(value)
        return tag

    def get_tags(self, values: list[Any]) -> list[Tag]:
        """Return the `Tag` for each of `values`."""
        tags = [self.outside] * len(values)
        index: i64 = 0
        for value in values:
            if value is not _OUTSIDE_TEXT:
                tags[index] = self.get_tag(value)
            index += 1  # noqa: SIM113 (a native integer)
        return tags

    def get_tag_pair(
        self, other: SideVocabulary, values: list[Any], other_values: list[Any]
    ) -> tuple[list[Tag], list[Tag]]:
        """Return the tags of two sides of equal length, in one pass. Equal tags are returned as the same list."""
        tags = other_tags = [self.outside] * len(values)
        index: i64 = 0
        for value, other_value in zip(values, other_values):  # noqa: B905 (`strict` is not compiled)
            if value is not _OUTSIDE_TEXT or other_value is not _OUTSIDE_TEXT:
                tag, other_tag = self.get_tag(value), other.get_tag(other_value)
                if tag is not other_tag and tags is other_tags:
                    other_tags = tags.copy()
                tags[index] = tag
                if tags is not other_tags:
                    other_tags[index] = other_tag
            index += 1  # noqa: SIM113
        return tags, other_tags
