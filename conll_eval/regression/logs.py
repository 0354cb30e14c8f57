"""Parsers for the reports of other scorers, at any position in a log whose lines may have a prefix."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from conll_eval.core.counts import Counts, sum_counts
from conll_eval.core.tag_parser import UNTYPED
from conll_eval.errors import InputError

CONLLEVAL, JAVA, STANFORD, OPENNLP = "conlleval", "CoNLLEvaluation", "Stanford NER", "OpenNLP"
PER_INSTANCE = "PerInstanceEvaluation"  # the only scorer that counts tokens, instead of entities
SCORERS = (CONLLEVAL, JAVA, PER_INSTANCE, STANFORD, OPENNLP)

_COUNT = r"\d{1,15}"
_RATIO = r"(?:-?\d{1,3}[.,]\d{1,9}|NaN)"
_TOTALS = rf"with ({_COUNT}) (?:phrases|entities); found: ({_COUNT}) (?:phrases|entities); correct: ({_COUNT})\."
_HEADER_PATTERNS = {
    CONLLEVAL: re.compile(rf"processed {_COUNT} tokens {_TOTALS}"),
    OPENNLP: re.compile(rf"Evaluated {_COUNT} samples {_TOTALS}"),
    JAVA: re.compile(r"F1-Measure *\| *Correct *\| *Missed *\| *Incorrect *\|"),
    PER_INSTANCE: re.compile(r"F1-Measure *\| *Correct *\| *Incorrect *\| *Missed *\| *Total *\|"),
    STANFORD: re.compile(r"Entity\s+P\s+R\s+F1\s+TP\s+FP\s+FN"),
}
_CONLLEVAL_ROW = re.compile(rf": precision: *({_RATIO})%; recall: *({_RATIO})%; FB1: *{_RATIO} +({_COUNT})\s*$")
_OPENNLP_ROW = re.compile(rf": precision: [^[]{{0,80}}\[target: *({_COUNT}); tp: *({_COUNT}); fp: *({_COUNT})\]")
_STANFORD_ROW = re.compile(rf"(?<=\S)(?:\s+{_RATIO}){{3}}\s+({_COUNT})\s+({_COUNT})\s+({_COUNT})\s*$")
_JAVA_COUNT = re.compile(r"\d{1,3}(?:\D{0,3}\d{3}){0,4}")  # with any locale's thousands separator
_DECORATION = re.compile(r"\x1b\[[\d;]*m|[\u061c\u200e\u200f]")  # ANSI colors and directional marks
_STRUCTURED_LINE = re.compile(r'"\s?:\s?"|\w="')  # JSON or logfmt
_STRING_LITERAL = re.compile(r'(?<!\\)"(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"')


class PercentageRow(NamedTuple):
    """A row of conlleval's report, which has two percentages and only the predicted count."""

    precision: str
    recall: str
    predicted: int

    def parse_percentages(self) -> tuple[float, float]:
        """Return the precision and the recall, with 0 for NaN."""
        precision, recall = (
            float(text.replace(",", ".").replace("NaN", "0")) for text in (self.precision, self.recall)
        )
        return precision, recall


class LoggedReport(NamedTuple):
    """A parsed report and the line number at which it begins. `micro` is None if it ends before its totals."""

    scorer: str
    line: int
    micro: Counts | None
    rows: dict[str, Counts | PercentageRow]


def read_report(text: str, labels: Collection[str], file_name: str) -> tuple[dict[str, Counts | PercentageRow], Counts]:
    """Return the rows and the totals of the report in `text`. Raise `InputError` unless it is complete and unique."""
    reports = find_reports(text, labels)
    for report in reports:
        if report.micro is None or not _matches_totals(report.rows.values(), report.micro):
            message = f"this {report.scorer} report is truncated, or its rows do not sum to its totals"
            raise InputError(message, "Use a log with the complete report", location=f"{file_name}:{report.line}")
    if any((report.micro, report.rows) != (reports[0].micro, reports[0].rows) for report in reports):
        lines = ", ".join(str(report.line) for report in reports[:10]) + (" and more" if len(reports) > 10 else "")
        raise InputError(
            f"different reports begin on lines {lines}", "Keep the one to compare with", location=file_name
        )
    if not reports or reports[0].micro is None:
        raise InputError("this file contains no conlleval report", "Record it again", location=file_name)
    return reports[0].rows, reports[0].micro


def find_reports(text: str, labels: Collection[str]) -> list[LoggedReport]:
    """Return the reports of entities in the log `text`, complete or not. If there is none, return those of tokens.

    `labels` are the labels that the rows are expected to have.
    """
    reports = list(_parse_reports(text, labels))
    return [report for report in reports if report.scorer != PER_INSTANCE] or reports


def _parse_reports(text: str, labels: Collection[str]) -> Iterator[LoggedReport]:
    lines = [(number, part) for number, line in enumerate(text.split("\n"), 1) for part in _split_messages(line)]
    starts = [
        (index, scorer, match)
        for index, (_, line) in enumerate(lines)
        for scorer, pattern in _HEADER_PATTERNS.items()
        if (match := pattern.search(line))
    ]
    ends = [index for index, _, _ in starts[1:]] + [len(lines)]
    for (start, scorer, match), end in zip(starts, ends, strict=False):
        body = [line for _, line in lines[start + 1 : end]]
        rows: dict[str, Counts | PercentageRow]
        if scorer in (CONLLEVAL, OPENNLP):
            gold, predicted, correct = map(int, match.groups())
            micro: Counts | None = Counts.from_totals(correct, gold, predicted)
            rows = dict(
                _parse_conlleval_rows(body, labels) if scorer == CONLLEVAL else _parse_opennlp_rows(body, labels)
            )
        else:
            parsed_rows = _parse_stanford_rows(body, labels) if scorer == STANFORD else _parse_java_rows(body, scorer)
            _, micro = parsed_rows.pop() if parsed_rows else ("", None)
            rows = dict(parsed_rows)
        yield LoggedReport(scorer, lines[start][0], micro, rows)


def _split_messages(line: str) -> Iterator[str]:
    """Yield `line` as plain text or, if it is a structured record, the lines of each string and then the remainder."""
    if not _STRUCTURED_LINE.search(line):
        yield _DECORATION.sub("", line).replace("\N{ARABIC DECIMAL SEPARATOR}", ".")
        return
    for literal in _STRING_LITERAL.findall(line):
        for part in json.loads(literal, strict=False).split("\n"):
            yield from _split_messages(part)  # one log collector may wrap the records of another
    yield from _split_messages(_STRING_LITERAL.sub("", line).replace('"', ""))


def _matches_totals(rows: Collection[Counts | PercentageRow], micro: Counts) -> bool:
    counts = [row for row in rows if isinstance(row, Counts)]
    return (
        sum_counts(counts) == micro
        if len(counts) == len(rows)
        else sum(row.predicted for row in rows) == micro.predicted
    )


def _parse_java_rows(lines: Sequence[str], scorer: str) -> list[tuple[str, Counts]]:
    """Return the rows up to and including the micro row. The totals above the table are wrong after a merge."""
    count_names = ("correct", "missed", "incorrect") if scorer == JAVA else ("correct", "incorrect", "missed", "total")
    width = 4 + len(count_names)
    rows: list[tuple[str, Counts]] = []
    for line in lines:
        cells = [cell.strip() for cell in line.rstrip().split("|")[-width - 1 : -1]]
        if len(cells) < width:
            continue
        label, _, _, _, *texts = cells
        if label == "macro" and set(texts) == {"-"}:
            return rows
        if all(map(_JAVA_COUNT.fullmatch, texts)):
            counts = {name: int(re.sub(r"\D", "", text)) for name, text in zip(count_names, texts, strict=True)}
            rows.append((label, Counts(counts["correct"], counts["incorrect"], counts["missed"])))
    return rows if rows and rows[-1][0] == "micro" else []


def _parse_stanford_rows(lines: Sequence[str], labels: Collection[str]) -> list[tuple[str, Counts]]:
    """Return the rows up to and including the totals row."""
    rows = []
    for line in lines:
        if match := _STANFORD_ROW.search(line):
            label = _extract_label(line[: match.start()], labels)
            rows.append((label, Counts(*map(int, match.groups()))))
            if label == "Totals":
                return rows
    return []


def _parse_opennlp_rows(lines: Sequence[str], labels: Collection[str]) -> Iterator[tuple[str, Counts]]:
    for line in lines:
        if match := _OPENNLP_ROW.search(line):
            gold, correct, incorrect = map(int, match.groups())
            yield _extract_label(line[: match.start()], labels), Counts(correct, incorrect, gold - correct)


def _parse_conlleval_rows(lines: Sequence[str], labels: Collection[str]) -> Iterator[tuple[str, PercentageRow]]:
    for line in lines:
        if match := _CONLLEVAL_ROW.search(line):
            precision, recall, predicted = match.groups()
            yield _extract_label(line[: match.start()], labels), PercentageRow(precision, recall, int(predicted))


def _extract_label(prefix: str, labels: Collection[str]) -> str:
    """Return the label at the end of `prefix`, which may start with a logger's own prefix."""
    if not prefix or prefix[-1].isspace():
        return UNTYPED
    words = prefix.split()[-10:]
    suffixes = (" ".join(words[start:]) for start in range(len(words)))
    return next((suffix for suffix in suffixes if suffix in labels), words[-1])
