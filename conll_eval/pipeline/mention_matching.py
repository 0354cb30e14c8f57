"""Matching of entities by label and text, where one side or both have no offsets.

Each mention gets offsets, such that those that match have equal ones. Every report then works as it does for spans.
"""

import re
from collections import deque
from typing import Final, final
from unicodedata import normalize

from conll_eval.core.documents import CHARACTERS, NAMES, Document, get_entity_text, remove_whitespace
from conll_eval.core.entities import NO_CONFIDENCE, Entity, MentionText, build_entity

MAX_SEARCHED_MENTIONS: Final = 100
_MAX_SEARCHED_LENGTH: Final = 200_000_000  # characters; the offsets of an unmatched mention do not affect the score
_PUNCTUATION: Final = r"[!-/:-@\[-`{-~]"  # of ASCII
_ARTICLES: Final = r"\b(?:a|an|the)\b"


@final
class EntityLocator:
    """Collects entities over `text`. One that `text` does not have is appended to it, where it can match nothing."""

    def __init__(self, text: str, reserved: list[Entity] | None = None) -> None:
        self.entities: list[Entity] = []
        self._text = text
        self._unavailable = set(reserved or [])
        self._appended_texts: list[str] = []
        self._length = len(text)
        self._search_starts: dict[MentionText, int] = {}
        self._searched_length = 0

    def add(self, entity: Entity) -> bool:
        """Add `entity` and return True, unless it is reserved or has been added."""
        if entity in self._unavailable:
            return False
        self._unavailable.add(entity)
        self.entities.append(entity)
        return True

    def locate(self, mention: MentionText) -> None:
        """Add `mention` at its next available occurrence in the text, or else after the end."""
        self._searched_length += len(self._text)
        start = self._search_starts.get(mention, 0) if self._searched_length < _MAX_SEARCHED_LENGTH else len(self._text)
        while (start := self._text.find(mention.text, start)) >= 0:
            if self.add(build_entity(mention.label, [(start, start + len(mention.text))], mention.confidence)):
                self._search_starts[mention] = start + 1
                return
            start += 1
        self._search_starts[mention] = len(self._text)
        self.append(mention)

    def append(self, mention: MentionText) -> None:
        """Add `mention` after the end of the text."""
        self._appended_texts.append(mention.text)
        start = self._length + 1
        self._length = start + len(mention.text)
        self.entities.append(build_entity(mention.label, [(start, self._length)], mention.confidence))

    def store(self, document: Document) -> None:
        """Replace the entities and the text of `document` with these."""
        document.entities, document.unit = sorted(self.entities), CHARACTERS
        document.text = " ".join([self._text, *self._appended_texts])
        document.mentions = document.token_starts = None


def get_mentions(document: Document) -> list[MentionText]:
    """Return the mentions that `document` lists, or the text of each of its entities."""
    if document.unit == NAMES:
        return document.mentions or []
    words = document.get_words()
    return [
        MentionText(entity.label, get_entity_text(entity, words), entity.confidence) for entity in document.entities
    ]


def locate_mentions(document: Document) -> None:
    """Turn the mentions of `document` into entities, each where its own text has it or else after that text."""
    locator = EntityLocator(document.text or "")
    for mention in document.mentions or []:
        locator.locate(mention)
    locator.store(document)


def append_unlocated_mentions(gold: Document, predicted: Document | None) -> None:
    """Add each side's unlocated mentions to its entities, at offsets past the text where they can match nothing."""
    for document in [gold] if predicted is None else [gold, predicted]:
        if document.unlocated_mentions:
            texts = [side.text or "" for side in (gold, predicted) if side is not None]
            ends = [int(side.entities[-1].end) for side in (gold, predicted) if side is not None and side.entities]
            locator = EntityLocator((document.text or "").ljust(max([*map(len, texts), *ends])))
            for mention in document.unlocated_mentions:
                locator.append(mention)
            locator.entities += document.entities
            locator.store(document)


def match_mentions(gold: Document, predicted: Document, mentions: list[MentionText], match: str) -> None:
    """Locate the predicted `mentions` in the gold's text. Both documents keep only the entities that count."""
    is_distinct = match != "text"
    unmatched_gold: dict[MentionText, deque[Entity]] = {}
    gold_entities = []
    for mention, entity in zip(get_mentions(gold), gold.entities, strict=True):
        key = _get_match_key(mention, match)
        if not is_distinct or key not in unmatched_gold:
            unmatched_gold.setdefault(key, deque()).append(entity)
            gold_entities.append(entity)
    gold.entities = gold_entities

    locator = EntityLocator(gold.text or "", gold_entities)
    unmatched = []
    keys: set[MentionText] = set()
    if any(mention.confidence != NO_CONFIDENCE for mention in mentions):  # so that a threshold keeps the matches
        mentions = sorted(mentions, key=lambda mention: -mention.confidence)
    for mention in mentions:
        key = _get_match_key(mention, match)
        if is_distinct and key in keys:
            continue
        keys.add(key)
        if candidates := unmatched_gold.get(key):
            locator.entities.append(build_entity(key.label, candidates.popleft().get_fragments(), mention.confidence))
        else:
            unmatched.append((key, mention))
    # A mention with a wrong label gets the gold's offsets, so that it shows as one mistake and not as two.
    missed_by_text = {key.text: entities for key, entities in unmatched_gold.items() if entities}
    for key, mention in unmatched:
        missed = missed_by_text.get(key.text)
        if not missed or not locator.add(
            build_entity(mention.label, missed.popleft().get_fragments(), mention.confidence)
        ):
            locator.locate(mention)
    locator.store(predicted)


def count_mentions_in_text(mentions: list[MentionText], text: str) -> int:
    """Return how many of the first `mentions` occur in `text`, regardless of letter case and whitespace."""
    folded = remove_whitespace(text).casefold()
    return len(
        [
            mention
            for mention in mentions[:MAX_SEARCHED_MENTIONS]
            if remove_whitespace(mention.text).casefold() in folded
        ]
    )


def _get_match_key(mention: MentionText, match: str) -> MentionText:
    """Return a value that is equal for two mentions if they match."""
    text = mention.text if mention.text.isascii() else normalize("NFC", mention.text)
    if match == "normalized":
        text = re.sub(_ARTICLES, "", re.sub(_PUNCTUATION, "", text.lower()))
    return MentionText(mention.label, remove_whitespace(text))
