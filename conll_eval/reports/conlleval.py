"""The two reports of conlleval.pl, byte for byte. Like the script, they pad and sort labels as bytes."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from conll_eval.core.ratios import Totals, compute_f_measure, divide

_LABEL_WIDTH = 17
_LATEX_LABEL_WIDTH = 7


class Percentages(NamedTuple):
    """Precision, recall and F1 as the script prints them."""

    precision: str
    recall: str
    f1: str


def format_percentages(row: Totals) -> Percentages:
    """Format the ratios of `row`. The script multiplies by 100 first; another order rounds some ties differently."""
    precision = divide(100 * row.correct, row.predicted)
    recall = divide(100 * row.correct, row.gold)
    return Percentages(f"{precision:6.2f}", f"{recall:6.2f}", f"{compute_f_measure(precision, recall):6.2f}")


def format_report(labels: Mapping[str, Totals], token_count: int, wrong_token_count: int) -> str:
    """Return the script's default report."""

    def format_measures(row: Totals) -> str:
        precision, recall, f1 = format_percentages(row)
        return f"precision: {precision}%; recall: {recall}%; FB1: {f1}"

    overall = _sum_totals(labels)
    lines = [
        f"processed {token_count} tokens with {overall.gold} phrases; "
        f"found: {overall.predicted} phrases; correct: {overall.correct}."
    ]
    if token_count:
        lines.append(
            f"accuracy: {100 * (token_count - wrong_token_count) / token_count:6.2f}%; {format_measures(overall)}"
        )
    for label, row in _iter_rows(labels):
        lines.append(f"{_get_padding(label, _LABEL_WIDTH)}{label}: {format_measures(row)}  {row.predicted}")
    return "\n".join(lines) + "\n"


def format_latex_report(labels: Mapping[str, Totals]) -> str:
    """Return the report of the script's -l option. Like the script, it does not escape labels."""

    def format_row(label: str, row: Totals) -> str:
        precision, recall, f1 = format_percentages(row)
        return f"\n{label}{_get_padding(label, _LATEX_LABEL_WIDTH)} &  {precision}\\% & {recall}\\% & {f1} \\\\"

    header = "        & Precision &  Recall  & F$_{\\beta=1} \\\\"
    rows = "".join(format_row(label, row) for label, row in _iter_rows(labels))
    overall = format_row("Overall", _sum_totals(labels))
    return f"{header}\\hline{rows}\\hline{overall}\\hline\n"


def _sum_totals(labels: Mapping[str, Totals]) -> Totals:
    rows = labels.values()
    return Totals(sum(row.correct for row in rows), sum(row.gold for row in rows), sum(row.predicted for row in rows))


def _iter_rows(labels: Mapping[str, Totals]) -> Iterator[tuple[str, Totals]]:
    """Yield the rows in the script's order. It prints the empty label once for each side that has it."""
    for label in sorted(labels, key=_encode_label):
        row = labels[label]
        side_count = bool(row.gold) + bool(row.predicted)
        yield from [(label, row)] * (min(side_count, 1) if label else side_count)


def _get_padding(label: str, width: int) -> str:
    return " " * (width - len(_encode_label(label)))


def _encode_label(label: str) -> bytes:
    return label.encode("utf-8", "surrogateescape")
