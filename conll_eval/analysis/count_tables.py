"""Per-item counts in the form that resampling uses: the distinct rows, each with its frequency."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from conll_eval.errors import require_extra

with require_extra("stats"):
    import numpy as np
    from numpy.typing import NDArray

type Matrix = NDArray[np.float64]
type SparseRow = tuple[tuple[int, float], ...]  # the column index and the value of each nonzero cell

_MIN_SPARSITY_RATIO = 40  # cells per nonzero cell, above which sparse multiplication is faster


class _SparseMatrix:
    """A matrix in coordinate format, for test sets with thousands of labels."""

    def __init__(self, rows: Sequence[SparseRow], width: int) -> None:
        self.shape = (len(rows), width)
        self._row_indices = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        self._column_indices = np.array([column for row in rows for column, _ in row], dtype=np.intp)
        self._values = np.array([value for row in rows for _, value in row], dtype=float)

    def sum_rows(self, weights: NDArray[Any]) -> Matrix:
        _, width = self.shape
        sums = np.empty((len(weights), width))
        for output_row, row_weights in zip(sums, weights.astype(float), strict=True):
            cells = row_weights.take(self._row_indices)
            cells *= self._values
            output_row[:] = np.bincount(self._column_indices, cells, width)
        return sums


class CountTable(NamedTuple):
    """Distinct rows of counts, and the number of items that have each row."""

    rows: Matrix | _SparseMatrix
    frequencies: NDArray[np.int64]

    @classmethod
    def from_matrix(cls, matrix: Matrix) -> Self:
        """Build a table from a matrix with one row per item."""
        return cls(*np.unique(matrix, axis=0, return_counts=True))

    @classmethod
    def from_frequencies(cls, frequencies: Mapping[SparseRow, int], width: int) -> Self:
        """Build a table from each row's frequency. Rows are sorted, so the order of `frequencies` has no effect."""
        if len(frequencies) * width > _MIN_SPARSITY_RATIO * sum(map(len, frequencies)):
            rows = sorted(frequencies)
            return cls(_SparseMatrix(rows, width), np.array([frequencies[row] for row in rows], dtype=np.int64))
        matrix = np.zeros((len(frequencies), width))
        for cells, row in zip(matrix, frequencies, strict=True):
            for column, value in row:
                cells[column] = value
        matrix, order = np.unique(matrix, axis=0, return_index=True)
        return cls(matrix, np.array(list(frequencies.values()), dtype=np.int64)[order])

    @property
    def width(self) -> int:
        """The number of columns."""
        return int(self.rows.shape[1])

    def sum_rows(self, weights: NDArray[Any]) -> Matrix:
        """Return the matrix product of `weights` and `rows`."""
        return self.rows.sum_rows(weights) if isinstance(self.rows, _SparseMatrix) else weights @ self.rows

    def sum_items(self) -> Matrix:
        """Return the sum over all items, as a matrix with one row."""
        return self.sum_rows(self.frequencies[np.newaxis])


class IndexedRows(NamedTuple):
    """One system's distinct rows, and the row index of each item."""

    rows: Sequence[SparseRow]
    indices: Sequence[int]


def concatenate_columns(systems: Sequence[IndexedRows], width: int) -> CountTable:
    """Return a table with `width` consecutive columns for each of `systems`."""
    frequencies = {}
    for indices, frequency in Counter(zip(*(system.indices for system in systems), strict=True)).items():
        rows = [system.rows[index] for system, index in zip(systems, indices, strict=True)]
        cells = [(index * width + column, value) for index, row in enumerate(rows) for column, value in row]
        frequencies[tuple(cells)] = frequency
    return CountTable.from_frequencies(frequencies, width * len(systems))


def subtract_mean_counts(a: Sequence[IndexedRows], b: Sequence[IndexedRows], width: int) -> CountTable:
    """Return the mean counts of `b` minus those of `a`, for the items on which they differ."""
    systems = [*a, *b]
    weights = [-len(b)] * len(a) + [len(a)] * len(b)  # integers, so that equal means cancel exactly
    scale = len(a) * len(b)
    frequencies: Counter[SparseRow] = Counter()
    for indices, frequency in Counter(zip(*(system.indices for system in systems), strict=True)).items():
        cells: dict[int, float] = {}
        for system, index, weight in zip(systems, indices, weights, strict=True):
            for column, value in system.rows[index]:
                cells[column] = cells.get(column, 0) + weight * value
        row = tuple((column, value / scale) for column, value in sorted(cells.items()) if value)
        frequencies[row] += frequency
    del frequencies[()]
    return CountTable.from_frequencies(frequencies, width)
