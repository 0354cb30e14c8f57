"""The functions of `seqeval.metrics.v1`, which are always strict."""

from typing import Any

from conll_eval.core.tags import GOLD, PREDICTED
from conll_eval.errors import CallError
from conll_eval.readers.sentence_lists import check_lengths, convert_to_list, zip_sides
from conll_eval.seqeval.counting import Sentences
from conll_eval.seqeval.metrics import sequence_labeling
from conll_eval.seqeval.metrics.sequence_labeling import ReportDict
from conll_eval.seqeval.scheme import Entities


def precision_recall_fscore_support(y_true: Sentences, y_pred: Sentences, **options: Any) -> tuple[Any, ...]:
    """Call `sequence_labeling.precision_recall_fscore_support` with mode="strict"."""
    return tuple(sequence_labeling.precision_recall_fscore_support(y_true, y_pred, mode="strict", **options))


def classification_report(
    y_true: Sentences, y_pred: Sentences, *, output_dict: bool = False, **options: Any
) -> str | ReportDict:
    """Call `sequence_labeling.classification_report` with mode="strict"."""
    return sequence_labeling.classification_report(y_true, y_pred, output_dict=output_dict, mode="strict", **options)


def unique_labels(y_true: Sentences, y_pred: Sentences, scheme: Any, suffix: bool = False) -> list[str]:
    """Return the labels of the well-formed entities on either side, sorted."""
    return sorted(Entities(y_true, scheme, suffix).unique_tags | Entities(y_pred, scheme, suffix).unique_tags)


def check_consistent_length(y_true: Sentences, y_pred: Sentences) -> None:
    """Raise a `TypeError` unless each sentence is a list, and a `ValueError` if the sides differ in length."""
    if not all(isinstance(sentence, list) for side in (y_true, y_pred) for sentence in side):
        raise CallError("a sentence is not a list", "Pass y_true and y_pred as lists of lists of tags")
    for index, (gold, predicted) in enumerate(zip_sides(y_true, y_pred)):
        check_lengths(convert_to_list(gold, GOLD, index), convert_to_list(predicted, PREDICTED, index), index)
