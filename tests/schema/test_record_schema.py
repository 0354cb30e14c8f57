"""A key that first occurs after the sample is never ignored in favor of a copy of the gold."""

import json

import pytest
from helpers import get_label_counts, write_json_lines

from conll_eval import InputError, gate, mistakes, score_spans

TEXT = "Ada met Ada"
SPANS = [[0, 3, "PER"]]
RECORD_COUNT = 330


def get_outcome(*arguments, **options):
    try:
        return get_label_counts(score_spans(*arguments, **options))
    except InputError:
        return "rejected"


# The fields of every record, those of the one record with a prediction, and the expected outcome with `allow_missing`.
LATE_PREDICTIONS = {
    "tags": ({"ner_tags": ["B-PER", "O", "O"]}, {"pred": ["O", "O", "B-PER"]}, {"PER": [0, 1, RECORD_COUNT]}),
    "spans": ({"spans": SPANS}, {"predicted": [[8, 11, "PER"]]}, {"PER": [0, 1, RECORD_COUNT]}),
    "null": ({"spans": SPANS, "pred": None}, {"pred": [[8, 11, "PER"]]}, {"PER": [0, 1, RECORD_COUNT]}),
    "unnamed spans": ({"spans": SPANS}, {"bert": [[8, 11, "PER"]]}, "rejected"),
    "markup": ({"spans": SPANS, "output": TEXT}, {"output": "Ada met <PER>Ada</PER>"}, "rejected"),
    "column names": ({"spans": SPANS}, {"response": '{"LOC": ["Ada"]}'}, "rejected"),
}


@pytest.mark.parametrize(("common", "late", "expected"), LATE_PREDICTIONS.values(), ids=LATE_PREDICTIONS)
@pytest.mark.parametrize("index", [0, 99, 100, 201, RECORD_COUNT - 1])
def test_index_of_first_prediction_has_no_effect(common, late, expected, index):
    records = [{"id": number, "text": TEXT, **common} for number in range(RECORD_COUNT)]
    records[index] |= late
    gold = [{"id": number, "text": TEXT, "spans": SPANS} for number in range(RECORD_COUNT)]
    assert get_outcome(gold, records, allow_missing=True) == expected


@pytest.mark.parametrize("options", [[], ["--predicted-column", "pred"]])
def test_late_predictions_are_read_from_stdin(cli, options):
    records = [{"gold": SPANS}] * 150 + [{"gold": SPANS, "pred": SPANS}] * 50
    data = "".join(json.dumps(record) + "\n" for record in records)
    result = cli("score", "-", "--allow-missing", "--format", "json", *options, stdin=data)
    assert get_label_counts(result.json) == {"PER": [50, 0, 150]}


def test_late_predictions_are_read_by_every_report():
    path = write_json_lines("run.jsonl", [{"gold": SPANS}] * 150 + [{"gold": SPANS, "pred": SPANS}] * 50)
    assert len(mistakes(path, allow_missing=True)) == 150
    assert gate(path, allow_missing=True, min_f1=41).failures == ["micro F1 is 40.00, under the 41 required"]


def test_frequent_markup_under_unknown_key_is_a_candidate():
    unannotated, annotated = ({"text": TEXT, "spans": SPANS, "llm": text} for text in (TEXT, "<LOC>Ada</LOC> met Ada"))
    records = [annotated] + [unannotated] * 299 + [annotated] * 30
    assert get_outcome([{"text": TEXT, "spans": SPANS}] * RECORD_COUNT, records) == "rejected"
