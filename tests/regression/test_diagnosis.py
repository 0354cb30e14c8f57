"""What `check` says about a scorer: its rules, its failures by topic, and a minimal example of each."""

import re
import sys
from xml.etree import ElementTree

import pytest
from helpers import DATA, format_columns, write_file
from seqeval.metrics import f1_score
from seqeval.scheme import IOB2

from conll_eval import InputError, check, score

# A port that shares no code with the package. It knows B, I and O, and takes no flags.
PORT = """
import sys
if sys.argv[1:] and {rejects_flags}:
    sys.exit("usage: port < FILE")
rows = [line.split()[-2:] or ["O", "O"] for line in sys.stdin] + [["O", "O"]]
def find_entities(side):
    entities, label, start = set(), None, 0
    for index, tag in enumerate(row[side] for row in rows):
        if tag[0] != "I" or tag[2:] != label:
            entities |= {{(label, start, index)}} if label else set()
            label, start = tag[2:] if tag[0] in "{opening_prefixes}" else None, index
    return entities
gold, predicted = find_entities(0), find_entities(1)
print("my port")
sides = gold, predicted, gold & predicted
print("processed 1 tokens with %d phrases; found: %d phrases; correct: %d." % tuple(map(len, sides)))
for label in {{entity[0] for entity in predicted}}:
    total, found, correct = (sum(entity[0] == label for entity in side) for side in sides)
    precision, recall = 100 * correct / found, 100 * correct / (total or 1)
    print(f"{{{row_name}}}: precision: {{precision:.1f}}%; recall: {{recall:.1f}}%; FB1: 0.0 {{found}}")
"""
CASES = ["--cases", "ill-formed-bio", "--cases", "ner-iob?", "--cases", "sample-[lr]a*"]


def write_port(opening_prefixes="BI", rejects_flags=True, row_name="label"):
    path = write_file("port.py", PORT.format(**locals()))
    return f"'{sys.executable}' -IS '{path.resolve()}'"


def test_counts_only_passes_a_port_with_other_text(cli):
    result = cli("check", "--scorer", write_port(), "--counts-only", *CASES)
    assert result.status == 0
    assert result.out.startswith("The scorer behaves like rules=lenient and rules=perl")
    assert "skipped  sample-latex: the scorer rejects -l\nskipped  sample-raw: the scorer rejects -r\n" in result.out
    assert result.out.endswith("5 cases: 3 matched, 0 known miscounts, 2 skipped, 0 failed\n")


def test_ignored_flags_are_skipped(cli):
    result = cli("check", "--scorer", write_port(rejects_flags=False), "--counts-only", *CASES)
    assert (result.status, "sample-raw: the scorer ignores -r" in result.out) == (0, True)


def test_text_differences_are_shown_once(cli):
    result = cli("check", "--scorer", write_port(), *CASES)
    assert (result.status, result.out.count("+my port")) == (1, 1)
    assert re.search("In 3 cases the text differs .* --counts-only ignores that", result.out)


def test_port_that_drops_an_opening_i_is_diagnosed_briefly(cli):
    result = cli("check", "--scorer", write_port("B"), "--counts-only")
    lines = result.out.splitlines()
    assert (result.status, "behaves like rules=strict" in lines[0], len(lines) < 30) == (1, True, True)
    assert lines[4].startswith("FAIL  an entity that opens with I-: ")


def test_counts_under_another_label_fail(cli):
    result = cli("check", "--scorer", write_port(row_name="label.lower()"), "--counts-only", "--cases", "ner-iob2")
    assert (result.status, "for the label" in result.out) == (1, True)


@pytest.mark.parametrize("program", ["print(1)", "exit(3)"])
def test_scorer_without_counts_never_passes(cli, program):
    result = cli(
        "check", "--scorer", f"'{sys.executable}' -IS -c 'from sys import *; {program}'", "--counts-only", *CASES
    )
    assert (result.status, "0 matched" in result.out, "behaves like" in result.out) == (1, True, False)


def test_selection_must_leave_a_case_to_check(cli):
    assert cli("check", "--cases", "nre-*").has_error('no case matches "nre-*"', "ner-iob1")
    assert cli("check", "--scorer", write_port(), "--cases", "*-latex").has_error("every case was skipped")
    assert [verdict.case for verdict in check(cases="*iobes")] == [
        "miscounted/ill-formed-iobes",
        "miscounted/ner-iobes",
    ]
    with pytest.raises(InputError, match="no case matches"):
        check(cases=["sample", "nothing"])


def test_counts_only_applies_to_our_own_command():
    write_file("cases/a.conll", (DATA / "conlleval" / "sample.conll").read_bytes())
    write_file("cases/a.out", "a banner\n" + (DATA / "conlleval" / "sample.out").read_text())
    assert [check("cases", counts_only=flag).passed for flag in (False, True)] == [False, True]


@pytest.mark.parametrize("rules", ["lenient", "strict", "java", "perl"])
def test_each_rule_set_is_recognized(rules):
    verdicts = check(scorer=lambda *sides: score(*sides, rules=rules).micro, cases=["ner-iob?", "ner-iobes", "sample"])
    assert (verdicts.rules, f"behaves like rules={rules}:" in verdicts.diagnosis[0]) == ((rules,), True)


@pytest.mark.filterwarnings("ignore")
def test_strict_seqeval_is_recognized_by_its_f1():
    verdicts = check(scorer=lambda *sides: f1_score(*sides, mode="strict", scheme=IOB2), cases=["ill-*", "sample"])
    assert verdicts.rules == ("strict",)


def count_without_boundaries(gold, predicted):
    return score([sum(gold, [])], [sum(predicted, [])]).micro


def count_without_misc(gold, predicted):
    return score(gold, predicted, rename={"MISC": "O"}).micro


def count_with_division(gold, predicted):
    counts = score(gold, predicted).micro
    return counts if counts.correct / counts.gold >= 0 else None


@pytest.mark.parametrize(
    ("scorer", "case", "topic", "sentence_lengths"),
    [
        (count_without_boundaries, "ill-formed-bio", "an entity on each side of a sentence boundary", [1, 1]),
        (lambda *sides: score(*sides, rules="java").micro, "chunking-four-columns", "a label that changes at I-", [2]),
        (count_without_misc, "nothing-in-gold", "well-formed IOB2", [1]),
        (count_with_division, "nothing-in-gold", "no gold entity", [1]),
    ],
)
def test_failure_is_shrunk_to_a_minimal_example(scorer, case, topic, sentence_lengths):
    (verdict,) = check(scorer=scorer, cases=case)
    example = verdict.example
    assert (verdict.topic, list(map(len, example.gold))) == (topic, sentence_lengths)
    assert example.difference in verdict.detail
    path = write_file("cases/example.conll", example.text)
    write_file("cases/example.out", score(example.gold, example.predicted).render("conlleval"))
    assert check(path, scorer=scorer)[0].detail.startswith(example.difference)


def test_shrinking_calls_the_scorer_a_limited_number_of_times():
    sizes = []

    def count_at_most_100(gold, predicted):
        sizes.append(len(gold))
        return min(sum(map(len, gold)), 100), 0, 0

    sentences = [["B-A"]] * 150
    write_file("cases/large.conll", format_columns(sentences, sentences))
    write_file("cases/large.out", score(sentences, sentences).render("conlleval"))
    (verdict,) = check("cases", scorer=count_at_most_100)
    assert len(sizes) <= 202
    assert verdict.example.difference.startswith("expected 101 correct")


def test_junit_has_a_test_for_each_case(cli):
    result = cli("check", "--scorer", write_port("B"), "--counts-only", "--format", "junit", *CASES)
    suite = ElementTree.fromstring(result.out).find("testsuite")
    outcomes = {case.get("name"): [child.tag for child in case] for case in suite.iter("testcase")}
    assert (outcomes["ill-formed-bio"], outcomes["sample-raw"]) == (["failure"], ["skipped"])
    assert (result.status, suite.get("tests"), suite.get("skipped")) == (1, "5", "2")
    assert int(suite.get("failures")) == len(suite.findall("testcase/failure"))
    assert "behaves like rules=strict" in result.err
