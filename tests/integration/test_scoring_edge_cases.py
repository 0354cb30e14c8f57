"""Minimal cases for edge conditions that change a score and that larger tests would not detect."""

import json

import numpy as np
import pytest
from helpers import get_label_counts, parse_tags, write_file

from conll_eval import Scorer, Span, compare, mistakes, score, score_file, score_spans, track
from conll_eval.analysis import significance


def test_repeated_overlaps_are_each_counted():
    gold, predicted = parse_tags("B-A I-A"), parse_tags("B-A O")
    scorer = Scorer(match="overlap").add(gold, predicted).add(gold, predicted)
    assert get_label_counts(scorer.merge(Scorer(match="overlap").add(gold, predicted)).scores()) == {"A": [3, 0, 0]}


@pytest.mark.parametrize("match", ["bounds", "overlap", "partial"])
def test_strict_rules_drop_predictions_under_inexact_matching(match):
    scores = score(
        parse_tags("B-A I-A | B-A O | B-A"), parse_tags("I-A I-A | B-A O | B-A"), rules="strict", match=match
    )
    assert get_label_counts(scores) == {"A": [2, 0, 1]}


def test_gold_scheme_applies_if_most_predictions_follow_it():
    assert get_label_counts(score([["B-A"]] * 10, [["B-A"]] * 7 + [["S-A"]] * 3, rules="strict")) == {"A": [7, 0, 3]}


def test_equal_tags_are_missed_if_invalid_in_predicted_scheme():
    inputs = {"gold": [["B-A", "I-A"]] * 5 + [["B-A", "O"]], "predicted": [["B-A", "E-A"]] * 5 + [["B-A", "O"]]}
    result = mistakes(**inputs, rules="strict")
    assert ([mistake.kind for mistake in result], get_label_counts(result.scores)) == (["missed"], {"A": [5, 0, 1]})


@pytest.mark.parametrize(("start", "end", "correct"), [(3, 6, 1), (4, 7, 1), (3, 7, 1), (2, 6, 0), (4, 8, 0)])
def test_whitespace_at_span_boundaries_is_ignored(start, end, correct):
    gold = write_file("gold.txt", "met O\nBo B-A\ntoday O\n")
    run = write_file("run.jsonl", json.dumps({"text": "met Bo today", "spans": [[start, end, "A"]]}))
    assert get_label_counts(score_file(run, gold)) == {"A": [correct, 1 - correct, 1 - correct]}


def test_only_selected_span_labels_are_counted():
    gold = [[Span("A", 0, 1), Span("B", 1, 2), Span("B", 2, 3)]]
    predicted = [[Span("A", 0, 1), Span("A", 1, 2), Span("B", 2, 3)]]
    assert get_label_counts(score_spans(gold, predicted, labels="A")) == {"A": [1, 1, 0]}


def test_floating_point_tie_counts_as_extreme():
    """Of the 8 permutations, swapping no row and swapping all rows give the observed difference, despite rounding."""
    a = np.array([[0.1], [0.2], [0.3]])
    p = significance.p_value(a, np.zeros_like(a), lambda sums: sums[:, 0])
    assert p == pytest.approx(2 / 8, abs=0.02)


def test_label_absent_from_resample_does_not_lower_macro_f1():
    gold = [["B-A"]] * 9 + [["B-B"]]
    perfect, _ = compare({"perfect": gold, "other": [["B-A"]] * 10}, gold=gold, metric="macro").systems
    assert perfect.interval == (1, 1)


def test_gold_defines_document_boundaries():
    gold = write_file("gold.txt", "-DOCSTART- O\n\na B-A\n\nb O\n\n" * 7)
    runs = write_file("new.txt", "a B-A\n\nb O\n\n" * 7), write_file("old.txt", "a O\n\nb O\n\n" * 7)
    assert compare(*runs, gold=gold, unit="document").items == 7
    spans = {"new": [[Span("A", 0, 1)], []] * 7, "old": [[], []] * 7}
    assert compare(spans, gold=gold, unit="document").items == 7


def test_misclassification_is_stored_as_missed_for_true_label():
    run = track(gold=["cat"], predicted=["dog"], task="classification", name="a", history="runs")
    assert run.to_dict()["items"]["rows"] == [{"": [0, 1, 1], "cat": [0, 0, 1], "dog": [0, 1, 0]}]


def test_only_selected_classes_are_resampled():
    gold = ["cat"] * 30 + ["dog"] * 10
    systems = {"new": gold, "old": ["cat"] * 30 + ["bird"] * 10}
    (pair,) = compare(systems, gold=gold, task="classification", labels=["cat"]).pairs
    assert (pair.difference, pair.interval, pair.p) == (0, (0, 0), 1)


def test_accuracy_ignores_label_selection(cli):
    path = write_file("a.csv", "gold,pred\ncat,cat\ndog,dog\ndog,bird\nbird,dog\nbird,bird\n")
    result = cli("classify", path, "--labels", "cat", "--format", "json").json
    assert (result["accuracy"], result["micro"]["f1"]) == (3 / 5, 1)
