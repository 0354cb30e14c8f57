"""The scorers that the harness checks: a command or a function. Each turns an input into an `Answer`."""

import os
import re
import shlex
import subprocess
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from conll_eval.core.counts import Counts, LabelCounts
from conll_eval.core.tag_parser import UNTYPED
from conll_eval.errors import InputError, quote_value
from conll_eval.regression.conditions import format_counts
from conll_eval.regression.features import describe_features
from conll_eval.regression.golden_cases import ScorerInput, get_label_counts, read_text
from conll_eval.regression.logs import PER_INSTANCE, PercentageRow, find_reports

type ScorerFunction = Callable[[list[list[str]], list[list[str]]], Any]
type AnyScorer = ScorerFunction | str | Sequence[str]

_TIMEOUT = 600  # seconds per input
_PROBE_LINE = b"Ada B-PER B-PER\n"
_MAX_ERROR_LENGTH = 200  # characters
_MAX_F1_TOLERANCE = 1e-7  # covers float32
_MIN_F1_TOLERANCE = 1e-15  # covers float64
_ROUNDED_PROBE_VALUES = [round(2 / 3, digits) for digits in range(1, 8)]

TIMEOUT_ERROR = f"it timed out after {_TIMEOUT} seconds"
ROUNDING_ERROR = (
    "it rounds its F1, which can hide a wrong count. Return the F1 without rounding, or (correct, incorrect, missed)"
)


class Answer(NamedTuple):
    """A scorer's result for one input, or its `error`."""

    error: str = ""
    value: Any = None  # `Counts`, or whatever else a function has returned; None if a report has no counts
    rows: Mapping[str, Counts | PercentageRow] = frozendict()  # of a command's report
    report: str | None = None  # a command's output

    @property
    def has_counts(self) -> bool:
        """Whether the result can be compared with counts."""
        return not self.error and (self.report is None or self.value is not None)

    def describe_difference(self, expected: LabelCounts) -> str:
        """Return how the result differs from `expected`, or "" if it agrees."""
        micro = expected.micro
        if self.error or not self.has_counts:
            return self.error or "its output has no entity counts, as in the first line of conlleval's report"
        if not isinstance(self.value, Counts):
            is_equal = isinstance(self.value, (int, float)) and abs(self.value - micro.f1) <= _compute_tolerance(micro)
            expected_text = f"{format_counts(micro)}, or F1 {micro.f1}"
            return "" if is_equal else f"expected {expected_text}; got {quote_value(self.value)}"
        if self.value != micro:
            return f"expected {format_counts(micro)}; got {format_counts(self.value)}"
        # Scorers name the row of tags with no label in different ways.
        for label, row in self.rows.items() if expected.labels and UNTYPED not in expected.labels else ():
            counts = expected.labels.get(label, Counts())
            if not _matches_row(row, counts):
                return f"for the label {quote_value(label)}, expected {format_counts(counts)}; got {_format_row(row)}"
        return ""


def _compute_tolerance(counts: Counts) -> float:
    """Return half the minimum distance to the F1 of other counts with up to twice as many entities."""
    entity_count = max(counts.gold + counts.predicted, 1)
    return max(min(1 / (4 * entity_count**2), _MAX_F1_TOLERANCE), _MIN_F1_TOLERANCE)


def _matches_row(row: Counts | PercentageRow, counts: Counts) -> bool:
    """Return True if `row` has `counts`, however its percentages are rounded and whatever it prints for 0/0."""
    if isinstance(row, Counts):
        return row == counts
    columns = zip((row.precision, row.recall), row.parse_percentages(), (counts.predicted, counts.gold), strict=True)
    return row.predicted == counts.predicted and all(
        abs(percentage - 100 * counts.correct / total) < 10 ** -len(re.split("[.,]", text)[-1])
        for text, percentage, total in columns
        if total
    )


def _format_row(row: Counts | PercentageRow) -> str:
    if isinstance(row, Counts):
        return format_counts(row)
    return f"{row.predicted:,} predicted, precision {row.precision}%, recall {row.recall}%"


class CommandScorer:
    """A command that takes conlleval's flags, and prints a report for its standard input."""

    def __init__(self, command: str | Sequence[str]) -> None:
        self._probe_answers: dict[tuple[bytes, tuple[str, ...]], Answer] = {}
        is_posix = os.name == "posix"
        try:
            self._argv = shlex.split(command, posix=is_posix) if isinstance(command, str) else list(map(str, command))
        except ValueError, TypeError:
            self._argv = []
        if not self._argv:
            message = f"scorer must be a command, got {quote_value(command)}"
            raise InputError(message, "Use shell quoting, without pipes")

    @staticmethod
    def from_script(script: Path) -> CommandScorer:
        """Return the scorer that runs conlleval.pl at the path `script`."""
        if not script.is_file():
            raise InputError("this script does not exist", "Pass the path of conlleval.pl", location=str(script))
        source = read_text(script)
        if "conll_eval" in source:
            raise InputError(
                "this is our own conlleval command", "Pass the path of the Perl script", location=str(script)
            )
        first_line, _, _ = source.partition("\n")
        is_perl = not first_line.startswith("#!") or "perl" in first_line
        return CommandScorer([*(["perl"] if is_perl else []), str(script.resolve())])

    def run(self, scorer_input: ScorerInput) -> Answer:
        """Return the command's report, with the counts in it."""
        answer = self.read_report(scorer_input)
        if answer.report is None:
            return answer
        reports = find_reports(answer.report, get_label_counts(scorer_input.our_outcome).labels)
        if not reports or reports[0].scorer == PER_INSTANCE:
            return answer
        return answer._replace(value=reports[0].micro, rows=reports[0].rows)

    def read_report(self, scorer_input: ScorerInput) -> Answer:
        """Return the command's report, without parsing it."""
        argv, data = [*self._argv, *scorer_input.argv], b"".join(scorer_input.read_lines())
        try:
            process = subprocess.run(argv, input=data, capture_output=True, timeout=_TIMEOUT, check=False)
        except subprocess.TimeoutExpired:
            return Answer(TIMEOUT_ERROR)
        except OSError as error:
            raise InputError(f"cannot be run: {error.strerror}", "Check the command", location=argv[0]) from None
        if process.returncode or not process.stdout:
            outcome = "failed" if process.stdout else "printed no report"
            cause = _find_error_line(process.stderr.decode(errors="replace"))
            return Answer(f"it {outcome} (status {process.returncode}): {cause}".removesuffix(": "))
        return Answer(report=process.stdout.decode("utf-8", "surrogateescape").replace("\r\n", "\n"))

    def find_skip_reason(self, case: ScorerInput) -> str:
        """Return how the command fails to support the flags of `case`, or "".

        It is run on one valid line with and without them, so that a failure on the data is not blamed on the flags.
        """
        plain = ScorerInput.from_lines([_PROBE_LINE], [])
        if not case.argv or (plain_answer := self._run_probe(plain)).error:
            return ""
        lines = [line for line in case.read_lines() if line.strip()][:1] if case.arguments.delimiter else [_PROBE_LINE]
        probe = ScorerInput.from_lines(lines, case.argv)
        answer, flags = self._run_probe(probe), " ".join(word for word in case.argv if word.startswith("-"))
        if answer.error:
            return f"the scorer rejects {flags}"
        is_ignored = answer == plain_answer and probe.our_outcome.text != plain.our_outcome.text
        return f"the scorer ignores {flags}" if is_ignored else ""

    def _run_probe(self, probe: ScorerInput) -> Answer:
        key = b"".join(probe.read_lines()), tuple(probe.argv)
        if key not in self._probe_answers:
            self._probe_answers[key] = self.read_report(probe)
        return self._probe_answers[key]


def _find_error_line(text: str) -> str:
    """Return the line of standard error that most likely names the cause, as the last one of a traceback does."""
    lines = [line for line in text.splitlines() if line.strip()]
    causes = [line for line in lines if re.match(r"(?i)(?!\s).*(error|exception)", line[:_MAX_ERROR_LENGTH])]
    return [*lines[:1], *causes][-1].strip()[:_MAX_ERROR_LENGTH] if lines else ""


class FunctionScorer:
    """A function of the gold and the predicted sentences."""

    def __init__(self, function: ScorerFunction) -> None:
        self._function = function

    def run(self, scorer_input: ScorerInput) -> Answer:
        """Return the function's result for the tags of `scorer_input`."""
        examples = scorer_input.examples
        gold = [example.gold.get_tag_texts() for example in examples]
        predicted = [example.predicted.get_tag_texts() for example in examples]
        try:
            result = _convert_to_builtin(self._function(gold, predicted))
        except Exception as error:  # an exception fails this case only
            return Answer(f"it raised {type(error).__name__}: {error}".partition("\n")[0][:_MAX_ERROR_LENGTH])
        if isinstance(result, (tuple, list)) and [isinstance(count, Real) for count in result] == [True] * 3:
            return Answer(value=Counts(*result))
        return Answer(ROUNDING_ERROR) if self._is_rounded(result) else Answer(value=result)

    def find_skip_reason(self, case: ScorerInput) -> str:
        """Return why a function cannot score `case`, or "" if it can."""
        arguments = case.arguments
        is_supported = not (arguments.raw or arguments.latex or arguments.outside) and case.examples
        return "" if is_supported else f"only a command supports {describe_features(case)[0]}"

    def _is_rounded(self, result: Any) -> bool:
        """Return True if the function rounds its F1.

        `result` alone cannot show it, because 27,999 correct entities of 28,000 round to 1.0. So after a result with
        few decimals, the function is called on a probe whose F1 is 2/3.
        """
        if not isinstance(result, float) or round(result, 7) != result:
            return False
        try:
            probe_result = self._function([["B-PER", "O", "B-PER"]], [["B-PER", "O", "O"]])
            return _convert_to_builtin(probe_result) in _ROUNDED_PROBE_VALUES
        except Exception:  # the function may accept only the labels of its own cases
            return False


def _convert_to_builtin(result: Any) -> Any:
    return result.tolist() if hasattr(result, "tolist") else result


type CheckedScorer = CommandScorer | FunctionScorer
