"""The golden-file harness, with commands and functions as scorers."""

import re
import sys

import pytest
from helpers import DATA, write_file
from seqeval.metrics import f1_score

from conll_eval import InputError, assert_golden, check, score

JAVA = DATA / "java-migration"

SCORER = """
import re, sys
from conll_eval.compat.conlleval import parse_arguments, run
from conll_eval.io.streams import SpooledInput
data = sys.stdin.buffer.read()
if "{bug}":
    data = re.sub(rb"O O\\n(\\S+ \\S+) I-\\S+", rb"O O\\n\\1 O", data)
outcome = run(parse_arguments(["--rules", "{rules}", *sys.argv[1:]]), SpooledInput("a", [data]))
sys.stdout.buffer.write(outcome.text.encode("utf-8", "surrogateescape"))
"""


def write_scorer_command(rules="lenient", bug=""):
    return f"'{sys.executable}' '{write_file('scorer.py', SCORER.format(rules=rules, bug=bug)).resolve()}'"


@pytest.mark.parametrize(("rules", "answer"), [("lenient", "the correct answer"), ("perl", "the script's answer")])
def test_either_answer_passes_on_a_known_miscount(cli, rules, answer):
    result = cli("check", DATA / "conlleval" / "miscounted", "--scorer", write_scorer_command(rules))
    assert (result.status, result.out.count(answer)) == (0, 6)


def test_command_with_an_injected_bug_fails(cli):
    selection = ["--cases", "sample", "--cases", "perfect"]
    result = cli("check", "--scorer", write_scorer_command(bug="it drops an opening I-"), *selection)
    assert (result.status, "behaves like" in result.out) == (1, False)  # it keeps an I- that opens a sentence
    assert re.findall(r"FAIL  (.*): sample\n.*\n(.*)", result.out) == [
        (
            "an entity that opens with I-",
            "  expected 0 correct, 1 incorrect, 0 missed; got 0 correct, 0 incorrect, 0 missed",
        )
    ]
    assert "2 cases: 1 matched" in result.out


def test_failing_or_missing_command_is_reported(cli):
    case = JAVA / "patched-script"
    assert "status 3" in cli("check", case, "--scorer", f"'{sys.executable}' -c 'exit(3)'").out
    assert cli("check", case, "--scorer", "no-such-scorer").has_error("no-such-scorer")


def compute_counts(gold, predicted, **options):
    micro = score(gold, predicted, **options).micro
    return micro.correct, micro.incorrect, micro.missed


@pytest.mark.filterwarnings("ignore:.* seems not to be NE tag", "ignore:np.append converted:FutureWarning")
def test_function_is_checked_by_its_counts_or_f1():
    assert_golden(scorer=compute_counts)
    verdicts = check(scorer=lambda gold, predicted: f1_score(gold, predicted, zero_division=0))
    statuses = {verdict.case: verdict.status for verdict in verdicts}
    assert "fail" not in statuses.values()
    assert [statuses[name] for name in ("sample-raw", "miscounted/ner-bilou", "miscounted/ner-iobes")] == [
        "skipped",
        "miscount",
        "match",
    ]
    assert "skipped  sample-latex: only a command supports LaTeX output" in str(verdicts)


@pytest.mark.parametrize(
    ("scorer", "message"),
    [
        (lambda *sides: compute_counts(*sides, rules="java"), "a label that changes at I-"),
        (lambda *sides: compute_counts(*([sum(side, [])] for side in sides)), "each side of a sentence boundary"),
        (
            lambda gold, predicted: compute_counts(predicted, gold),
            "expected 0 correct, 1 incorrect, 0 missed; got 0 correct, 0 incorrect, 1|got 0 correct, 1 incorrect, 0",
        ),
        (lambda *sides: 100 * score(*sides).f1, "or F1 1.0; got 100.0"),
        (lambda *sides: 1 / 0, "raised ZeroDivisionError"),
    ],
)
def test_function_with_an_injected_bug_fails(scorer, message):
    with pytest.raises(AssertionError, match=message):
        assert_golden(scorer=scorer)


def test_report_equal_to_ours_is_a_match():
    assert [verdict.status for verdict in check(JAVA / "patched-script")] == ["match"]


def test_builtin_cases_cannot_be_recorded():
    with pytest.raises(InputError, match="of your own"):
        check(conlleval="conlleval.pl", record=True)


def write_case(correct, missed):
    write_file("cases/large.conll", "w B-A B-A\n\n" * correct + "w B-A O\n\n" * missed)
    gold_count = correct + missed
    write_file(
        "cases/large.out",
        f"processed {gold_count} tokens with {gold_count} phrases; found: {correct} phrases; correct: {correct}.\n"
        f"A: precision: 100.00%; recall: {100 * correct / gold_count:.2f}%; FB1: 0.00  {correct}\n",
    )


@pytest.mark.parametrize(("f1", "status"), [(54_000 / 55_000, "match"), (53_998 / 54_999, "fail")])
def test_f1_is_exact_on_a_large_case(f1, status):
    write_case(27_000, 1000)
    assert [verdict.status for verdict in check("cases", scorer=lambda gold, predicted: f1)] == [status]


def test_rounding_does_not_hide_a_wrong_count():
    def compute_rounded_f1(gold, predicted):
        return round(score([*gold, ["O"]], [*predicted, ["B-A" if len(gold) > 1 else "O"]]).f1, 4)

    write_case(28_000, 0)  # 56,000 / 56,001 rounds to 1.0
    with pytest.raises(AssertionError, match="without rounding"):
        assert_golden("cases", scorer=compute_rounded_f1)


def test_file_without_a_report_is_rejected():
    write_case(1, 0)
    write_file("cases/large.out", "")
    with pytest.raises(InputError, match="no conlleval report"):
        check("cases", scorer=lambda gold, predicted: 1.0)
