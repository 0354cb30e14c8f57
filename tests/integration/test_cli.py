"""Arguments, formats and help of `conll-eval`."""

import json
from importlib.machinery import EXTENSION_SUFFIXES

import pytest
from helpers import CLEAN, DATA, format_columns

from conll_eval import score_file
from conll_eval.cli.main import COMMANDS
from conll_eval.readers import row_scanner
from conll_eval.version import VERSION


def test_json_output_equals_the_library_result(cli):
    assert cli("score", CLEAN, "--format", "json").json == score_file(CLEAN).to_dict()


def test_conlleval_and_java_formats(cli):
    assert cli("score", CLEAN, "--format", "conlleval").out == (DATA / "conlleval" / "sample.out").read_text()
    sample = next(case for case in json.loads((DATA / "java.json").read_text("utf-8")) if case["name"] == "sample")
    assert cli("score", CLEAN, "--format", "java", "--rules", "java").out == sample["java"]["output"]
    assert cli("score", CLEAN, "--format", "java", "--match", "partial").has_error("exact")


def test_caption_cites_the_settings(cli):
    line = cli("score", CLEAN, "--rules", "strict", "--labels", "PER,LOC", "--rename", "ORG=LOC").out.splitlines()[-1]
    assert line.endswith("rules=strict match=exact labels=LOC,PER rename=ORG=LOC")
    assert cli("--version").out.rsplit(maxsplit=1)[0] in line


def test_version_names_the_build_type(cli):
    is_compiled = row_scanner.__file__.endswith(tuple(EXTENSION_SUFFIXES))
    assert cli("--version").out == f"conll-eval {VERSION} ({'compiled' if is_compiled else 'interpreted'})\n"


def test_notes_share_one_line_on_stderr(cli):
    (note,) = cli("score", "-", stdin=format_columns("B-A O", "B-A I-Z")).err.splitlines()
    assert "1 ill-formed" in note
    assert '"Z"' in note


@pytest.mark.parametrize("command", COMMANDS)
def test_help(cli, command):
    assert cli(command, "--help").out.startswith(f"usage: conll-eval {command}")
    assert command in cli("--help").out


@pytest.mark.parametrize("arguments", [[], ["scor"], ["score"], ["score", CLEAN, "--rename", "A"]])
def test_invalid_arguments_print_usage(cli, arguments):
    assert cli(*arguments).has_error("usage")
