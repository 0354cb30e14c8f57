"""Classification metrics against scikit-learn."""

import json
import random

import numpy as np
import pytest
from sklearn import metrics

from conll_eval.classification import ClassificationEvaluator


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(40))
def test_metrics_match_scikit_learn_on_random_labels(seed):
    rng = random.Random(seed)
    names = rng.choice([list("abcdeA"), [0, 1, 2, 10, -1], [False, True]])
    size, wrap = rng.randint(1, 40), rng.choice([list, tuple, np.array, lambda values: list(np.array(values))])
    gold, predicted = (wrap(rng.choices(names, k=size)) for _ in range(2))
    labels = rng.choice([None, [gold[0], *(name for name in rng.sample(names, 2) if name != gold[0])]])
    matrix = ClassificationEvaluator.confusion_matrix(gold, predicted, labels)
    expected = metrics.confusion_matrix(gold, predicted, labels=labels)
    assert (json.loads(json.dumps(matrix))["matrix"], matrix["dimensions"]) == (expected.tolist(), expected.shape)
    for average in ("micro", "macro", "weighted"):
        actual = ClassificationEvaluator.precision_recall_f1(gold, predicted, average, labels)
        expected_scores = metrics.precision_recall_fscore_support(gold, predicted, labels=labels, average=average)
        assert (actual["precision"], actual["recall"], actual["f1"]) == pytest.approx(expected_scores[:3])
    rows = [list(row.values()) for row in actual["per_class"].values()]
    assert np.transpose(rows) == pytest.approx(
        np.array(metrics.precision_recall_fscore_support(gold, predicted, labels=labels, average=None))
    )


@pytest.mark.parametrize(
    "to_column",
    [
        lambda labels: np.array(labels).reshape(-1, 1),
        lambda labels: list(np.array(labels).reshape(-1, 1)),
        lambda labels: [[label] for label in labels],
        lambda labels: [(label,) for label in labels],
    ],
)
@pytest.mark.parametrize("classes", [[0, 1, 2], ["a", "bb", "c"]])
def test_column_vector_matches_scikit_learn(to_column, classes):
    gold, predicted = ([classes[id] for id in ids] for ids in ([0, 1, 2, 2, 1, 0], [0, 2, 2, 1, 1, 0]))
    for sides in ((gold, to_column(predicted)), (to_column(gold), to_column(predicted))):
        assert ClassificationEvaluator.confusion_matrix(*sides) == {
            "matrix": metrics.confusion_matrix(*sides).tolist(),
            "labels": classes,
            "dimensions": (3, 3),
        }
