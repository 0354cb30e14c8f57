"""The selection of confidence thresholds."""

import csv
import io

import numpy as np
import pytest
from helpers import DATA, get_micro_counts, write_file
from hypothesis import given, settings
from hypothesis import strategies as st

from conll_eval import Counts, InputError, score_spans, thresholds
from conll_eval.core.settings import MATCHES

EXAMPLE = [DATA / "example" / "spans-run.jsonl", "--gold", DATA / "example" / "spans-gold.jsonl"]
TEXT = "ab c ab d-e c ab"
OFFSETS = {"gold_offsets": "characters", "predicted_offsets": "characters"}


def select_thresholds(outcomes, missed_count=0, **options):
    """Return the result for predictions that are (confidence, is correct) pairs, each in its own document."""
    gold = [[(0, 1, "A")] * is_correct for _, is_correct in outcomes] + [[(0, 1, "A")]] * missed_count
    predicted = [[(0, 1, "A", confidence)] for confidence, _ in outcomes] + [[]] * missed_count
    return thresholds(gold=gold, predicted=predicted, **options)


SPANS = st.tuples(
    st.sampled_from([0, 1, 3, 5, 8, 10]), st.sampled_from([11, 13, 16, 1, 2, 2, 4]), st.sampled_from("AB")
)
SPANS = SPANS.map(lambda row: [row[0], row[1] if row[1] > row[0] else row[0] + 1, row[2]])
CONFIDENCES = st.sampled_from([0.2, 0.5, 0.50001, 0.9]) | st.floats(-2, 2)
DOCUMENTS = st.tuples(st.lists(SPANS, max_size=4), st.lists(st.tuples(SPANS, CONFIDENCES), min_size=1, max_size=5))


@pytest.mark.parametrize("match", MATCHES)
@settings(max_examples=settings().max_examples // 5)
@given(st.lists(DOCUMENTS, min_size=1, max_size=2))
def test_each_point_equals_the_score_at_its_printed_threshold(match, documents):
    gold = [{"text": TEXT, "spans": spans} for spans, _ in documents]
    predicted = [{"text": TEXT, "spans": [[*span, value] for span, value in spans]} for _, spans in documents]
    result = thresholds(gold=gold, predicted=predicted, match=match, **OFFSETS)
    for label, curve in [*result.curves.items(), (None, result.micro_curve)]:
        for threshold, counts in curve:
            printed = float(curve.format_threshold(threshold))
            scores = score_spans(gold, predicted, match=match, min_confidence=printed, **OFFSETS)
            assert counts == (scores.labels[label] if label else scores.micro)
    confidences = {value for _, spans in documents for _, value in spans}
    all_scores = [score_spans(gold, predicted, match=match, min_confidence=value, **OFFSETS) for value in confidences]
    assert result.micro.counts.f1 == max(scores.f1 for scores in all_scores)


def test_overlap_is_matched_again_without_the_exact_prediction():
    result = thresholds(gold=[[(0, 4, "A")]], predicted=[[(0, 4, "A", 0.3), (1, 2, "A", 0.8)]], match="partial")
    assert list(result.micro_curve) == [(0.8, Counts(0.5, 0.5, 0.5)), (0.3, Counts(1, 1, 0))]


def test_equal_confidences_are_kept_together():
    result = select_thresholds([(0.9, True), (0.5, True), (0.5, False), (0.5, False), (0.5, False)], missed_count=1)
    assert list(result.micro_curve) == [(0.9, Counts(1, 0, 2)), (0.5, Counts(2, 3, 1))]
    assert result.micro.threshold == 0.9


@pytest.mark.parametrize(("min_precision", "expected"), [(75, 0.6), (75.1, None), (50, 0.6), (0, 0.6)])
def test_min_precision_selects_the_highest_recall(min_precision, expected):
    outcomes = [(0.9, False), (0.8, True), (0.7, True), (0.6, True), (0.5, False)]
    result = select_thresholds(outcomes, min_precision=min_precision).to_dict()
    assert result["micro"]["threshold"] == result["labels"]["A"]["threshold"] == expected


@pytest.mark.parametrize(
    ("lower", "threshold", "expected"),
    [(0.1, 0.98769, "0.987"), (0.98761, 0.98769, "0.98769"), (0.28, 0.29, "0.290"), (-3.0, -0.1234, "-0.124")],
)
def test_printed_threshold_is_short(lower, threshold, expected):
    assert f"A={expected}\n" in select_thresholds([(np.float64(threshold), True), (lower, False)]).render()


def test_printed_threshold_does_not_undercut_min_confidence():
    assert "A=0.98769\n" in select_thresholds([(0.98769, True), (0.9876, False)], min_confidence=0.98765).render()


def test_reliability_bins():
    result = select_thresholds([(1.0, True), (0.92, False), (0.31, True), (0.31, False), (0.4, False), (0.0, False)])
    assert result.micro_curve.compute_reliability() == [(0, 0, 1), pytest.approx((0.34, 1 / 3, 3)), (0.96, 0.5, 2)]
    assert select_thresholds([(93.0, True)]).micro_curve.compute_reliability() == []


def test_label_without_predictions_has_no_threshold():
    result = thresholds(gold=[[(0, 1, "A"), (1, 2, "B")]], predicted=[[(0, 1, "A", 0.5)]])
    assert result.labels["B"] == (None, Counts(0, 0, 1))
    assert "<svg" in result.render("html")


def test_command_has_every_format(cli):
    result = cli("thresholds", *EXAMPLE, "--format", "json").json
    assert (result["micro"]["threshold"], get_micro_counts(result)) == (0.812, [8, 0, 3])
    rows = csv.DictReader(io.StringIO(cli("thresholds", *EXAMPLE, "--format", "csv").out))
    assert [row["threshold"] for row in rows] == ["0.902", "0.812", "0.584", "0.812"]
    for format in ("table", "json", "markdown", "latex", "html"):
        assert "optimistic on the data that chose it" in cli("thresholds", *EXAMPLE, "--format", format).out


def test_invalid_input(cli):
    assert cli("thresholds", write_file("a.txt", "a B-A B-A\n")).has_error("a.txt:1", "has no confidence")
    assert cli("thresholds", *EXAMPLE, "--min-precision", "0.9").has_error("--min-precision 90")
    assert cli("thresholds", *EXAMPLE, "--min-precision", "nan").has_error("between 0 and 100")
    with pytest.raises(InputError, match="2,000 entities overlap"):
        thresholds(gold=[[(0, 9, "A")]], predicted=[[(0, end, "A", 0.5) for end in range(1, 2002)]], match="overlap")


def test_real_pipeline(cli, real_data):
    directory = real_data / "pipeline"
    arguments = [directory / "bert-base-NER.jsonl", "--gold", directory / "gold.iob2", "--labels", "PER,LOC,ORG"]
    result = cli("thresholds", *arguments, "--format", "json").json
    scores = cli("score", *arguments, "--min-confidence", result["micro"].pop("threshold"), "--format", "json").json
    assert result["micro"] == scores["micro"]
