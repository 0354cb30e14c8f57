"""The ids that a file with one token per line gives its sentences. The other side may number them in its own way."""

from collections.abc import Sequence

from conll_eval.core.documents import Document
from conll_eval.pipeline.order import get_characters


def discard_unrelated_ids(golds: Sequence[Document], predictions: Sequence[Document], have_row_numbers: bool) -> bool:
    """Remove the detected sentence ids, and return True, if the order or the texts must pair the documents instead."""
    gold_by_id = {gold.id: gold for gold in golds}
    ids = {predicted.id for predicted in predictions}
    are_unique = len(gold_by_id) == len(golds) and len(ids) == len(predictions) and None not in ids | gold_by_id.keys()
    if are_unique and not ids.isdisjoint(gold_by_id):
        if golds[0].has_words() and predictions[0].has_words():
            if ids <= gold_by_id.keys() and not _has_text_of_another_id(gold_by_id, predictions):
                return False
        elif ids <= gold_by_id.keys() or not have_row_numbers:  # with no texts, ids that partly agree are an error
            return False
    for document in [*golds, *predictions]:
        if document.has_sentence_id:
            document.id = None
    return True


def _has_text_of_another_id(gold_by_id: dict[str | None, Document], predictions: Sequence[Document]) -> bool:
    texts = {id: get_characters(gold) for id, gold in gold_by_id.items()}
    gold_texts = set(texts.values())
    return any(texts[predicted.id] != get_characters(predicted) in gold_texts for predicted in predictions)
