"""The values that move through the pipeline: `Document` and `Example`."""

from bisect import bisect_right
from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import mypyc_attr

from conll_eval.core.entities import NO_ENTITIES, Entity, MentionText, SpanText, UncertainMention
from conll_eval.core.tags import GOLD, Tag
from conll_eval.core.token_rows import TokenRows
from conll_eval.errors import InputError

# What a document's offsets count.
TOKENS: Final = "tokens"
CHARACTERS: Final = "characters"
NAMES: Final = "names"  # mentions, which have no offsets

MAX_OFFSET: Final = 2**61

type Words = str | list[str] | None  # the text or the tokens that offsets refer to


@final
class ColumnCopy:
    """A candidate column that was assumed to duplicate the gold or the chosen column. Each sentence must confirm it."""

    def __init__(self, build_error: Callable[[str], InputError]) -> None:
        self.build_error = build_error  # takes the location of the first difference
        self.equals_gold = True
        self.equals_chosen_column = True


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Document:
    """One side of one sentence or document: its entities, and whatever else its reader knows."""

    def __init__(self, file: str, line: int, group: int = 0) -> None:
        self.file = file  # empty for data in memory, where each document counts as one line
        self.line = line
        self.group = group  # shared by the sentences of one longer document
        self.id: str | None = None
        self.fields: dict[Any, Any] | None = None  # of its record
        self.has_named_id = False  # the id is from the column that `id_column` names
        self.has_sentence_id = False  # the id was detected in a file of tokens, and the other side may not use it
        self.status = ""  # UNPARSED, MISSING or EXCLUDED, if there are no entities to read
        self.unit: str | None = None  # TOKENS, CHARACTERS, NAMES, or None if it is unknown
        self.entities = NO_ENTITIES  # sorted, with no duplicates
        self.text: str | None = None
        self._tokens: list[str] | TokenRows | None = None
        self._joined_tokens: str | None = None

        # From readers of tags. The pipeline decodes `tags` into `entities`.
        self.tags: list[Tag] | None = None
        self.layers: list[Document] | None = None  # one for each column, if the side has several
        self.copies: list[tuple[ColumnCopy, list[Tag]]] | None = None
        self.has_token_lines = False  # each token is on the line after that of the previous one
        self.token_lines: list[int] | None = None  # or on these lines
        self.token_indices: list[int] | None = None  # in the input, once ignored tokens have been removed
        self.is_partial = False  # a segment of a long sentence, which the next document continues
        self.may_be_truncated = False  # the last tag ends the file, with no newline after it

        # From readers of spans.
        self.mentions: list[MentionText] | None = None  # instead of `entities`, if the unit is NAMES
        self.uncertain_mentions: list[UncertainMention] | None = None  # until the aligner adds them to `mentions`
        self.unlocated_mentions: list[MentionText] | None = None  # spans that lack their offsets, and match nothing
        self.unannotated: list[Entity] | None = None  # the ranges in which the annotation is missing
        self.span_texts: list[SpanText] | None = None
        self.convention: str | None = None  # of the offsets, if the layout has its own; see `CONVENTIONS`
        self.has_exact_offsets = False  # they are from a library's objects, so no convention applies
        self.is_response = False  # the text was generated with its markup, so a model may have changed it
        self.response: Any = None  # the `MarkupResponse` of a prediction
        self.is_omitted = False  # a sparse side lacks it, and so it has no entities
        self.is_blank = False  # the response is an empty string
        self.excluded_spans: list[str] | None = None  # for each span that is not scored, a description of its kind
        self.token_starts: list[int] | None = None  # once token offsets have been converted to characters

    def copy(self) -> Document:
        """Return a shallow copy of a decoded document, without what only decoding needs."""
        copy = Document(self.file, self.line, self.group)
        copy.id, copy.status, copy.unit, copy.entities = self.id, self.status, self.unit, self.entities
        copy.text, copy.tags, copy.fields = self.text, self.tags, self.fields
        copy.share_tokens(self)
        copy.has_token_lines, copy.token_lines = self.has_token_lines, self.token_lines
        copy.mentions, copy.span_texts, copy.is_response = self.mentions, self.span_texts, self.is_response
        copy.uncertain_mentions, copy.unlocated_mentions = self.uncertain_mentions, self.unlocated_mentions
        copy.unannotated, copy.is_blank = self.unannotated, self.is_blank
        copy.convention, copy.has_exact_offsets = self.convention, self.has_exact_offsets
        copy.has_named_id, copy.excluded_spans = self.has_named_id, self.excluded_spans
        copy.has_sentence_id = self.has_sentence_id
        return copy

    def get_tokens(self) -> list[str] | None:
        """Return the tokens, if they are known."""
        tokens = self._tokens
        if isinstance(tokens, TokenRows):
            tokens = self._tokens = tokens.extract_tokens()
        return tokens

    def set_tokens(self, tokens: list[str] | TokenRows | None) -> None:
        """Replace the tokens."""
        self._tokens, self._joined_tokens = tokens, None

    def share_tokens(self, other: Document) -> None:
        """Use the tokens of `other`, without extracting them."""
        self._tokens, self._joined_tokens = other._tokens, other._joined_tokens

    def has_tokens(self) -> bool:
        """Return True if the tokens are known."""
        return self._tokens is not None

    def has_same_tokens(self, other: Document) -> bool:
        """Return True if both documents have equal tokens, or neither has any."""
        tokens, other_tokens = self._tokens, other._tokens
        if tokens is other_tokens:
            return True
        if isinstance(tokens, TokenRows) and isinstance(other_tokens, TokenRows):
            if not tokens.has_same_tokens(other_tokens):
                return False
            other._tokens = tokens  # so that a later comparison is immediate
            return True
        return self.get_tokens() == other.get_tokens()

    def get_words(self) -> Words:
        """Return what the offsets refer to: the text or the tokens, if that is known."""
        if self.unit == TOKENS or self.text is None:
            return None if self.unit == CHARACTERS else self.get_tokens()
        return self.text

    def has_words(self) -> bool:
        """Return True if `get_words` returns a text or tokens."""
        if self.unit == TOKENS or self.text is None:
            return self.unit != CHARACTERS and self._tokens is not None
        return True

    def has_span_texts(self) -> bool:
        """Return True if every span gives its own text."""
        spans = self.span_texts
        return spans is not None and len(spans) >= len(self.entities) and all(span.text for span in spans)

    def has_written_offsets(self) -> bool:
        """Return True if the offsets are numbers in the input, which could follow any convention."""
        return self.tags is None and not self.is_response and not self.has_exact_offsets and self.unit != NAMES

    def get_full_text(self) -> str:
        """Return the words as one string, which is empty if they are unknown."""
        words = self.get_words()
        if not isinstance(words, list):
            return words or ""
        if self._joined_tokens is None:
            self._joined_tokens = " ".join(words)
        return self._joined_tokens

    def get_layers(self) -> list[Document]:
        """Return a document for each column of tags."""
        return [self] if self.layers is None else self.layers

    def get_tag_texts(self) -> list[str]:
        """Return the tags as they are written."""
        return [str(tag.value) for tag in self.tags or []]

    def count_tags(self) -> int:
        """Return the number of tags, which is 0 for a document of spans."""
        return 0 if self.tags is None else len(self.tags)

    def count_tokens(self) -> int:
        """Return the number of tokens, or `MAX_OFFSET` if they are unknown."""
        tokens = self.get_tokens()
        return MAX_OFFSET if tokens is None else len(tokens)

    def count_positions(self) -> int:
        """Return the length of the words that the offsets refer to, or `MAX_OFFSET` if they are unknown."""
        if self.unit == TOKENS:
            return self.count_tokens()
        return MAX_OFFSET if self.text is None or self.unit is None else len(self.text)

    def get_token_line(self, index: int) -> int:
        """Return the line of the token at `index`, which is negative for an earlier segment."""
        if self.token_lines and index >= 0:
            return self.token_lines[min(index, len(self.token_lines) - 1)]
        return self.line + min(index, self.count_tags() - 1) if self.has_token_lines else self.line

    def get_line(self, offset: int) -> int:
        """Return the line of `offset`, which is in the document's unit."""
        if self.unit == TOKENS:
            return self.get_token_line(offset)
        return self.get_token_line(max(bisect_right(self.token_starts or [], offset) - 1, 0))

    def format_location(self, side: str) -> str:
        """Return the location of the document's start."""
        return format_location(self.file, self.line, side)

    def format_token_location(self, side: str, index: int) -> str:
        """Return the location of the token at `index`."""
        if self.file:
            return f"{self.file}:{self.get_token_line(index)}"
        return format_memory_location(side, self.line - 1, self.token_indices[index] if self.token_indices else index)


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Example:
    """A gold document with its prediction. After alignment, their offsets refer to one text and have one unit.

    The two may be the same object, if one input holds equal tags for both sides.
    """

    def __init__(self, gold: Document, predicted: Document) -> None:
        self.gold = gold
        self.predicted = predicted
        self.source_gold = gold  # with its offsets as they were read, which identify a test set

    def get_side(self, side: str) -> Document:
        """Return the gold or the predicted document."""
        return self.gold if side == GOLD else self.predicted

    def get_words(self) -> Words:
        """Return the text or the tokens that both sides' offsets refer to, if either side has them."""
        return self.gold.get_words() or self.predicted.get_words()


def slice_words(words: Words, start: int, end: int) -> str:
    """Return the text between two offsets of `words`."""
    if isinstance(words, list):
        return " ".join(words[start:end])
    return "" if words is None else words[start:end]


def get_entity_text(entity: Entity, words: Words) -> str:
    """Return the text of `entity`, with a space between its fragments."""
    if entity.fragments is None:
        return slice_words(words, entity.start, entity.end)
    return " ".join([slice_words(words, start, end) for start, end in entity.fragments])


def remove_whitespace(text: str) -> str:
    """Return `text` without its whitespace."""
    return text.replace(" ", "") if text.isprintable() else "".join(text.split())  # which takes three times as long


def have_same_characters(text: str, other: str) -> bool:
    """Return True if two texts differ at most in whitespace."""
    return text == other or remove_whitespace(text) == remove_whitespace(other)


def format_location(file: str, line: int, side: str) -> str:
    """Return a location such as "run.txt:12" or, for data in memory, "predicted[11]"."""
    return f"{file}:{line}" if file else f"{side}[{line - 1}]"


def format_memory_location(side: str, sentence_index: int, token_index: int | None = None) -> str:
    """Return a location such as "gold sentence 3, position 0"."""
    location = f"{side} sentence {sentence_index}"
    return location if token_index is None else f"{location}, position {token_index}"
