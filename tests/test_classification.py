"""Argument validation of `ClassificationEvaluator`."""

import pandas as pd
import pytest

from conll_eval import InputError, score, score_spans
from conll_eval.classification import ClassificationEvaluator
from conll_eval.seqeval import accuracy_score
from conll_eval.text import corpus_rouge


@pytest.mark.parametrize(
    "arguments",
    [
        ([1], [1, 2]),
        ([], []),
        ([1], [1], "binary"),
        ("ab", "ab"),
        ([1], ["1"]),
        ([1], [0.7]),
        ([1], [float("nan")]),
        ([1], [None]),
        ([[1, 0]], [[1, 0]]),
        (["a"], ["a"], "macro", ["b"]),
    ],
)
def test_invalid_arguments_are_rejected(arguments):
    with pytest.raises(InputError):
        ClassificationEvaluator.precision_recall_f1(*arguments)


@pytest.mark.parametrize(
    "function", [ClassificationEvaluator.precision_recall_f1, corpus_rouge, accuracy_score, score, score_spans]
)
def test_dataframe_is_rejected(function):
    with pytest.raises(InputError, match="one of its columns"):
        function(pd.DataFrame({"label": ["O", "B-A"]}), pd.DataFrame({"label": ["B-A", "O"]}))


@pytest.mark.parametrize("predicted", [[[0.2], [0.9]], [[0, 1], [1, 0]], [[0], [1, 0]], [[[0]], [[1]]]])
def test_score_columns_and_wider_rows_are_rejected(predicted):
    with pytest.raises(InputError):
        ClassificationEvaluator.precision_recall_f1([0, 1], predicted)
