"""Precision-recall curves and reliability bins against scikit-learn."""

import random

import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_curve

from conll_eval import thresholds


@pytest.mark.parametrize("seed", range(10))
def test_curves_match_scikit_learn(seed):
    rng = random.Random(seed)
    confidences = [round(rng.random(), rng.choice([2, 9])) * 0.999 + 0.0003 for _ in range(200)]
    rows = [(rng.choice("AB"), rng.random() < confidence, confidence) for confidence in confidences]
    missed = rng.choices("AB", k=30)
    gold = [[(0, 1, label)] * is_correct for label, is_correct, _ in rows] + [[(0, 1, label)] for label in missed]
    predicted = [[(0, 1, label, confidence)] for label, _, confidence in rows] + [[]] * len(missed)
    result = thresholds(gold=gold, predicted=predicted)
    for labels, curve in [*result.curves.items(), ("AB", result.micro_curve)]:
        truths, scores = zip(*(row[1:] for row in rows if row[0] in labels), strict=True)
        # A missed entity is a positive below every threshold, and its own point is dropped.
        missed_count = sum(label in labels for label in missed)
        precisions, recalls, cutoffs = precision_recall_curve(
            [*truths, *[True] * missed_count], [*scores, *[-1] * missed_count]
        )
        points = list(curve)[::-1]
        assert [point.threshold for point in points] == list(cutoffs[1:])
        assert [point.counts.precision for point in points] == pytest.approx(precisions[1:-1])
        assert [point.counts.recall for point in points] == pytest.approx(recalls[1:-1])
        mean_confidences, bin_precisions, _ = zip(*curve.compute_reliability(), strict=True)
        expected_precisions, expected_confidences = calibration_curve(truths, scores, n_bins=10, strategy="uniform")
        assert bin_precisions + mean_confidences == pytest.approx([*expected_precisions, *expected_confidences])
