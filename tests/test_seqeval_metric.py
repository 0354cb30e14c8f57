"""`seqeval.Metric`, and the hints for tags that are not entity tags."""

import pytest
from helpers import DATA, parse_tags

from conll_eval import InputError, score
from conll_eval.seqeval import Metric, compute, f1_score

GOLD, PREDICTED = parse_tags("B-A I-A O | B-B O | B-A"), parse_tags("B-A I-A O | I-B O | O")


def test_batches_accumulate_and_each_epoch_starts_empty():
    metric = Metric()
    metric.add(prediction=PREDICTED[0], reference=GOLD[0])
    metric.add(predictions=PREDICTED[1], references=GOLD[1])
    metric.add_batch(predictions=[], references=[])
    metric.add_batch(predictions=iter(PREDICTED[2:]), references=GOLD[2:])
    result = metric.compute()
    assert (result["overall_recall"], result["overall_accuracy"], result["A"]["number"]) == (2 / 3, 4 / 6, 2)
    assert result == compute(predictions=PREDICTED, references=GOLD)
    result = metric.compute(predictions=PREDICTED, references=GOLD, mode="strict", scheme="IOB2", zero_division=0)
    assert (result["overall_recall"], result["A"]["number"]) == (1 / 3, 2)
    with pytest.raises(InputError, match="no gold"):
        metric.compute()


def test_batch_is_copied_and_added_atomically():
    metric, buffer = Metric(), ["B-A"]
    metric.add(prediction=buffer, reference=["B-A"])
    buffer[0] = "O"
    with pytest.raises(InputError, match="sentence 1"):
        metric.add_batch(predictions=[["O"], ["O"]], references=[["B-A"], []])
    with pytest.raises(InputError):
        metric.add(prediction=["O"])
    assert metric.compute()["overall_f1"] == 1


@pytest.mark.parametrize("tag", ["UNK", "<unk>", "[UNK]", "@@UNKNOWN@@", "pad"])
@pytest.mark.parametrize("first", ["B-A", "O"])
def test_special_prediction_names_ignore(tag, first):
    gold, predicted = [["B-A", "B-A"]], [[first, tag]]
    with pytest.raises(InputError, match="ignore="):
        f1_score(gold, predicted)
    assert f1_score(gold, predicted, ignore=tag, zero_division=0) == (2 / 3 if first == "B-A" else 0)


@pytest.mark.parametrize("tags", ["DT NN VBZ .", ", IN NNP", "X NOUN PUNCT", "ART NN VVFIN"])
def test_parts_of_speech_suggest_classify(tags):
    with pytest.raises(InputError, match="conll-eval classify") as error:
        score(parse_tags(tags), parse_tags(tags))
    assert error.value.options == {}


def test_file_of_parts_of_speech_suggests_classify(cli):
    result = cli("score", DATA / "conlleval" / "raw-pos.conll")
    assert (result.has_error("classify"), "--scheme" in result.err) == (True, False)
