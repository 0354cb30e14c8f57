"""The dashboard's view model for one group of runs: title, comparisons, label changes and confusion matrix."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from conll_eval.analysis.comparison import PairResult
from conll_eval.analysis.paired_tests import compare_systems
from conll_eval.analysis.tasks.base import System
from conll_eval.core.counts import Confusion
from conll_eval.core.irregularities import MISSING, TRUNCATED, UNPARSED
from conll_eval.reports.elements import format_setting
from conll_eval.reports.pages import isolate_path, isolate_plain_text
from conll_eval.reports.short_names import shorten_file_names
from conll_eval.tracking.grouping import Group
from conll_eval.tracking.loading import load_run
from conll_eval.tracking.runs import Run

SHADE_COUNT = 10
_MIN_SHADE_RANGE = 0.1  # of scores in the heat map, so that small differences are not exaggerated
_MAX_HEAT_MAP_COLUMN_COUNT = 10  # fits a printed page
_MAX_MATRIX_LABEL_COUNT = 14
_OTHER_LABELS = -1  # the key of the row and the column that merge the remaining labels
_TASK_TITLES = frozendict(ner="NER", text="Text", classification="Classification")
_UNUSABLE_KINDS = frozendict({UNPARSED: "unparsed", MISSING: "missing", TRUNCATED: "truncated"})


class RunComparison(NamedTuple):
    """The test of the latest run against an earlier run."""

    title: str
    baseline: System
    pair: PairResult


class LabelChange(NamedTuple):
    """One label's F1, or one metric, in the last two runs. A value is None if that run lacks the label."""

    label: str
    gold_count: int
    previous: float | None
    latest: float | None

    @property
    def difference(self) -> float:
        """The latest value minus the previous value."""
        return (self.latest or 0) - (self.previous or 0)


class HeatMapTable(NamedTuple):
    """Each label's F1 in some consecutive runs, with the shade index of each cell."""

    versions: list[str]
    rows: dict[str, list[tuple[float, int] | None]]


class Overview:
    """One group of a history. Only the runs that are displayed in detail are fully loaded."""

    def __init__(self, group: Group, titles: Mapping[Group, str]) -> None:
        latest = load_run(group.runs[-1].path)
        self.runs = [*group.runs[:-1], latest]
        self.latest = latest
        self.best = _find_best_run(self.runs)
        self.is_testable = latest.system.is_testable
        self._group = group
        self._titles = titles
        self.title = titles[group]
        label_scores = latest.system.measurement.scores.get("labels", {})
        self._gold_counts = {label: round(row["correct"] + row["missed"]) for label, row in label_scores.items()}

    @property
    def gold_file(self) -> str | None:
        """The gold file name of the latest run that has one."""
        return _get_gold_file(self._group)

    def explain_separation(self) -> str:
        """Explain why this group is separate from the most similar other group."""
        others = [group for group in self._titles if group is not self._group]
        describe_differences = self._group.describe_differences

        def compute_distance(other: Group) -> tuple[bool, int]:
            return other.settings["task"] != self._group.settings["task"], len(describe_differences(other))

        nearest = min(others, key=compute_distance)
        reasons = " and ".join(describe_differences(nearest)) or "runs that match two test sets equally"
        return f"It is separate from “{self._titles[nearest]}” because it has {reasons}."

    def compare_latest_run(self) -> list[RunComparison]:
        """Test the latest run against the previous run and against the best earlier run."""
        earlier = self.runs[:-1]
        if not earlier or not self.is_testable:
            return []
        previous, best_earlier = earlier[-1], _find_best_run(earlier)
        best_title = "the best" if best_earlier is self.best else "the best earlier version"
        if best_earlier is previous:
            baselines = {f"the previous version, which is {best_title}": previous}
        else:
            baselines = {"the previous version": previous, best_title: best_earlier}
        systems = {title: load_run(run.path).system for title, run in baselines.items()}
        return [
            RunComparison(title, system, compare_systems(self.latest.system, system))
            for title, system in systems.items()
        ]

    def compute_changes(self) -> list[LabelChange]:
        """Return every label's change since the previous run, with the largest decrease first.

        Unchanged labels follow, and those that the gold lacks are last. dashboard.js does this for other pairs of runs.
        """
        previous = self.runs[-2].system.breakdown if len(self.runs) > 1 else {}
        latest = self.latest.system.breakdown
        changes = [
            LabelChange(label, self._gold_counts.get(label, 0), previous.get(label), latest.get(label))
            for label in self._sort_labels({*previous, *latest})
        ]
        if len(self.runs) > 1:
            changes.sort(key=lambda change: (not change.gold_count, not change.difference, change.difference))
        return changes

    def build_label_data(self) -> list[dict[str, Any]]:
        """Return each label with its gold count and its value in every run, for dashboard.js."""
        breakdowns = [run.system.breakdown for run in self.runs]
        return [
            {
                "name": label,
                "goldCount": self._gold_counts.get(label, 0),
                "values": [row.get(label) for row in breakdowns],
            }
            for label in self._sort_labels(set().union(*breakdowns))
        ]

    def _sort_labels(self, labels: Iterable[str]) -> list[str]:
        return sorted(labels, key=lambda label: (-self._gold_counts.get(label, 0), label))

    def build_heat_map_tables(self) -> list[HeatMapTable]:
        """Return every label's F1 in every run or, for text, each metric. The table of the latest runs is first."""
        breakdowns = {run.system.name: run.system.breakdown for run in self.runs}
        labels = self._sort_labels(set().union(*breakdowns.values()))
        values = [value for breakdown in breakdowns.values() for value in breakdown.values()] or [0]
        max_value = max(values)
        shade_range = max(max_value - min(values), _MIN_SHADE_RANGE)

        def build_cell(value: float | None) -> tuple[float, int] | None:
            return None if value is None else (value, round(SHADE_COUNT * (1 - (max_value - value) / shade_range)))

        tables = []
        names = list(breakdowns)
        for end in range(len(names), 0, -_MAX_HEAT_MAP_COLUMN_COUNT):
            versions = names[max(end - _MAX_HEAT_MAP_COLUMN_COUNT, 0) : end]
            rows = {label: [build_cell(breakdowns[name].get(label)) for name in versions] for label in labels}
            tables.append(HeatMapTable(versions, rows))
        return tables


def describe_unusable_predictions(system: System) -> str:
    """Return a phrase such as "66 unparsed and 2 missing", or "" if every prediction of `system` was read in full."""
    counts = system.measurement.scores.get("irregular", {})
    return " and ".join(f"{counts[kind]:,} {name}" for kind, name in _UNUSABLE_KINDS.items() if counts.get(kind))


def _find_best_run(runs: Sequence[Run]) -> Run:
    """Return the run with the highest score, breaking ties by recency."""
    return max(reversed(runs), key=lambda run: run.system.score)


def _get_gold_file(group: Group) -> str | None:
    return next((run.test_set.file for run in reversed(group.runs) if run.test_set.file), None)


def build_group_titles(groups: Sequence[Group]) -> dict[Group, str]:
    """Return a title per group: task, test set, metric and distinguishing settings, plus the first run if ambiguous."""
    descriptions = {group: _describe_group(group, groups) for group in groups}
    counts = Counter(descriptions.values())
    return {
        group: description
        if counts[description] == 1
        else f"{description} (since {isolate_plain_text(group.runs[0].system.name)})"
        for group, description in descriptions.items()
    }


def _describe_group(group: Group, all_groups: Sequence[Group]) -> str:
    system = group.runs[-1].system
    files = [file for file in map(_get_gold_file, all_groups) if file]
    short_file = dict(zip(files, shorten_file_names(files), strict=True)).get(_get_gold_file(group) or "")
    test_set = isolate_plain_text(group.name) if group.name else isolate_path(short_file or "", isolate_plain_text)
    test_set = test_set or f"the test set of {isolate_plain_text(group.runs[0].system.name)}"
    task_settings = [other.settings for other in all_groups if other.settings["task"] == system.task.name]
    distinguishing_settings = [
        format_setting(key, value)
        for key, value in group.settings.items()
        if key != "metric" and value and any(other.get(key) != value for other in task_settings)
    ]
    return ", ".join([f"{_TASK_TITLES[system.task.name]} on {test_set}", system.title, *distinguishing_settings])


class MatrixRow(NamedTuple):
    """The predictions for one gold label."""

    label: str
    counts: list[int]
    total: int


class ConfusionMatrix(NamedTuple):
    """A confusion matrix of limited size. If labels are omitted, `pairs` has every off-diagonal label pair's count."""

    column_names: list[str]
    rows: list[MatrixRow]
    pairs: list[tuple[str, str, int]]
    omitted_label_count: int


def build_confusion_matrix(system: System) -> ConfusionMatrix:
    """Give the most confused labels their own rows and columns, and merge the others so that totals are preserved."""
    confusion = Confusion.from_list(system.measurement.confusion)
    pairs = [(*pair, count) for pair, count in confusion.most_common() if None not in pair and len(set(pair)) == 2]
    gold_totals, predicted_totals = confusion.compute_totals()
    ranked_labels = [label for gold, predicted, _ in pairs for label in (gold, predicted)]
    ranked_labels += [label for label, _ in (gold_totals + predicted_totals).most_common() if label is not None]
    all_labels = list(dict.fromkeys(ranked_labels))
    displayed_labels: list[str | int | None] = [*sorted(all_labels[:_MAX_MATRIX_LABEL_COUNT])]
    omitted_label_count = len(all_labels) - len(displayed_labels)
    if omitted_label_count:
        displayed_labels.append(_OTHER_LABELS)
    if system.task.has_entities:
        displayed_labels.append(None)

    merged = Confusion()
    for (gold, predicted), count in confusion.items():
        merged[
            gold if gold in displayed_labels else _OTHER_LABELS,
            predicted if predicted in displayed_labels else _OTHER_LABELS,
        ] += count
    rows = [
        MatrixRow(_format_label(label, "(spurious)"), counts, sum(counts))
        for label, counts in zip(displayed_labels, merged.to_matrix(displayed_labels), strict=True)
    ]
    column_names = [_format_label(label, "(missed)") for label in displayed_labels]
    return ConfusionMatrix(
        column_names, rows if all_labels else [], pairs if omitted_label_count else [], omitted_label_count
    )


def _format_label(label: str | int | None, no_entity_text: str) -> str:
    if label is None:
        return no_entity_text
    return label if isinstance(label, str) else "(other labels)"
