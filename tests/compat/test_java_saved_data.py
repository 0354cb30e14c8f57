"""Datasets saved by the Java library, as JSON Lines or SQLite."""

import json
import sqlite3

import pytest
from helpers import DATA, get_label_counts, write_file

from conll_eval import CoNLLEvaluation, score_file

JAVA = DATA / "java-migration"
NEW = DATA / "example" / "new.txt"
NEW_COUNTS = {"LOC": [6, 2, 1], "ORG": [4, 0, 1], "PER": [5, 1, 0]}


@pytest.mark.parametrize("name", ["saved.jsonl", "saved.db"])
def test_saved_data(cli, name):
    assert get_label_counts(score_file(JAVA / name, gold_column="output", predicted_column="stored")) == NEW_COUNTS
    assert get_label_counts(score_file(NEW, JAVA / name, gold_column="output")) == NEW_COUNTS
    assert "[Milan]ORG" in cli("mistakes", JAVA / name, "--gold-column", "output").out
    evaluation = CoNLLEvaluation(outputName="output").evaluate(lambda datum: datum["stored"], JAVA / name)
    assert evaluation.micro_recall() == 15 / 17


def test_saved_data_in_memory(cli):
    data = list(map(json.loads, (JAVA / "saved.jsonl").read_text("utf-8").splitlines()))
    for model in (lambda datum: datum["stored"], lambda datum: {"output": datum["stored"]}):
        assert CoNLLEvaluation("output").evaluate(model, data).micro_precision() == 15 / 18
    reordered = "".join(json.dumps(dict(reversed(datum.items()))) + "\n" for datum in data)
    assert cli("score", write_file("a.jsonl", reordered)).has_error('"output"', '"stored"', "--gold-column")


def test_sequence_item_name_includes_its_prefix():
    datum = {"tags": {"@type": "vs", "seq": [{"p": "B-A", "s": "x"}]}}
    assert CoNLLEvaluation("tags").evaluate(lambda datum: datum, [datum]).f1("A=x") == 1


def test_database_without_a_data_table_is_rejected(cli):
    sqlite3.connect("a.db").execute("CREATE TABLE other (json)").connection.close()
    assert cli("score", "a.db").has_error("a.db", "no table named data")
