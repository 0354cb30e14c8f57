"""Significance tests for two systems, and for two methods with several runs each.

A method's score is the mean over its runs. The variance of a difference has three components: the bootstrap variance
over the test items, with all runs on the same resamples, and the variance of each method's runs. Student's t with
Satterthwaite's degrees of freedom accounts for the small number of runs.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain, combinations
from statistics import fmean, stdev
from typing import Any, NamedTuple

from conll_eval.analysis import count_tables, significance
from conll_eval.analysis.comparison import DEFAULT_RESAMPLES, DEFAULT_SEED, PairResult, RunScore, SystemScore
from conll_eval.analysis.count_tables import CountTable, IndexedRows, Matrix, SparseRow
from conll_eval.analysis.tasks.base import System
from conll_eval.errors import require_extra

with require_extra("stats"):
    import numpy as np

_MAX_DISCRETE_ITEM_COUNT = 100  # with this many differing items or fewer, the t approximation is unreliable
_INTEGRATION_POINT_COUNT = 50_001
_MAX_DEGREES_OF_FREEDOM = 100_000  # above this, t equals the normal distribution and is too narrow to integrate


def compute_interval(
    system: System, resamples: int = DEFAULT_RESAMPLES, seed: int = DEFAULT_SEED
) -> tuple[float, float]:
    """Return the 95% bootstrap interval of the score of `system`."""
    return significance.compute_percentile_interval(bootstrap_systems([system], resamples, seed)[:, 0])


def compare_systems(a: System, b: System, resamples: int = DEFAULT_RESAMPLES, seed: int = DEFAULT_SEED) -> PairResult:
    """Test two systems that have the same `comparison_key`, without a multiple-comparison correction."""
    _, (pair,) = compare_all_systems([a, b], resamples, seed)
    return pair


def compare_all_systems(
    systems: Sequence[System], resamples: int, seed: int
) -> tuple[list[SystemScore], list[PairResult]]:
    """Return each system's score with its interval, and the test of each pair. All intervals use the same resamples."""
    samples = list(zip(systems, bootstrap_systems(systems, resamples, seed).T, strict=True))
    scores = [
        SystemScore(system.name, system.score, significance.compute_percentile_interval(values))
        for system, values in samples
    ]
    pairs = []
    for (a, values_a), (b, values_b) in combinations(samples, 2):
        interval = significance.compute_percentile_interval(values_a - values_b)
        p = _RandomizationTest([a], [b]).compute_p_value(resamples, seed)
        pairs.append(_build_pair_result(a.name, [a], b.name, [b], interval, p))
    return scores, pairs


def bootstrap_systems(systems: Sequence[System], resamples: int, seed: int) -> Matrix:
    """Score all `systems` on the same resamples. The result has one row per resample and one column per system."""
    score = _get_score_function(systems[0])

    def score_systems(sums: Matrix) -> Matrix:
        return np.column_stack([score(system_sums) for system_sums in np.hsplit(sums, len(systems))])

    return significance.bootstrap_scores(_build_count_table(systems), score_systems, resamples, seed)


def recompute_score(system: System) -> float:
    """Compute the score of `system` from its item counts."""
    (score,) = _get_score_function(system)(_build_count_table([system]).sum_items())
    return float(score)


class VarianceComponent(NamedTuple):
    """One term of a variance, and the degrees of freedom of its estimate."""

    variance: float
    degrees_of_freedom: float


class Method(NamedTuple):
    """A method's runs and their bootstrap distribution."""

    name: str
    runs: Sequence[System]
    bootstrap_means: Matrix  # the mean score of the runs on each resample

    @property
    def scores(self) -> list[float]:
        """The score of each run."""
        return [run.score for run in self.runs]

    @property
    def run_variance(self) -> VarianceComponent:
        """The variance of the mean score that is due to variation between runs."""
        return VarianceComponent(stdev(self.scores) ** 2 / len(self.runs), len(self.runs) - 1)


def bootstrap_methods(runs: Mapping[str, Sequence[System]], resamples: int, seed: int) -> list[Method]:
    """Score the runs of all methods on the same resamples."""
    scores = bootstrap_systems(list(chain.from_iterable(runs.values())), resamples, seed)
    methods = []
    start = 0
    for name, systems in runs.items():
        end = start + len(systems)
        methods.append(Method(name, systems, scores[:, start:end].mean(axis=1)))
        start = end
    return methods


def summarize_method(method: Method) -> SystemScore:
    """Return the mean score of `method`, its 95% interval, and the standard deviation of the runs."""
    mean = fmean(method.scores)
    margin = StudentsT([_estimate_item_variance(method.bootstrap_means, method), method.run_variance]).compute_margin()
    runs = [RunScore(run.name, run.score) for run in method.runs]
    return SystemScore(method.name, mean, (max(mean - margin, 0), min(mean + margin, 1)), stdev(method.scores), runs)


def compare_methods(a: Method, b: Method, resamples: int, seed: int) -> PairResult:
    """Test two methods, without a multiple-comparison correction."""
    difference = fmean(a.scores) - fmean(b.scores)
    item_variance = _estimate_item_variance(a.bootstrap_means - b.bootstrap_means, a)
    distribution = StudentsT([item_variance, a.run_variance, b.run_variance])
    p = max(distribution.compute_p_value(difference), 1 / (resamples + 1))
    randomization_test = _RandomizationTest(a.runs, b.runs)
    if randomization_test.differing_item_count <= _MAX_DISCRETE_ITEM_COUNT:
        p = max(p, randomization_test.compute_p_value(resamples, seed))
    margin = distribution.compute_margin()
    interval = max(difference - margin, -1), min(difference + margin, 1)
    return _build_pair_result(a.name, a.runs, b.name, b.runs, interval, p)


def _estimate_item_variance(bootstrap_values: Matrix, method: Method) -> VarianceComponent:
    item_count = len(method.runs[0].items)
    return VarianceComponent(float(bootstrap_values.var()) * item_count / (item_count - 1), item_count - 1)


class StudentsT:
    """The distribution of an estimate whose variance is the sum of `components`.

    With t = sqrt(degrees) * tan(angle), the density is a power of cos(angle), which is integrated numerically.
    """

    def __init__(self, components: Sequence[VarianceComponent]) -> None:
        total = sum(component.variance for component in components)
        degrees = 1 / sum((variance / total) ** 2 / freedom for variance, freedom in components) if total else 1
        degrees = min(degrees, _MAX_DEGREES_OF_FREEDOM)
        self._scale = math.sqrt(total * degrees)
        self._angles = np.linspace(0, math.pi / 2, _INTEGRATION_POINT_COUNT)
        densities = np.cos((self._angles[1:] + self._angles[:-1]) / 2) ** (degrees - 1)
        tail_areas = np.append(densities[::-1].cumsum()[::-1], 0)
        self._tail_probabilities = tail_areas / tail_areas[0]

    def compute_p_value(self, estimate: float) -> float:
        """Return the two-sided p-value of `estimate` under the null hypothesis of 0."""
        return float(np.interp(math.atan2(abs(estimate), self._scale), self._angles, self._tail_probabilities))

    def compute_margin(self) -> float:
        """Return the half-width of the 95% interval."""
        return self._scale * math.tan(np.interp(0.05, self._tail_probabilities[::-1], self._angles[::-1]))


class _RandomizationTest:
    """The paired randomization test on the mean counts of the runs `a` and `b`."""

    def __init__(self, a: Sequence[System], b: Sequence[System]) -> None:
        rows, width = _index_systems([*a, *b])
        rows_a, rows_b = rows[: len(a)], rows[len(a) :]
        self._score = _get_score_function(a[0])
        self._differences = count_tables.subtract_mean_counts(rows_a, rows_b, width)
        self._sums_a, self._sums_b = (
            np.mean([count_tables.concatenate_columns([run], width).sum_items() for run in runs], axis=0)
            for runs in (rows_a, rows_b)
        )
        self.differing_item_count = int(self._differences.frequencies.sum())

    def compute_p_value(self, resamples: int, seed: int) -> float:
        return significance.compute_randomization_p_value(
            self._sums_a, self._sums_b, self._differences, self._score, resamples, seed
        )


def _build_pair_result(
    name_a: str, a: Sequence[System], name_b: str, b: Sequence[System], interval: tuple[float, float], p: float
) -> PairResult:
    """Combine `interval` and `p` with the per-label and per-entity differences between the runs `a` and `b`."""
    scores_a, scores_b = _average_breakdowns(a), _average_breakdowns(b)
    return PairResult(
        a=name_a,
        b=name_b,
        difference=fmean(run.score for run in a) - fmean(run.score for run in b),
        interval=interval,
        p=p,
        p_adjusted=p,
        labels={name: scores_a.get(name, 0) - scores_b.get(name, 0) for name in sorted({*scores_a, *scores_b})},
        fixed=_find_exclusive_false_negatives(b, a),
        broken=_find_exclusive_false_negatives(a, b),
    )


def _average_breakdowns(systems: Sequence[System]) -> dict[str, float]:
    breakdowns = [system.breakdown for system in systems]
    return {name: fmean([scores.get(name, 0) for scores in breakdowns]) for name in set().union(*breakdowns)}


def _find_exclusive_false_negatives(systems: Sequence[System], others: Sequence[System]) -> list[dict[str, Any]]:
    """Return the gold entities or items that all of `systems` miss and none of `others` misses."""
    first, *remaining = (system.measurement.missed for system in systems)
    keys = set(first).intersection(*remaining).difference(*(other.measurement.missed for other in others))
    return [missed._asdict() for key, missed in first.items() if key in keys]


def _get_score_function(system: System) -> significance.ScoreFunction:
    return lambda sums: np.asarray(system.task.score_sums(system.metric, sums))


def _build_count_table(systems: Sequence[System]) -> CountTable:
    return count_tables.concatenate_columns(*_index_systems(systems))


def _index_systems(systems: Sequence[System]) -> tuple[list[IndexedRows], int]:
    """Return the statistics of each system in a common column layout, and the number of columns."""
    names, statistic_count = systems[0].task.get_count_columns(systems[0].metric, systems)
    width = len(names) * statistic_count
    columns = {name: range(index, width, len(names)) for index, name in enumerate(names)}
    return [_index_items(system, columns) for system in systems], width


def _index_items(system: System, columns: Mapping[str, range]) -> IndexedRows:
    """Convert the items of `system` to sparse rows. `columns` has the column indices of each key to keep."""

    @cache
    def build_cells(name: str, counts: tuple[float, ...]) -> list[tuple[int, float]]:
        return [cell for cell in zip(columns[name], system.task.get_statistics(counts), strict=True) if cell[1]]

    distinct_items, item_indices = system.distinct_items
    index_by_row: dict[SparseRow, int] = {}
    row_indices = []
    for item in distinct_items:
        cells = [cell for name, counts in item if name in columns for cell in build_cells(name, counts)]
        row_indices.append(index_by_row.setdefault(tuple(sorted(cells)), len(index_by_row)))
    return IndexedRows(list(index_by_row), list(map(row_indices.__getitem__, item_indices)))
