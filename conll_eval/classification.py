"""Single-label classification metrics, computed from the same `Counts` as entity scores."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence, Set
from typing import Any, Literal, get_args
lazy import json

from conll_eval.core.counts import Average, Confusion, Counts, compute_average, sum_counts
from conll_eval.core.ratios import divide
from conll_eval.errors import InputError, check_choice, format_count, format_values, quote_value
from conll_eval.readers.sentence_lists import build_list_error, is_list_like
from conll_eval.reports.elements import (
    Caption,
    ReportElement,
    build_confusion_table,
    build_label_table,
    format_citation,
    format_percent,
)
from conll_eval.reports.result import Result
from conll_eval.version import VERSION

__all__ = ["ClassificationEvaluator"]

type Averaging = Literal["micro", "macro", "weighted"]

AVERAGES: tuple[str, ...] = get_args(Averaging.__value__)
MAX_MATRIX_LABEL_COUNT = 5000
_MAX_PRINTED_MATRIX_LABEL_COUNT = 20


class ClassificationEvaluator:
    """Computes the same values as scikit-learn with `zero_division=0`, as built-in numbers and lists."""

    @staticmethod
    def confusion_matrix(
        y_true: Iterable[Any], y_pred: Iterable[Any], labels: Iterable[Any] | None = None
    ) -> dict[str, Any]:
        """Count the items for each pair of a true label and a predicted label.

        Args:
            y_true: Each item's true label.
            y_pred: Each item's predicted label.
            labels: The labels to show, in this order. Defaults to all labels, sorted.

        Returns:
            `matrix`, with a row for each true label; its `labels`; and its `dimensions`.

        Raises:
            InputError: If the two lengths differ, a value is not a label, or there are over 5,000 labels.
        """
        return ClassScores(y_true, y_pred, labels).build_confusion_matrix()

    @staticmethod
    def precision_recall_f1(
        y_true: Iterable[Any], y_pred: Iterable[Any], average: Averaging = "macro", labels: Iterable[Any] | None = None
    ) -> dict[str, Any]:
        """Score each class, and average over the classes.

        Args:
            y_true: Each item's true label.
            y_pred: Each item's predicted label.
            average: "macro", "micro" or "weighted".
            labels: The labels to score, in this order. Defaults to all labels, sorted.

        Returns:
            `precision`, `recall` and `f1`, and the same with `support` for each label under `per_class`.

        Raises:
            InputError: If the two lengths differ, a value is not a label, or the average is unknown.
        """
        return ClassScores(y_true, y_pred, labels, average).get_summary()


class ClassScores(Result):
    """The confusion counts of a classification, and the metrics derived from them."""

    def __init__(
        self,
        y_true: Iterable[Any],
        y_pred: Iterable[Any],
        labels: Iterable[Any] | None = None,
        main_average: str = "macro",
    ) -> None:
        check_choice("average", main_average, AVERAGES)
        gold, predicted = convert_labels("y_true", y_true), convert_labels("y_pred", y_pred)
        if len(gold) != len(predicted) or not gold:
            message = f"y_true has {format_count(len(gold), 'label')} and y_pred has {len(predicted):,}"
            raise InputError(message, "Pass one label per item in both")
        self.item_count = len(gold)
        self.confusion, observed_labels = _count_pairs(gold, predicted)
        self._main_average = main_average
        self._has_explicit_labels = labels is not None
        gold_totals, predicted_totals = self.confusion.compute_totals()
        self.labels = {
            label: Counts.from_totals(self.confusion[label, label], gold_totals[label], predicted_totals[label])
            for label in (observed_labels if labels is None else _validate_selected_labels(labels, observed_labels))
        }

    @property
    def accuracy(self) -> float:
        """The fraction of all items whose predicted label equals the true label."""
        correct_count = sum(count for (gold, predicted), count in self.confusion.items() if gold == predicted)
        return divide(correct_count, self.item_count)

    @property
    def settings(self) -> dict[str, Any]:
        """The selected labels and the package version."""
        return {"labels": list(self.labels) if self._has_explicit_labels else None, "version": VERSION}

    def compute_average(self, kind: str) -> Counts | Average:
        """Return the micro, macro or weighted average over the labels."""
        rows = self.labels.values()
        return sum_counts(rows) if kind == "micro" else compute_average(rows, weighted=kind == "weighted")

    def build_confusion_matrix(self) -> dict[str, Any]:
        """Return the result of `ClassificationEvaluator.confusion_matrix`."""
        metadata = self._get_matrix_metadata()
        return {"matrix": self.confusion.to_matrix(metadata["labels"]), **metadata}

    def _get_matrix_metadata(self) -> dict[str, Any]:
        labels = list(self.labels)
        if len(labels) > MAX_MATRIX_LABEL_COUNT:
            message = f"a confusion matrix is limited to {MAX_MATRIX_LABEL_COUNT:,} labels, got {len(labels):,}"
            raise InputError(message, "Check that the values are class labels, or select a subset with labels")
        return {"labels": labels, "dimensions": (len(labels), len(labels))}

    def get_summary(self) -> dict[str, Any]:
        """Return the result of `ClassificationEvaluator.precision_recall_f1`."""

        def get_ratios(row: Counts | Average) -> dict[str, float]:
            return {"precision": row.precision, "recall": row.recall, "f1": row.f1}

        per_class = {label: {**get_ratios(row), "support": row.gold} for label, row in self.labels.items()}
        return {**get_ratios(self.compute_average(self._main_average)), "per_class": per_class}

    def to_scores_dict(self) -> dict[str, Any]:
        """Return the scores in the JSON schema of entity scores, which stored runs use."""
        return {
            "labels": {str(label): row.to_dict() for label, row in self.labels.items()},
            **{kind: self.compute_average(kind).to_dict() for kind in AVERAGES},
            "accuracy": self.accuracy,
            "items": self.item_count,
            "settings": self.settings,
        }

    def to_dict(self) -> dict[str, Any]:
        """Return the averages, the summary and the matrix, whose `labels` is a list."""
        return self.to_scores_dict() | self.get_summary() | self.build_confusion_matrix()

    def to_json(self) -> str:
        """Return `to_dict` as JSON. The matrix may have millions of cells, so each row is written as one line."""
        data = self.to_scores_dict() | self.get_summary() | self._get_matrix_metadata()
        fragments = [json.dumps(data, indent=2).removesuffix("\n}"), ',\n  "matrix": [']
        for index, row in enumerate(self.confusion.iter_rows(data["labels"], str)):
            fragments.append(f"{',' if index else ''}\n    [{','.join(row)}]")
        return "".join([*fragments, "\n  ]\n}\n"])

    def build_elements(self) -> list[ReportElement]:
        """Return the table of labels, the matrix if it is small, and the caption."""
        rows = {str(label): row for label, row in self.labels.items()}
        elements: list[ReportElement] = [
            build_label_table(rows, {kind: self.compute_average(kind) for kind in AVERAGES})
        ]
        if len(rows) <= _MAX_PRINTED_MATRIX_LABEL_COUNT:
            elements.append(
                build_confusion_table("true \\ predicted", list(rows), self.confusion.to_matrix(list(self.labels)))
            )
        item_count_text = format_count(self.item_count, "item")
        caption_text = f"{item_count_text}, accuracy {format_percent(self.accuracy)}; {format_citation(self.settings)}"
        return [*elements, Caption(caption_text, caption_text)]


def convert_labels(name: str, argument: Any) -> list[Any]:
    """Return `argument` as a list with one label per item. A column vector of shape (n, 1) is flattened."""
    values = argument.tolist() if hasattr(argument, "tolist") else argument
    if not is_list_like(values):
        raise build_list_error(name, values, "Pass a list with one label per item")
    labels = values if type(values) is list else list(values)
    return [label for (label,) in labels] if all(map(_is_singleton_row, labels)) else labels


def _is_singleton_row(item: Any) -> bool:
    return len(item) == 1 if isinstance(item, (list, tuple)) else getattr(item, "shape", None) == (1,)


def _count_pairs(gold: list[Any], predicted: list[Any]) -> tuple[Confusion, list[Any]]:
    """Return the confusion counts and the sorted labels of `gold` and `predicted`."""
    confusion = Confusion()
    try:
        for (gold_label, predicted_label), count in Counter(zip(gold, predicted, strict=True)).items():
            confusion[_normalize_label(gold_label), _normalize_label(predicted_label)] += count
        return confusion, sorted({label for pair in confusion for label in pair})
    except TypeError:
        message = "the labels are lists, or have types that cannot be compared, such as str and int"
        raise InputError(message, "Pass one label per item, all of the same type") from None


def _validate_selected_labels(labels: Iterable[Any], observed_labels: Sequence[Any]) -> list[Hashable]:
    ordered_labels = sorted(labels) if isinstance(labels, Set) else convert_labels("labels", labels)
    selected_labels = list(map(_normalize_label, ordered_labels))
    if len(set(selected_labels)) < len(selected_labels) or set(selected_labels).isdisjoint(observed_labels):
        raise InputError(
            f"labels must be distinct and include a label of the input, got {format_values(selected_labels)}",
            f"Choose from {format_values(observed_labels)}",
        )
    return selected_labels


def _normalize_label(label: Any) -> Hashable:
    """Return `label` as a built-in value. Raise `InputError` for None, NaN or a non-integer float."""
    value: Hashable = label.item() if hasattr(label, "item") else label
    if value is None or (isinstance(value, float) and not value.is_integer()):
        raise InputError(f"{quote_value(value)} is not a label", "Pass class labels, without scores or missing values")
    return value
