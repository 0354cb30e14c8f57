"""`conll-eval classify`, and the classification task of `compare` and `track`."""

import json

import numpy as np
import pytest
from helpers import get_label_counts, write_file

from conll_eval import compare, dashboard

ROWS = [("cat", "cat"), ("cat", "dog"), ("dog", "dog"), ("dog", "dog")]
EXPECTED = {"cat": [2, 0, 2], "dog": [4, 2, 0]}  # for two copies of ROWS


def format_rows(template, header=""):
    return header + "".join(template.format(n=n, g=g, p=p) + "\n" for n, (g, p) in enumerate(ROWS))


@pytest.mark.parametrize(
    ("name", "text", "arguments"),
    [
        ("a.txt", format_rows("{g} {p}"), []),
        ("a.txt", format_rows("{g} {p} 0.9{n}"), []),
        ("a.tsv", format_rows("#some text {n}\t{g}\t{p}\r", "\ufefftext\ttrue_label\tprediction\r\n") + "\n", []),
        ("a.csv", format_rows('"a; b";{g};{p}', "Results;;\n\ntext;gold;predicted\n"), []),
        ("a.csv", format_rows("{p},{g},0.9", "b,a,c\n"), ["--gold-column", "a", "--predicted-column", "b"]),
        ("a.csv", format_rows("{p},{g},fine", "prediction,label,remarks\n"), []),
        ("a.jsonl", format_rows('{{"label": "{g}", "prediction": "{p}"}}'), []),
        ("a.txt", format_rows("{p}"), ["--gold", "gold.txt"]),
        ("a.csv", format_rows("{n},{p}", "id,label\n"), ["--gold", "gold.txt"]),
    ],
)
def test_supported_file_layouts(cli, name, text, arguments):
    write_file("gold.txt", format_rows("{g}"))
    result = cli("classify", write_file(name, text), *arguments, "--format", "json").json
    assert (result["matrix"], result["labels"], result["accuracy"]) == ([[1, 1], [0, 2]], ["cat", "dog"], 0.75)
    assert result["f1"] == pytest.approx((2 / 3 + 4 / 5) / 2)


@pytest.mark.parametrize(
    ("text", "arguments", "names"),
    [
        (format_rows("{g} {p}", "alpha beta\n"), [], ["a.txt:1", "header"]),
        (format_rows("{g} {p}") + "cat Cat\n", [], ["a.txt:5", "--rename Cat=cat"]),
        ("1 1.0\n0 0.0\n", [], ["--rename"]),
        (format_rows("{g} {p} 0.9{n}"), ["--gold-column", "1", "--predicted-column", "3"], ["a.txt:1", "not a class"]),
        (format_rows("{g} {p}") + "big cat big cat\n", [], ["a.txt:5", "--delimiter"]),
        (format_rows("{g}"), [], ["--gold"]),
        (format_rows("{g} {p}"), ["--labels", "cat,dgo"], ["dgo"]),
        ("0 cat\n", ["--gold", "gold.txt"], ["gold.txt has 4"]),
        (format_rows("1{n} {p}"), ["--gold", "gold.txt"], ["a.txt:1", "order"]),
        ("", [], ["a.txt"]),
        ("gold predicted\n", [], ["no labels"]),
        (format_rows("{g} {p}") + "cat cat.\n", [], ["--rename cat.=cat"]),
    ],
)
def test_invalid_files_are_rejected(cli, text, arguments, names):
    write_file("gold.txt", format_rows("{n} {g}"))
    assert cli("classify", write_file("a.txt", text), *arguments).has_error(*names)


def test_compare_track_and_dashboard_support_classification(cli):
    a, b = write_file("a.txt", format_rows("{g} {p}") * 2), write_file("b.txt", format_rows("{g} {g}") * 2)
    result = cli("compare", a, b, "--task", "classification", "--metric", "macro", "--format", "json").json
    assert [system["score"] for system in result["systems"]] == pytest.approx([(2 / 3 + 4 / 5) / 2, 1])
    assert (result["pairs"][0]["broken"], result["pairs"][0]["p"]) == (2, pytest.approx(0.5, abs=0.02))
    assert compare(np.array([0, 1] * 3), [1] * 6, gold=[1] * 6, task="classification").pairs[0].difference == -0.5
    for path in (a, b):
        assert cli("track", path, "--task", "classification", "--name", path, "--history", "runs").status == 0
    assert get_label_counts(json.loads(next(a.parent.glob("runs/a*")).read_text())["scores"]) == EXPECTED
    dashboard("runs", page := write_file("page.html", ""))
    assert "+25.00" in page.read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "text", "arguments"),
    [
        ("a.csv", format_rows("{n},{p},{g}", ",y_hat,y\n"), []),
        ("a.csv", format_rows("{g},{p},train", "label,output,split\n"), []),
        ("a.csv", format_rows("{g},{p},0.{n}5", "true,pred,pred_prob\n"), []),
        ("a.csv", format_rows("{g},{p}", "0,1\n"), []),
        ("a.txt", format_rows("{n} {p} {g}", "# id predicted gold\n"), []),
        ("a.txt", format_rows("{p} {g}", "predicted gold\n-----\n"), []),
        ("a.json", json.dumps([{"pred": p, "gold": g, "right": p == g} for g, p in ROWS]), []),
        ("a.json", json.dumps([p for _, p in ROWS]), ["--gold", "gold.txt"]),
        ("a.csv", format_rows("{n},{p}", "Nummer,Tier\n"), ["--gold", "gold.txt"]),
        ("a.tsv", format_rows("{g}\t{p}"), ["--gold", "gold.txt"]),
        ("a.csv", format_rows("{p},web", "label,source\n"), ["--gold", "gold.txt"]),
    ],
)
def test_columns_are_inferred(cli, name, text, arguments):
    write_file("gold.txt", format_rows("{g}"))
    assert cli("classify", write_file(name, text), *arguments, "--format", "json").json["matrix"] == [[1, 1], [0, 2]]


@pytest.mark.parametrize(
    ("run", "gold", "names"),
    [
        (format_rows("{p},{g}"), format_rows("{g}"), ["--predicted-column"]),
        (format_rows("{p}", "Tier\n"), format_rows("{g}", "Tier\n"), ["header"]),
        (format_rows("{p},{g}s", "animal,kind\n"), format_rows("{g},{g}s", "animal,kind\n"), ["animal", "kind"]),
        ("id,label\n2,cat\n0,dog\n", "id,label\n0,dog\n1,cat\n", ["run.csv:2", '"2"']),
        ("id,label\n2,dog\n3,dog\n4,cat\n", "id,label\n1,cat\n2,dog\n3,dog\n", ["run.csv:4", '"4"']),
    ],
)
def test_ambiguous_file_pairs_are_rejected(cli, run, gold, names):
    result = cli("classify", write_file("run.csv", run), "--gold", write_file("gold.csv", gold))
    assert result.has_error(*names), result
    assert "--no-token-check" not in result.err


def test_whitespace_only_file_is_rejected(cli):
    assert cli("classify", write_file("a.txt", "\f")).has_error("no labels")


def test_reordered_rows_are_paired_by_id(cli):
    run = write_file("run.csv", "id,label\n2,cat\n0,dog\n1,dog\n")
    gold = write_file("gold.csv", "id,label\n0,dog\n1,cat\n2,cat\n")
    assert cli("classify", run, "--gold", gold, "--format", "json").json["matrix"] == [[1, 1], [0, 1]]
