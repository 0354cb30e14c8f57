"""Bootstrap intervals and paired randomization tests, for any score that is a function of summed counts.

A matrix has one row of counts per test item. A score function maps a matrix whose rows are sums over complete test
sets to one score per row. Most rows repeat, so a resample is drawn as a frequency for each distinct row.
"""

from collections.abc import Callable, Iterator, Sequence

from conll_eval.analysis.comparison import DEFAULT_RESAMPLES, DEFAULT_SEED
from conll_eval.analysis.count_tables import CountTable, Matrix
from conll_eval.errors import InputError, quote_value, require_extra

with require_extra("stats"):
    import numpy as np

__all__ = ["holm", "interval", "p_value", "paired_interval"]

type ScoreFunction = Callable[[Matrix], Matrix]

_TIE_TOLERANCE = 1e-9  # for floating-point error in mathematically equal sums
_BATCH_CELL_COUNT = 100_000
_MIN_UNPOOLED_FREQUENCY = 8  # drawing a row's frequency costs about as much as drawing this many items
_MAX_RESAMPLES = 10_000_000


def check_resampling_options(resamples: int, seed: int) -> None:
    """Raise `InputError` if `resamples` or `seed` is not an integer in its valid range."""
    if not isinstance(resamples, int) or not 1 <= resamples <= _MAX_RESAMPLES:
        message = f"resamples must be an integer from 1 to {_MAX_RESAMPLES:,}, got {quote_value(resamples)}"
        raise InputError(message, f"Omit it to use {DEFAULT_RESAMPLES:,}")
    if not isinstance(seed, int) or seed < 0:
        raise InputError(
            f"seed must be a non-negative integer, got {quote_value(seed)}", f"Omit it to use {DEFAULT_SEED}"
        )


def interval(
    matrix: Matrix, score: ScoreFunction, resamples: int = DEFAULT_RESAMPLES, seed: int = DEFAULT_SEED
) -> tuple[float, float]:
    """Compute the 95% percentile bootstrap interval of a score.

    Args:
        matrix: One row of counts for each test item.
        score: A function from a matrix of summed rows to one score per row.
        resamples: The number of bootstrap resamples.
        seed: The seed of the random number generator.

    Returns:
        The lower and upper bounds.
    """
    return compute_percentile_interval(bootstrap_scores(CountTable.from_matrix(matrix), score, resamples, seed))


def compute_percentile_interval(values: Matrix) -> tuple[float, float]:
    """Return the 2.5th and 97.5th percentiles of `values`."""
    low, high = np.quantile(values, [0.025, 0.975])
    return float(low), float(high)


def bootstrap_scores(table: CountTable, score: ScoreFunction, resamples: int, seed: int) -> Matrix:
    """Return the score of each bootstrap resample of the items in `table`."""
    rng = np.random.default_rng(seed)
    # Rare rows share one multinomial category, whose count is then sampled uniformly from their items.
    is_rare = table.frequencies < _MIN_UNPOOLED_FREQUENCY
    common_rows = np.flatnonzero(~is_rare)
    pool = np.repeat(np.flatnonzero(is_rare), table.frequencies[is_rare])  # the row index of each pooled item
    item_count, row_count = table.frequencies.sum(), len(table.frequencies)
    probabilities = np.append(len(pool), table.frequencies[common_rows]) / item_count
    scores = []
    for batch_size in _generate_batch_sizes(resamples, len(pool) + len(common_rows) + table.width):
        counts = rng.multinomial(item_count, probabilities, batch_size)
        pool_counts = counts[:, 0]
        sampled_rows = pool[rng.integers(max(len(pool), 1), size=pool_counts.sum())]
        sampled_rows += np.repeat(row_count * np.arange(batch_size), pool_counts)  # separate bins per resample
        weights = np.bincount(sampled_rows, minlength=batch_size * row_count).reshape(batch_size, row_count)
        weights[:, common_rows] = counts[:, 1:]
        scores.append(score(table.sum_rows(weights)))
    return np.concatenate(scores)


def paired_interval(
    a: Matrix, b: Matrix, score: ScoreFunction, resamples: int = DEFAULT_RESAMPLES, seed: int = DEFAULT_SEED
) -> tuple[float, float]:
    """Compute the 95% paired bootstrap interval of the score of `a` minus the score of `b`.

    Args:
        a: The first system's counts, one row for each test item.
        b: The second system's counts, for the same items.
        score: A function from a matrix of summed rows to one score per row.
        resamples: The number of bootstrap resamples.
        seed: The seed of the random number generator.

    Returns:
        The lower and upper bounds.
    """
    _, width = a.shape

    def compute_difference(sums: Matrix) -> Matrix:
        return score(sums[:, :width]) - score(sums[:, width:])

    return interval(np.hstack([a, b]), compute_difference, resamples, seed)


def p_value(
    a: Matrix, b: Matrix, score: ScoreFunction, resamples: int = DEFAULT_RESAMPLES, seed: int = DEFAULT_SEED
) -> float:
    """Run a paired approximate randomization test, which swaps the rows of `a` and `b` at random.

    Args:
        a: The first system's counts, one row for each test item.
        b: The second system's counts, for the same items.
        score: A function from a matrix of summed rows to one score per row.
        resamples: The number of random permutations.
        seed: The seed of the random number generator.

    Returns:
        The two-sided p-value, (k + 1) / (resamples + 1), where k permutations are at least as extreme.
    """
    differences = CountTable.from_matrix((b - a)[(a != b).any(axis=1)])
    return compute_randomization_p_value(
        a.sum(axis=0, keepdims=True), b.sum(axis=0, keepdims=True), differences, score, resamples, seed
    )


def compute_randomization_p_value(
    sums_a: Matrix, sums_b: Matrix, differences: CountTable, score: ScoreFunction, resamples: int, seed: int
) -> float:
    """Return the two-sided p-value. `differences` has the rows of b minus those of a, for the items that differ."""
    rng = np.random.default_rng(seed)
    (observed,) = abs(score(sums_a) - score(sums_b))
    row_count = len(differences.frequencies)
    repeated_rows = np.flatnonzero(differences.frequencies > 1)
    extreme_count = 0
    for batch_size in _generate_batch_sizes(resamples, row_count + differences.width):
        weights = rng.integers(2, size=(batch_size, row_count), dtype=bool).astype(float)  # faster than binomial(1)
        weights[:, repeated_rows] = rng.binomial(
            differences.frequencies[repeated_rows], 0.5, (batch_size, len(repeated_rows))
        )
        swapped_counts = differences.sum_rows(weights)
        statistics = abs(score(sums_a + swapped_counts) - score(sums_b - swapped_counts))
        extreme_count += int((statistics >= observed - _TIE_TOLERANCE).sum())
    return (extreme_count + 1) / (resamples + 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct the p-values of several tests by Holm's step-down method.

    Args:
        p_values: The uncorrected p-value of each test.

    Returns:
        The corrected p-values, in the same order.
    """
    adjusted = [0.0] * len(p_values)
    running_maximum = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        running_maximum = max(running_maximum, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(1.0, running_maximum)
    return adjusted


def _generate_batch_sizes(resamples: int, cells_per_resample: int) -> Iterator[int]:
    """Split `resamples` into batches of about `_BATCH_CELL_COUNT` cells, to bound the memory."""
    np.empty(20 * _BATCH_CELL_COUNT)  # freeing a large block raises glibc's mmap threshold, so batches reuse memory
    batch_size = max(1, _BATCH_CELL_COUNT // max(cells_per_resample, 1))
    for start in range(0, resamples, batch_size):
        yield min(batch_size, resamples - start)
