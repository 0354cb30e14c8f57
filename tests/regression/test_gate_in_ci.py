"""The gate's minimums, its baseline updates and its output for CI."""

import gzip
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import DATA, XSS_PAYLOAD, get_micro_counts, write_file

from conll_eval import InputError, gate, score, score_file

OLD, NEW = DATA / "example" / "old.txt", DATA / "example" / "new.txt"  # 11, 5, 6 and 15, 3, 2


@pytest.mark.parametrize(
    ("flag", "limit", "status"),
    [
        ("--min-precision", 68.75, 0),
        ("--min-precision", 68.76, 1),
        ("--min-recall", 64.7, 0),
        ("--min-recall", 64.71, 1),
    ],
)
def test_minimum_is_compared_exactly(cli, flag, limit, status):
    assert cli("gate", OLD, flag, limit).status == status


@pytest.mark.parametrize("flag", ["--min-precision", "--min-recall"])
def test_ratio_is_rejected_as_a_minimum(cli, flag):
    assert cli("gate", OLD, flag, 0.9).has_error(f"{flag} 90")
    assert cli("gate", OLD, flag, "nan").has_error("between 0 and 100")


def test_empty_output_fails_a_minimum_precision():
    result = gate(gold=[["B-A"]], predicted=[["O"]], min_precision=50, zero_division=1)
    assert result.failures == ["micro precision is 0.00, under the 50 required"]


def test_baseline_is_updated_only_if_the_gate_holds(cli):
    baseline = write_file("old.json", score_file(OLD).to_json())
    arguments = ["--baseline", baseline, "--max-drop", 0, "--update-baseline"]
    assert "The baseline was updated." in cli("gate", NEW, *arguments).out
    assert baseline.read_text() == cli("score", NEW, "--format", "json").out
    assert cli("gate", OLD, *arguments).status == 1
    assert get_micro_counts(json.loads(baseline.read_text())) == [15, 3, 2]
    assert [path.name for path in Path().iterdir()] == ["old.json"]


def test_compressed_baseline_stays_compressed():
    baseline = write_file("old.json.gz", gzip.compress(score_file(OLD).to_json().encode()))
    assert gate(NEW, baseline=baseline, max_drop=0, update_baseline=True).updated
    assert get_micro_counts(json.loads(gzip.decompress(baseline.read_bytes()))) == [15, 3, 2]


def test_only_a_file_of_scores_is_updated(cli):
    cli("track", OLD, "--name", "old", "--history", "runs")
    log = write_file("old.log", (DATA / "java-migration" / "old.log").read_bytes())
    for path in (log, *Path("runs").glob("*.json")):
        content = path.read_bytes()
        assert cli("gate", NEW, "--baseline", path, "--max-drop", 0, "--update-baseline").has_error("--format json")
        assert path.read_bytes() == content
    assert cli("gate", NEW, "--min-f1", 50, "--update-baseline").has_error("requires a baseline file")
    with pytest.raises(InputError, match="requires a baseline file"):
        gate(NEW, baseline=score_file(OLD), max_drop=0, update_baseline=True)


def test_junit_has_a_test_for_each_condition(cli):
    baseline = write_file("old.json", score_file(OLD).to_json())
    result = cli("gate", NEW, "--baseline", baseline, "--min-f1", 80, "--max-label-drop", 5, "--format", "junit")
    suite = ElementTree.fromstring(result.out).find("testsuite")
    failures = {case.get("name"): [child.get("message") for child in case] for case in suite.iter("testcase")}
    assert failures == {
        "min_f1": [],
        "max_label_drop LOC": [],
        "max_label_drop ORG": [],
        "max_label_drop PER": ['the F1 of "PER" dropped by 9.09 points, over the 5 allowed'],
    }
    assert (result.status, suite.get("tests"), suite.get("failures")) == (1, "4", "1")


def test_junit_keeps_any_label_as_text():
    gold = [[f"B-{XSS_PAYLOAD}", "B-a\x01\ufffe\udce9b"]]
    result = gate(gold=gold, predicted=[["O", "O"]], baseline=score(gold, gold), unchanged=True)
    names = [case.get("name") for case in ElementTree.fromstring(result.render("junit").encode()).iter("testcase")]
    assert names == [f"unchanged {XSS_PAYLOAD}", r"unchanged a\x01\ufffe\udce9b"]


@pytest.mark.parametrize("format", ["markdown", "junit", "json"])
def test_redirected_report_leaves_the_reason_in_the_log(cli, format):
    assert "micro F1 is 85.71, under the 90 required" in cli("gate", NEW, "--min-f1", 90, "--format", format).err
    assert cli("gate", NEW, "--min-f1", 80, "--format", format).err == ""


@pytest.mark.parametrize("baseline", [0.9, [1], gate(OLD, min_f1=50)], ids=["number", "list", "gate"])
def test_baseline_of_another_type_is_rejected(baseline):
    with pytest.raises(InputError, match="baseline must be"):
        gate(NEW, baseline=baseline, max_drop=0)
