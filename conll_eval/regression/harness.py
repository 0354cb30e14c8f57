"""The golden-file harness, which checks a scorer against the reports of conlleval.pl."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from pathlib import Path

from conll_eval.compat.conlleval import Outcome
from conll_eval.core.counts import LabelCounts
from conll_eval.core.settings import normalize_names
from conll_eval.errors import InputError, format_count
from conll_eval.io.output import StrPath, write_file
from conll_eval.regression.diagnosis import diagnose_rules
from conll_eval.regression.features import describe_features
from conll_eval.regression.golden_cases import (
    Case,
    find_cases,
    get_builtin_directory,
    get_label_counts,
    read_text,
)
from conll_eval.regression.logs import read_report
from conll_eval.regression.scorers import (
    ROUNDING_ERROR,
    TIMEOUT_ERROR,
    Answer,
    AnyScorer,
    CheckedScorer,
    CommandScorer,
    FunctionScorer,
)
from conll_eval.regression.shrinking import Shrinker
from conll_eval.regression.verdicts import (
    FAIL,
    MATCH,
    MISCOUNT,
    SKIPPED,
    TEXT_TOPIC,
    Verdict,
    Verdicts,
    format_example,
)

# The numbers of a report that are not entity counts, by the word before them.
_FIELD_NAMES = {
    "processed": "the number of tokens",
    "accuracy:": "the token accuracy",
    "precision:": "a precision",
    "recall:": "a recall",
    "FB1:": "an F1",
}
_MISCOUNT_CAUSE = "the script merges adjacent entities"
_SCRIPT_ANSWER_DETAIL = f"it gave the script's answer, and {_MISCOUNT_CAUSE}"
_CORRECT_ANSWER_DETAIL = f"it gave the correct answer, where {_MISCOUNT_CAUSE}"


def check(
    directory: StrPath | None = None,
    *,
    scorer: AnyScorer | None = None,
    conlleval: StrPath | None = None,
    record: bool = False,
    replace: bool = False,
    counts_only: bool = False,
    cases: str | Iterable[str] | None = None,
) -> Verdicts:
    """Compare a scorer with conlleval.pl on each NAME.conll.

    Args:
        directory: Contains the cases, at any depth. Each has a report NAME.out and optional arguments in NAME.args.
            It may also be a single file. By default the built-in cases are used.
        scorer: By default our `conlleval`. Otherwise a command that prints such a report for its standard input,
            or a `function(gold, predicted)` of sentences of tags that returns `(correct, incorrect, missed)` or an
            unrounded F1 from 0 to 1.
        conlleval: The path of conlleval.pl, to compare with the script itself and not with NAME.out.
        record: Whether to write each NAME.out from that script first.
        replace: Whether recording may replace a report that differs.
        counts_only: Whether to compare only the entity counts in a command's report, and not its text.
        cases: Glob patterns, such as "ner-*". Only the cases whose names match one are checked.

    Returns:
        A verdict for each case, and a diagnosis. A case whose flags the command rejects is skipped.

    Raises:
        InputError: If there is no case that the scorer supports, a report is missing or would be overwritten, the
            script prints no report, or the command cannot be run.
    """
    if record and (conlleval is None or directory is None):
        message = "recording requires conlleval.pl and a directory of your own cases"
        raise InputError(message, "Pass the directory and, for the script", conlleval="conlleval.pl")
    root = get_builtin_directory() if directory is None else Path(directory)
    reports = _get_reports(find_cases(root, normalize_names(cases)), conlleval)
    if record:
        _record_reports(reports, replace)
    if scorer is None:
        return Verdicts(_check_builtin(case, report, counts_only) for case, report in reports.items())
    verdicts = _check_scorer(
        FunctionScorer(scorer) if callable(scorer) else CommandScorer(scorer), reports, counts_only
    )
    if all(verdict.status == SKIPPED for verdict in verdicts):
        message = f"every case was skipped: {verdicts[0].detail}"
        raise InputError(message, "Add or select a case without arguments", location=str(root))
    return verdicts


def assert_golden(
    directory: StrPath | None = None,
    *,
    scorer: AnyScorer | None = None,
    conlleval: StrPath | None = None,
    counts_only: bool = False,
    cases: str | Iterable[str] | None = None,
) -> None:
    """Run `check` as an assertion for pytest.

    Args:
        directory: Contains the cases, at any depth. By default the built-in cases are used.
        scorer: A function or a command, as for `check`. By default our `conlleval`.
        conlleval: The path of conlleval.pl, to compare with the script itself.
        counts_only, cases: As for `check`.

    Raises:
        AssertionError: If a case fails. The message is the report of `check`.
        InputError: If there is no case, a report is missing, or the script prints no report.
    """
    __tracebackhide__ = True
    verdicts = check(directory, scorer=scorer, conlleval=conlleval, counts_only=counts_only, cases=cases)
    if not verdicts.passed:
        raise AssertionError(repr(verdicts))


def _get_reports(cases: Sequence[Case], script: StrPath | None) -> dict[Case, str]:
    """Return the expected report of each case: from `script` if there is one, and otherwise from NAME.out."""
    if not script:
        return {case: case.read_recorded_report() for case in cases}
    scorer, reports = CommandScorer.from_script(Path(script)), {}
    for case in cases:
        answer = scorer.read_report(case)
        if answer.report is None:
            raise InputError(f"{script}: {answer.error}", location=str(case.path))
        reports[case] = answer.report
    return reports


def _record_reports(reports: Mapping[Case, str], replace: bool) -> None:
    """Write the new and changed `reports`. If one has changed and `replace` is false, raise before any write."""
    changed = [
        case for case, report in reports.items() if case.report_path.exists() and case.read_recorded_report() != report
    ]
    if changed and not replace:
        message = "this report exists and differs from the script's"
        raise InputError(message, "To replace it", location=str(changed[0].report_path), replace=True)
    for case, report in reports.items():
        if case in changed or not case.report_path.exists():
            write_file(case.report_path, [report.encode("utf-8", "surrogateescape")])


def _check_builtin(case: Case, expected: str, counts_only: bool) -> Verdict:
    """Compare the report of our conlleval command with `expected`."""

    def build_failure(message: str, diff: str) -> Verdict:
        return Verdict(case.name, FAIL, f"{message}\nThis case tests {'; '.join(describe_features(case))}.\n{diff}")

    def agrees(outcome: Outcome) -> bool:
        if outcome.text == expected or not counts_only or case.arguments.latex:
            return outcome.text == expected
        rows, micro = read_report(expected, outcome.totals, str(case.report_path))
        return not Answer(value=micro, rows=rows).describe_difference(get_label_counts(outcome))

    actual = case.our_outcome.text
    iob2_path = case.path.with_suffix(".as-iob2.out")
    if iob2_path.exists() and (iob2_text := _remove_accuracy(read_text(iob2_path))) != _remove_accuracy(actual):
        diff = _format_diff(iob2_text, _remove_accuracy(actual), iob2_path.name)
        return build_failure(f"the counts differ from {iob2_path.name}", diff)
    if agrees(case.our_outcome):
        return Verdict(case.name, MATCH)
    if not case.our_outcome.script_differs:
        return build_failure("the reports differ", _format_diff(expected, actual))
    if not agrees(case.perl_outcome):
        diff = _format_diff(expected, case.perl_outcome.text)
        return build_failure("the reports differ, also under perl rules", diff)
    return Verdict(case.name, MISCOUNT, _MISCOUNT_CAUSE)


def _check_scorer(scorer: CheckedScorer, reports: Mapping[Case, str], counts_only: bool) -> Verdicts:
    """Run `scorer` on each case, shrink its failures, and diagnose them."""
    verdicts, answers = {}, {}
    for case, expected in reports.items():
        if reason := scorer.find_skip_reason(case):
            verdicts[case] = Verdict(case.name, SKIPPED, reason)
        else:
            answers[case] = scorer.run(case)
            verdicts[case] = _judge(case, expected, answers[case], counts_only)
    failed_cases = [case for case, verdict in verdicts.items() if not verdict.passed]
    wrong_cases = [case for case in failed_cases if not verdicts[case].topic.startswith(TEXT_TOPIC)]
    shrinker, has_any_counts = Shrinker(scorer), any(answer.has_counts for answer in answers.values())
    is_broken = not has_any_counts and len(answers) > 1  # it fails on any input, so an example would show nothing
    for case in sorted(wrong_cases, key=lambda case: case.path.stat().st_size):
        answer = answers[case]
        may_depend_on_input = not is_broken and answer.error not in ("", TIMEOUT_ERROR, ROUNDING_ERROR)
        if (answer.has_counts or may_depend_on_input) and _is_our_report(case, reports[case]):
            topic, example = shrinker.shrink(case, answer)
            detail = [verdicts[case].detail, f"A minimal example, with {topic}:", *format_example(example)]
            verdicts[case] = Verdict(case.name, FAIL, "\n".join(detail), topic, example)

    rules, sentences = diagnose_rules(answers, any(answers[case].has_counts for case in wrong_cases))
    if wrong_cases:
        fraction = f"{len(wrong_cases):,} of {format_count(len(answers), 'case')}"
        sentences.append(f"The counts are wrong or missing in {fraction}, grouped below by what they test.")
    elif has_any_counts and not rules:
        sentences.append("Each of the scorer's counts is the correct one, or that of conlleval.pl.")
    if text_failure_count := len(failed_cases) - len(wrong_cases):
        sentences.append(
            f"In {format_count(text_failure_count, 'case')} the text differs (- conlleval.pl, + the scorer), but no "
            "printed count does. --counts-only ignores that."
        )
    return Verdicts(verdicts.values(), sentences, rules)


def _judge(case: Case, expected: str, answer: Answer, counts_only: bool) -> Verdict:
    """Compare `answer` with the report `expected` or, on a known miscount, also with the correct report."""
    accepted = [(expected, Verdict(case.name, MATCH))]
    if case.our_outcome.script_differs and _is_our_report(case, expected):
        correct_answer = Verdict(case.name, MATCH, _CORRECT_ANSWER_DETAIL)
        script_answer = Verdict(case.name, MISCOUNT, _SCRIPT_ANSWER_DETAIL)
        if answer.report == case.perl_outcome.text:
            return script_answer
        if _remove_accuracy(answer.report or "") == _remove_accuracy(case.our_outcome.text):
            return correct_answer
        accepted = [(case.our_outcome.text, correct_answer), (case.perl_outcome.text, script_answer)]
    elif answer.report == expected:
        return Verdict(case.name, MATCH)
    if answer.error:
        return Verdict(case.name, FAIL, answer.error, topic=answer.error)
    if case.arguments.latex:
        if counts_only:
            return Verdict(case.name, SKIPPED, "a LaTeX report (-l) has no counts")
        return _build_text_failure(case, "the reports differ", expected, answer)
    differences = [answer.describe_difference(_get_counts(case, report)) for report, _ in accepted]
    if all(differences):
        topic = describe_features(case)[0] if answer.has_counts else differences[0]
        return Verdict(case.name, FAIL, differences[0], topic)
    report, verdict = accepted[differences.index("")]
    if counts_only or answer.report is None:
        return verdict
    return _build_text_failure(case, "the reports differ, although their counts agree", report, answer)


def _is_our_report(case: Case, report: str) -> bool:
    """Return True if we reproduce `report`, and so can compute the expected counts of any part of `case`."""
    return report == case.our_outcome.text or (case.our_outcome.script_differs and report == case.perl_outcome.text)


def _get_counts(case: Case, report: str) -> LabelCounts:
    """Return the counts of `report`. Those of each label are known only if we reproduce it."""
    if _is_our_report(case, report):
        return get_label_counts(case.our_outcome if report == case.our_outcome.text else case.perl_outcome)
    return LabelCounts({}, read_report(report, (), str(case.report_path))[1])


def _build_text_failure(case: Case, message: str, expected: str, answer: Answer) -> Verdict:
    report = answer.report or ""
    diff = _format_diff(expected, report, scorer="the scorer")
    kind = "LaTeX" if case.arguments.latex else _classify_difference(expected, report)
    return Verdict(case.name, FAIL, f"{message}\n{diff}", f"{TEXT_TOPIC} ({kind})")


def _classify_difference(expected: str, actual: str) -> str:
    """Name the first difference between two reports that have equal counts."""
    if expected.split() == actual.split():
        return "spacing"
    if extra_line_count := len(actual.splitlines()) - len(expected.splitlines()):
        return "an extra line" if extra_line_count > 0 else "a missing line"
    equal_pairs = takewhile(lambda pair: pair[0] == pair[1], zip(expected.split(), actual.split(), strict=False))
    last_equal_word = ["", *(word for word, _ in equal_pairs)][-1]
    return _FIELD_NAMES.get(last_equal_word, "wording or order")


def _remove_accuracy(report: str) -> str:
    """Return `report` without its token accuracy, which depends on the scheme."""
    return re.sub(r"(?m)^accuracy: +[\d.]+%; ", "", report)


def _format_diff(expected: str, actual: str, source: str = "conlleval.pl", scorer: str = "conll_eval") -> str:
    return "\n".join(difflib.unified_diff(expected.split("\n"), actual.split("\n")[:1000], source, scorer, lineterm=""))
