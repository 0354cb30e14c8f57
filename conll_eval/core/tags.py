"""Tags, and the forms that their text can have."""

import re
from typing import Final, final

from mypy_extensions import i64

GOLD: Final = "gold"
PREDICTED: Final = "predicted"
SIDES: Final = (GOLD, PREDICTED)

PREFIXES: Final = "OBIMELSUWi"  # "i" is an I that is not spelled "I-", under the java rules
UNRESOLVED: Final = -1

_PREFIX_CHARACTERS: Final = frozenset("BIMELSUWbimelsuw")
_PLACEHOLDER: Final = r"0|_|-+|\.|(?i:none|null|nil|nan?|n/a|out|outside|other|)"
_BRACKETED: Final = r"\[.*\]|<.*>|-100"
_NUMBER: Final = r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?%?"


@final
class Tag:
    """One distinct tag. A reader creates it from a `value`, and `TagParser.resolve` later sets its prefix and label.

    The two steps are separate because an invalid tag is an error only if its token is not ignored.
    """

    def __init__(self, value: object, is_ignored: bool = False) -> None:
        self.value = value  # as written, or the name of an id
        self.is_ignored = is_ignored  # a token with this gold tag is not scored
        self.prefix = ""
        self.prefix_index: i64 = UNRESOLVED  # in PREFIXES, so 0 is outside any entity
        self.label = ""
        self.written_label = ""  # before renaming
        self.can_continue = False
        self.stays_open = False

    def assign(self, prefix: str, label: str, written_label: str) -> Tag:
        """Set the prefix and the labels, and return this tag."""
        self.prefix = prefix
        self.prefix_index = PREFIXES.index(prefix)
        self.label = label
        self.written_label = written_label
        self.can_continue = prefix in "IMEL"
        self.stays_open = prefix in "BIM"
        return self


OUTSIDE: Final = Tag("O").assign("O", "", "")


@final
class TagParts:
    """The parts of a tag's text, such as "B", "-" and "PER". The last two may be empty."""

    def __init__(self, prefix: str, separator: str, label: str) -> None:
        self.prefix = prefix
        self.separator = separator
        self.label = label


def get_other_side(side: str) -> str:
    """Return PREDICTED for GOLD, and GOLD for PREDICTED."""
    return PREDICTED if side == GOLD else GOLD


def split_tag(text: str, suffix: bool = False) -> TagParts | None:
    """Return the parts of `text` if it has the form of a tag other than O. With `suffix`, the prefix comes last."""
    parts = TagParts(text[-1:], text[-2:-1], text[:-2]) if suffix else TagParts(text[:1], text[1:2], text[2:])
    return parts if parts.prefix in _PREFIX_CHARACTERS and parts.separator in ("-", "_", "") else None


def is_plain_tag(text: str) -> bool:
    """Return True if `text` is O or has the form B-PER, which few words and no column names have."""
    return text == "O" or (len(text) > 2 and text[1] == "-" and "A" <= text[0] <= "Z")


def is_placeholder(text: str) -> bool:
    """Return True if `text` is a common substitute for O, such as 0, _ or NONE."""
    return re.fullmatch(_PLACEHOLDER, text) is not None


def is_special(text: str) -> bool:
    """Return True if `text` marks a position that models do not score, such as [SEP], <pad> or X."""
    return re.fullmatch(f"{_BRACKETED}|X|PAD|CLS|SEP|IGN", text) is not None


def is_unnamed_id(text: str) -> bool:
    """Return True if `text` is a default name of transformers, such as LABEL_3."""
    return re.fullmatch(r"LABEL_\d+", text) is not None


def could_be_label(text: str) -> bool:
    """Return True if `text` could be an unprefixed label, as the IO scheme allows."""
    return re.fullmatch(f"{_BRACKETED}|{_NUMBER}|[-_]*", text) is None


def has_blank_edge(text: str) -> bool:
    """Return True if `text` starts or ends with whitespace or an invisible character."""
    edges = text[:1] + text[-1:]
    return not edges.isalnum() and any(_is_blank(character) for character in edges)


def _is_blank(character: str) -> bool:
    is_undecoded_byte = 0xDC80 <= ord(character) <= 0xDCFF  # a letter in an encoding other than UTF-8
    return character.isspace() or not (character.isprintable() or is_undecoded_byte)
