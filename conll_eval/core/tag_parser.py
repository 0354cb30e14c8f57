"""From the text of a tag to its prefix and label, under the user's settings."""

import sys
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, Protocol
lazy from unicodedata import normalize

from conll_eval.core.label_cache import LabelCache
from conll_eval.core.settings import Settings
from conll_eval.core.tags import (
    GOLD,
    OUTSIDE,
    UNRESOLVED,
    Tag,
    TagParts,
    could_be_label,
    has_blank_edge,
    is_plain_tag,
    is_unnamed_id,
    split_tag,
)
from conll_eval.core.vocabulary import Vocabulary
from conll_eval.errors import InputError, format_values, quote_value
lazy from conll_eval.core.tag_errors import build_tag_error, describe_tag

MAX_TAG_COUNT = 100_000
PADDING = -100  # the gold id of a position that is not scored
UNTYPED = "_"  # the label of a tag that is only a prefix
_LEGACY_RULES = ("java", "perl")


class _ClassLabel(Protocol):
    @property
    def names(self) -> Sequence[str]: ...


type Id2Label = Mapping[Any, str] | Sequence[str] | _ClassLabel


class TagParser:
    """Parses the tags and labels of one input. It keeps them, because some errors show only among several."""

    untyped_label = UNTYPED
    is_case_sensitive = False  # under any rules; the java and perl rules always are

    def __init__(self, settings: Settings, id2label: Id2Label | None = None) -> None:
        self.settings = settings
        self.id_names = {} if id2label is None else _validate_id_names(id2label, settings)
        self.resolved_tags: dict[object, Tag] = {"O": OUTSIDE}  # by their text
        self.labels: set[str] = set()
        self.vocabulary = Vocabulary(lambda value: Tag(self.get_tag_text(value), self.is_ignored(value)))
        self._labels_by_spelling: dict[str, str] = {}
        self.span_labels = LabelCache(self.resolve_label)
        self._folds_case = not self.is_case_sensitive and settings.rules not in _LEGACY_RULES
        self._rename = dict(settings.rename)
        self._tag_like_labels: set[str] = set()  # see `_find_tag_like_labels`
        self._inspected_tag_count = 0
        self._check_renaming("O")

    # Queries, which change no state.

    def parse(self, text: str) -> Tag | None:
        """Return a tag with the prefix and label of `text`, or None if `text` is not a tag."""
        settings = self.settings
        if text in ("O", "o") or text in settings.outside:
            return OUTSIDE
        parts = split_tag(text, settings.suffix)
        if settings.scheme == "IO" and self._is_unprefixed_label(text, parts):
            parts = TagParts("I", "-", text)
        if not parts:
            return None
        if not parts.label.isalnum() and (has_blank_edge(parts.label) or _has_further_tags(parts.label)):
            return None
        prefix = parts.prefix.upper()
        if settings.rules == "java" and prefix == "I" and parts.prefix + parts.separator != "I-":
            prefix = "i"  # Java continues an entity at "I-", and at no other spelling
        return self._build_renamed_tag(text, prefix, parts.label or self.untyped_label)

    def is_tag(self, text: str) -> bool:
        """Return True if `text` can be parsed, or is among the ignored tags."""
        return text in self.settings.ignore or self.parse(text) is not None

    def get_tag_text(self, value: Any) -> Any:
        """Return the tag for an id, which may be a string of digits. Any other value is returned unchanged."""
        if not self.id_names:
            return value
        if isinstance(value, str):
            return self.id_names.get(int(value), value) if value.isdecimal() and len(value) < 10 else value
        return self.id_names.get(value, value) if isinstance(value, Hashable) else value

    def is_ignored(self, gold: Any) -> bool:
        """Return True if a token with the tag or id `gold` is not scored."""
        if not isinstance(gold, Hashable):
            return False
        is_padding = gold == PADDING or (bool(self.id_names) and gold == str(PADDING))
        return is_padding or self.get_tag_text(gold) in self.settings.ignore

    def find_complete_label(self, text: str, other_text: object) -> str | None:
        """Return the label of which `text` seems to be a truncation (PER for B-PE), or None.

        The complete labels are those of the resolved tags, and that of `other_text` on the other side.
        """
        tag = self.parse(text)
        if tag is None or tag is OUTSIDE or self.settings.suffix:
            return None
        other = self.parse(other_text) if isinstance(other_text, str) else None
        labels = {
            known.written_label for known in (*self.resolved_tags.values(), other) if known and known.prefix != "O"
        }
        if tag.written_label in labels:
            return None
        start = "" if tag.written_label == self.untyped_label else tag.written_label
        return min((label for label in labels if label.startswith(start)), default=None)

    def _is_unprefixed_label(self, text: str, parts: TagParts | None) -> bool:
        is_one_letter = len(text) == 1 and text != "I"
        return (not parts or is_one_letter or text in self._tag_like_labels) and could_be_label(text)

    def _build_renamed_tag(self, text: str, prefix: str, written_label: str) -> Tag:
        label = self._rename.get(written_label, written_label)
        if label == "O" != written_label:
            return OUTSIDE
        if label != written_label and not _get_spellings(label).isdisjoint(_get_spellings(written_label)):
            written_label = label  # only respelled, so a change between the two is no boundary
        return Tag(text).assign(prefix, sys.intern(str(label)), sys.intern(str(written_label)))

    # Resolution, which records each tag and label.

    def resolve(self, tag: Tag, side: str, side_name: str = "") -> None:
        """Set the prefix and label of a tag that first occurs on `side`. Errors call that side `side_name`."""
        if self.settings.scheme == "IO":
            self._find_tag_like_labels()
        text = tag.value
        parsed = self.parse(text) if isinstance(text, str) else None
        if parsed is None and isinstance(text, str) and text in self.settings.ignore:
            parsed = OUTSIDE  # a model that predicts [SEP] for a word predicts no entity there
        if parsed is None or not isinstance(text, str):
            raise self._build_invalid_tag_error(text, side, side_name)
        _check_tag_limit(len(self.resolved_tags), text)
        self._check_legacy_rules(text, parsed, side_name)
        self._check_renaming(text)
        if parsed is not OUTSIDE:
            self.add_label(parsed.label)
        self.resolved_tags[text] = tag.assign(parsed.prefix, parsed.label, parsed.written_label)
        self.vocabulary.unresolved_count -= 1

    def resolve_sentence(self, values: list[Any], format_location: Callable[[int], str], side: str = GOLD) -> list[Tag]:
        """Return the resolved tags of one sentence. `format_location` describes an index in `values`."""
        tags = self.vocabulary.sides[side].get_tags(values)
        for index, tag in enumerate(tags if self.vocabulary.unresolved_count else ()):
            try:
                if tag.prefix_index == UNRESOLVED:
                    self.resolve(tag, side)
            except InputError as error:
                raise error.with_location(format_location(index)) from None
        return tags

    def resolve_label(self, label: object) -> str:
        """Return the label under which a span is counted, or "" if it is not counted."""
        if not isinstance(label, str) or not label or has_blank_edge(label):
            message = f"the label {quote_value(label)} is not a name"
            raise InputError(message, "Use a string with no leading or trailing whitespace")
        self._check_renaming(f"{label}-B" if self.settings.suffix else f"B-{label}")
        tag = OUTSIDE if label == "O" or label in self.settings.outside else self._build_renamed_tag(label, "B", label)
        if tag is not OUTSIDE:
            self.add_label(tag.label)
        return tag.label if self.settings.includes_label(tag.label) else ""

    def add_label(self, label: str) -> None:
        """Record `label`. Raise `InputError` if it is another spelling of an earlier label."""
        if label in self.labels:
            return
        _check_tag_limit(len(self.labels), label)
        for spelling in _get_spellings(label) if self._folds_case else ():
            first = self._labels_by_spelling.setdefault(spelling, label)
            if first != label:
                message = (
                    f"the label {quote_value(label)} differs from the label {quote_value(first)} "
                    f"only in {_describe_difference(first, label)}"
                )
                raise InputError(message, "To score them as one", rename={label: first})
        self.labels.add(label)

    def _find_tag_like_labels(self) -> None:
        """Under the IO scheme, tell a label such as E-MAIL from a prefixed tag, by the other tags on its side."""
        vocabularies = self.vocabulary.sides.values()
        tag_count = sum(len(vocabulary.tags) for vocabulary in vocabularies)
        if tag_count == self._inspected_tag_count:
            return
        self._inspected_tag_count = tag_count
        sides = [
            {tag.value for tag in vocabulary.tags.values() if isinstance(tag.value, str) and not tag.is_ignored}
            for vocabulary in vocabularies
        ]
        all_texts = set[str]().union(*sides)
        for texts in sides:
            variants = {
                text: split_tag(text, self.settings.suffix) for text in texts if self.parse(text) is not OUTSIDE
            }
            prefixed = {text: parts for text, parts in variants.items() if parts and parts.label}
            uses_prefixes = len(prefixed) == len(variants) and any(
                parts.prefix in "BbIi" or parts.label in all_texts for parts in prefixed.values()
            )
            for text, parts in () if uses_prefixes else prefixed.items():
                is_tag = parts.prefix == "I" or (parts.prefix == "B" and parts.label in all_texts)
                if not is_tag and text not in self.resolved_tags:
                    self._tag_like_labels.add(text)

    def _build_invalid_tag_error(self, text: object, side: str, side_name: str) -> InputError:
        if self.id_names and (not isinstance(text, str) or text.lstrip("-").isdecimal()):
            return InputError(f"id {quote_value(text)} is not among the {len(self.id_names)} of id2label")
        side_values = [tag.value for tag in self.vocabulary.sides[side].tags.values()]
        return build_tag_error(text, side_name, side_values, self.settings.suffix)

    def _check_legacy_rules(self, text: str, tag: Tag, side_name: str) -> None:
        """Reject a tag for which the Java class or the Perl script gives no reproducible count."""
        rules = self.settings.rules
        if rules == "java" and (text == "o" or (tag is not OUTSIDE and len(text) < 3)):
            message = "is too short for the Java class, which needs O or a prefix with a label"
        elif rules == "perl" and tag.label == self.untyped_label and tag.prefix not in "BIEO":
            message = "has no label, and conlleval.pl then supports only the prefixes B, I and E"
        else:
            return
        raise InputError(f"{describe_tag(text, side_name)} {message}", "To score it anyway", rules="lenient")

    def _check_renaming(self, text: str) -> None:
        """Reject a `rename` entry that names the whole tag `text`, or its label inside a list."""
        if not self._rename:
            return
        parts = split_tag(text, self.settings.suffix)
        label = parts.label if parts and text not in self._tag_like_labels else text
        complete_tags = {f"B-{label}", f"I-{label}"} | ({text} if text != label or text == "O" else set())
        for old, new in self._rename.items():
            if old in complete_tags or (new in complete_tags and new != "O" and old != text):
                message = f"the renaming {quote_value(f'{old}={new}')} names a whole tag, but only labels are renamed"
                raise InputError(message, "Use labels with no prefix, as in PERSON=PER")
            if old != label and label in old.split(","):
                raise InputError(f"the renaming of {quote_value(old)} names several labels", "Rename each on its own")


def _validate_id_names(id2label: Id2Label, settings: Settings) -> dict[Hashable, str]:
    """Return the tag of each id. A model's config.json has its ids as strings."""
    id2label = getattr(id2label, "names", id2label)  # as in the datasets library's `ClassLabel`
    pairs = list(
        id2label.items()
        if isinstance(id2label, Mapping)
        else enumerate(id2label)
        if isinstance(id2label, Iterable)
        else ()
    )
    maps_ids_to_tags = all(str(id).removeprefix("-").isdecimal() and isinstance(name, str) for id, name in pairs)
    if isinstance(id2label, (str, set)) or not pairs or not maps_ids_to_tags:
        raise InputError("id2label does not map ids to tags", "Check that it is not label2id")
    names = [name for _, name in pairs]
    if all(map(is_unnamed_id, names)) and set(names).isdisjoint(settings.outside):
        message = f"id2label has only default names: {format_values(names, 3)}"
        raise InputError(message, "Use the real names of the tags, such as O, B-PER and I-PER")
    return {int(id): name for id, name in pairs}


def _get_spellings(label: str) -> set[str]:
    """Return normalized forms of `label`. "PER" shares one with "per", with "PER." and with its full-width form."""
    if label.endswith(".") and label[-2:-1].isalnum():
        label = label[:-1]
    if label.isascii():
        return {label, label.lower()}
    return {normalize("NFKC", label), normalize("NFC", label).casefold()}


def _describe_difference(label: str, other: str) -> str:
    if label.casefold() == other.casefold():
        return "letter case"
    return "a full stop" if label.endswith(".") != other.endswith(".") else "Unicode form"


def _has_further_tags(label: str) -> bool:
    """Return True if `label` is the rest of a sentence of tags, as in "B-PER I-PER O"."""
    return " " in label and all(map(is_plain_tag, label.split()[1:]))


def _check_tag_limit(known_count: int, text: str) -> None:
    if known_count >= MAX_TAG_COUNT:
        message = f"tag {quote_value(text)} exceeds the limit of {MAX_TAG_COUNT:,} distinct tags"
        raise InputError(message, "Check that this column holds tags")
