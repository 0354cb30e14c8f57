"""The arithmetic and the reports of the Java classes. Like Java, they pad and sort labels as UTF-16 code units."""

import math
from collections.abc import Collection, Mapping, Sequence

from conll_eval.core.counts import Average, Confusion, Counts, sum_counts
from conll_eval.core.ratios import compute_f_measure, divide

UNDEFINED = Average(math.nan, math.nan, math.nan)

_RATIO_HEADER = ("", "Precision", "Recall", "F1-Measure")

type _Row = Sequence[str | float]  # a number is a count


def compute_ratios(row: Counts, empty_is_perfect: bool) -> Average:
    """Return Java's ratios, where 0/0 is 1. If both sides are empty, they are NaN unless `empty_is_perfect`."""
    if not (row.gold or row.predicted or empty_is_perfect):
        return UNDEFINED
    precision = divide(row.correct, row.predicted, undefined=1.0)
    recall = divide(row.correct, row.gold, undefined=1.0)
    return Average(precision, recall, compute_f_measure(precision, recall))


def compute_macro_average(rows: Collection[Counts]) -> Average:
    """Return the mean of each of Java's ratios over `rows`."""
    if not rows:
        return UNDEFINED
    columns = zip(*(compute_ratios(row, empty_is_perfect=True) for row in rows), strict=True)
    return Average(*(math.fsum(column) / len(rows) for column in columns))


def format_report(labels: Mapping[str, Counts], empty_is_perfect: bool) -> str:
    """Return the three totals and the table that `CoNLLEvaluation` prints."""

    def format_ratios(values: Average) -> list[str]:
        return ["NaN" if math.isnan(value) else f"{value:.1%}" for value in values]

    def build_row(name: str, row: Counts, empty_is_perfect: bool = True) -> _Row:
        return [name, *format_ratios(compute_ratios(row, empty_is_perfect)), row.correct, row.missed, row.incorrect]

    overall = sum_counts(labels.values())
    macro_row = ["macro", *format_ratios(compute_macro_average(labels.values())), "-", "-", "-"]
    table = _format_table(
        "Tag Metrics",
        header=[*_RATIO_HEADER, "Correct", "Missed", "Incorrect"],
        rows=[build_row(label, labels[label]) for label in sorted(labels, key=_encode_utf16)],
        footer=[build_row("micro", overall, empty_is_perfect), macro_row],
        count_format=",",
    )
    return (
        f"Total Gold Phrases: {_format_double(overall.gold)}\n"
        f"Total Predicted Phrases: {_format_double(overall.predicted)}\n"
        f"Total Correct: {_format_double(overall.correct)}\n{table}"
    )


def format_classification_report(tags: Mapping[str, Counts]) -> str:
    """Return the table that `PerInstanceEvaluation` prints. It omits the tags that are not in the gold."""

    def build_row(name: str, row: Counts) -> _Row:
        ratios = [f"{value:.3f}" for value in compute_ratios(row, empty_is_perfect=True)]
        return [name, *ratios, row.correct, row.incorrect, row.missed, row.gold]

    rows = {tag: tags[tag] for tag in sorted(tags, key=_encode_utf16) if tags[tag].gold}
    ratios = [compute_ratios(row, empty_is_perfect=True) for row in rows.values()]
    precision = _compute_nonzero_mean([values.precision for values in ratios])
    recall = _compute_nonzero_mean([values.recall for values in ratios])
    macro_cells = [f"{value:.3f}" for value in (precision, recall, compute_f_measure(precision, recall))]
    return _format_table(
        "Classification Metrics",
        header=[*_RATIO_HEADER, "Correct", "Incorrect", "Missed", "Total"],
        rows=[build_row(tag, row) for tag, row in rows.items()],
        footer=[build_row("micro", sum_counts(rows.values())), ["macro", *macro_cells, "-", "-", "-", "-"]],
    )


def _compute_nonzero_mean(values: Sequence[float]) -> float:
    """Return the mean of the `values` that are not 0, as the macro averages of `PerInstanceEvaluation` are."""
    return divide(math.fsum(values), sum(map(bool, values)))


def format_confusion_matrix(confusion: Confusion) -> str:
    """Return the matrix that `PerInstanceEvaluation` prints: a row for each gold tag, and a column for each tag."""
    gold_totals, predicted_totals = confusion.compute_totals()
    tags = sorted({*gold_totals, *predicted_totals}, key=_encode_utf16)
    rows: list[_Row] = [
        [tag, *counts, gold_totals[tag]]
        for tag, counts in zip(tags, confusion.iter_rows(tags, int), strict=True)
        if gold_totals[tag]
    ]
    rows.append(["Total", *(predicted_totals[tag] for tag in tags), confusion.total()])
    return _format_table("Confusion Matrix", ["", *tags, "Total"], rows)


def _format_table(
    title: str, header: Sequence[str], rows: Sequence[_Row], footer: Sequence[_Row] = (), count_format: str = ""
) -> str:
    """Return a table as Java's `TableFormatter` prints it. The texts determine the one width of all columns."""
    width = 2 + max(_get_utf16_length(cell) for row in (header, *rows) for cell in row if isinstance(cell, str))

    def format_rule(fill: str, border: str = "|") -> str:
        return border + "+".join([fill * width] * len(header)) + border

    def format_row(row: _Row) -> str:
        texts = (cell if isinstance(cell, str) else _format_count_cell(cell, count_format, width) for cell in row)
        return "|" + "|".join(_center_text(text, width) for text in texts) + "|"

    lines = [_center_text(title, len(format_rule("="))), format_rule("=", border="+"), format_row(header)]
    for section in (rows, footer) if footer else (rows,):
        lines.append(format_rule("="))
        lines += [line for row in section for line in (format_rule("-"), format_row(row))][1:]
    lines.append(format_rule("=" if footer else "-", border="+"))
    return "\n".join(lines) + "\n"


def _encode_utf16(text: str) -> bytes:
    return text.encode("utf-16-be", "surrogatepass")


def _get_utf16_length(text: str) -> int:
    return len(_encode_utf16(text)) // 2


def _center_text(text: str, width: int) -> str:
    padding = width - _get_utf16_length(text)
    return " " * (padding // 2) + text + " " * (padding - padding // 2)


def _format_scientific(digits: str, exponent: int) -> str:
    return f"{digits[0]}.{digits[1:].rstrip('0') or '0'}E{exponent}"


def _format_double(count: float) -> str:
    """Format the integer `count` as Java prints a double."""
    digits = str(count)
    return f"{digits}.0" if count < 10**7 else _format_scientific(digits, len(digits) - 1)


def _format_count_cell(count: float, count_format: str, width: int) -> str:
    """Format `count` in `count_format` or, if that exceeds `width`, with two significant digits."""
    if len(text := format(count, count_format)) <= width:
        return text
    second_digit_exponent = len(str(count)) - 2
    if count_format:  # Java rounds a tie up in the table of entities, and to even in the confusion matrix
        count += 0.5
    digits = str(int(round(count, -second_digit_exponent)))
    return _format_scientific(digits[:2], len(digits) - 1)
