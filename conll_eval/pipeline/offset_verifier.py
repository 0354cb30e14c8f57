"""Converts one side's offsets from their convention, and verifies that convention on the whole input."""

from typing import Any, Final, final

from conll_eval.core.conventions import CONVENTIONS, Convention, OffsetMap, build_text_map, parse_convention
from conll_eval.core.documents import (
    CHARACTERS,
    TOKENS,
    Document,
    format_location,
    get_entity_text,
    have_same_characters,
)
from conll_eval.core.entities import Entity, sort_entities
from conll_eval.core.rereading import RereadError
from conll_eval.core.tags import PREDICTED
from conll_eval.core.token_bounds import trim_entity
from conll_eval.errors import InputError, quote_value
from conll_eval.pipeline.offset_evidence import OffsetEvidence

_TOKENS: Final = CONVENTIONS[TOKENS]
_CHARACTERS: Final = CONVENTIONS[CHARACTERS]


@final
class OffsetVerifier:
    """The convention is the one that an option names, or the one that the spans' own texts select, or the layout's.

    An invalid span is reported only after the last document, when the hint can name the convention that fits them all.
    """

    def __init__(self, side: str, options: Any) -> None:
        self.side = side
        self.option_name = "predicted_offsets" if side == PREDICTED else "gold_offsets"
        self._option = parse_convention(getattr(options, self.option_name), self.option_name)
        self._finding_key = ("\0offsets", (side,))
        findings = options.findings.get(self._finding_key)
        # The conventions that fit each span's own text so far. None until a span's text contradicts the assumed one.
        self._candidates: list[Convention] | None = findings[-1][0] if findings else None
        self._first_error: InputError | None = findings[0][1] if findings else None  # under the assumed convention
        self.convention = self._option or (self._candidates[0] if self._candidates else None)
        self._conflicts: list[tuple[Convention, str]] = []  # candidates that place a span differently, and where
        self._error: InputError | None = None
        self._evidence = OffsetEvidence(side)
        self._unverified: list[Entity] | None = None  # the last document's entities, as they are written
        self._unverified_convention = _CHARACTERS

    def get_convention(self, document: Document) -> Convention:
        """Return the convention that `document` is assumed to follow."""
        if self.convention is not None:
            return self.convention
        if document.convention is not None:
            return CONVENTIONS[document.convention]
        return _TOKENS if document.unit == TOKENS else _CHARACTERS

    def convert(self, document: Document, other: Document) -> list[Entity]:
        """Return the entities of `document` with half-open offsets in its unit, without any that is invalid."""
        self._unverified = None
        if not document.has_written_offsets() or not (document.entities or document.span_texts):
            return document.entities
        convention = self.get_convention(document)
        if self._option is None and not (document.has_span_texts() and document.has_words()):
            self._unverified, self._unverified_convention = document.entities, convention
        offset_map = _build_map(convention, document, other)
        if document.span_texts:
            self._check_span_texts(document, other, convention)
        entities = document.entities
        for entity in entities:
            if offset_map.convert(entity) is not entity:
                break
        else:
            return entities
        converted = []
        for entity in entities:
            if (result := offset_map.convert(entity)) is not None:
                converted.append(result)
            elif self._error is None:
                self._error = self._build_error(_describe_invalid(entity, offset_map, convention), document)
        return sort_entities(converted)

    def add_evidence(self, aligned: Document, others: list[Entity]) -> None:
        """Compare the offsets that `convert` last read with the words of `aligned`, and the other side's entities."""
        if self._unverified:
            self._evidence.add(self._unverified, self._unverified_convention, aligned, others)

    def find_error(self) -> InputError | None:
        """Return the error that the complete input shows, or None. Raise `RereadError` if the convention changes."""
        candidates = self._candidates
        if candidates and candidates[0] is not self.convention:
            raise RereadError(self._finding_key, (candidates, self._error))
        for convention, location in self._conflicts:
            if candidates and convention in candidates:
                message = f"the spans' texts fit offsets in {candidates[0].describe()} and in {convention.describe()}"
                return self._build_option_error(message, "To say which", location, "UNIT")
        error = self._error if candidates else self._first_error or self._error
        if candidates is None and (votes := self._evidence.find_better_convention(error is not None)):
            description = votes.convention.describe()
            if error is not None:
                hint = f"If the offsets count {description}"
                return self._build_option_error(error.message, hint, error.location, votes.convention.name)
            message = (
                f"{votes.better_count:,} of the {self.side} spans split a word or miss the other side, "
                f"but fit if their offsets count {description}"
            )
            return self._build_option_error(message, "If they do", votes.location, votes.convention.name)
        if error is None and (votes := self._evidence.find_minority_convention()):
            message = f"these {self.side} offsets count {votes.convention.describe()}, unlike those of other documents"
            return InputError(message, "Write all offsets in one convention", location=votes.decisive_location)
        return error

    def get_notes(self) -> list[str]:
        """Return a note if the spans' texts have selected the convention."""
        if not self._candidates:
            return []
        return [f"the {self.side} offsets count {self._candidates[0].describe()}, as each span's own text confirms"]

    def _check_span_texts(self, document: Document, other: Document, assumed: Convention) -> None:
        if not document.has_words():
            return
        mismatch = _find_mismatch(assumed, document, other)
        if mismatch and (self._error is None or self._candidates is None):
            self._error = self._build_error(mismatch[0], document, mismatch[1])
        if mismatch and self._option is None and self._candidates is None:
            self._candidates = list(CONVENTIONS.values())
        if self._candidates:
            is_plain = (document.text or "").isascii() and "\r\n" not in (document.text or "")
            remaining = []
            for convention in self._candidates:
                is_equivalent = is_plain and _differ_only_in_unit(convention, assumed)
                if not (mismatch if is_equivalent else _find_mismatch(convention, document, other)):
                    remaining.append(convention)
                    if not is_equivalent and not mismatch and _is_conflict(convention, assumed, document, other):
                        self._conflicts.append((convention, document.format_location(self.side)))
            self._candidates = remaining

    def _build_error(self, message: str, document: Document, line: int = 0) -> InputError:
        hint = "Give the exact text that the offsets refer to. They count from 0, and the end is one past the last"
        if document.unit == TOKENS and document.text is None:
            hint = "If its offsets count characters, give the text too"
        elif not document.has_words():
            hint = "Offsets count from 0, and the end is one past the last position"
        return InputError(message, hint, location=format_location(document.file, line or document.line, self.side))

    def _build_option_error(self, message: str, hint: str, location: str, value: str) -> InputError:
        option: dict[str, Any] = {self.option_name: value}
        return InputError(message, hint, location=location, **option)


def check_verifiers(verifiers: list[OffsetVerifier]) -> None:
    """Raise the first error that `verifiers` find. If both sides need an option, the hint names both."""
    errors = [error for error in [verifier.find_error() for verifier in verifiers] if error is not None]
    if len(errors) == 2 and errors[0].options and list(errors[0].options.values()) == list(errors[1].options.values()):
        errors[0].options.update(errors[1].options)
    if errors:
        raise errors[0]


def _build_map(convention: Convention, document: Document, other: Document) -> OffsetMap:
    if convention.counts_tokens:
        has_length = document.has_tokens() or other.tags is None
        length = document.count_tokens() if has_length else other.count_tags()
        return OffsetMap(convention.is_inclusive, length, None, None)
    if document.text is None or document.unit is None:
        return OffsetMap(convention.is_inclusive, document.count_positions(), None, None)
    return build_text_map(document.text, convention)


def _differ_only_in_unit(first: Convention, second: Convention) -> bool:
    return first.is_inclusive == second.is_inclusive and first.counts_tokens == second.counts_tokens


def _find_mismatch(convention: Convention, document: Document, other: Document) -> tuple[str, int] | None:
    """Return a description and the line of the first span whose own text is not what its offsets select."""
    words = document.get_tokens() if convention.counts_tokens else document.text
    if words is None:
        return "the words that the offsets count are missing", 0
    offset_map = _build_map(convention, document, other)
    for span in document.span_texts or []:
        entity, span_text = span.entity, span.text
        converted = offset_map.convert(entity)
        if converted is None:
            return _describe_invalid(entity, offset_map, convention), span.line
        selected = get_entity_text(converted, words)
        if span_text and not have_same_characters(selected, span_text):
            offsets = f"the offsets {entity.start} to {entity.end}"
            return f"the span {quote_value(span_text)} has {offsets} of {quote_value(selected)}", span.line
    return None


def _is_conflict(first: Convention, second: Convention, document: Document, other: Document) -> bool:
    """Return True if two conventions of characters select different ones for some span, apart from whitespace."""
    if first.counts_tokens or second.counts_tokens:
        return False
    first_map, second_map = _build_map(first, document, other), _build_map(second, document, other)
    for entity in document.entities:
        placements = [first_map.convert(entity), second_map.convert(entity)]
        if len({None if placed is None else trim_entity(placed, document.text or "") for placed in placements}) > 1:
            return True
    return False


def _describe_invalid(entity: Entity, offset_map: OffsetMap, convention: Convention) -> str:
    if offset_map.is_past_end(entity):
        return f"a span ends at {entity.end}, past the {offset_map.length} {convention.describe()}"
    if entity.start == entity.end:
        return f"start {entity.start} and end {entity.end} do not enclose anything in a text"
    return f"the offsets {entity.start} to {entity.end} split a character, if they count {convention.describe()}"
