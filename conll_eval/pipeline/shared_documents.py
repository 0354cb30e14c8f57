"""The documents that two inputs share, for sides of equal standing, either of which may lack some."""

from collections import Counter
from collections.abc import Hashable, Sequence

from conll_eval.core.documents import Document
from conll_eval.core.irregularities import EXCLUDED, MISSING
from conll_eval.core.tags import GOLD, PREDICTED
from conll_eval.pipeline.order import DocumentOrder, get_characters
from conll_eval.pipeline.pairing import build_empty_documents, check_unique_ids

type _Pairs = list[tuple[Document, Document]]


def select_shared_documents(
    golds: list[Document], predictions: list[Document], sparse_sides: Sequence[str], notes: list[str]
) -> tuple[list[Document], list[Document]]:
    """Return each side's documents that the other has too, in one order.

    If neither ids nor texts show which those are, both lists are returned whole, and must pair as usual.
    A warning is appended to `notes`.
    """
    if sparse_sides:
        if not {gold.id for gold in golds} & {predicted.id for predicted in predictions}:
            return golds, predictions
        golds, predictions = (
            golds + build_empty_documents(predictions, golds) * (GOLD in sparse_sides),
            predictions + build_empty_documents(golds, predictions) * (PREDICTED in sparse_sides),
        )
    pairs = _find_pairs(golds, predictions, notes)
    if pairs is None:
        return golds, predictions
    pairs = [pair for pair in pairs if not {pair[0].status, pair[1].status} & {EXCLUDED, MISSING}]
    for gold, predicted in pairs:
        if gold.id != predicted.id:
            gold.id = predicted.id = None
            gold.has_named_id = predicted.has_named_id = False
    return [gold for gold, _ in pairs], [predicted for _, predicted in pairs]


def _find_pairs(golds: list[Document], predictions: list[Document], notes: list[str]) -> _Pairs | None:
    documents = golds + predictions
    have_ids = _has_unique_ids(golds, GOLD) and _has_unique_ids(predictions, PREDICTED)
    if have_ids and (pairs := _join(*({document.id: document for document in side} for side in (golds, predictions)))):
        return pairs
    if not all(document.has_words() or document.status for document in documents):
        return [] if have_ids else None
    if have_ids or all(document.text is not None for document in documents):
        gold_index, predicted_index = _index_by_text(golds), _index_by_text(predictions)
        gold = next((gold for key, gold in gold_index.items() if key not in predicted_index), None)
        other = next((other for key, other in predicted_index.items() if key not in gold_index), None)
        if gold and other:  # they could be one document whose text was edited
            locations = f"{gold.format_location(GOLD)} and {other.format_location(PREDICTED)}"
            notes.append(
                f"documents were paired by text, and those without an equal text skipped (first at {locations})"
            )
        return _join(gold_index, predicted_index)
    if len(golds) > len(predictions):
        return _match_subsequence(golds, predictions)
    reversed_pairs = _match_subsequence(predictions, golds) if len(golds) < len(predictions) else None
    return reversed_pairs and [(gold, predicted) for predicted, gold in reversed_pairs]


def _has_unique_ids(documents: list[Document], side: str) -> bool:
    """Return True if each document has its own id. Only the ids of sentences may repeat without an error."""
    ids = {document.id for document in check_unique_ids(iter(documents), side)}
    return None not in ids and len(ids) == len(documents)


def _index_by_text(documents: list[Document]) -> dict[Hashable, Document]:
    """Return `documents` by their characters and the number of earlier documents with the same ones."""
    counts: Counter[str | None] = Counter()
    index: dict[Hashable, Document] = {}
    for document in documents:
        characters = get_characters(document)
        index[characters, counts[characters]] = document
        counts[characters] += 1
    return index


def _join[Key](golds: dict[Key, Document], predictions: dict[Key, Document]) -> _Pairs:
    return [(gold, predictions[key]) for key, gold in golds.items() if key in predictions]


def _match_subsequence(longer: list[Document], shorter: list[Document]) -> _Pairs | None:
    """Return the pairs if each document of `shorter` is in `longer`, with the same characters."""
    if not Counter(map(get_characters, shorter)) <= Counter(map(get_characters, longer)):
        return None
    indices = DocumentOrder(longer, shorter).match_by_text()
    pairs = [(document, shorter[index]) for document, index in zip(longer, indices, strict=True) if index is not None]
    return pairs if len(pairs) == len(shorter) else None
