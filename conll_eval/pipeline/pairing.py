"""The pairing step: which predicted document belongs to which gold one. Ids decide, and otherwise the position."""

from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from typing import Any, Final, final

from conll_eval.core.documents import CHARACTERS, NAMES, Document, Example, have_same_characters
from conll_eval.core.entities import Entity
from conll_eval.core.irregularities import EXCLUDED, MISSING
from conll_eval.core.tags import GOLD, PREDICTED
from conll_eval.errors import InputError, quote_value
from conll_eval.pipeline.order import DocumentOrder, MatchedIndices, get_characters, is_blank
from conll_eval.pipeline.sentence_ids import discard_unrelated_ids

_WINDOW_SIZE: Final = 1000  # documents
_WINDOW_END_SIZE: Final = 50  # documents
_MIN_ALIGNED_GAIN: Final = 0.3  # in the fit of those documents, over that of their neighbors


@final
class DocumentPairer:
    """Pairs the documents of one dataset, and counts those that are missing or left out.

    `are_rows` is True for tags, classes and texts, whose documents are never joined and whose ids may repeat.
    `sparse_sides` omit the documents that have no entities.
    """

    def __init__(
        self,
        allow_missing: bool,
        token_check: bool,
        are_rows: bool,
        irregularities: Any,
        predicted_name: str = "",
        sparse_sides: tuple[str, ...] = (),
    ) -> None:
        self._predicted_name = predicted_name
        self._allow_missing = allow_missing
        self._token_check = token_check
        self._are_rows = are_rows
        self._irregularities = irregularities
        self._sparse_sides = sparse_sides
        self._have_ids_matched = False

    def pair_adjacent(self, golds: Iterator[Document], predictions: Iterator[Document]) -> Iterator[Example]:
        """Yield the examples of one input that holds both sides."""
        for gold in golds:
            example = Example(gold, next(predictions))
            if self._accept(example):
                yield example

    def pair(self, golds: Iterator[Document], predictions: Iterator[Document]) -> Iterator[Example]:
        """Yield the examples of two inputs in the gold's order. Memory is flat while the two stay aligned."""
        if not self._are_rows:
            golds, predictions = check_unique_ids(golds, GOLD), check_unique_ids(predictions, PREDICTED)
        while True:
            gold, predicted = next(golds, None), next(predictions, None)
            if gold is not None and predicted is not None and self._is_aligned(gold, predicted):
                example = Example(gold, predicted)
                if self._accept(example):
                    yield example
                continue
            gold_window, predicted_window = _read_window(gold, golds), _read_window(predicted, predictions)
            is_rest = (
                self._allow_missing or bool(self._sparse_sides) or not _is_window_aligned(gold_window, predicted_window)
            )
            if is_rest:
                gold_window, predicted_window = gold_window + list(golds), predicted_window + list(predictions)
            for example in self._pair_lists(gold_window, predicted_window):
                if self._accept(example):
                    yield example
            if is_rest:
                return

    def _accept(self, example: Example) -> bool:
        """Return False for an example that is left out. A missing prediction needs `allow_missing`."""
        gold, predicted = example.gold, example.predicted
        if not gold.status and not predicted.status:
            return True
        if EXCLUDED in (gold.status, predicted.status):
            self._irregularities.add(EXCLUDED, gold.format_location(GOLD))
            return False
        if predicted.status == MISSING:
            location = gold.format_token_location(GOLD, 0) if self._are_rows else gold.format_location(GOLD)
            if not self._allow_missing:
                message = f"{self._predicted_name or 'the predicted side'} lacks {_describe(gold)}"
                raise InputError(
                    message, "To count such documents as having no entities", location=location, allow_missing=True
                )
            self._irregularities.add(MISSING, location)
        return True

    def _is_aligned(self, gold: Document, predicted: Document) -> bool:
        """Return True if the next document of each side belong together."""
        if gold.id is not None and predicted.id is not None:
            if (gold.has_sentence_id or predicted.has_sentence_id) and not self._have_same_words(gold, predicted):
                return False
            self._have_ids_matched = self._have_ids_matched or gold.id == predicted.id
            return gold.id == predicted.id
        if gold.has_named_id or predicted.has_named_id or self._sparse_sides:
            return False
        if not gold.has_words() or not predicted.has_words():  # the lengths of two rows of tags are compared later
            return self._are_rows and not self._allow_missing and predicted.id is None and predicted.fields is None
        if self._are_rows and (gold.has_same_tokens(predicted) or not (self._token_check or self._allow_missing)):
            return True
        return have_same_characters(gold.get_full_text(), predicted.get_full_text())

    def _have_same_words(self, gold: Document, predicted: Document) -> bool:
        if not gold.has_words() or not predicted.has_words():
            return self._are_rows
        return (self._are_rows and gold.has_same_tokens(predicted)) or get_characters(gold) == get_characters(predicted)

    def _pair_lists(self, golds: list[Document], predictions: list[Document]) -> Iterator[Example]:
        """Pair documents that are not known to be aligned. A prediction with no gold document is an error."""
        if not self._are_rows:
            golds, predictions = _merge_like(golds, predictions), _merge_like(predictions, golds)
        if golds and predictions and not self._have_ids_matched and not _count_shared_ids(golds, predictions):
            _import_ids().assign_shared_ids(golds, predictions)
        if self._sparse_sides:
            golds, predictions = self._add_omitted_documents(golds, predictions)
        elif golds and predictions and not golds[0].has_named_id and not predictions[0].has_named_id:
            self._check_sentence_ids(golds, predictions)
        indices = self._match(golds, predictions)
        for gold, index in zip(golds, indices, strict=True):
            if index is None:
                predicted = Document(gold.file, gold.line)
                predicted.status = MISSING
            else:
                predicted = predictions[index]
            yield Example(gold, predicted)
        # Raised last, since an error from aligning an earlier pair shows where the sides diverge.
        _check_all_matched(predictions, indices, False)

    def _check_sentence_ids(self, golds: list[Document], predictions: list[Document]) -> None:
        if any(document.has_sentence_id for document in golds + predictions):
            have_row_numbers = _have_row_numbers(golds) and _have_row_numbers(predictions)
            if discard_unrelated_ids(golds, predictions, have_row_numbers):
                self._have_ids_matched = False

    def _add_omitted_documents(
        self, golds: list[Document], predictions: list[Document]
    ) -> tuple[list[Document], list[Document]]:
        """Return both sides with an empty document for each id that a sparse side omits."""
        if not self._have_ids_matched and not _count_shared_ids(golds, predictions):
            message = "the two sides share no document id, and a table of spans can be paired only by id"
            location = predictions[0].format_location(PREDICTED) if predictions else self._predicted_name
            raise InputError(message, "Give both sides the same ids", location=location)
        return (
            golds + build_empty_documents(predictions, golds) if GOLD in self._sparse_sides else golds,
            predictions + build_empty_documents(golds, predictions) if PREDICTED in self._sparse_sides else predictions,
        )

    def _match(self, golds: list[Document], predictions: list[Document]) -> MatchedIndices:
        """Match by id if the sides share ids, and otherwise by order. Either list may be sorted in place."""
        if not golds or not predictions:
            return [None] * len(golds)
        shared_count = _count_shared_ids(golds, predictions)
        have_equal_lengths = len(golds) == len(predictions)
        # Two tools may each assign ids of their own. The contents, or the user, can then vouch for the order.
        ids_may_differ = not self._token_check and have_equal_lengths and len(golds) > shared_count
        ids_may_differ = ids_may_differ and (self._are_rows or not self._have_ids_matched)
        uses_ids = (self._have_ids_matched or shared_count > 0) and not ids_may_differ
        if all(document.id is not None for document in golds + predictions):
            is_numbered = golds[0].has_named_id != predictions[0].has_named_id
            if uses_ids or not (ids_may_differ or is_numbered or _can_confirm_order(golds, predictions)):
                # Ids that only partly agree show different documents, unless they are row numbers from 0 and from 1.
                is_renumbered = self._are_rows and _have_row_numbers(golds) and _have_row_numbers(predictions)
                return _match_by_id(golds, predictions, have_equal_lengths and (is_renumbered or not uses_ids))
        indices = (None if uses_ids else _match_by_number(golds, predictions)) or self._match_in_order(
            golds, predictions
        )
        for gold, index in zip(golds, indices, strict=True):
            if uses_ids and gold.id is not None and index is not None and predictions[index].id not in (None, gold.id):
                raise _build_extra_document_error(predictions[index], False)
        return indices

    def _match_in_order(self, golds: list[Document], predictions: list[Document]) -> MatchedIndices:
        order = DocumentOrder(golds, predictions)
        is_by_text = len(predictions) < len(golds) and _have_words(golds, predictions)
        indices = order.match_by_text() if is_by_text else order.match_by_position()
        pairs = [(gold_index, index) for gold_index, index in enumerate(indices) if index is not None]
        if self._token_check:
            order.check_numbers(pairs, self._are_rows)
        if not is_by_text:
            order.check_positions(pairs, self._are_rows)
        return indices


def pair_rows(golds: list[Document], predictions: list[Document], token_check: bool) -> list[int]:
    """Return the index of the prediction for each gold row, for tasks whose items are not entities."""
    for index, predicted in enumerate(predictions):
        predicted.group = index
    pairer = DocumentPairer(False, token_check, True, None)
    positions = {gold: index for index, gold in enumerate(golds)}  # `id_column` may sort the gold
    indices = [0] * len(golds)
    for example in pairer.pair(iter(golds), iter(predictions)):
        indices[positions[example.gold]] = example.predicted.group
    return indices


def build_rows(file: str, lines: list[int], ids: list[Any], are_named: bool = False) -> list[Document]:
    """Return a document for each row of a file, with only its line and its id."""
    rows = [Document(file, line) for line in lines]
    for row, id in zip(rows, ids, strict=True):
        row.id, row.has_named_id = id, are_named
    return rows


def merge_sentences(sentences: list[Document]) -> Document:
    """Return consecutive decoded sentences as one document."""
    if sentences[0].tags is None:
        return _merge_texts(sentences)
    merged = sentences[0].copy()
    merged.id, merged.entities, merged.tags, merged.token_lines = None, [], [], []
    tokens: list[str] = []
    for sentence in sentences:
        offset = len(merged.tags)
        for entity in sentence.entities:
            merged.entities.append(Entity(entity.label, entity.start + offset, entity.end + offset, entity.pattern))
        merged.token_lines += [sentence.get_token_line(index) for index in range(sentence.count_tags())]
        merged.tags += sentence.tags or []
        tokens += sentence.get_tokens() or []
    merged.set_tokens(tokens if all(sentence.has_tokens() for sentence in sentences) else None)
    return merged


def _merge_texts(sentences: list[Document]) -> Document:
    merged = sentences[0].copy()
    merged.id, merged.entities, merged.text = None, [], "\n".join([sentence.text or "" for sentence in sentences])
    offset = 0
    for sentence in sentences:
        for entity in sentence.entities:
            merged.entities.append(Entity(entity.label, entity.start + offset, entity.end + offset))
        offset += len(sentence.text or "") + 1
    return merged


def _can_merge(sentence: Document) -> bool:
    has_plain_spans = sentence.unit == CHARACTERS and sentence.span_texts is None and not sentence.is_response
    return sentence.tags is not None or (has_plain_spans and sentence.text is not None)


def _merge_like(sentences: list[Document], documents: list[Document]) -> list[Document]:
    """Return `sentences` merged into their marked documents, if those are what the other side has."""
    if not 0 < len(documents) < len(sentences) or not all(map(_can_merge, sentences)):
        return sentences
    groups: list[list[Document]] = []
    for sentence in sentences:
        if not groups or groups[-1][0].file != sentence.file or groups[-1][0].group != sentence.group:
            groups.append([])
        groups[-1].append(sentence)
    if len(groups) != len(documents):
        return sentences
    # Equal counts alone could be a coincidence, if documents are missing.
    has_most_text = 5 * _count_characters(documents) > 4 * _count_characters(sentences) > 0
    have_no_words = len(groups) > 1 and not any(document.has_words() for document in documents)
    return [merge_sentences(group) for group in groups] if has_most_text or have_no_words else sentences


def _count_characters(documents: list[Document]) -> int:
    return sum([len(get_characters(document) or "") for document in documents])


def _count_shared_ids(golds: list[Document], predictions: list[Document]) -> int:
    return len({gold.id for gold in golds if gold.id is not None} & {predicted.id for predicted in predictions})


def _have_words(golds: list[Document], predictions: list[Document]) -> bool:
    return any(gold.has_words() for gold in golds) and any(predicted.has_words() for predicted in predictions)


def _can_confirm_order(golds: list[Document], predictions: list[Document]) -> bool:
    """Return True if both sides have texts to compare, or most predicted mentions are in the text at their position."""
    if _have_words(golds, predictions):
        return True
    if len(golds) != len(predictions) or not any(predicted.unit == NAMES for predicted in predictions):
        return False
    return DocumentOrder(golds, predictions).compute_mean_fit([(index, index) for index in range(len(golds))]) > 0.5


def build_empty_documents(documents: list[Document], others: list[Document]) -> list[Document]:
    """Return a document with no entities for each of `documents` whose id is not among `others`."""
    ids = {other.id for other in others}
    empty_documents = []
    for document in documents:
        if document.id not in ids:
            empty_documents.append(Document(document.file, document.line, document.group))
            empty_documents[-1].id, empty_documents[-1].is_omitted = document.id, True
    return empty_documents


def _read_window(first: Document | None, others: Iterator[Document]) -> list[Document]:
    return [] if first is None else [first, *islice(others, _WINDOW_SIZE - 1)]


def _is_window_aligned(golds: list[Document], predictions: list[Document]) -> bool:
    """Return True if two full windows are still aligned at their ends, so that the rest need not be read yet."""
    if min(len(golds), len(predictions)) < _WINDOW_SIZE or any(gold.status for gold in golds):
        return False
    ids, gold, predicted = _import_ids(), golds[0], predictions[0]
    if (
        gold.has_named_id
        or predicted.has_named_id
        or (ids.has_id_candidates(gold) and ids.has_id_candidates(predicted))
    ):
        return False
    order = DocumentOrder(golds[-_WINDOW_END_SIZE:], predictions[-_WINDOW_END_SIZE:])
    fit, shifted_fit = [
        order.compute_mean_fit([(index, index - shift) for index in range(1, _WINDOW_END_SIZE)]) for shift in (0, 1)
    ]
    return fit > shifted_fit + _MIN_ALIGNED_GAIN


def _import_ids() -> Any:
    return import_module("conll_eval.pipeline.ids")  # mypyc would compile a `lazy import` as an eager one


def _match_by_number(golds: list[Document], predictions: list[Document]) -> MatchedIndices | None:
    """Sort each side whose ids `id_column` names. Return the indices if the numbers also show which are missing."""
    numbers: list[tuple[int, ...]] = []
    for side, documents in ((GOLD, golds), (PREDICTED, predictions)):
        numbers = _import_ids().sort_by_number(documents, side) if documents[0].has_named_id else []
    if len(predictions) >= len(golds) or not numbers or any(len(number) > 1 for number in numbers):
        return None
    first, last = numbers[0][0], numbers[-1][0]
    if not ((first == 0 and last < len(golds)) or (first > 0 and last == len(golds))):
        return None
    indices_by_position = {number[0] - min(first, 1): index for index, number in enumerate(numbers)}
    return [indices_by_position.get(position) for position in range(len(golds))]


def check_unique_ids(documents: Iterator[Document], side: str) -> Iterator[Document]:
    """Yield `documents`, and raise `InputError` at the first repeated id."""
    ids: set[str] = set()
    for document in documents:
        if document.id is not None and not document.has_sentence_id:  # shards may each count from 1
            if document.id in ids:
                message = f"the id {quote_value(document.id)} is used twice"
                raise InputError(message, "Give each document its own", location=document.format_location(side))
            ids.add(document.id)
        yield document


def _match_by_id(golds: list[Document], predictions: list[Document], may_be_renamed: bool) -> MatchedIndices:
    indices_by_id = {
        document.id: index for index, document in enumerate(check_unique_ids(iter(predictions), PREDICTED))
    }
    indices = [indices_by_id.get(gold.id) for gold in check_unique_ids(iter(golds), GOLD)]
    _check_all_matched(predictions, indices, may_be_renamed)
    return indices


def _have_row_numbers(documents: list[Document]) -> bool:
    """Return True if the ids count the documents, from 0 or from 1."""
    ids = [document.id for document in documents]
    return any(ids == [str(first + index) for index in range(len(ids))] for first in (0, 1))


def _check_all_matched(predictions: list[Document], indices: MatchedIndices, may_be_renamed: bool) -> None:
    matched = set(indices)
    for index, predicted in enumerate(predictions):
        if index not in matched and not is_blank(predicted):
            raise _build_extra_document_error(predicted, may_be_renamed)


def _describe(document: Document) -> str:
    if document.id is not None:
        return f"the document with the id {quote_value(document.id)}"
    tokens = document.get_tokens() if document.has_token_lines else None
    return f"the sentence that starts with {quote_value(tokens[0])}" if tokens else "this document"


def _build_extra_document_error(predicted: Document, may_be_renamed: bool) -> InputError:
    message, location = f"the gold lacks {_describe(predicted)}", predicted.format_location(PREDICTED)
    hint = "Both sides must have the same documents"
    if may_be_renamed:
        return InputError(
            message, f"{hint}. If their order is the same and only the ids differ", location=location, token_check=False
        )
    if predicted.tags is None:
        hint += ", with an empty list where there is no span"
    return InputError(message, hint, location=location)
