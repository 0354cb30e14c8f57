"""The selection of confidence thresholds: for each label, and one for all labels."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, Unpack
lazy import shlex

from attrs import field, frozen

from conll_eval.analysis.curve_counter import CurveCounter
from conll_eval.analysis.curves import Curve, OperatingPoint
from conll_eval.errors import InputError, format_count, quote_value
from conll_eval.options import DatasetOptions
from conll_eval.pipeline.dataset import Dataset, read_dataset
from conll_eval.pipeline.inputs import Data, Files, resolve_inputs
from conll_eval.reports.elements import Cell, Lines, ReportElement, Table, build_caption, build_label_table
from conll_eval.reports.result import Format, Result
from conll_eval.scores import Scores
lazy from conll_eval.analysis.thresholds_page import Panel, render_panels, render_thresholds_page

_OPTIMISM_WARNING = "A threshold is optimistic on the data that chose it. Report its scores on held-out data."


def thresholds(
    path: Files | None = None,
    gold_path: Files | None = None,
    *,
    gold: Data = None,
    predicted: Data = None,
    min_precision: float | None = None,
    **options: Unpack[DatasetOptions],
) -> Thresholds:
    """Find the confidence threshold with the best F1, for each label and for all labels together.

    A prediction is kept if its confidence is at least the threshold.

    Args:
        path: A file with both sides or with the predictions, or a list of shards.
        gold_path: The file with the gold annotations. Omit it if `path` contains both sides.
        gold: An alternative to `gold_path`: the gold in any format that `score_spans` or `score_file` accepts.
        predicted: An alternative to `path`: the predictions in any of those formats.
        min_precision: Selects instead the threshold with the highest recall that has this precision, in percent.
        **options: Those of `mistakes`, such as match and labels.

    Returns:
        The selected thresholds with their counts, and the precision-recall curves.

    Raises:
        InputError: If the input cannot be scored, a prediction has no confidence, or `min_precision` is invalid.
    """
    if min_precision is not None:
        min_precision = _validate_min_precision(min_precision)
    counter, scores = read_dataset(resolve_inputs(path, gold_path, gold, predicted), options, _count_curves)
    undefined, is_truncated = scores.settings.zero_division, bool(scores.settings.min_confidence)
    curves = {
        label: Curve(*counter.compute_label_columns(label), counts.gold, undefined, is_truncated)
        for label, counts in scores.labels.items()
    }
    micro_curve = Curve(*counter.compute_micro_columns(), scores.micro.gold, undefined, is_truncated)
    points = {label: curve.select_point(min_precision) for label, curve in curves.items()}
    return Thresholds(points, micro_curve.select_point(min_precision), curves, micro_curve, scores, min_precision)


def _validate_min_precision(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 100:
        raise InputError(f"min_precision must be between 0 and 100, got {quote_value(value)}")
    if 0 < float(value) <= 1:
        message = f"min_precision is in percent, and {float(value):g} looks like a ratio"
        raise InputError(message, f"For {100 * float(value):g}%", min_precision=round(100 * float(value), 10))
    return float(value)


def _count_curves(dataset: Dataset) -> tuple[CurveCounter, Scores]:
    counter = CurveCounter(dataset.settings.match)
    for example in dataset.read_examples():
        counter.add(example)
    return counter, dataset.compute_scores()


@frozen(repr=False)
class Thresholds(Result):
    """The result of `thresholds`.

    Attributes:
        labels: The selected `OperatingPoint` of each label. Its `threshold` is None if the label has no predictions,
            or if none reaches `min_precision`.
        micro: The selected `OperatingPoint` of one threshold for all labels.
        curves: The `Curve` of each label.
        micro_curve: The `Curve` of one threshold for all labels.
        scores: The scores with all predictions kept.
        min_precision: The required precision in percent, or None if the thresholds maximize F1.
    """

    labels: Mapping[str, OperatingPoint] = field(hash=False)
    micro: OperatingPoint
    curves: Mapping[str, Curve] = field(hash=False)
    micro_curve: Curve = field(hash=False)
    scores: Scores
    min_precision: float | None = None

    @property
    def notes(self) -> Sequence[str]:
        """Warnings about the input."""
        return self.scores.notes

    def to_dict(self) -> dict[str, Any]:
        """Return the selected points, the reliability bins of all predictions, and the settings."""
        return {
            "labels": {label: point.to_dict() for label, point in self.labels.items()},
            "micro": self.micro.to_dict(),
            "min_precision": self.min_precision,
            "reliability": [bin._asdict() for bin in self.micro_curve.compute_reliability()],
            "warning": _OPTIMISM_WARNING,
            "settings": self.scores.settings.to_dict(),
        }

    def build_elements(self) -> list[ReportElement]:
        """Return the criterion, the table of thresholds, how to apply them, and the caption."""
        criterion = "the best F1"
        if self.min_precision is not None:
            criterion = f"the highest recall at a precision of at least {self.min_precision:g}%"
        cells: list[Cell] = [
            "none" if point.threshold is None else curve.format_threshold(point.threshold)
            for _, curve, point in self._get_rows()
        ]
        lines = [*self._describe_usage(cells), _OPTIMISM_WARNING]
        caption = build_caption(format_count(self.scores.sentences, "document"), self.scores.settings.to_dict())
        return [Lines([f"The thresholds with {criterion}:"]), self._build_table(cells), Lines(lines), caption]

    def build_data_table(self) -> Table:
        """Return the table with each threshold at full precision."""
        return self._build_table([point.threshold for _, _, point in self._get_rows()])

    def render(self, format: Format = "table") -> str:
        """Render the thresholds as text.

        Args:
            format: A format that every result supports. Here "html" is a standalone page with the precision-recall
                curves and the reliability diagrams.

        Returns:
            The report.

        Raises:
            InputError: If `format` is unknown.
        """
        if format != "html":
            return Result.render(self, format)
        return render_thresholds_page(self.build_elements(), self._build_panels(), self.notes)

    def _repr_html_(self) -> str:
        return Result.render(self, "html") + render_panels(self._build_panels())

    def _get_rows(self) -> list[tuple[str, Curve, OperatingPoint]]:
        rows = [(label, self.curves[label], point) for label, point in self.labels.items()]
        return [*rows, ("micro", self.micro_curve, self.micro)]

    def _build_panels(self) -> list[Panel]:
        *label_rows, micro_row = self._get_rows()
        return [Panel(*row) for row in (micro_row, *label_rows)]

    def _build_table(self, threshold_cells: Sequence[Cell]) -> Table:
        counts = {label: point.counts for label, point in self.labels.items()}
        table = build_label_table(counts, {"micro": self.micro.counts})
        rows = [
            [name, cell, *([None] * len(values) if point.threshold is None else values)]
            for (name, *values), cell, (_, _, point) in zip(
                [*table.rows, *table.totals], threshold_cells, self._get_rows(), strict=True
            )
        ]
        return Table(["label", "threshold", *table.header[1:]], rows[:-1], rows[-1:])

    def _describe_usage(self, threshold_cells: Sequence[Cell]) -> list[str]:
        """Return the lines that say which value of --min-confidence gives the rows."""
        lines = []
        pairs = [
            f"{label}={cell}"
            for (label, point), cell in zip(self.labels.items(), threshold_cells, strict=False)
            if point.threshold is not None
        ]
        if self.scores.settings.match == "coverage":
            lines.append("A prediction of any label covers a character, so each row's threshold applies to all labels.")
        elif pairs and not any("," in pair for pair in pairs):
            lines.append(f"To apply them by label: --min-confidence {shlex.quote(','.join(pairs))}")
        if any(point.threshold is None and len(curve) for _, curve, point in self._get_rows()):
            lines.append(
                'In a row with "none", no threshold reaches that precision. A label without one is kept whole.'
            )
        return lines
