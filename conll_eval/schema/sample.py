"""The leading rows of a file, by column. Column inference uses nothing else."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import pairwise
lazy import re
lazy from typing import Any

from conll_eval.errors import InputError, format_count, format_values, quote_value
lazy from conll_eval.options import ColumnChoice

type Key = int | str  # a column's index from 0, or a JSON key

_NUMBER_PATTERN = r"[-+]?\d*[.,]?\d+(?:[eE][-+]?\d+)?%?|\d+-\d+|"  # also a range of positions, or the empty string


class Column:
    """The sampled values of a column or a JSON key. For spans, the values are their labels."""

    is_scalar = False  # each record has one value, and not a list

    def __init__(self, key: Key, name: str, values: Sequence[str], has_spans: bool = False) -> None:
        self.key = key
        self.name = name  # from the header or the JSON key, or empty
        self.values = values
        self.has_spans = has_spans

    @property
    def title(self) -> str:
        """The description of the column in messages."""
        if isinstance(self.key, str):
            return f"the key {quote_value(self.key)}"
        return f"column {self.key + 1} ({quote_value(self.name)})" if self.name else f"column {self.key + 1}"

    @cached_property
    def counts(self) -> Counter[str]:
        """The number of occurrences of each value."""
        return Counter(self.values)

    @property
    def contains_prose(self) -> bool:
        """Whether most values have several words."""
        return 2 * sum(" " in value for value in self.values) > len(self.values)

    @cached_property
    def is_numeric(self) -> bool:
        """Whether every value is a number or is empty."""
        return all(not value[:1].isalpha() and re.fullmatch(_NUMBER_PATTERN, value) for value in self.counts)

    @property
    def is_fractional(self) -> bool:
        """Whether the values are numbers and not all integers, as probabilities are."""
        return self.is_numeric and any(re.search(r"[.,]\d*[1-9]|e-", value) for value in self.counts)

    @cached_property
    def is_sequential(self) -> bool:
        """Whether the values are integers that mostly increase by one."""
        if len(self.values) < 3 or not all(value.isdecimal() and len(value) < 19 for value in self.counts):
            return False
        increment_count = sum(current == previous + 1 for previous, current in pairwise(map(int, self.values)))
        return 4 * increment_count >= 3 * (len(self.values) - 1)

    @property
    def is_constant(self) -> bool:
        """Whether there is at most one distinct value."""
        return len(self.counts) <= 1

    @property
    def has_repeated_values(self) -> bool:
        """Whether each value occurs at least twice on average, as labels do."""
        return 2 * len(self.counts) <= len(self.values)

    def is_mostly_in(self, values: Collection[str]) -> bool:
        """Return True if more than half of this column's values are in `values`."""
        return 2 * sum(count for value, count in self.counts.items() if value in values) > len(self.values)


class Candidate:
    """A column that contains tags, spans or classes, and so may be the gold or the predictions."""

    def __init__(self, column: Column, labels: Counter[str], density: float) -> None:
        self.column = column
        self.labels = labels  # without O
        self.density = density  # the fraction of its values that are not O

    @property
    def is_dense(self) -> bool:
        """Whether most values are not O, as in chunk tags, POS tags and classes."""
        return self.density > 0.5

    def shares_label_with(self, other: Candidate) -> bool:
        """Return True if some label occurs in both candidates."""
        return not self.labels.keys().isdisjoint(other.labels)

    def describe(self) -> str:
        """Return the column's title and its most common labels."""
        labels = [label for label, _ in self.labels.most_common()]
        return f"{self.column.title}: {format_values(labels, 4) if labels else 'no entity so far'}"


class Sample:
    """The columns of the leading rows or records of a file."""

    has_unreliable_names = False  # as in Java's data, whose "output" is the gold until a model overwrites it
    id_column: Column | None = None  # the one that the option `id_column` selects, if it can hold this file's ids
    probability_indices: Collection[Key] = ()  # the columns that had a probability suffix, as in B-PER/0.93

    def __init__(
        self,
        name: str,
        line: int,
        columns: Sequence[Column],
        is_ordered: bool = True,
        may_be_title: bool = False,
        suggests_reversed_order: bool = False,
    ) -> None:
        self.name = name  # of the file
        self.line = line  # of the first row
        self.columns = columns
        self.is_ordered = is_ordered  # False for JSON keys
        self.may_be_title = may_be_title  # the header may be a title with one word per column
        self.suggests_reversed_order = suggests_reversed_order  # a header of another width has the predictions first

    def replace(self, **changes: Any) -> Sample:
        """Return a copy with the attributes in `changes` replaced."""
        sample = Sample(self.name, self.line, self.columns)
        vars(sample).update(vars(self), **changes)
        return sample

    @property
    def location(self) -> str:
        """The file and the line of the first row, or "" for data in memory."""
        return f"{self.name}:{self.line}" if self.name else ""

    @property
    def has_column_names(self) -> bool:
        """Whether any column has a name."""
        return any(column.name for column in self.columns)

    def has_probability(self, column: Column) -> bool:
        """Return True if a probability follows the tags of `column`, in the same cell or in the next."""
        next_columns = self.columns[self.columns.index(column) + 1 :]
        return column.key in self.probability_indices or any(
            next_column.is_fractional for next_column in next_columns[:1]
        )

    def find(self, choice: ColumnChoice) -> list[Column]:
        """Return the columns that an option selects: one column, or several layers."""
        names = [column.name for column in self.columns]
        return list(dict.fromkeys(self._find_column(name) for name in parse_column_choice(choice, names)))

    def _find_column(self, name: int | str) -> Column:
        if isinstance(name, int) and self.is_ordered:
            if name == 0:
                raise InputError("there is no column 0", "Count from 1, or from -1 for the last column")
            if abs(name) > len(self.columns):
                message = f"there is no column {name} in this row of {format_count(len(self.columns), 'column')}"
                raise InputError(message, "Count from 1", location=self.location)
            return self.columns[name - 1 if name > 0 else name]
        matches = [column for column in self.columns if column.name == str(name)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(
                f"several columns are named {quote_value(name)}", "Give the column's number", location=self.name
            )
        if self.is_ordered:
            message = f"no header row names the column {quote_value(name)}"
            raise InputError(message, "Check the spelling, or give the column's number", location=self.name)
        keys = format_values([column.name for column in self.columns])
        raise InputError(f"there is no key {quote_value(str(name))}", f"The keys are {keys}", location=self.location)


def parse_column_choice(choice: ColumnChoice, names: Collection[str] = ()) -> list[int | str]:
    """Return the numbers and names in an option value such as "3,4". One of `names` is never split at a comma."""
    if isinstance(choice, str):
        items: Sequence[int | str] = [choice] if choice in names else [item.strip() for item in choice.split(",")]
    else:
        items = list(choice) if isinstance(choice, Sequence) else [choice]
    if not items:
        raise InputError("the list of columns is empty", "Specify at least one column")
    return [int(item) if re.fullmatch(r"-?[0-9]{1,9}", str(item)) else str(item) for item in items]


def build_columns(rows: Sequence[Sequence[str]], names: Sequence[str] = ()) -> list[Column]:
    """Transpose `rows`, which all have the same width, into columns with the given `names`."""
    return [
        Column(index, names[index] if names else "", values) for index, values in enumerate(zip(*rows, strict=True))
    ]
