"""The alignment step for tags: compare the two sides' tokens, remove ignored ones, and decode each side once."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, Final, final

from mypy_extensions import i64

from conll_eval.core.decoding import SpanDecoder, filter_well_formed
from conll_eval.core.documents import TOKENS, Document, Example
from conll_eval.core.entities import Entity, sort_entities
from conll_eval.core.irregularities import MISSING, TRUNCATED
from conll_eval.core.multiword_tokens import split_surface_tokens
from conll_eval.core.schemes import BOUNDARY_ONLY, is_well_formed
from conll_eval.core.tags import GOLD, PREDICTED, UNRESOLVED, Tag
from conll_eval.core.vocabulary import Vocabulary
from conll_eval.errors import InputError, quote_value

_MAX_DISPLAYED_TAGS: Final = 12
_STACKED_TAG_PATTERN: Final = r"[|;,+#](?:[BIESLU]-\w|O$)|-[BIESLU][|;,+#]\w"
_NO_TAGS: Final[list[Tag]] = []


@final
class TagDecoder:
    """Decodes the tags of one dataset into entities, and counts its tokens and its prefix patterns."""

    def __init__(self, parser: Any, options: Any, irregularities: Any) -> None:
        self.token_count: i64 = 0
        self.sentence_count: i64 = 0
        self.wrong_token_count: i64 = 0
        self._parser = parser
        self._vocabulary: Final[Vocabulary] = parser.vocabulary
        self._irregularities = irregularities
        self._token_check = bool(options.token_check)
        self._allow_missing = bool(options.allow_missing)
        settings = parser.settings
        self._labels: frozenset[str] | None = frozenset(settings.labels) or None
        self._is_strict: bool = settings.rules == "strict"
        self._rejects_stacked_tags: bool = settings.rules not in ("java", "perl") and not options.as_conlleval
        self._named_scheme: str | None = settings.scheme
        self._gold_decoder: Final = SpanDecoder(settings.rules)
        self._predicted_decoder: Final = SpanDecoder(settings.rules)
        self._shared_decoder: Final = SpanDecoder(settings.rules)  # for a sentence whose sides have the same tags
        self._first_gold_sequences: dict[str, tuple[str, str]] = {}  # text and location by pattern, if strict
        self._previous_segment = _NO_TAGS

    def decode_example(self, example: Example) -> bool:
        """Decode an example with tags on both sides. Return False if it has no token to score."""
        gold, predicted = example.gold, example.predicted
        if gold is not predicted:
            self._align_tokens(gold, predicted)
        if gold.copies is not None or predicted.copies is not None:
            _check_copies(gold, gold, GOLD)
            _check_copies(predicted, gold, PREDICTED)
        if (
            self._vocabulary.has_ignored_tag
            or self._vocabulary.unresolved_count
            or predicted.may_be_truncated
            or gold.may_be_truncated
        ):
            self._prepare_tags([gold, predicted], [GOLD, PREDICTED])
        gold_tags, predicted_tags = _get_tags(gold), _get_tags(predicted)
        token_count: i64 = len(gold_tags)
        self.token_count += token_count
        if not gold.is_partial:
            self.sentence_count += 1
        is_equal = gold_tags is predicted_tags or self._compare_tags(gold_tags, predicted_tags)
        is_segment = gold.is_partial or self._gold_decoder.offset > 0
        if is_equal and not is_segment and gold.layers is None and predicted.layers is None:
            self._decode(gold, self._shared_decoder, True)
            predicted.entities = gold.entities
        else:
            if gold is predicted:
                predicted = example.predicted = gold.copy()
                predicted.is_partial = gold.is_partial
            self._decode(gold, self._gold_decoder, True)
            self._decode(predicted, self._predicted_decoder, False)
        # A sentence in memory is kept even with no tokens, so that its line remains its index.
        return token_count > 0 or is_segment or not gold.file

    def decode_documents(self, documents: Iterator[Document], sides: tuple[str, ...]) -> Iterator[Document]:
        """Yield a reader's `documents`, which alternate between `sides`, with any tags decoded."""
        for document in documents:
            if len(sides) == 1:
                if document.tags is None or self._decode_single_side(document, sides[0]):
                    yield document
                continue
            example = Example(document, next(documents))
            if document.tags is None or example.predicted.tags is None:
                for side in sides:
                    if example.get_side(side).tags is not None:
                        self._decode_single_side(example.get_side(side), side)
            elif not self.decode_example(example):
                continue
            yield example.gold
            yield example.predicted

    def get_pattern_counts(self, side: str) -> Counter[str]:
        """Return the number of entities of `side` with each prefix pattern."""
        counts = Counter(self._shared_decoder.get_pattern_counts())
        counts.update((self._gold_decoder if side == GOLD else self._predicted_decoder).get_pattern_counts())
        return counts

    def get_boundaries(self) -> set[str]:
        """Return the pairs of prefixes between adjacent entities of one label, on either side."""
        return self._gold_decoder.boundaries | self._predicted_decoder.boundaries | self._shared_decoder.boundaries

    def check_gold(self, scheme: str) -> None:
        """Raise `InputError` at the first gold entity that is ill-formed in `scheme`, as the strict rules require."""
        sequences = self._first_gold_sequences
        ill_formed = [pattern for pattern in sequences if not is_well_formed(pattern, scheme)]
        if not ill_formed:
            return
        text, location = sequences[ill_formed[0]]
        message = f"gold sequence {quote_value(text)} is ill-formed in {scheme}, and strict rules need well-formed gold"
        for boundary_only, full_scheme in BOUNDARY_ONLY.items():
            is_possible = scheme == full_scheme and not self._named_scheme
            if is_possible and all(is_well_formed(pattern, boundary_only) for pattern in sequences):
                raise InputError(message, f"If the gold is {boundary_only}", location=location, scheme=boundary_only)
        raise InputError(message, "Correct the gold. To have it repaired instead", location=location, rules="lenient")

    def _compare_tags(self, gold: list[Tag], predicted: list[Tag]) -> bool:
        """Count the wrong tags in `predicted`. Return True if every tag is also spelled as the gold's is."""
        is_equal = True
        index: i64 = 0
        while index < len(gold):
            if gold[index] is not predicted[index]:
                is_equal = False
                if (
                    gold[index].prefix_index != predicted[index].prefix_index
                    or gold[index].label != predicted[index].label
                ):
                    self.wrong_token_count += 1
            index += 1
        return is_equal

    def _decode_single_side(self, document: Document, side: str) -> bool:
        """Decode a document whose other side has no tags. Return False if it has no token to score."""
        self._prepare_tags([document], [side])
        self._decode(document, self._gold_decoder if side == GOLD else self._predicted_decoder, side == GOLD)
        self.token_count += document.count_tags()
        return document.count_tags() > 0 or not document.file

    def _decode(self, document: Document, decoder: SpanDecoder, is_gold: bool) -> None:
        layers = document.layers
        if layers is not None:
            for layer in layers:
                self._decode(layer, decoder, is_gold)
            document.entities = sort_entities([entity for layer in layers for entity in layer.entities])
            return
        offset = decoder.offset
        entities = decoder.decode(_get_tags(document), document.is_partial)
        if self._is_strict:
            if is_gold:
                self._record_gold_sequences(document, entities, offset)
            elif self._named_scheme is not None:
                entities = filter_well_formed(entities, self._named_scheme)
        labels = self._labels
        document.entities = entities if labels is None else [entity for entity in entities if entity.label in labels]

    def _record_gold_sequences(self, gold: Document, entities: list[Entity], offset: i64) -> None:
        """Record the first entity with each pattern. The scheme that judges it is known only at the end."""
        for entity in entities:
            if entity.pattern not in self._first_gold_sequences:
                start = entity.start - offset
                shift = len(self._previous_segment)
                tags = (self._previous_segment + _get_tags(gold))[max(start + shift, 0) : entity.end - offset + shift]
                text = " ".join([f"{tag.prefix}-{tag.written_label}" for tag in tags[:_MAX_DISPLAYED_TAGS]])
                self._first_gold_sequences[entity.pattern] = text, gold.format_token_location(GOLD, start)
        self._previous_segment = _get_tags(gold) if gold.is_partial else _NO_TAGS

    def _prepare_tags(self, documents: list[Document], sides: list[str]) -> None:
        """Remove the tokens that the first document's tags exclude, and resolve each new tag in token order."""
        if self._vocabulary.has_ignored_tag:
            tags = _get_tags(documents[0])
            retained = [index for index in range(len(tags)) if not tags[index].is_ignored]
            if len(retained) < len(tags):
                for document in documents[:1] if documents[0] is documents[-1] else documents:
                    document.may_be_truncated = document.may_be_truncated and not tags[-1].is_ignored
                    _keep_tokens(document, retained)
        if not any(document.may_be_truncated or _has_unresolved_tag(document) for document in documents):
            return
        token_count = documents[0].count_tags()
        for index in range(token_count):
            for position, document in enumerate(documents):
                if document.may_be_truncated and index == token_count - 1:
                    other = _get_tags(documents[1 - position])[index].value if len(documents) == 2 else None
                    self._check_last_tag(document, sides[position], other)
                for layer in document.get_layers():
                    tag = _get_tags(layer)[index]
                    try:
                        if tag.prefix_index == UNRESOLVED:
                            self._parser.resolve(tag, sides[position], sides[position] if len(documents) == 2 else "")
                            self._check_single_tag(str(tag.value))
                    except InputError as error:
                        raise error.with_location(document.format_token_location(sides[position], index)) from None

    def _check_single_tag(self, text: str) -> None:
        """Reject the stacked tags of nested entities, which would count as one unknown label."""
        if self._rejects_stacked_tags and not text[2:].isalnum() and re.search(_STACKED_TAG_PATTERN, text):
            hint = "Write each level of nested entities in a column of its own and select them all, or write spans"
            raise InputError(f"{quote_value(text)} is a stack of several tags", hint)

    def _check_last_tag(self, document: Document, side: str, other_value: object) -> None:
        """Reject a file that ends in a partial label."""
        text = _get_tags(document)[-1].value
        if label := self._parser.find_complete_label(text, other_value):
            ending = f"the file ends in {quote_value(text)} with no newline"
            message = f"{ending}, so it seems truncated inside {quote_value(label)}"
            location = document.format_token_location(side, document.count_tags() - 1)
            raise InputError(
                message, "Write the file again or, if it is complete, end its last line", location=location
            )

    def _align_tokens(self, gold: Document, predicted: Document) -> None:
        """Give `predicted` one tag for each gold token, and give both sides the same tokens."""
        gold_count, predicted_count = gold.count_tags(), predicted.count_tags()
        have_tokens = gold.has_tokens() and predicted.has_tokens()
        has_mismatch = self._token_check and have_tokens and not gold.has_same_tokens(predicted)
        if has_mismatch or (gold_count != predicted_count and (have_tokens or not self._allow_missing)):
            settings, sides = self._parser.settings, self._vocabulary.sides
            split_surface_tokens(predicted, gold, settings, sides[PREDICTED].get_tag)
            split_surface_tokens(gold, predicted, settings, sides[GOLD].get_tag)
            gold_count, predicted_count = gold.count_tags(), predicted.count_tags()
        index = _find_token_mismatch(gold, predicted) if has_mismatch else min(gold_count, predicted_count)
        if index < predicted_count or gold.is_partial != predicted.is_partial:
            raise _build_token_error(gold, predicted, index)
        if index < gold_count or predicted.status == MISSING:
            if predicted.status != MISSING:
                if not self._allow_missing:
                    raise _build_token_error(gold, predicted, index)
                self._irregularities.add(TRUNCATED, predicted.format_token_location(PREDICTED, 0))
            self._pad_tags(predicted, gold)
        if gold.has_tokens():
            predicted.share_tokens(gold)
        elif predicted_count == gold_count:
            gold.share_tokens(predicted)
        else:
            predicted.set_tokens(None)

    def _pad_tags(self, predicted: Document, gold: Document) -> None:
        """Append O to the tags of `predicted` until they are as many as the gold's."""
        count = predicted.count_tags()
        if predicted.has_token_lines:
            predicted.token_lines = [predicted.get_token_line(index) for index in range(count)]
            predicted.token_lines.append(predicted.token_lines[-1] + 1)
        for document in [predicted, *(predicted.layers or [])]:
            document.unit = TOKENS
            document.tags = _get_tags(document) + [self._vocabulary.outside] * (gold.count_tags() - count)
        predicted.may_be_truncated = False
        for _, tags in predicted.copies or []:
            tags.extend(_get_tags(gold)[count:])


def _get_tags(document: Document) -> list[Tag]:
    tags = document.tags
    return _NO_TAGS if tags is None else tags


def _has_unresolved_tag(document: Document) -> bool:
    for layer in document.layers or []:
        if _has_unresolved_tag(layer):
            return True
    return any(tag.prefix_index == UNRESOLVED for tag in _get_tags(document))


def _keep_tokens(document: Document, indices: list[int]) -> None:
    """Remove all but the tokens at `indices` from `document`."""
    for layer in document.layers or []:
        _keep_tokens(layer, indices)
    tags, tokens = _get_tags(document), document.get_tokens()
    if document.has_token_lines or document.token_lines:
        document.token_lines = [document.get_token_line(index) for index in indices]
        document.line = document.token_lines[0] if indices else document.line
    document.tags = [tags[index] for index in indices]
    document.set_tokens([tokens[index] for index in indices] if tokens and len(tokens) == len(tags) else None)
    document.token_indices = indices


def _check_copies(document: Document, gold: Document, side: str) -> None:
    """Confirm that each assumed copy has so far equaled the gold, or has so far equaled the chosen column."""
    for copy, tags in document.copies or []:
        indices = []
        for reference in (gold, document):
            other = _get_tags(reference)
            indices.append(next((index for index in range(len(tags)) if tags[index] is not other[index]), -1))
        copy.equals_gold = copy.equals_gold and indices[0] < 0
        copy.equals_chosen_column = copy.equals_chosen_column and indices[1] < 0
        if not copy.equals_gold and not copy.equals_chosen_column:
            raise copy.build_error(document.format_token_location(side, indices[0] if indices[0] >= 0 else indices[1]))


def _find_token_mismatch(gold: Document, predicted: Document) -> int:
    """Return the index of the first tokens that differ in more than padding, or the length of the shorter side."""
    gold_tokens, predicted_tokens = gold.get_tokens() or [], predicted.get_tokens() or []
    length = min(len(gold_tokens), len(predicted_tokens))
    return next(
        (index for index in range(length) if gold_tokens[index].strip() != predicted_tokens[index].strip()), length
    )


def _build_token_error(gold: Document, predicted: Document, index: int) -> InputError:
    """Return the error for two sentences that first differ at the token `index`."""
    expected, gold_location = _describe_token(gold, GOLD, index)
    actual, location = _describe_token(predicted, PREDICTED, index)
    message = f"expected {expected}, as at {gold_location}, but got {actual}"
    if index == predicted.count_tags() < gold.count_tags():
        hint = "Both sides must have the same sentences. To count what the predictions lack as having no entities"
        return InputError(message, hint, location=location, allow_missing=True)
    if index < gold.count_tags() == predicted.count_tags():
        pairs = zip(gold.get_tokens() or [], predicted.get_tokens() or [], strict=False)
        different_count = sum([token.casefold() != other.casefold() for token, other in pairs])
        if 2 * different_count > gold.count_tags() > 1 and (gold.has_token_lines or predicted.has_token_lines):
            hint = (
                "Both sides must have the same sentences in the same order. If the tokens are only spelled "
                "differently, use --no-token-check (token_check=False). If they are in another column"
            )
            return InputError(message, hint, location=location, token_column="COLUMN")
        return InputError(
            message, "If the tokens are the same but spelled differently", location=location, token_check=False
        )
    return InputError(message, "Both sides must have the same tokens in the same sentences", location=location)


def _describe_token(document: Document, side: str, index: int) -> tuple[str, str]:
    """Return a description of what is at `index`, and its location."""
    location = document.format_token_location(side, index)
    if index < document.count_tags():
        tokens = document.get_tokens()
        return f"the token {quote_value(tokens[index])}" if tokens else "a token", location
    if document.has_token_lines:
        location = f"{document.file}:{document.get_token_line(index) + 1}"
    return "a token" if document.is_partial else "the end of a sentence", location
