"""`check` and `assert_golden`, on the reports recorded from conlleval.pl."""

import shutil

import pytest
from helpers import CLEAN, DATA, write_file

from conll_eval import assert_golden, check

GOLDEN_DIRECTORY = DATA / "conlleval"
SAMPLE_REPORT = (GOLDEN_DIRECTORY / "sample.out").read_text()


def test_check_passes_on_real_output(real_data):
    assert [verdict.status for verdict in check(real_data / "joined")] == ["match"] * 4


def test_check_passes_on_reference_data(cli):
    assert_golden(GOLDEN_DIRECTORY)
    assert cli("check", GOLDEN_DIRECTORY).out.endswith("41 cases: 35 matched, 6 known miscounts, 0 failed\n")


@pytest.mark.parametrize("name", ["sample.out", "miscounted/ner-iobes.out", "miscounted/ner-iobes.as-iob2.out"])
def test_changed_report_fails_with_diff(cli, name):
    shutil.copytree(GOLDEN_DIRECTORY, "cases")
    write_file(f"cases/{name}", (GOLDEN_DIRECTORY / name).read_text().replace("correct: ", "correct: 1"))
    result = cli("check", "cases")
    assert (result.status, "\n-processed" in result.out, "1 failed" in result.out) == (1, True, True)


def test_missing_cases_and_reports_are_rejected(cli):
    assert cli("check", ".").has_error("NAME.conll")
    write_file("deep/one.conll", CLEAN.read_bytes())
    assert cli("check", ".").has_error("one.out", "--record")
    assert cli("check", ".", "--record").has_error("--conlleval")
    own_script = write_file("conlleval", "#!/usr/bin/env python\nfrom conll_eval.cli.conlleval import main\n")
    assert cli("check", ".", "--record", "--conlleval", own_script).has_error("our own")


def test_record_writes_reports_and_requires_replace(cli, conlleval_script):
    case = write_file("one.conll", CLEAN.read_bytes())
    assert cli("check", ".", "--conlleval", conlleval_script).status == 0
    assert not case.with_suffix(".out").exists()
    assert cli("check", ".", "--conlleval", conlleval_script, "--record").status == 0
    assert case.with_suffix(".out").read_text() == SAMPLE_REPORT
    write_file("one.out", "an older report")
    assert cli("check", ".", "--conlleval", conlleval_script, "--record").has_error("one.out", "--replace")
    assert case.with_suffix(".out").read_text() == "an older report"
    assert cli("check", case, "--conlleval", conlleval_script, "--record", "--replace").status == 0
    assert case.with_suffix(".out").read_text() == SAMPLE_REPORT


def test_different_entities_fail_the_check(cli):
    cases = shutil.copytree(GOLDEN_DIRECTORY, "cases")
    write_file("cases/sample.conll", (GOLDEN_DIRECTORY / "sample.conll").read_text().replace(" I-", " B-"))
    assert cli("check", cases).status == 1
    with pytest.raises(AssertionError, match=r"\+processed"):
        assert_golden(cases)
