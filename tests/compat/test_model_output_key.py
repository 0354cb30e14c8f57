"""`CoNLLEvaluation.evaluate` never scores the gold against itself."""

from copy import deepcopy

import numpy as np
import pytest

from conll_eval import CoNLLEvaluation, InputError

DATUM = {"words": ["Ada", "left"], "tags": ["B-PER", "O"], "other_layer": ["B-NP", "B-VP"]}


def evaluate_model(model, dataset=(DATUM,)):
    return CoNLLEvaluation("tags").evaluate(model, deepcopy(dataset)).micro_f1()


@pytest.mark.parametrize("copy_datum", [dict, deepcopy])
@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("predicted", ["O", "O"]),
        ("predicted", [0, 0]),
        ("ner", ("B-LOC", "I-LOC")),
        ("result", np.array(["O", "O"])),
        ("output", {"@type": "vs", "seq": [{"s": "O"}, {"s": "O"}]}),
        ("other_layer", ["O", "O"]),
    ],
)
def test_predictions_under_another_key_are_rejected(copy_datum, key, value):
    with pytest.raises(InputError, match=f'"tags".*"{key}"'):
        evaluate_model(lambda datum: {**copy_datum(datum), key: value})


def test_preallocated_predictions_are_rejected():
    def fill_predictions(datum):
        datum["predicted"][:] = ["O", "O"]
        return datum

    with pytest.raises(InputError, match=r'"tags".*"predicted"'):
        evaluate_model(fill_predictions, [DATUM | {"predicted": []}])


def test_another_key_is_rejected_late_in_the_dataset():
    def predict_tags(datum):
        return datum | {"tags" if datum["id"] < 2000 else "predicted": ["O", "O"]}

    with pytest.raises(InputError, match=r'"tags".*"predicted"'):
        evaluate_model(predict_tags, [DATUM | {"id": index} for index in range(2001)])


def write_in_place(datum):
    datum["tags"][:] = ["B-PER", "O"]
    datum["scores"] = [0.9, 0.8]
    return datum


@pytest.mark.parametrize(
    "model",
    [
        lambda datum: datum,
        deepcopy,
        write_in_place,
        lambda datum: datum | {"predicted": ["B-PER", "O"]},
        lambda datum: datum | {"tags": ["B-PER", "O"], "pred_scores": np.ones(2), "lemmas": ["I", "leave"], 1: None},
        lambda datum: datum | {"tags": ["B-PER", "O"], "chunks": ["B-NP", "B-VP"], "pos": ["NNP", "VBD"]},
    ],
)
def test_perfect_model_is_accepted(model):
    assert evaluate_model(model) == 1


def test_model_that_writes_its_output_may_add_other_tags():
    dataset = [DATUM, DATUM | {"tags": ["O", "O"]}]
    assert evaluate_model(lambda datum: datum | {"tags": ["B-PER", "O"], "raw": ["O", "O"]}, dataset) == 2 / 3
