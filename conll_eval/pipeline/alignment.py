"""The alignment step for spans: bring two documents to one text and one offset unit.

Tokens are converted to characters and never the reverse, which would round a wrong span to a right one.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, Final, final

from conll_eval.core.documents import (
    CHARACTERS,
    NAMES,
    TOKENS,
    Document,
    Example,
    get_entity_text,
    have_same_characters,
)
from conll_eval.core.entities import NO_CONFIDENCE, NO_ENTITIES, Entity, MentionText, build_entity
from conll_eval.core.irregularities import REWRITTEN, TRUNCATED
from conll_eval.core.multiword_tokens import select_surface_tokens
from conll_eval.core.settings import EVERY_LABEL, TEXT_MATCHES
from conll_eval.core.tags import GOLD, PREDICTED
from conll_eval.errors import InputError, format_count, quote_value
from conll_eval.pipeline.answers import MIN_SIMILARITY_RATIO, select_version
from conll_eval.pipeline.mention_matching import (
    EntityLocator,
    append_unlocated_mentions,
    get_mentions,
    locate_mentions,
    match_mentions,
)
from conll_eval.pipeline.offset_verifier import OffsetVerifier, check_verifiers
from conll_eval.pipeline.offsets import convert_to_characters
from conll_eval.pipeline.responses import ResponseResolver
from conll_eval.pipeline.text_alignment import TextAlignment, find_alignments

_MAX_DISPLAY_LENGTH: Final = 500  # characters of an entity that the gold's text does not have


@final
class SpanAligner:
    """Aligns the examples of one dataset, and counts those that are irregular."""

    def __init__(self, match: str, options: Any, parser: Any, irregularities: Any) -> None:
        self._match = match
        self._is_text_match = match in TEXT_MATCHES
        self._token_check = bool(options.token_check)
        self._allow_missing = bool(options.allow_missing)
        self._irregularities = irregularities
        self._gold_verifier = OffsetVerifier(GOLD, options)
        self._predicted_verifier = OffsetVerifier(PREDICTED, options)
        self._thresholds: dict[str, float] = dict(parser.settings.min_confidence)
        self._responses = ResponseResolver(parser, options, irregularities)

    def align(self, example: Example) -> None:
        """Replace the documents of `example` with ones whose entities can be compared."""
        gold, predicted = example.gold, example.predicted
        self._check_document(gold, GOLD)
        self._check_document(predicted, PREDICTED)
        if _has_multiword_tokens(gold) or _has_multiword_tokens(predicted):
            gold, predicted = select_surface_tokens(gold, predicted), select_surface_tokens(predicted, gold)
            example.gold, example.predicted = gold, predicted
        answer = self._responses.resolve(gold, predicted)
        if predicted.status:
            predicted = Document(predicted.file, predicted.line)
            predicted.status = example.predicted.status
        if gold.unit == NAMES:
            example.source_gold = gold.copy()
            locate_mentions(example.source_gold)
        has_only_offsets = _has_only_offsets(gold) and _has_only_offsets(predicted) and not self._is_text_match
        if not has_only_offsets:
            gold, predicted = _copy_with_words(gold, predicted, GOLD), _copy_with_words(predicted, gold, PREDICTED)
            example.gold, example.predicted = gold, predicted
        self._convert_offsets(example)
        text = predicted.text
        if self._is_text_match:
            self._align_mentions(gold, predicted, answer)
        elif not has_only_offsets:
            self._align_offsets(gold, predicted, answer)
        self._add_evidence(gold, predicted, text)
        if gold.unannotated:
            self._remove_unannotated(gold.unannotated, predicted)
        if not self._is_text_match and (gold.unlocated_mentions or predicted.unlocated_mentions):
            append_unlocated_mentions(gold, predicted)
        if self._thresholds:
            predicted.entities = [entity for entity in predicted.entities if self._is_confident(entity, predicted)]

    def _is_confident(self, entity: Entity, predicted: Document) -> bool:
        threshold = self._thresholds.get(entity.label, self._thresholds.get(EVERY_LABEL, NO_CONFIDENCE))
        return get_confidence(entity, predicted) >= threshold

    def _check_document(self, document: Document, side: str) -> None:
        for description in document.excluded_spans or []:
            self._irregularities.add_excluded_span(description, document.format_location(side))
        if document.unit == NAMES and not self._is_text_match:
            message = f"these names have no offsets, which the match {self._match} needs"
            raise InputError(
                message, "To match them by their text", location=document.format_location(side), match="text"
            )

    def _remove_unannotated(self, ranges: list[Entity], predicted: Document) -> None:
        """Leave out each prediction that overlaps a range with missing annotation, as spaCy's scorer does."""
        ends = [int(missing.end) for missing in ranges]
        retained = []
        for entity in predicted.entities:
            index = bisect_right(ends, entity.start)
            if index < len(ranges) and ranges[index].start < entity.end:
                description = "predicted where the gold's annotation is missing"
                self._irregularities.add_excluded_span(description, predicted.format_location(PREDICTED))
            else:
                retained.append(entity)
        predicted.entities = retained

    def get_verifier(self, side: str) -> OffsetVerifier:
        """Return the verifier of the offsets on `side`."""
        return self._gold_verifier if side == GOLD else self._predicted_verifier

    def get_notes(self) -> list[str]:
        """Return notes on the offset conventions."""
        return self._gold_verifier.get_notes() + self._predicted_verifier.get_notes()

    def _convert_offsets(self, example: Example) -> None:
        gold, predicted = example.gold, example.predicted
        if gold.text is None and predicted.text is None and gold.entities and predicted.entities:
            self._check_same_unit(gold, predicted)
        gold_entities = self._gold_verifier.convert(gold, predicted)
        if gold_entities is not gold.entities:
            example.source_gold = example.source_gold.copy()
            example.source_gold.entities = gold.entities = gold_entities
        predicted.entities = self._predicted_verifier.convert(predicted, gold)

    def _check_same_unit(self, gold: Document, predicted: Document) -> None:
        """Reject offsets that come with no text, and that only a text could convert to the other side's unit."""
        first, second = self._gold_verifier.get_convention(gold), self._predicted_verifier.get_convention(predicted)
        are_equal = first.unit == second.unit and first.merges_crlf == second.merges_crlf
        if (first.needs_text or second.needs_text) and not are_equal:
            message = f"the gold's offsets count {first.describe()}, and the predicted ones count {second.describe()}"
            raise build_missing_words_error(*((gold, GOLD) if first.needs_text else (predicted, PREDICTED)), message)

    def _add_evidence(self, gold: Document, predicted: Document, predicted_text: str | None) -> None:
        """Pass the aligned documents to the verifiers. `predicted_text` is the one before the alignment."""
        self._gold_verifier.add_evidence(gold, predicted.entities)
        if predicted_text is None or predicted_text == predicted.text:
            has_same_text = predicted_text is None or predicted_text == gold.text
            if not predicted.has_tokens() and has_same_text:
                predicted.share_tokens(gold)
            self._predicted_verifier.add_evidence(predicted, gold.entities if has_same_text else NO_ENTITIES)
        else:
            original = Document(predicted.file, predicted.line)
            original.unit, original.text = CHARACTERS, predicted_text
            self._predicted_verifier.add_evidence(
                original, gold.entities if predicted_text == gold.text else NO_ENTITIES
            )

    def check_complete_input(self) -> None:
        """Reject predictions of which most were not about the gold's documents, and offsets in another convention."""
        self._responses.check_complete_input()
        check_verifiers([self._gold_verifier, self._predicted_verifier])

    def _align_mentions(self, gold: Document, predicted: Document, answer: TextAlignment | None) -> None:
        for document, side in ((gold, GOLD), (predicted, PREDICTED)):
            if document.entities and not document.has_words():
                raise build_missing_words_error(
                    document, side, f"names are matched by their text, and the {side} side has none"
                )
        mentions = get_mentions(predicted) if self._has_related_text(gold, predicted, answer) else []
        if gold.unit == NAMES:
            locate_mentions(gold)
        else:
            convert_to_characters(gold, None)
            append_unlocated_mentions(gold, None)
        match_mentions(gold, predicted, mentions + (predicted.unlocated_mentions or []), self._match)

    def _has_related_text(self, gold: Document, predicted: Document, answer: TextAlignment | None) -> bool:
        """Return True unless both sides have words, and the predicted ones are not a version of the gold's."""
        if not gold.has_words() or not predicted.has_words() or not (predicted.is_response or self._token_check):
            return True
        text, gold_text = predicted.get_full_text(), gold.get_full_text()
        if have_same_characters(text, gold_text):
            return True
        return self._accept_text(answer or _align_texts(text, gold_text, NO_ENTITIES), gold, predicted)

    def _accept_text(self, alignment: TextAlignment, gold: Document, predicted: Document) -> bool:
        """Return False for a response about another text. Any other prediction must have a related text."""
        if _is_related(alignment, predicted):
            return True
        if not predicted.is_response:
            raise _build_text_error(gold, predicted)
        self._responses.add_unparsed(predicted)
        return False

    def _align_offsets(self, gold: Document, predicted: Document, answer: TextAlignment | None) -> None:
        if gold.unit == predicted.unit == TOKENS and not _differ_only_in_tokenization(gold, predicted):
            self._check_same_tokens(gold, predicted)
        elif gold.unit is None or predicted.unit is None or not gold.has_words() or not predicted.has_words():
            self._check_comparable(gold, predicted)
        else:
            convert_to_characters(gold, None if answer else predicted.text)
            convert_to_characters(predicted, gold.text)
            if gold.text != predicted.text:
                self._project_entities(predicted, gold, answer)

    def _project_entities(self, predicted: Document, gold: Document, answer: TextAlignment | None) -> None:
        """Move the offsets of `predicted` into the gold's text."""
        text, gold_text = predicted.get_full_text(), gold.get_full_text()
        entities = predicted.entities
        alignment = answer or _align_texts(text, gold_text, entities)
        if not alignment.is_exact():
            is_respelled = not self._token_check and not predicted.is_response
            if is_respelled and (len(text) == len(gold_text) or not _is_related(alignment, predicted)):
                return
            if self._accept_text(alignment, gold, predicted):
                self._irregularities.add(REWRITTEN, predicted.format_location(PREDICTED))
            else:
                entities = NO_ENTITIES
        locator = EntityLocator(gold_text)
        for entity in entities:
            projections = [alignment.project(bounds, not self._token_check) for bounds in entity.get_fragments()]
            fragments = [bounds for bounds in projections if bounds is not None]
            if len(fragments) < len(projections) or not locator.add(
                build_entity(entity.label, fragments, entity.confidence)
            ):
                locator.append(
                    MentionText(entity.label, get_entity_text(entity, text)[:_MAX_DISPLAY_LENGTH], entity.confidence)
                )
        locator.store(predicted)

    def _check_same_tokens(self, gold: Document, predicted: Document) -> None:
        gold_tokens, tokens = _get_tokens_or_blanks(gold), _get_tokens_or_blanks(predicted)
        if gold_tokens is None or tokens is None or gold_tokens == tokens:
            return
        count, gold_count = len(tokens), len(gold_tokens)
        if count < gold_count and (not predicted.get_tokens() or tokens == gold_tokens[:count]):
            location = predicted.format_location(PREDICTED)
            if not self._allow_missing:
                message = f"this has only {count:,} of the {gold_count:,} tokens of {gold.format_location(GOLD)}"
                raise InputError(
                    message, "To count the rest as having no entities", location=location, allow_missing=True
                )
            self._irregularities.add(TRUNCATED, location)
        elif self._token_check or (predicted.tags is not None and count != gold_count):
            raise _build_text_error(gold, predicted)

    def _check_comparable(self, gold: Document, predicted: Document) -> None:
        """Reject offsets that would have to be converted, where a side lacks the words or the unit for that."""
        if (
            self._token_check
            and gold.unit == predicted.unit
            and gold.text
            and predicted.text
            and gold.text != predicted.text
        ):
            raise _build_text_error(gold, predicted)
        if not gold.entities or not predicted.entities:
            return
        document, side = (predicted, PREDICTED) if gold.has_words() else (gold, GOLD)
        if {gold.unit, predicted.unit} == {TOKENS, CHARACTERS}:
            message = f"the gold's offsets count {gold.unit}, and the predicted ones count {predicted.unit}"
            raise build_missing_words_error(document, side, message)
        if predicted.is_response:
            message = "these offsets come with no text, and that of a response may be rewritten"
            raise build_missing_words_error(document, side, message)


def attach_words(
    documents: Iterator[Document], side: str, texts: list[str] | None, tokens: list[Any] | None
) -> Iterator[Document]:
    """Yield one side's documents with the caller's `texts` and `tokens`, which have an item for each gold document."""
    count = 0
    for document in documents:
        if side == GOLD or document.id is None:  # so it is in the gold's order
            if document.text is None and texts and count < len(texts):
                document.text = texts[count]
            if not document.has_tokens() and tokens and count < len(tokens):
                document_tokens = [str(token) for token in tokens[count]]
                if document.tags is not None and len(document_tokens) != len(document.tags):
                    tag_count = format_count(len(document.tags), "tag")
                    message = f"this has {tag_count} for {format_count(len(document_tokens), 'token')}"
                    raise InputError(message, "Give each token one tag", location=document.format_location(side))
                document.set_tokens(document_tokens)
        count += 1
        yield document
    for name, items in (("texts", texts), ("tokens", tokens)):
        if side == GOLD and items is not None and len(items) != count:
            message = (
                f"{name} has {format_count(len(items), 'item')}, and the gold has {format_count(count, 'document')}"
            )
            raise InputError(message, "Pass one item for each document")


def get_confidence(entity: Entity, predicted: Document) -> float:
    """Return the confidence of a predicted `entity`, which must have one."""
    if entity.confidence == NO_CONFIDENCE:
        message = f"a predicted entity with the label {quote_value(entity.label)} has no confidence"
        hint = 'Give each prediction a number under the key "score" or "confidence"'
        raise InputError(message, hint, location=predicted.format_location(PREDICTED))
    return entity.confidence


def build_missing_words_error(document: Document, side: str, message: str) -> InputError:
    """Return the error for a document that cannot be aligned without its text or its tokens."""
    noun, keyword = ("tokens", "tokens") if document.unit == TOKENS else ("text", "texts")
    hint = f"Give the {noun} too" if document.file else f"Give the {noun}, as {keyword}=[...]"
    return InputError(message, hint, location=document.format_location(side))


def _align_texts(text: str, original: str, entities: list[Entity]) -> TextAlignment:
    return select_version(find_alignments(text, original, entities), entities, NO_ENTITIES)


def _has_multiword_tokens(document: Document) -> bool:
    return document.tags is not None and any(type(token) is not str for token in document.get_tokens() or [])


def _has_only_offsets(document: Document) -> bool:
    return document.unit is None and document.text is None and not document.status


def _copy_with_words(source: Document, other: Document, side: str) -> Document:
    """Return a copy of `source` with the unit and words of `other`, where it lacks its own and those apply."""
    document = source.copy()
    if document.unit is None and document.text is not None:
        if document.entities and other.unit in (TOKENS, CHARACTERS):
            message = "the offsets come with a text, but they seem to count tokens and not characters"
            option: dict[str, Any] = {f"{side}_offsets": "UNIT"}
            hint = "To say whether they count tokens or characters"
            raise InputError(message, hint, location=document.format_location(side), **option)
        return document
    if document.unit == NAMES or document.has_words():
        return document
    text = document.text
    if text is None and not (other.is_response and side == GOLD and document.tags is None):  # which may be rewritten
        text = other.text
    if text is None and document.unit == CHARACTERS and other.unit == TOKENS and document.has_span_texts():
        text = other.get_full_text() or None  # the spans' own texts verify that the tokens were joined with spaces
    if document.unit == TOKENS:
        document.set_tokens(_select_tokens(document, other, text))
    elif document.unit is None and other.unit == TOKENS:
        document.unit = TOKENS
        document.share_tokens(other)
    elif text is not None and (document.unit == CHARACTERS or other.unit in (CHARACTERS, NAMES)):
        document.unit, document.text = CHARACTERS, text
    return document


def _select_tokens(document: Document, other: Document, text: str | None) -> list[str] | None:
    """Return tokens for a document that counts them. A document of tags needs exactly one for each tag."""
    other_tokens = other.get_tokens()
    if document.tags is None:
        return other_tokens
    for tokens in (other_tokens if other.unit == TOKENS else None, text.split() if text else None, other_tokens):
        if tokens and len(tokens) == len(document.tags):
            return tokens
    return None


def _differ_only_in_tokenization(gold: Document, predicted: Document) -> bool:
    if gold.has_same_tokens(predicted) or not gold.get_tokens() or not predicted.get_tokens():
        return False
    return have_same_characters(gold.get_full_text(), predicted.get_full_text())


def _is_related(alignment: TextAlignment, predicted: Document) -> bool:
    """Return True if the predicted text is a version of the gold's. Only a response may have much else around it."""
    if alignment.compute_similarity() > MIN_SIMILARITY_RATIO:
        return True
    return predicted.is_response and alignment.compute_similarity(of_original=True) > MIN_SIMILARITY_RATIO


def _get_tokens_or_blanks(document: Document) -> list[str] | None:
    """Return the tokens or, for tags that come without, an empty string for each."""
    if document.has_tokens() or document.tags is None:
        return document.get_tokens()
    return [""] * len(document.tags)


def _build_text_error(gold: Document, predicted: Document) -> InputError:
    message, location = (
        f"the text differs from that of {gold.format_location(GOLD)}",
        predicted.format_location(PREDICTED),
    )
    details = [f"gold: {quote_value(gold.get_full_text())}", f"predicted: {quote_value(predicted.get_full_text())}"]
    gold_words = gold.get_words()
    if not gold_words or len(gold_words) != len(predicted.get_words() or ""):
        return InputError(message, "Both sides must have the same documents", location=location, details=details)
    hint = "If it is the same but spelled differently"
    return InputError(message, hint, location=location, details=details, token_check=False)
