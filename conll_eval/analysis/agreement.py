"""Inter-annotator agreement, as the F1 of each pair of annotators."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple, Unpack

from attrs import field, frozen

from conll_eval.analysis.annotators import Annotator, find_annotators
from conll_eval.core.counts import Counts, LabelCounts
from conll_eval.core.settings import UNIT_MATCHES, Settings
from conll_eval.errors import InputError, format_count
from conll_eval.options import FileOptions, check_option_names, parse_options
from conll_eval.pipeline.dataset import Dataset, build_dataset, retry_with_findings
from conll_eval.pipeline.inputs import Data
from conll_eval.reports.elements import Cell, Lines, Percent, ReportElement, Table, build_caption
from conll_eval.reports.result import Result
from conll_eval.scores import require_labels

_EQUIVALENT_OPTIONS = (
    ("gold_column", "predicted_column"),
    ("gold_format", "input_format"),
    ("gold_offsets", "predicted_offsets"),
)
_UNDEFINED = "n/a"


def agree(*annotators: Data, **options: Unpack[FileOptions]) -> Agreement:
    """Compute the F1 of each pair of annotators, on the documents that both annotated.

    Args:
        *annotators: A file, a directory, a list of shards or data in memory for each annotator. A single argument is a
            mapping from names to those, a Label Studio or Prodigy export, or a directory with a subdirectory for each.
        **options: Those of `score_file`, except allow_missing and min_confidence. An option for one side, such as
            gold_column, applies to every annotator.

    Returns:
        The F1 of each pair, and their mean, overall and for each label.

    Raises:
        InputError: If there are fewer than two annotators, or an input cannot be read or paired.
    """
    keywords = _apply_to_both_sides(options)
    sources = find_annotators(annotators, keywords)
    pairs, datasets = [], []
    for first, second in combinations(sources, 2):
        document_count, dataset = _count_pair(first, second, keywords)
        counts = dataset.counts.compute_counts()
        if dataset.settings.match in UNIT_MATCHES or dataset.settings.rules == "strict":  # which treat the gold apart
            counts = _average_directions(counts, _count_pair(second, first, keywords)[1].counts.compute_counts())
        pairs.append(AnnotatorPair(first.name, second.name, document_count, counts.labels, counts.micro))
        datasets.append(dataset)
    settings = datasets[0].settings
    if any(dataset.settings.match != settings.match for dataset in datasets):
        raise InputError("only some annotators have offsets", "To compare all pairs alike", match="text")
    require_labels(settings.labels, {label for dataset in datasets for label in dataset.counts.labels})
    notes = [note for dataset in datasets for note in (*dataset.irregularities.format_notes(), *dataset.get_notes())]
    return Agreement([source.name for source in sources], pairs, settings, tuple(dict.fromkeys(notes)))


def _apply_to_both_sides(options: Mapping[str, Any]) -> dict[str, Any]:
    check_option_names(options, FileOptions.__annotations__)
    if options.get("allow_missing") or options.get("min_confidence") is not None:
        message = "allow_missing and min_confidence apply to predictions, and not to annotators"
        raise InputError(message, "Remove the option")
    keywords = dict(options)
    for names in _EQUIVALENT_OPTIONS:
        if values := [options[name] for name in names if options.get(name) is not None]:
            if values[0] != values[-1]:
                raise InputError(f"{' and '.join(names)} differ, and each applies to every annotator", "Remove one")
            keywords |= dict.fromkeys(names, values[0])
    return keywords


def _count_pair(first: Annotator, second: Annotator, keywords: Mapping[str, Any]) -> tuple[int, Dataset]:
    """Return the number of shared documents, and the counted dataset that has `first` as its gold."""
    try:
        return retry_with_findings(partial(_read_pair, first, second, keywords))
    except InputError as error:
        if "allow_missing" not in error.options:
            raise
        hint = "Give each document an id or its text, and annotate it in full or omit it"
        raise InputError(error.message, hint, location=error.location, details=error.details) from None


def _read_pair(first: Annotator, second: Annotator, keywords: Mapping[str, Any], findings: Any) -> tuple[int, Dataset]:
    parser, options = parse_options(keywords)
    options = options._replace(findings=findings)
    inputs = [annotator.open(parser, options) for annotator in (first, second)]
    dataset = build_dataset(inputs, parser, options, keywords.get("match"))
    dataset.pairs_only_shared = True
    return sum(1 for _ in dataset.read_examples()), dataset


def _average_directions(forward: LabelCounts, backward: LabelCounts) -> LabelCounts:
    """Return the mean of the counts with each annotator as the gold, oriented as `forward` is."""

    def average(one: Counts, other: Counts) -> Counts:
        sums = (one.correct + other.correct, one.incorrect + other.missed, one.missed + other.incorrect)
        return Counts(*(total / 2 if total % 2 else total // 2 for total in sums))

    labels = {
        label: average(forward.labels.get(label, Counts()), backward.labels.get(label, Counts()))
        for label in sorted({*forward.labels, *backward.labels})
    }
    return LabelCounts(labels, average(forward.micro, backward.micro))


def _compute_f1(counts: Counts) -> float | None:
    total = 2 * counts.correct + counts.incorrect + counts.missed
    return 2 * counts.correct / total if total else None


def _compute_mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return math.fsum(defined) / len(defined) if defined else None


def _serialize_counts(counts: Counts) -> dict[str, Any]:
    return {"f1": _compute_f1(counts), "both": counts.correct, "only_a": counts.missed, "only_b": counts.incorrect}


def _build_cell(ratio: float | None, undefined: Cell = _UNDEFINED) -> Cell:
    return undefined if ratio is None else Percent(ratio)


class AnnotatorPair(NamedTuple):
    """The annotators `a` and `b`, the number of `documents` that both annotated, and counts with `a` as the gold."""

    a: str
    b: str
    documents: int
    labels: Mapping[str, Counts]
    micro: Counts

    @property
    def f1(self) -> float | None:
        """The micro F1, or None if the two share no document, or neither has an entity in those."""
        return _compute_f1(self.micro)

    def to_dict(self) -> dict[str, Any]:
        """Return the F1 and the counts, overall and for each label."""
        labels = {label: _serialize_counts(counts) for label, counts in self.labels.items()}
        return {
            "a": self.a,
            "b": self.b,
            "documents": self.documents,
            **_serialize_counts(self.micro),
            "labels": labels,
        }


@frozen(repr=False)
class Agreement(Result):
    """The result of `agree`. A mean is unweighted, and omits the pairs whose F1 is None.

    Attributes:
        annotators: The names, in sorted order.
        pairs: An `AnnotatorPair` for each two annotators.
        settings: The options that affect the scores.
        notes: Warnings about the input.
    """

    annotators: Sequence[str] = field(hash=False)
    pairs: Sequence[AnnotatorPair] = field(hash=False)
    settings: Settings
    notes: Sequence[str] = field(default=(), eq=False)

    @property
    def mean_f1(self) -> float | None:
        """The mean of the pairs' micro F1, or None if no pair has one."""
        return _compute_mean(pair.f1 for pair in self.pairs)

    @property
    def labels(self) -> dict[str, float | None]:
        """The mean F1 of each label, over the pairs in which either annotator has it."""
        names = sorted({label for pair in self.pairs for label in pair.labels})
        return {label: _compute_mean(self._compute_label_f1s(label)) for label in names}

    @property
    def matrix(self) -> list[list[float | None]]:
        """The symmetric matrix of F1 in the order of `annotators`, with 1 on its diagonal."""
        values = {frozenset((pair.a, pair.b)): pair.f1 for pair in self.pairs}
        return [[values.get(frozenset((a, b)), 1.0) for b in self.annotators] for a in self.annotators]

    def to_dict(self) -> dict[str, Any]:
        """Return the means, the matrix, each pair and the settings."""
        return {
            "mean_f1": self.mean_f1,
            "labels": {label: {"mean_f1": value} for label, value in self.labels.items()},
            "annotators": list(self.annotators),
            "matrix": self.matrix,
            "pairs": [pair.to_dict() for pair in self.pairs],
            "settings": self.settings.to_dict(),
        }

    def build_elements(self) -> list[ReportElement]:
        """Return the matrix, the table of pairs, the table of labels and the caption."""
        matrix_rows: list[list[Cell]] = [
            [a, *("-" if a == b else _build_cell(value) for b, value in zip(self.annotators, row, strict=True))]
            for a, row in zip(self.annotators, self.matrix, strict=True)
        ]
        label_rows: list[list[Cell]] = [
            [label, _build_cell(value), sum(f1 is not None for f1 in self._compute_label_f1s(label))]
            for label, value in self.labels.items()
        ]
        total: list[Cell] = ["micro", _build_cell(self.mean_f1), sum(pair.f1 is not None for pair in self.pairs)]
        elements: list[ReportElement] = [
            Table(["f1", *self.annotators], matrix_rows),
            self._build_pair_table(_UNDEFINED),
            Table(["label", "mean f1", "pairs"], label_rows, [total]),
        ]
        if lines := [
            f"{pair.a} and {pair.b} share no {'document with an entity' if pair.documents else 'document'}."
            for pair in self.pairs
            if pair.f1 is None
        ]:
            elements.append(Lines(lines))
        return [*elements, build_caption(format_count(len(self.annotators), "annotator"), self.settings.to_dict())]

    def build_data_table(self) -> Table:
        """Return a row for each pair, with a column for each label's F1."""
        table, labels = self._build_pair_table(None), self.labels
        rows = [
            [*row, *(_build_cell(_compute_f1(pair.labels.get(label, Counts())), None) for label in labels)]
            for row, pair in zip(table.rows, self.pairs, strict=True)
        ]
        return Table([*table.header, *(f"f1_{label}" for label in labels)], rows, text_column_count=2)

    def _build_pair_table(self, undefined: Cell) -> Table:
        rows: list[list[Cell]] = []
        for pair in self.pairs:
            counts = pair.micro.correct, pair.micro.missed, pair.micro.incorrect
            rows.append([pair.a, pair.b, pair.documents, _build_cell(pair.f1, undefined), *counts])
        return Table(["a", "b", "documents", "f1", "both", "only_a", "only_b"], rows, text_column_count=2)

    def _compute_label_f1s(self, label: str) -> list[float | None]:
        return [_compute_f1(pair.labels.get(label, Counts())) for pair in self.pairs]
