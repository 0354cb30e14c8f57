"""The logs of other scorers as baselines."""

import json
import re

import pytest
from helpers import DATA, format_columns, write_file

from conll_eval import gate, score

JAVA = DATA / "java-migration"
OLD, NEW = DATA / "example" / "old.txt", DATA / "example" / "new.txt"

LOGS = {
    "CoNLLEvaluation": (JAVA / "old.log").read_text(),
    "after a merge": (JAVA / "old.log").read_text().replace("Phrases: 17.0", "Phrases: 3.0"),
    "in German": (JAVA / "old.log").read_text().replace(".", ","),
    "Stanford NER": (
        "  Entity\tP\tR\tF1\tTP\tFP\tFN\n  LOC\t0.6000\t0.8571\t0.7059\t6\t4\t1\n"
        "  ORG\t0.0000\t0.0000\t0.0000\t0\t1\t5\n"
        "  PER\t1.0000\t1.0000\t1.0000\t5\t0\t0\n  Totals\t0.6875\t0.6471\t0.6667\t11\t5\t6\n"
    ),
    "OpenNLP": (
        "Evaluated 8 samples with 17 entities; found: 16 entities; correct: 11.\n"
        "  TOTAL: precision:   68.75%;  recall:   64.71%; F1:   66.67%.\n"
        "    PER: precision:  100.00%;  recall:  100.00%; F1:  100.00%. [target:   5; tp:   5; fp:   0]\n"
        "    LOC: precision:   60.00%;  recall:   85.71%; F1:   70.59%. [target:   7; tp:   6; fp:   4]\n"
        "    ORG: precision:    0.00%;  recall:    0.00%; F1:    0.00%. [target:   5; tp:   0; fp:   1]\n"
    ),
    "conlleval": (
        "processed 69 tokens with 17 phrases; found: 16 phrases; correct: 11.\n"
        "  LOC: precision:  60.00%; recall:  85.71%; FB1:  70.59  10\n"
        "  ORG: precision:   0.00%; recall:   0.00%; FB1:   0.00  1\n"
        "  PER: precision: 100.00%; recall: 100.00%; FB1: 100.00  5\n"
    ),
}


@pytest.mark.parametrize("prefix", ["", "[main] INFO edu.Tagger - ", "12:00 | INFO | \x1b[32m"])
@pytest.mark.parametrize("log", LOGS.values(), ids=LOGS)
def test_log_gives_the_baseline_counts(cli, log, prefix):
    write_file("old.log", "".join(f"{prefix}{line}\r\n" for line in f"starting\n{log}done in 3 s".split("\n")))
    assert cli("gate", OLD, "--baseline", "old.log", "--unchanged").status == 0
    result = cli("gate", NEW, "--baseline", "old.log", "--unchanged")
    assert (result.status, "--rules" in result.out) == (1, False)
    assert '"LOC" were 6 correct, 4 incorrect, 1 missed, and are now 6 correct, 2 incorrect, 1 missed' in result.out
    assert cli("gate", NEW, "--baseline", "old.log", "--max-drop", 0).status == 0


@pytest.mark.parametrize("log", LOGS.values(), ids=LOGS)
def test_truncated_report_is_rejected(cli, log):
    truncated_log = re.sub(r"(?m)^.*\bLOC\b.*\n", "", log)
    assert cli("gate", OLD, "--baseline", write_file("old.log", truncated_log), "--unchanged").has_error(
        "old.log:", "truncated"
    )


def test_conflicting_reports_are_rejected_with_line_numbers(cli):
    log = write_file("old.log", LOGS["Stanford NER"] + (JAVA / "macro-tie.java-table").read_text())
    assert cli("gate", OLD, "--baseline", log, "--unchanged").has_error("lines 1, 11")


def test_counts_with_thousands_separators():
    sides = {"gold": [["B-A"]] * 1234, "predicted": [["B-A"]] * 1234}
    assert gate(**sides, baseline=write_file("a", score(**sides).render("java").replace(",", "\xa0")), unchanged=True)


def test_failure_names_the_rules_that_match_the_baseline(cli):
    text = format_columns("B-A E-A O B-B", "B-A E-A O O")
    log = write_file("old.log", cli("score", "-", "--rules", "java", "--format", "java", stdin=text).out)
    result = cli("gate", "-", "--baseline", log, "--unchanged", stdin=text)
    assert (result.status, "--rules java" in result.out, "explain" in result.out) == (1, True, True)
    assert cli("gate", "-", "--baseline", log, "--max-drop", 1, stdin=text).has_error("--rules java", "explain")
    assert cli("gate", "-", "--baseline", log, "--unchanged", "--rules", "java", stdin=text).status == 0
    case = DATA / "conlleval" / "miscounted" / "ner-iobes"
    assert gate(case.with_suffix(".conll"), baseline=case.with_suffix(".out"), unchanged=True).agrees_under == "perl"


def test_unchanged_requires_a_baseline(cli):
    assert cli("gate", OLD, "--unchanged").has_error("--baseline")


def test_real_logs(real_data):
    directory = real_data / "taggers"
    assert gate(directory / "stanford.txt", baseline=directory / "stanford.log", unchanged=True)
    assert gate(
        directory / "opennlp.txt", directory / "opennlp-gold.txt", baseline=directory / "opennlp.log", unchanged=True
    )
    assert not gate(directory / "stanford.txt", baseline=directory / "opennlp.log", unchanged=True)


def encode_message(message):
    return json.dumps({"level": "INFO", "message": message, "logger": "Tagger"})


STRUCTURED_LOGS = {
    "one record": encode_message,
    "escaped as by Gson": lambda log: encode_message(log).replace("=", r"\u003d"),
    "indented": lambda log: json.dumps({"message": log}, indent=2),
    "a record per line": lambda log: "\n".join(map(encode_message, log.splitlines(keepends=True))),
    "wrapped by a collector": lambda log: json.dumps({"log": encode_message(log) + "\n", "stream": "stderr"}),
    "logfmt": lambda log: f"level=info msg={json.dumps(log)}",
    "fields before each line": lambda log: "".join(f'job="ner" {line}\n' for line in log.splitlines()),
}


@pytest.mark.parametrize("encode", STRUCTURED_LOGS.values(), ids=STRUCTURED_LOGS)
@pytest.mark.parametrize("log", LOGS.values(), ids=LOGS)
def test_report_in_a_structured_log(log, encode):
    assert gate(OLD, baseline=write_file("old.log", encode(log) + "\n"), unchanged=True)


@pytest.mark.parametrize("digits", ["٠١٢٣٤٥٦٧٨٩", "۰۱۲۳۴۵۶۷۸۹", "०१२३४५६७८९"])
@pytest.mark.parametrize("name", ["Stanford NER", "CoNLLEvaluation"])
def test_report_with_the_digits_of_another_locale(name, digits):
    log = re.sub(r"(?<!F)\d", lambda digit: digits[int(digit[0])], LOGS[name]).replace(".", "٫").replace("%", "٪\u061c")
    assert gate(OLD, baseline=write_file("old.log", log), unchanged=True)
