"""`compute_metrics` for the Trainer of transformers."""

import numpy as np
import pytest
from helpers import ROOT, execute_code_blocks

from conll_eval import InputError
from conll_eval.huggingface import compute_metrics

TAG_NAMES = ["O", "B-A", "I-A"]
GOLD_IDS = [[-100, 1, -100, 2, 0, -100], [-100, 2, 0, 1, -100, -100]]
PREDICTED_IDS = [[1, 1, 0, 2, 0, 1], [0, 2, 1, 0, 2, -100]]
LOGITS = np.eye(3, dtype="float32")[np.maximum(PREDICTED_IDS, 0)]


def test_compute_metrics_with_and_without_batches():
    compute, ids = compute_metrics(TAG_NAMES), np.array(GOLD_IDS)
    expected = dict.fromkeys(["precision", "recall", "f1", "accuracy", "macro_f1", "f1_A"], 2 / 3)
    assert compute(((LOGITS, np.zeros(2)), ids)) == expected
    for _ in range(2):  # the second evaluation starts from zero counts
        compute((LOGITS[:1], ids[:1]), compute_result=False)
        assert compute((LOGITS[1:], ids[1:]), compute_result=True) == expected
    assert compute(([LOGITS[:1], LOGITS[1:]], [ids[:1], ids[1:]])) == expected
    assert compute((LOGITS[:1], ids[:1]))["f1"] == 1


def test_compute_metrics_returns_each_metric():
    names = [*TAG_NAMES, "B-B"]
    metrics = compute_metrics(names)((np.array([[1, 0, 0, 0, 3, 3, 0]]), np.array([[1, 0, 1, 1, 1, 3, 0]])))
    expected = {"precision": 2 / 3, "recall": 2 / 5, "f1": 1 / 2, "accuracy": 4 / 7, "f1_A": 2 / 5, "f1_B": 2 / 3}
    assert metrics == pytest.approx(expected | {"macro_f1": (2 / 5 + 2 / 3) / 2})


HIDDEN_STATES = (np.zeros((2, 6, 4)),) * 3


@pytest.mark.parametrize(
    ("output", "is_batched"),
    [
        ([LOGITS], False),
        ([np.array(PREDICTED_IDS)], False),
        ([LOGITS, HIDDEN_STATES], False),
        (list(LOGITS), False),
        ([(LOGITS[:1], HIDDEN_STATES), (LOGITS[1:], HIDDEN_STATES)], True),
        ([[np.array(PREDICTED_IDS[:1])], [np.array(PREDICTED_IDS[1:])]], True),
    ],
)
def test_compute_metrics_accepts_each_output_shape(output, is_batched):
    ids = np.array(GOLD_IDS)
    assert compute_metrics(TAG_NAMES)((output, [ids[:1], ids[1:]] if is_batched else ids))["f1"] == 2 / 3


@pytest.mark.parametrize(
    ("id2label", "options", "message"),
    [
        ({0: "LABEL_0", 1: "LABEL_1"}, {}, "real names"),
        ({0: "LABEL_0", 1: "LABEL_1"}, {"scheme": "IO"}, "real names"),
        ({"O": 0, "B-A": 1}, {}, "label2id"),
        (TAG_NAMES, {"rule": "strict"}, 'no option "rule"'),
        (TAG_NAMES, {"rules": "strikt"}, "unknown rules"),
    ],
)
def test_compute_metrics_validates_options_on_creation(id2label, options, message):
    with pytest.raises(InputError, match=message):
        compute_metrics(id2label, **options)


@pytest.mark.models
@pytest.mark.parametrize("is_batched", [False, True])
def test_transformers_trainer(is_batched):
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained("dslim/bert-base-NER")
    model = transformers.AutoModelForTokenClassification.from_pretrained("dslim/bert-base-NER")
    sentences = [
        ("Angela Merkel visited Paris today", "B-PER I-PER O B-LOC O"),
        ("He works for Microsoft in Seattle now", "O O O B-ORG O B-LOC O"),
        ("The cat slept", "O B-PER O"),  # a false negative
    ]
    data = []
    for text, gold in sentences:
        encoded = tokenizer(text.split(), is_split_into_words=True)
        words, ids = encoded.word_ids(), [model.config.label2id[tag] for tag in gold.split()]
        labels = [-100 if word in (None, words[index - 1]) else ids[word] for index, word in enumerate(words)]
        data.append({**encoded, "labels": labels})
    arguments = transformers.TrainingArguments(
        "out", per_device_eval_batch_size=2, batch_eval_metrics=is_batched, report_to=[], dataloader_pin_memory=False
    )
    evaluate = execute_code_blocks(ROOT / "docs" / "library.md")["evaluate"]
    result = evaluate(model, arguments, transformers.DataCollatorForTokenClassification(tokenizer), data)
    assert (result["eval_precision"], result["eval_recall"], result["eval_accuracy"]) == (1, 4 / 5, 14 / 15)
