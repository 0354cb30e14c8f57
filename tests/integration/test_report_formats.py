"""Every result and every command supports every report format."""

import csv
import io
import json
import re

import pytest
from helpers import DATA

from conll_eval import (
    InputError,
    check,
    compare,
    explain,
    gate,
    mistakes,
    score,
    track,
    validate,
)
from conll_eval.classification import ClassScores
from conll_eval.cli.main import COMMANDS
from conll_eval.text.corpus import TextScores
from conll_eval.text.segments import build_segments

UNSAFE_LABEL = "=<b>|a_*&%"

RESULTS = {
    "score": lambda gold, predicted: score(gold, predicted),
    "mistakes": lambda gold, predicted: mistakes(gold=gold, predicted=predicted),
    "explain": lambda gold, predicted: explain(gold=gold, predicted=predicted),
    "validate": lambda gold, predicted: validate(gold=gold, predicted=predicted),
    "gate": lambda gold, predicted: gate(gold=gold, predicted=predicted, baseline=score(gold, gold), max_label_drop=1),
    "compare": lambda gold, predicted: compare({UNSAFE_LABEL: predicted, "b": gold}, gold=gold, resamples=9),
    "track": lambda gold, predicted: track(gold=gold, predicted=predicted, name=UNSAFE_LABEL, history="runs"),
    "check": lambda *_: check(DATA / "conlleval"),
    "classify": lambda *_: ClassScores([UNSAFE_LABEL, "b"], ["b", "b"]),
    "text": lambda *_: TextScores(build_segments(["a b c d"], ["a b c"])),
}


@pytest.mark.parametrize("factory", RESULTS.values(), ids=RESULTS)
def test_every_result_renders_every_format(factory):
    result = factory([[f"B-{UNSAFE_LABEL}", "O"]] * 6, [["O", f"I-{UNSAFE_LABEL}"]] * 6)
    assert json.loads(result.render("json")) == json.loads(json.dumps(result.to_dict()))
    assert repr(result) == str(result) == result.render("table").rstrip("\n")

    markdown = result.render("markdown")
    assert re.search(r"(?m)^\| :-- \|", markdown)
    assert not re.search(r"<b>|[^\\]\*|[^\\]\|a", markdown)

    latex = re.sub(r"(?m)^% .*", "", result.render("latex"))
    assert latex.count(r"\begin{tabular}") == latex.count(r"\end{tabular}") > 0
    assert not re.search(r"<b>|[^\\][_%]", latex)

    header, *rows = csv.reader(io.StringIO(result.render("csv")))
    assert {len(row) for row in rows} == {len(header)}
    assert not any(cell.startswith("=") for row in rows for cell in row)

    html = result._repr_html_()
    assert ("<table>" in html, "<b>" in html) == (True, False)
    with pytest.raises(InputError, match="unknown format"):
        result.render("yaml")


@pytest.mark.parametrize("output_format", ["table", "json", "markdown", "latex", "csv"])
@pytest.mark.parametrize("command", sorted(COMMANDS.keys() - {"convert", "dashboard"}))
def test_every_command_supports_every_format(cli, command, output_format):
    run = DATA / "example" / "new.txt"
    arguments = {
        "gate": [run, "--min-f1", "50"],
        "compare": [run, run, "--resamples", "9"],
        "track": [run, "--name", "v", "--history", "runs"],
        "thresholds": [DATA / "example" / "spans-run.jsonl", "--gold", DATA / "example" / "spans-gold.jsonl"],
        "agree": [DATA / "example" / "annotations.jsonl"],
        "check": [DATA / "conlleval" / "miscounted"],
        "text": [run, "--reference", run, "--metric", "rouge"],
        "classify": [DATA / "example" / "reviews.csv"],
    }
    result = cli(command, *arguments.get(command, [run]), "--format", output_format)
    markers = {"table": "\n", "json": "{\n", "markdown": "| :-- |", "latex": r"\begin{tabular}", "csv": ","}
    assert (result.status, markers[output_format] in result.out) == (0, True)
