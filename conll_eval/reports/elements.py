"""The format-independent elements of a report: tables, lines of text and a caption."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

lazy from conll_eval.core.counts import Average, Counts


class Percent(float):
    """A ratio from 0 to 1 that is displayed as a percentage."""


class Points(float):
    """A difference of two ratios that is displayed in percentage points."""


class Spread(NamedTuple):
    """The mean and standard deviation of ratios, displayed as in 41.86 ± 0.52."""

    mean: float
    sd: float


type Cell = str | float | Spread | None  # any other number is a count


class HighlightedLine(str):
    """A line with one substring that a terminal shows in `color`: "bold", "blue" or "orange"."""

    before: str
    highlight: str
    after: str
    color: str

    def __new__(cls, before: str, highlight: str, after: str, color: str) -> HighlightedLine:
        """Concatenate `before`, `highlight` and `after`."""
        self = super().__new__(cls, before + highlight + after)
        self.before, self.highlight, self.after, self.color = before, highlight, after, color
        return self


class Table(NamedTuple):
    """A header and rows, with optional totals below a rule."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    totals: Sequence[Sequence[Cell]] = ()
    text_column_count: int = 1  # the number of leading columns that are left-aligned
    title: str = ""  # replaces the header in plain text
    footnotes: Sequence[str] = ()


class Lines(NamedTuple):
    """Lines of text. Consecutive indented lines form a list."""

    lines: Sequence[str]


class Caption(NamedTuple):
    """The last line of a report: the input size and the settings to cite."""

    text: str
    citation_text: str  # the shorter form for Markdown and LaTeX


type ReportElement = Table | Lines | Caption


def format_percent(value: float | None) -> str:
    """Format a ratio as a percentage with two decimals."""
    return "n/a" if value is None or math.isnan(value) else f"{100 * value:.2f}"


def format_points(difference: float) -> str:
    """Format a difference of two ratios in signed percentage points."""
    return f"{100 * difference:+.2f}"


def format_confidence(confidence: float) -> str:
    """Format `confidence` with up to four decimals. It is rounded down, so that as a threshold it keeps its entity."""
    text = f"{confidence:.4f}"
    if float(text) > confidence:
        text = f"{float(text) - 0.0001:.4f}"
    return text.rstrip("0").removesuffix(".")


def format_number(count: float) -> str:
    """Format `count` with thousands separators, and one decimal if it is not an integer."""
    return f"{count:,.1f}".removesuffix(".0")


def format_citation(settings: Mapping[str, Any]) -> str:
    """Format the package version and the active `settings` as one line that can be cited."""
    active_keys = [key for key, value in settings.items() if value or (key == "zero_division" and value is None)]
    fields = [format_setting(key, settings[key]) for key in active_keys if key != "version"]
    return " ".join([f"conll-eval {settings.get('version')}", *fields])


def format_setting(key: str, value: Any) -> str:
    """Format one setting as in "rules=strict", "labels=LOC,PER", "suffix" or "no suffix"."""
    if key == "zero_division" and value is None:
        value = "NaN"
    if isinstance(value, dict):
        value = [f"{old}={new}" for old, new in value.items()]
    if isinstance(value, list):
        value = ",".join(map(str, value))
    if not value:
        return f"no {key}"
    return key if value is True else f"{key}={value}"


def build_caption(size: str, settings: Mapping[str, Any]) -> Caption:
    """Return a caption such as "69 tokens in 8 sentences; conll-eval 3.0.0 rules=lenient"."""
    return Caption(f"{size}; {format_citation(settings)}", format_citation(settings))


def build_label_table(
    labels: Mapping[str, Counts], averages: Mapping[str, Counts | Average], corner_text: str = "label"
) -> Table:
    """Return a table with the ratios and counts of each label, and `averages` as its totals."""

    def build_row(name: str, values: Counts | Average) -> list[Cell]:
        ratios = [Percent(values.precision), Percent(values.recall), Percent(values.f1)]
        counts = [values.correct, values.incorrect, values.missed] if isinstance(values, Counts) else [None] * 3
        return [name, *ratios, *counts]

    return Table(
        header=[corner_text, "precision", "recall", "f1", "correct", "incorrect", "missed"],
        rows=[build_row(name, counts) for name, counts in labels.items()],
        totals=[build_row(name, values) for name, values in averages.items()],
    )


def build_confusion_table(
    corner_text: str, names: Sequence[str], matrix: Sequence[Sequence[int]], zero: Cell = 0
) -> Table:
    """Return a confusion matrix as a table. `zero` is shown in cells with count 0."""
    rows = [[name, *(count or zero for count in counts)] for name, counts in zip(names, matrix, strict=True)]
    return Table([corner_text, *names], rows)
