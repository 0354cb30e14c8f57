"""The result of `check`: a verdict for each case, and a short report that groups them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Final, Literal

from attrs import frozen

from conll_eval.core.settings import Rules
from conll_eval.errors import format_count
from conll_eval.regression.shrinking import Counterexample
from conll_eval.reports.elements import Lines, ReportElement, Table
from conll_eval.reports.junit import JUnitCase, JUnitResult

type Status = Literal["match", "miscount", "skipped", "fail"]

MATCH: Final = "match"
MISCOUNT: Final = "miscount"
SKIPPED: Final = "skipped"
FAIL: Final = "fail"
TEXT_TOPIC = "the report's text"  # begins the topic of a failure whose counts are right

_STATUS_NAMES: dict[str, str] = {FAIL: "FAIL", MATCH: "match", MISCOUNT: "known miscount", SKIPPED: "skipped"}
_MAX_LISTED_CASE_COUNT = 3  # in a group of failures
_MAX_DIFF_LINE_COUNT = 6
_MAX_EXAMPLE_LENGTH = 12  # tokens


@frozen
class Verdict:
    """The outcome of one case.

    Attributes:
        case: Its name.
        status: `match`, `miscount` (a known miscount of the script, which passes), `skipped` or `fail`.
        detail: The explanation, with any diff.
        topic: For a failure, what the scorer gets wrong, as in "an entity that opens with I-".
        example: For wrong counts or an error, a minimal input that reproduces the failure.
    """

    case: str
    status: Status
    detail: str = ""
    topic: str = ""
    example: Counterexample | None = None

    @property
    def passed(self) -> bool:
        """Whether the status is not `fail`."""
        return self.status != FAIL

    def to_dict(self) -> dict[str, Any]:
        """Return the attributes. Only a failure has `topic` and `example`."""
        failure = {} if self.passed else {"topic": self.topic, "example": self.example and self.example._asdict()}
        return {"case": self.case, "status": self.status, "detail": self.detail, **failure}


class Verdicts(JUnitResult, list[Verdict]):
    """The result of `check`: a list with the `Verdict` of each case.

    Attributes:
        diagnosis: The sentences with which the report opens.
        rules: The rules that the diagnosis names.
    """

    command = "check"
    diagnosis: Sequence[str] = ()
    rules: Sequence[Rules] = ()

    def __init__(
        self, verdicts: Iterable[Verdict] = (), diagnosis: Sequence[str] = (), rules: Sequence[Rules] = ()
    ) -> None:
        super().__init__(verdicts)
        self.diagnosis, self.rules = diagnosis, rules

    @property
    def passed(self) -> bool:
        """Whether no case has failed."""
        return all(verdict.passed for verdict in self)

    def to_dict(self) -> dict[str, Any]:
        """Return whether all cases passed, the diagnosis, and each verdict."""
        cases = [verdict.to_dict() for verdict in self]
        return {"passed": self.passed, "diagnosis": list(self.diagnosis), "rules": list(self.rules), "cases": cases}

    def describe_verdict(self) -> list[str]:
        """Return the diagnosis and the number of cases with each status."""
        return [*self.diagnosis, self._format_summary()]

    def build_elements(self) -> list[ReportElement]:
        """Return the diagnosis, the verdicts that have details, and a summary line."""
        if self.passed or len(self) == 1:
            details = [line for verdict in self if verdict.detail for line in _format_verdict(verdict)]
        else:
            details = [*self._format_failures(), *self._format_passes()]
        return [*([Lines(self.diagnosis)] if self.diagnosis else []), Lines([*details, self._format_summary()])]

    def build_data_table(self) -> Table:
        """Return a row for each case."""
        return Table(["case", "status"], [[verdict.case, verdict.status] for verdict in self], text_column_count=2)

    def build_junit_cases(self) -> list[JUnitCase]:
        """Return a test for each case."""
        return [
            JUnitCase(verdict.case, _JUNIT_OUTCOMES.get(verdict.status, "system-out"), verdict.detail)
            for verdict in self
        ]

    def _format_summary(self) -> str:
        counts = Counter(verdict.status for verdict in self)
        miscounts = format_count(counts[MISCOUNT], "known miscount")
        skipped = f", {counts[SKIPPED]} skipped" if counts[SKIPPED] else ""
        return (
            f"{format_count(len(self), 'case')}: {counts[MATCH]} matched, {miscounts}{skipped}, {counts[FAIL]} failed"
        )

    def _format_failures(self) -> Iterator[str]:
        """Yield each topic's cases, with a typical example or diff. A failure with no topic is shown in full."""
        max_line_count = _MAX_DIFF_LINE_COUNT
        for topic, verdicts in _group_failures(self).items():
            if not topic:
                yield from (line for verdict in verdicts for line in _format_verdict(verdict))
            elif topic.startswith(TEXT_TOPIC):
                yield from _format_text_failures(topic, verdicts, max_line_count)
                max_line_count = 2  # a later group often repeats the changes of the first
            else:
                yield _format_heading(topic, [verdict.case for verdict in verdicts])
                if examples := [verdict.example for verdict in verdicts if verdict.example]:
                    yield from format_example(_select_example(examples))
                elif verdicts[0].detail != topic:
                    yield f"  in {verdicts[0].case}, {verdicts[0].detail}"

    def _format_passes(self) -> Iterator[str]:
        """Yield a line for the known miscounts, and one for the skipped cases."""
        for status, reason in ((MISCOUNT, "it gave the script's answer"), (SKIPPED, "unsupported flags or input")):
            if names := [verdict.case for verdict in self if verdict.status == status]:
                yield f"{_STATUS_NAMES[status]}  {reason}: {', '.join(names)}"


_JUNIT_OUTCOMES: dict[str, Literal["failure", "skipped"]] = {FAIL: "failure", SKIPPED: "skipped"}


def _group_failures(verdicts: Iterable[Verdict]) -> dict[str, list[Verdict]]:
    """Return the failures by topic: the largest group first, and those whose counts are right last."""
    groups: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        if not verdict.passed:
            groups.setdefault(verdict.topic, []).append(verdict)
    return dict(sorted(groups.items(), key=lambda item: (item[0].startswith(TEXT_TOPIC), -len(item[1]))))


def _select_example(examples: Sequence[Counterexample]) -> Counterexample:
    """Return the shortest of `examples`, and of those the one that most cases share."""
    frequencies = Counter(example.text for example in examples)
    return min(examples, key=lambda example: (sum(map(len, example.gold)), -frequencies[example.text]))


def format_example(example: Counterexample) -> list[str]:
    """Return the lines that show the tags of `example`, with | between sentences, and both results."""

    def format_side(sentences: list[list[str]]) -> str:
        tags = " | ".join(map(" ".join, sentences)).split(" ")
        return " ".join(tags[:_MAX_EXAMPLE_LENGTH]) + (" ..." if len(tags) > _MAX_EXAMPLE_LENGTH else "")

    if not example.gold:
        return [f"  {example.difference}"]
    return [
        f"  gold: {format_side(example.gold)}   predicted: {format_side(example.predicted)}",
        f"  {example.difference}",
    ]


def _format_verdict(verdict: Verdict) -> list[str]:
    return f"{_STATUS_NAMES[verdict.status]}  {verdict.case}: {verdict.detail}".split("\n")


def _format_text_failures(topic: str, verdicts: list[Verdict], max_line_count: int) -> list[str]:
    """Return the cases, and the changed lines of the first. That is one with the most common number of them."""
    changes = {
        verdict.case: [line for line in verdict.detail.split("\n")[3:] if line.startswith(("+", "-"))]
        for verdict in verdicts
    }
    frequencies = Counter(map(len, changes.values()))
    cases = sorted(changes, key=lambda case: -frequencies[len(changes[case])])
    lines = changes[cases[0]]
    if len(lines) > max_line_count:  # keep both versions of the first changed line
        lines = [line for sign in "-+" for line in [line for line in lines if line[0] == sign][: max_line_count // 2]]
    return [_format_heading(topic, cases), *(f"  {line}" for line in lines)]


def _format_heading(topic: str, cases: Sequence[str]) -> str:
    omitted_count = len(cases) - _MAX_LISTED_CASE_COUNT
    names = ", ".join(cases[:_MAX_LISTED_CASE_COUNT])
    return f"FAIL  {topic}: {names}" + (f" and {omitted_count} more" if omitted_count > 0 else "")
