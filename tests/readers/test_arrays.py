"""Tag ids and logits in lists, arrays and tensors."""

from types import SimpleNamespace

import numpy as np
import pytest
from helpers import get_label_counts

from conll_eval import InputError, score

TAG_NAMES = ["O", "B-A", "I-A"]
GOLD_IDS = [[-100, 1, -100, 2, 0, -100], [-100, 2, 0, 1, -100, -100]]
PREDICTED_IDS = [[1, 1, 0, 2, 0, 1], [0, 2, 1, 0, 2, -100]]
LOGITS = np.eye(3, dtype="float32")[np.maximum(PREDICTED_IDS, 0)]
EXPECTED = {"A": [2, 1, 1]}


@pytest.mark.parametrize(
    "id2label", [TAG_NAMES, dict(enumerate(TAG_NAMES)), {str(i): name for i, name in enumerate(TAG_NAMES)}]
)
@pytest.mark.parametrize("ids", [GOLD_IDS, np.array(GOLD_IDS), np.array(GOLD_IDS, "int8"), list(np.array(GOLD_IDS))])
@pytest.mark.parametrize(
    "output", [PREDICTED_IDS, np.array(PREDICTED_IDS), LOGITS, LOGITS.tolist(), list(map(list, LOGITS))]
)
def test_ids_and_logits(id2label, ids, output):
    scores = score(ids, output, id2label=id2label)
    assert (get_label_counts(scores), scores.tokens, scores.sentences) == (EXPECTED, 6, 2)


def test_torch_tensors():
    torch = pytest.importorskip("torch")
    logits = torch.tensor(LOGITS, requires_grad=True).bfloat16()
    for ids in (torch.tensor(GOLD_IDS), np.array(GOLD_IDS), [list(row) for row in torch.tensor(GOLD_IDS)]):
        assert get_label_counts(score(ids, logits, id2label=TAG_NAMES)) == EXPECTED


@pytest.mark.parametrize("wrap", [list, np.array])
@pytest.mark.parametrize(
    ("output", "message"),
    [
        ([[0, 0, 3]], "predicted sentence 0, position 2"),
        ([[0, 0, -1]], "predicted sentence 0, position 2"),
        ([[0, -100, 0]], "predicted sentence 0, position 1"),
        ([[0, 0.5, 0]], "predicted sentence 0, position 1"),
        ([[0, 0]], "2 tags"),
        ([[[0.0, 1.0]] * 3], "2 logits"),
        ([[[0.0, np.nan, 1.0]] * 3], "position 1: the logits"),
    ],
)
def test_invalid_predictions_are_rejected(wrap, output, message):
    with pytest.raises(InputError, match=message):
        score(wrap([[-100, 0, 1]]), wrap(output), id2label=TAG_NAMES)


@pytest.mark.parametrize("wrap", [np.array, np.ndarray.tolist])
def test_logits_require_zero_based_ids(wrap):
    one_based_names, ids = dict(enumerate(TAG_NAMES, 1)), np.array([[2, 3, 1]])
    assert score(wrap(ids), wrap(ids), id2label=one_based_names).f1 == 1
    with pytest.raises(InputError, match="ids from 0"):
        score(wrap(ids), wrap(np.eye(3)[ids - 1]), id2label=one_based_names)


def test_error_in_later_batch_has_its_location():
    gold = np.zeros((5000, 2), int)
    gold[4500, 1] = 2
    with pytest.raises(InputError, match='gold sentence 4500, position 1: gold sequence "I-A"'):
        score(gold, gold, id2label=TAG_NAMES, rules="strict")


def test_class_label_maps_ids():
    assert score([[1, 0]], [[1, 1]], id2label=SimpleNamespace(names=["O", "B-A"])).precision == 0.5
    with pytest.raises(InputError, match="does not map ids"):
        score([[1, 0]], [[1, 1]], id2label=7)
