"""Inputs of extreme shapes give correct results in linear space. The benchmark measures their time."""

import json

import numpy as np
import pytest
from helpers import write_file

from conll_eval import compare, convert, explain, mistakes
from conll_eval.analysis import count_tables


@pytest.mark.parametrize("min_sparsity_ratio", [0, 10**9])
def test_sparse_and_dense_tables_have_equal_sums(monkeypatch, min_sparsity_ratio):
    monkeypatch.setattr(count_tables, "_MIN_SPARSITY_RATIO", min_sparsity_ratio)
    table = count_tables.CountTable.from_frequencies({(): 1, ((0, 2), (3, 1)): 10, ((3, 0.5),): 100}, width=5)
    assert table.sum_items().tolist() == [[20, 0, 0, 60, 0]]
    assert table.sum_rows(np.ones((2, 3), dtype=int)).tolist() == [[2, 0, 0, 1.5, 0]] * 2


def test_macro_f1_with_thousands_of_labels():
    gold = [[f"B-L{number}"] for number in range(5000)]
    result = compare({"all": gold, "most": gold[:4000] + [["O"]] * 1000}, gold=gold, metric="macro", resamples=199)
    (pair,) = result.pairs
    assert (pair.difference, pair.p) == (pytest.approx(0.2), 1 / 200)
    assert pair.interval == pytest.approx((0.19, 0.21), abs=0.005)


def test_confusion_matrix_json_has_one_line_per_row(cli):
    rows = "".join(f"c{number:03},c{number // 2 * 2:03}\n" for number in range(300))
    result = cli("classify", write_file("run.csv", "gold,pred\n" + rows), "--format", "json")
    assert result.json["matrix"] == [[int(column == row // 2 * 2) for column in range(300)] for row in range(300)]
    assert len(result.out) < 2 * 300**2 + 500 * 300


@pytest.mark.parametrize("format", ["table", "json", "html"])
def test_long_overlapping_spans_are_truncated_in_reports(format):
    record = {
        "text": "x" * 100_000,
        "gold": [[start, start + 50_000, "A"] for start in range(100)],
        "predicted": [[start, start + 60_000, "A"] for start in range(100)],
    }
    result = mistakes(write_file("run.jsonl", json.dumps(record)))
    assert (len(result), len(result.render(format)) < 100 * 2500) == (100, True)


def test_one_very_long_entity():
    path = write_file("run.txt", "w B-A B-A\n" + "w I-A I-A\n" * 60_000 + "w I-A E-A\n")
    result = explain(path)
    assert {name: scores.micro.correct for name, scores in result.rules.items()} == {
        "lenient": 1,
        "strict": 1,
        "java": 0,
        "perl": 1,
    }
    assert [(difference.line, difference.rules) for difference in result.differences] == [(60_002, "java")]


def test_multiline_cell_is_converted():
    cell = '"x' + "\n" * 100_000 + '"'
    path = write_file("run.csv", f"token,tag\na,O\n{cell},B-A\nb,B-A\n")
    assert convert(path, "IOBES") == f"token,tag\na,O\n{cell},S-A\nb,S-A\n".encode()
