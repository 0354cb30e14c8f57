"""Mentions without offsets: objects, pairs, or lists keyed by label, either parsed or inside a model response."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, Final

from conll_eval.annotations.spans import CONFIDENCE_KEYS, LABEL_KEYS, find_conflicting_label_keys, parse_confidence
from conll_eval.core.entities import NO_CONFIDENCE, MentionText, UncertainMention
from conll_eval.core.tags import is_plain_tag
from conll_eval.schema import column_names
from conll_eval.schema.literals import RepeatedKeys, build_object, parse_literal

type Mention = MentionText | UncertainMention

_TEXT_KEYS: Final = [
    "text",
    "name",
    "mention",
    "entity_text",
    "entity_name",
    "span",
    "phrase",
    "word",
    "value",
    "entity",
]
_LABEL_KEYS: Final = [*LABEL_KEYS, "entity"]
_NOTE_WORDS: Final = {
    *("text", "sentence", "input", "id", "confidence", "status", "language", "summary"),
    *("reasoning", "explanation", "rationale", "thought", "thoughts", "note", "notes", "comment", "comments"),
}
_OFFSET_WORDS: Final = {
    "start",
    "starts",
    "begin",
    "end",
    "ends",
    "offset",
    "offsets",
    "pos",
    "position",
    "span",
    "range",
}
# Words in the keys of numbers that are not offsets.
_NON_OFFSET_WORDS: Final = {
    "id",
    "score",
    "confidence",
    "probability",
    "prob",
    "salience",
    "count",
    "frequency",
    "value",
}
_MAX_WRAPPER_DEPTH: Final = 3  # objects around the mentions, as in {"result": {"entities": [...]}}

_REASONING_NAME: Final = "(?:think|thought|reason|scratch|analy|reflect|plan|draft)[a-z_]{0,12}"
_REASONING_PATTERN: Final = re.compile(rf"(?si)<({_REASONING_NAME})>.*?(?:</\1>|\Z)")
_REASONING_END_PATTERN: Final = re.compile(rf"(?si)\A.*</{_REASONING_NAME}>")  # whose opening tag was in the prompt
_LITERAL_START_PATTERN: Final = re.compile(r"""\[\s*[\[({\]"']|\{\s*["'}]""")
_NO_ENTITIES_PATTERN: Final = re.compile(
    r"(?i)\W*(?:none|null|(?:there (?:are|were) )?no (?:named )?entities(?: were)?(?: found)?)\W*"
)
_DECODER: Final = json.JSONDecoder(strict=False, object_pairs_hook=build_object)


def parse_mentions(value: Any, label: str | None = None, depth: int = 0) -> list[Mention] | None:
    """Return the mentions in a parsed `value`, or None if it has another shape. `label` is its key in the parent."""
    if depth > _MAX_WRAPPER_DEPTH:
        return None
    if _is_mapping(value):
        mention = _parse_mention(value, label)
        return _parse_mentions_by_key(value, depth) if mention is None else _drop_blank([mention])
    if not isinstance(value, (list, tuple)):
        return None
    mentions: list[Mention] = []
    for item in value:
        mention = _parse_mention(item, label)
        if mention is not None:
            mentions.append(mention)
        elif label is None and (nested := _parse_unlabeled_item(item, depth)) is not None:
            mentions += nested
        else:
            return None
    return _drop_blank(mentions)


def get_label(mention: Mention) -> str:
    """Return the label of `mention` as it is written. For a pair it is a guess, which serves only to describe it."""
    if isinstance(mention, MentionText):
        return mention.label
    return mention.value if mention.is_pair and mention.value.isupper() else mention.key


def _is_mapping(value: object) -> bool:
    return isinstance(value, dict) or (not isinstance(value, (str, list)) and isinstance(value, Mapping))


def _is_container(value: object) -> bool:
    return isinstance(value, (list, tuple)) or _is_mapping(value)


def _drop_blank(mentions: list[Mention]) -> list[Mention]:
    return [
        mention
        for mention in mentions
        if (mention.text.strip() if isinstance(mention, MentionText) else mention.key.strip() and mention.value.strip())
    ]


def _parse_unlabeled_item(item: Any, depth: int) -> list[Mention] | None:
    """Return the mentions of a list item such as ["Ada", "PER"], {"Ada": "PER"} or {"entities": [...]}."""
    if _is_mapping(item):
        keys = [str(key).lower() for key in item]
        is_pair = len(keys) == 1 and keys[0] not in _TEXT_KEYS and keys[0] not in _LABEL_KEYS
        is_wrapper = any(_is_wrapper_key(key) and _is_container(member) for key, member in item.items())
        return _parse_mentions_by_key(item, depth + 1) if is_pair or is_wrapper else None
    if not isinstance(item, (list, tuple)) or len(item) != 2 or not all(isinstance(member, str) for member in item):
        return None
    return None if is_plain_tag(item[1]) else [UncertainMention(item[0], item[1], is_pair=True)]


def _parse_mentions_by_key(value: Any, depth: int) -> list[Mention] | None:
    """Return the mentions in an object such as {"PER": ["Ada"]}, {"Ada": "PER"} or {"entities": [...]}."""
    members = [(str(key), member) for key, member in value.items()]
    has_wrapper = any(_is_wrapper_key(key) and not isinstance(member, str) for key, member in members)
    has_pairs = not any(_is_container(member) for _, member in members)
    if has_pairs and any(key.lower() in _LABEL_KEYS for key, _ in members):  # one mention, with conflicting keys
        return None
    has_capitalized_key = not all(key.islower() for key, _ in members)
    mentions: list[Mention] = []
    for key, member in members:
        is_wrapper = _is_wrapper_key(key) and _is_container(member)
        is_note_key = bool(column_names.split_words(key) & _NOTE_WORDS) or _is_wrapper_key(key)
        is_note = not is_wrapper and (has_wrapper or (is_note_key and not key.isupper()))
        is_optional = not is_wrapper and (is_note or is_note_key or (key.islower() and has_capitalized_key))
        if not member:
            continue
        nested = parse_mentions(member if _is_container(member) else [member], None if is_wrapper else key, depth + 1)
        if nested is None and not is_note:
            return None
        for mention in nested or []:
            is_pair = has_pairs and isinstance(member, str)
            if isinstance(mention, UncertainMention) and mention.key == key.strip():
                mention.is_optional, mention.is_note = is_optional, is_note
            elif isinstance(mention, MentionText) and mention.label == key.strip() and (is_optional or is_pair):
                confidence, mention = (
                    mention.confidence,
                    UncertainMention(key, mention.text, is_pair, is_optional, is_note),
                )
                mention.confidence = confidence
            mentions.append(mention)
    return mentions


def _is_wrapper_key(key: object) -> bool:
    """Return True if `key` is a wrapper such as "entities", and not a label."""
    words = column_names.split_words(str(key))
    return bool(words & {"entities", "ents", "spans", "ner"}) or words in ({"result"}, {"results"}, {"output"})


def _parse_mention(item: Any, label: Any) -> Mention | None:
    """Return the mention in `item`, or None if its text or label is missing or has conflicting values."""
    text, confidence = item, NO_CONFIDENCE
    if _is_mapping(item):
        if isinstance(item, RepeatedKeys):
            return None
        fields = {str(key).lower(): value for key, value in item.items()}
        text_key = _find_key(fields, _TEXT_KEYS, "")
        label_key = _find_key(fields, _LABEL_KEYS, text_key)
        text = fields[text_key] if text_key else None
        label = fields[label_key] if label_key else label
        if len(fields) > 1 + bool(label_key):
            confidence = parse_confidence(fields.get(_find_key(fields, CONFIDENCE_KEYS, "")))
        if len(fields) > 1 + bool(label_key) and (
            find_conflicting_label_keys(fields) or _has_conflicting_text(fields, text, label)
        ):
            return None
    if not isinstance(label, str) or not label.strip() or not isinstance(text, (str, int, float)):
        return None
    if isinstance(text, float):
        number = UncertainMention(label.strip(), str(text), is_number=True)
        number.confidence = confidence
        return number
    return None if isinstance(text, bool) else MentionText(label.strip(), str(text), confidence)


def _find_key(fields: dict[str, Any], keys: list[str], excluded_key: str) -> str:
    for key in keys:
        if key in fields and key != excluded_key:
            return key
    return ""


def _has_conflicting_text(fields: Mapping[str, Any], text: object, label: object) -> bool:
    """Return True if another key may be the mention's text. Next to a text, "value" is its normalized form."""
    values = [fields[key] for key in _TEXT_KEYS if key in fields and key != "value"]
    return any(isinstance(value, str) and value not in (text, label, "") for value in values)


def find_offset_key(value: Any) -> str | None:
    """Return a key that may contain offsets in a parsed `value` with mentions, or None."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, (list, tuple)):
            pending += item
        elif _is_mapping(item):
            for key, member in item.items():
                if not (isinstance(member, str) and member[:1].isalpha()) and _may_hold_offsets(item, str(key), member):
                    return str(key)
                pending.append(member)
    return None


def _may_hold_offsets(item: Any, key: str, member: Any) -> bool:
    mention = _parse_mention(item, "label")
    if mention is not None and str(member) == (mention.text if isinstance(mention, MentionText) else mention.value):
        return False
    words = column_names.split_words(key)
    if words & _OFFSET_WORDS and _has_integer(member, in_strings=True):
        return True
    return mention is not None and not words & _NON_OFFSET_WORDS and _has_integer(member)


def _has_integer(value: Any, in_strings: bool = False) -> bool:
    """Return True if `value` has an integer at any depth or, with `in_strings`, a string such as "12-19"."""
    pending = [value]
    while pending:
        item = pending.pop()
        if _is_mapping(item):
            pending += [
                member for key, member in item.items() if not column_names.split_words(str(key)) & _NON_OFFSET_WORDS
            ]
        elif isinstance(item, (list, tuple)):
            pending += item
        elif isinstance(item, str):
            if in_strings and re.fullmatch(r"\W{0,3}\d+(?:\W{1,3}\d+)?\W{0,3}", item):
                return True
        elif hasattr(item, "__float__") and not isinstance(item, bool) and item % 1 == 0:
            return True
    return False


def extract_values(response: str) -> list[Any]:
    """Return the lists and objects in `response`, outside its reasoning. A malformed one ends the list with None."""
    if "<" in response:
        response = _REASONING_END_PATTERN.sub("", _REASONING_PATTERN.sub("", response))
    response = response.replace("\N{NO-BREAK SPACE}", " ")
    values = list(_extract_literals(response))
    return [[]] if not values and len(response) < 80 and _NO_ENTITIES_PATTERN.fullmatch(response) else values


def select_mentions(values: list[Any]) -> list[Mention] | None:
    """Return the mentions in the `values` of one response, or None if one is malformed or two answers differ."""
    answers = [parse_mentions(value) for value in values]
    if len(answers) == 1:
        return answers[0]
    if not answers or any(answer is None for answer in answers):
        return None
    if all(_is_mapping(value) and _parse_mention(value, None) for value in values):  # one object per line
        return parse_mentions(values)
    nonempty_answers = [answer for answer in answers if answer]
    if not nonempty_answers:
        return []
    return nonempty_answers[0] if all(answer == nonempty_answers[0] for answer in nonempty_answers) else None


def _extract_literals(response: str) -> Iterator[Any]:
    offset = 0
    while opening := _LITERAL_START_PATTERN.search(response, offset):
        try:
            value, offset = _DECODER.raw_decode(response, opening.start())
        except ValueError, RecursionError:  # it may be a Python literal, with single quotes
            closing = "]" if opening[0].startswith("[") else "}"
            yield parse_literal(response[opening.start() : response.rfind(closing) + 1])
            return
        yield value
