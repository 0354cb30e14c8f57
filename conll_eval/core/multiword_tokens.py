"""CoNLL-U's multiword tokens, such as "del" for the words "de" and "el".

A document has the words as its tokens. The other side may have the words too, or the surface text.
"""

from collections.abc import Callable

from conll_eval.core.documents import TOKENS, Document, remove_whitespace
from conll_eval.core.entities import Entity, sort_entities
from conll_eval.core.settings import Settings
from conll_eval.core.tags import Tag, split_tag

# For a token's prefix, those of its first and its last word. Any word between them has I.
_WORD_PREFIXES = {"B": "BI", "I": "II", "E": "IE", "L": "IL", "S": "BE", "U": "BL", "W": "BE"}


class FirstWord(str):
    """The first of the `word_count` words of the multiword token `surface`."""

    surface: str
    word_count: int


def build_first_word(word: str, surface: str, word_count: int) -> FirstWord:
    """Return `word`, marked as the start of a multiword token."""
    first_word = FirstWord(word)
    first_word.surface, first_word.word_count = surface, word_count
    return first_word


def expand_tag(tag: str, word_count: int, settings: Settings) -> list[str]:
    """Return the tag of each word of a token that has `tag`."""
    parts = split_tag(tag, settings.suffix)
    if not parts or word_count == 1 or settings.scheme == "IO" or parts.prefix.upper() not in _WORD_PREFIXES:
        return [tag] * word_count
    edges = _WORD_PREFIXES[parts.prefix.upper()]
    prefixes = edges[0] + "I" * (word_count - 2) + edges[1]
    return [tag[:-1] + prefix if settings.suffix else prefix + tag[1:] for prefix in prefixes]


def split_surface_tokens(
    document: Document, other: Document, settings: Settings, get_tag: Callable[[str], Tag]
) -> None:
    """Replace each token of `document` that `other` splits into words with those words, and expand its tag."""
    other_tokens = other.get_tokens() or []
    if not any(isinstance(token, FirstWord) for token in other_tokens):
        return
    tokens = document.get_tokens() or [_get_surface(other_tokens, *bounds) for bounds in _group_words(other_tokens)]
    if len(tokens) != document.count_tags():
        return
    words: list[str] = []
    counts: list[int] = []
    for token in tokens:
        word = other_tokens[len(words)] if len(words) < len(other_tokens) else ""
        new_words = [token]
        if isinstance(word, FirstWord) and word.surface == token != word:
            new_words = other_tokens[len(words) : len(words) + word.word_count]
        words += new_words
        counts.append(len(new_words))

    def expand_tags(tags: list[Tag]) -> list[Tag]:
        pairs = zip(tags, counts, strict=True)
        return [get_tag(text) for tag, count in pairs for text in expand_tag(str(tag.value), count, settings)]

    lines = [document.get_token_line(index) for index, count in enumerate(counts) for _ in range(count)]
    for layer in [document, *(document.layers or [])]:
        layer.tags, layer.token_lines = expand_tags(layer.tags or []), lines
        layer.set_tokens(words)
    document.copies = document.copies and [(copy, expand_tags(tags)) for copy, tags in document.copies]


def select_surface_tokens(document: Document, other: Document) -> Document:
    """Return the decoded `document` with its surface tokens, unless `other` refers to its words.

    An entity that has some words of a token covers the whole token, unless the words spell the token.
    """
    words = document.get_tokens() or []
    groups = _group_words(words, keeps_substrings=True)
    has_same_words = remove_whitespace(other.get_full_text()) == remove_whitespace(" ".join(words))
    if len(groups) == len(words) or has_same_words or (other.unit in (TOKENS, None) and not other.has_words()):
        return document
    indices = [index for index, (start, end) in enumerate(groups) for _ in range(start, end)]
    surface = document.copy()
    surface.tags, surface.token_lines = None, [document.get_token_line(start) for start, _ in groups]
    surface.set_tokens([_get_surface(words, *bounds) for bounds in groups])
    surface.entities = sort_entities(
        [Entity(entity.label, indices[entity.start], indices[entity.end - 1] + 1) for entity in document.entities]
    )
    return surface


def _group_words(words: list[str], keeps_substrings: bool = False) -> list[tuple[int, int]]:
    """Return the bounds of each token's words. With `keeps_substrings`, words that spell their token stay separate."""
    groups = []
    start = 0
    while start < len(words):
        word, end = words[start], start + 1
        if isinstance(word, FirstWord):
            token_end = min(start + word.word_count, len(words))
            end = end if keeps_substrings and "".join(words[start:token_end]) == word.surface else token_end
        groups.append((start, end))
        start = end
    return groups


def _get_surface(words: list[str], start: int, end: int) -> str:
    word = words[start]
    return word.surface if isinstance(word, FirstWord) and end > start + 1 else word
