"""The result types of `compare`, and the defaults of its tests. This module does not require numpy."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from attrs import frozen

from conll_eval.errors import format_count, quote_value
from conll_eval.reports.elements import (
    Caption,
    Cell,
    Lines,
    Percent,
    Points,
    ReportElement,
    Spread,
    Table,
    build_caption,
    format_percent,
    format_points,
)
from conll_eval.reports.result import Format, Result
lazy from conll_eval.reports import rendering

DEFAULT_RESAMPLES = 10_000
DEFAULT_SEED = 2003
SIGNIFICANCE_LEVEL = 0.05
_MAX_DISPLAYED_LABEL_COUNT = 8
_MAX_EXAMPLE_COUNT = 3


def format_p_value(p: float) -> str:
    """Format `p` with enough digits to compare it with `SIGNIFICANCE_LEVEL`."""
    if p >= 0.1:
        return f"{p:.2f}"
    return f"{p:.4f}" if p >= 0.00005 else f"{p:.0e}"


class RunScore(NamedTuple):
    """The score of one run of a method."""

    name: str
    score: float


@frozen
class SystemScore:
    """One system's score with its 95% interval, or the mean of a method's runs with their standard deviation."""

    name: str
    score: float
    interval: tuple[float, float]
    sd: float | None = None
    runs: Sequence[RunScore] = ()

    def to_dict(self) -> dict[str, Any]:
        """Return the fields as JSON-compatible data."""
        run_fields = {"sd": self.sd, "runs": [run._asdict() for run in self.runs]} if self.runs else {}
        return {"name": self.name, "score": self.score, "interval": list(self.interval), **run_fields}

    def build_cells(self) -> list[Cell]:
        """Return the table cells that follow the name."""
        interval = " to ".join(map(format_percent, self.interval))
        return (
            [Percent(self.score), interval]
            if self.sd is None
            else [len(self.runs), Spread(self.score, self.sd), interval]
        )


@frozen(kw_only=True)
class PairResult:
    """The significance test of two systems. Each difference is `a` minus `b`."""

    a: str
    b: str
    difference: float
    interval: tuple[float, float]
    p: float
    p_adjusted: float
    labels: Mapping[str, float]  # the score difference per label
    fixed: Sequence[Mapping[str, Any]]  # gold entities or items that are correct only in `a`
    broken: Sequence[Mapping[str, Any]]  # gold entities or items that are correct only in `b`

    @property
    def significant(self) -> bool:
        """Whether the corrected p-value is under 0.05."""
        return self.p_adjusted < SIGNIFICANCE_LEVEL

    @property
    def verdict(self) -> str:
        """The result in one sentence."""
        higher, lower = (self.a, self.b) if self.difference > 0 else (self.b, self.a)
        margin = f"{format_percent(abs(self.difference))} points"
        p = f"p = {format_p_value(self.p_adjusted)}"
        if self.significant:
            return f"{higher} is better than {lower} by {margin}, and that is significant ({p})."
        if not self.difference:
            return f"{self.a} and {self.b} have the same score ({p})."
        return f"{higher} leads {lower} by {margin}, but that is not significant: it could be chance ({p})."

    def to_dict(self) -> dict[str, Any]:
        """Return the result as JSON-compatible data."""
        return {
            "a": self.a,
            "b": self.b,
            "difference": self.difference,
            "interval": list(self.interval),
            "p": self.p,
            "p_adjusted": self.p_adjusted,
            "labels": dict(self.labels),
            "fixed": len(self.fixed),
            "broken": len(self.broken),
            "significant": self.significant,
            "verdict": self.verdict,
            "changes": {"fixed": list(self.fixed), "broken": list(self.broken)},
        }

    def describe_result(self) -> Lines:
        """Return the verdict, with the details below it."""
        low, high = self.interval
        difference = (
            f"difference {format_points(self.difference)}, 95% interval {format_points(low)} to {format_points(high)}"
        )
        if self.p_adjusted != self.p:
            difference += f"; p = {format_p_value(self.p)} before Holm's correction"
        details = [difference, self._describe_labels()]
        if self.fixed or self.broken:
            details += [
                _describe_changes("fixed", self.a, self.fixed),
                _describe_changes("broken", self.b, self.broken),
            ]
        return Lines([self.verdict, *(f"  {line}" for line in details if line)])

    def _describe_labels(self) -> str:
        """List the labels whose scores differ, by descending absolute difference."""
        changed_labels = sorted(
            (label for label in self.labels if self.labels[label]), key=lambda label: -abs(self.labels[label])
        )
        description = ", ".join(
            f"{label} {format_points(self.labels[label])}" for label in changed_labels[:_MAX_DISPLAYED_LABEL_COUNT]
        )
        return (
            f"{description} and {len(changed_labels) - _MAX_DISPLAYED_LABEL_COUNT} more"
            if len(changed_labels) > _MAX_DISPLAYED_LABEL_COUNT
            else description
        )


def _describe_changes(kind: str, system: str, changes: Sequence[Mapping[str, Any]]) -> str:
    texts = [
        f"{quote_value(change['text'])} {change['label']}"
        for change in changes[:_MAX_EXAMPLE_COUNT]
        if len(change.get("text") or "") > 1  # under the match "coverage", each change is one character
    ]
    examples = f", such as {', '.join(texts)}" if texts else ""
    return f"{len(changes):,} {kind} (right only in {system}){examples}"


@frozen(repr=False)
class Comparison(Result):
    """The result of `compare`.

    Attributes:
        systems: Each system's `name`, `score` and `interval`. A method also has the `sd` of its `runs`.
        pairs: For each pair of systems `a` and `b`, their `difference`, `interval`, `p`, `p_adjusted`, `significant`,
            `verdict`, the difference for each of the `labels`, and the entities that are `fixed` and `broken`.
        title: The display name of the metric.
        items: The number of sentences or other resampling units.
        settings: The scoring and resampling settings.
        notes: Warnings about the input.
        short_names: The display name of each system in the ranking.
    """

    systems: Sequence[SystemScore]
    pairs: Sequence[PairResult]
    title: str
    items: int
    settings: Mapping[str, Any]
    notes: Sequence[str]
    short_names: Sequence[str]

    def to_dict(self) -> dict[str, Any]:
        """Return the systems, the pairs and the settings."""
        systems = [system.to_dict() for system in self.systems]
        return {"systems": systems, "pairs": [pair.to_dict() for pair in self.pairs], "settings": dict(self.settings)}

    def build_elements(self) -> list[ReportElement]:
        """Return the score table, the verdict (a matrix for more than two systems) and the caption."""
        if len(self.systems) > 2:
            return [self._build_ranking_table(), *self._build_verdict_matrix(), self._build_caption()]
        table = Table(self._build_header(), [[system.name, *system.build_cells()] for system in self.systems])
        return [table, *(pair.describe_result() for pair in self.pairs), self._build_caption()]

    def render(self, format: Format = "table") -> str:
        """Write the comparison as text.

        Args:
            format: Any format of `Result.render`. For runs, "markdown" and "latex" produce a table for publication.

        Returns:
            The report.

        Raises:
            InputError: If the format is unknown.
        """
        if format not in ("markdown", "latex") or not self.systems[0].runs:
            return Result.render(self, format)
        return rendering.render_elements([self._build_publication_table(), self._build_caption()], format)

    def _build_header(self) -> list[str]:
        if self.systems[0].runs:
            return ["method", "runs", f"{self.title} (mean ± sd)", "95% interval"]
        return ["system", self.title, "95% interval"]

    def _build_caption(self) -> Caption:
        return build_caption(format_count(self.items, self.settings["unit"]), self.settings)

    def _rank_systems(self) -> list[int]:
        """Return the indices of `systems` by descending score."""
        return sorted(range(len(self.systems)), key=lambda index: -self.systems[index].score)

    def _index_pairs(self) -> dict[tuple[int, int], PairResult]:
        """Map the indices of two systems, in either order, to their test result."""
        pairs = dict(zip(combinations(range(len(self.systems)), 2), self.pairs, strict=True))
        return pairs | {(b, a): pair for (a, b), pair in pairs.items()}

    def _build_ranking_table(self) -> Table:
        scores = [system.score for system in self.systems]
        rows: list[list[Cell]] = []
        for index in self._rank_systems():
            rank = 1 + sum(score > scores[index] for score in scores)
            rows.append([str(rank), self.short_names[index], *self.systems[index].build_cells()])
        return Table(["rank", *self._build_header()], rows, text_column_count=2)

    def _build_verdict_matrix(self) -> list[ReportElement]:
        """Return the matrix of verdicts for each row's system against each column's, and its legend."""
        pairs, ranked = self._index_pairs(), self._rank_systems()

        def get_verdict(row: int, column: int) -> str:
            if row == column:
                return "-"
            if not pairs[row, column].significant:
                return "n.s."
            return "better" if self.systems[row].score > self.systems[column].score else "worse"

        names = [self.short_names[index] for index in ranked]
        rows = [[self.short_names[row], *(get_verdict(row, column) for column in ranked)] for row in ranked]
        legend = (
            f"Each row against each column. Better and worse mean p < {SIGNIFICANCE_LEVEL} after Holm's correction for "
            f"{len(self.pairs)} pairs; n.s. is not significant."
        )
        return [Table(["", *names], rows), Lines([legend])]

    def _build_publication_table(self) -> Table:
        """Return the methods by descending score, each with its difference from the best and the p-value."""
        pairs = self._index_pairs()
        best, *others = self._rank_systems()
        rows: list[list[Cell]] = [[self.systems[best].name, *self.systems[best].build_cells(), None, None]]
        for index in others:
            method = self.systems[index]
            margin = Points(method.score - self.systems[best].score)
            rows.append([method.name, *method.build_cells(), margin, format_p_value(pairs[index, best].p_adjusted)])
        return Table([*self._build_header(), "to the best", "p (Holm)" if others[1:] else "p"], rows)

    def build_data_table(self) -> Table:
        """Return a row for each pair."""
        scores = {system.name: Percent(system.score) for system in self.systems}
        header = ["a", "b", "score_a", "score_b", "difference", "low", "high", "p", "p_adjusted"]
        rows: list[list[Cell]] = [
            [
                pair.a,
                pair.b,
                scores[pair.a],
                scores[pair.b],
                Points(pair.difference),
                *map(Points, pair.interval),
                pair.p,
                pair.p_adjusted,
            ]
            for pair in self.pairs
        ]
        if self.systems[0].runs:
            deviations = {method.name: Percent(method.sd or 0) for method in self.systems}
            header += ["sd_a", "sd_b"]
            rows = [[*row, deviations[pair.a], deviations[pair.b]] for row, pair in zip(rows, self.pairs, strict=True)]
        return Table(header, rows, text_column_count=2)
