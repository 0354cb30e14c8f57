import pytest
from helpers import CLEAN, DATA, format_columns, write_file

from conll_eval import gate, score_file

GOLD = "B-A B-A B-A B-A B-B"
OLD = format_columns(GOLD, GOLD)
NEW = format_columns(GOLD, "B-A B-A B-A B-A B-A")  # micro F1 80; A 88.89, B 0


@pytest.fixture(params=["json", "conlleval", "log"])
def baseline(request, cli):
    text = cli("score", write_file("old.txt", OLD), "--format", "json" if request.param == "json" else "conlleval").out
    if request.param == "log":
        text = "".join(f"12:00:01 INFO {line}\r\n" for line in f"test\n{text}again\n{text}done".splitlines())
    return write_file("baseline", text)


@pytest.mark.parametrize(
    ("conditions", "status"),
    [
        ("--max-drop 20", 0),
        ("--max-drop 19.999", 1),
        ("--max-label-drop 100", 0),
        ("--max-label-drop 99", 1),
        ("--min-f1 80", 0),
        ("--min-f1 80.001 --max-drop 50", 1),
        ("", 2),
        ("--max-drop nan", 2),
        ("--max-drop 50 --rules strict", 2),
        ("--max-drop 50 --match overlap", 2),
        ("--max-drop 50 --labels A", 2),
    ],
)
def test_exit_status(cli, baseline, conditions, status):
    assert cli("gate", write_file("new.txt", NEW), "--baseline", baseline, *conditions.split()).status == status


@pytest.mark.parametrize("gold", ["B-A B-A B-A B-A O", "B-A B-A B-A B-B B-B", "B-A B-A B-A B-A B-C"])
def test_baseline_from_another_test_set_is_rejected(cli, baseline, gold):
    assert cli("gate", "-", "--baseline", baseline, "--max-drop", 99, stdin=format_columns(gold, gold)).has_error(
        "another test set"
    )


def test_report_shows_the_changes(cli, baseline):
    arguments = ["gate", write_file("new.txt", NEW), "--baseline", baseline, "--max-drop", "1", "--format"]
    assert "| A | 100.00 | 88.89 | -11.11 |" in cli(*arguments, "markdown").out
    assert "dropped by 20.00 points" in cli(*arguments, "text").out
    assert cli(*arguments, "json").json["labels"]["B"]["difference"] == -1


@pytest.mark.parametrize(
    "name", ["sample", "odd-labels", "untyped", "rounding-1-62-0", "ner-iob1", "nothing-predicted"]
)
def test_file_passes_against_its_own_rounded_report(name):
    case = DATA / "conlleval" / name
    result = gate(case.with_suffix(".conll"), baseline=case.with_suffix(".out"), max_drop=0, max_label_drop=0)
    assert result
    assert result.baseline.labels == result.scores.labels


def test_undefined_score_fails(cli):
    assert cli("gate", "-", "--min-f1", "0", stdin=format_columns("O", "O")).status == 1


@pytest.mark.parametrize("text", ["", "[]", '{"labels": {}}', "F1 0.9", "{" * 9])
def test_invalid_baseline_is_rejected(cli, text):
    assert cli("gate", CLEAN, "--baseline", write_file("old", text), "--max-drop", 1).has_error("old: ")


def test_several_reports_on_one_test_set_are_ambiguous(cli):
    text = "".join((DATA / "conlleval" / name).read_text() for name in ("sample.out", "perfect.out"))
    assert cli("gate", CLEAN, "--baseline", write_file("old", text), "--max-drop", 1).has_error("lines 1, 7")


def test_gate_accepts_scores_and_their_dict():
    old, new = (score_file(write_file("run.txt", text)) for text in (OLD, NEW))
    assert gate(old, baseline=new, max_drop=0)
    assert not gate(new, baseline=old.to_dict(), max_drop=0)


@pytest.mark.parametrize(("ratio", "percentage"), [("0.9", "90"), ("1", "100"), ("0.855", "85.5")])
def test_min_f1_as_a_ratio_is_rejected(cli, ratio, percentage):
    assert cli("gate", CLEAN, "--min-f1", ratio).has_error("in percent", f"--min-f1 {percentage}.")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-8-sig"])
def test_baseline_in_a_powershell_encoding(cli, baseline, encoding):
    baseline.write_bytes(baseline.read_text().replace("\n", "\r\n").encode(encoding))
    assert "dropped by 20.00" in cli("gate", write_file("new.txt", NEW), "--baseline", baseline, "--max-drop", 1).out
