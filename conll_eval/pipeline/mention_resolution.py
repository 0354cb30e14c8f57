"""Resolves the mentions that only the text, or the gold's labels, can tell from labels and from notes."""

import re
from collections import deque

from conll_eval.core.assumed_set import AssumedSet
from conll_eval.core.documents import Document, remove_whitespace
from conll_eval.core.entities import MentionText, UncertainMention
from conll_eval.core.irregularities import UNPARSED
from conll_eval.core.label_cache import LabelCache
from conll_eval.errors import InputError

_NUMBER_PATTERN = re.compile(r"\d{1,30}\.\d{1,30}")
_LABEL_FIRST, _TEXT_FIRST = 1, -1


def resolve_mentions(document: Document, side: str, text: str, labels: AssumedSet, resolver: LabelCache) -> None:
    """Add the `uncertain_mentions` of `document` to its mentions. If a pair stays ambiguous, it is unparsed."""
    compact_text = remove_whitespace(text)
    mentions = document.uncertain_mentions or []
    orientations = [_find_orientation(mention, compact_text, labels) for mention in mentions]
    majority = sum(orientation for mention, orientation in zip(mentions, orientations, strict=True) if mention.is_pair)
    spellings = _index_spellings(text) if any(mention.is_number for mention in mentions) else {}
    resolved = list(document.mentions or [])
    for mention, orientation in zip(mentions, orientations, strict=True):
        if not orientation and not mention.is_optional and not majority:
            document.status, resolved = UNPARSED, []
            break
        if orientation or not mention.is_optional:
            is_label_first = (orientation or majority) > 0
            label, value = (mention.key, mention.value) if is_label_first else (mention.value, mention.key)
            try:
                label = resolver.resolve(label.strip())
            except InputError as error:
                raise error.with_location(document.format_location(side)) from None
            if label:
                value = _take_spelling(value, spellings) if mention.is_number else value
                resolved.append(MentionText(label, value, mention.confidence))
    document.mentions, document.uncertain_mentions = resolved, None


def _find_orientation(mention: UncertainMention, text: str, labels: AssumedSet) -> int:
    """Return which of the two strings is the label, or 0 if neither is known to be."""
    key, value = mention.key, mention.value
    if not mention.is_pair and not mention.is_optional:
        return _LABEL_FIRST
    has_value = not mention.is_note and remove_whitespace(value) in text
    if not mention.is_pair:
        return _LABEL_FIRST if has_value or key in labels else 0
    has_key = not mention.is_note and remove_whitespace(key) in text
    if has_key != has_value and (key if has_key else value) not in labels:
        return _TEXT_FIRST if has_key else _LABEL_FIRST
    return int(key in labels) - int(value in labels)


def _index_spellings(text: str) -> dict[float, deque[str]]:
    """Return how `text` spells each decimal number, since JSON does not keep the last digit of 3.50."""
    spellings: dict[float, deque[str]] = {}
    for spelling in _NUMBER_PATTERN.findall(text):
        spellings.setdefault(float(spelling), deque()).append(spelling)
    return spellings


def _take_spelling(number: str, spellings: dict[float, deque[str]]) -> str:
    remaining = spellings.get(abs(float(number)))
    return ("-" if number.startswith("-") else "") + remaining.popleft() if remaining else number
