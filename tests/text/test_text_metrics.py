"""The public text metrics: golden values and argument validation."""

import json

import corpora
import pytest
import sacrebleu
from helpers import DATA, write_file

from conll_eval import InputError
from conll_eval.text import (
    NLPEvaluator,
    bertscores,
    corpus_bleu,
    corpus_rouge,
    rouge,
    sentence_bleu,
)

GOLDEN = json.loads((DATA / "text-metrics.json").read_text("utf-8"))
REFERENCES, HYPOTHESES = ([pair[side] for pair in GOLDEN["pairs"]] for side in ("reference", "hypothesis"))
ROUGE_SCORE_NAMES = {"rouge_1": "rouge1", "rouge_2": "rouge2", "rouge_l": "rougeL"}
DISTILBERT = "distilbert/distilbert-base-uncased"
evaluator = NLPEvaluator()


@pytest.mark.parametrize("pair", GOLDEN["pairs"], ids=lambda pair: pair["id"])
def test_pair_scores_match_golden_values(pair):
    texts, bleu, rouges = (pair["reference"], pair["hypothesis"]), pair["bleu"], pair["rouge"]["lower_whitespace"]
    assert 100 * evaluator.bleu_score(*texts, tokenize="13a", lowercase=False) == pytest.approx(bleu["default"])
    assert 100 * evaluator.bleu_score(*texts, tokenize="none") == pytest.approx(bleu["lower_whitespace"])
    for name, actual in rouge(*texts, tokenize="none").items():
        assert actual._asdict() == pytest.approx(rouges[ROUGE_SCORE_NAMES[name]])
    for name, actual in rouge(*texts, tokenize="ascii").items():
        assert actual._asdict() == pytest.approx(pair["rouge"]["default"][ROUGE_SCORE_NAMES[name]])
    with_unicode = [100 * evaluator.bleu_score(*texts), *evaluator.rouge_scores(*texts, tokenize="unicode").values()]
    recorded = [bleu["lower_whitespace"], *(rouges[name]["f1"] for name in ROUGE_SCORE_NAMES.values())]
    if pair["id"] in ("chinese", "accents-nfc-vs-nfd"):
        assert all(actual > expected for actual, expected in zip(with_unicode, recorded, strict=True))
    else:
        assert with_unicode == pytest.approx(recorded)


def test_corpus_scores_match_golden_values():
    bleu, rouges = GOLDEN["corpus"]["bleu"], GOLDEN["corpus"]["rouge_mean"]["lower_whitespace"]
    assert 100 * corpus_bleu(REFERENCES, HYPOTHESES) == pytest.approx(bleu["default"]["score"])
    assert 100 * corpus_bleu(REFERENCES, HYPOTHESES, "none", True) == pytest.approx(bleu["lower_whitespace"]["score"])
    expected = {name: rouges[key]["f1"] for name, key in ROUGE_SCORE_NAMES.items()}
    assert corpus_rouge(REFERENCES, HYPOTHESES, "none") == pytest.approx(expected)


def test_minimum_and_maximum_bleu_are_exact():
    assert (evaluator.bleu_score("mind the step", "Mind the step"), evaluator.bleu_score("a", "")) == (1, 0)
    assert evaluator.bleu_score("a b c d", "a b d c", n=2) == pytest.approx((1 / 3) ** 0.5)


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("我妹妹每天早上骑自行车。", "Chinese.*tokenize='zh'"),
        ("约翰・史密斯骑自行车。", "Chinese.*tokenize='zh'"),
        ("妹は毎朝自転車で図書館に行く。", "Japanese.*tokenize='char'"),
        ("น้องสาวของฉันขี่จักรยาน", "by character.*tokenize='char'"),
    ],
)
def test_corpus_bleu_rejects_unspaced_text_without_explicit_tokenizer(text, hint):
    with pytest.raises(InputError, match=hint):
        corpus_bleu([text], [text])
    assert (corpus_bleu([text], [text], "char"), corpus_bleu([text], [text], "13a")) == (1, 0)


def test_unknown_tokenizer_error_lists_choices():
    with pytest.raises(InputError, match="words, ascii.*13a.*ja-mecab"):
        rouge("a", "a", "mecab")


@pytest.mark.parametrize(
    ("words", "hypothesis"),
    [
        (["the", "cat", "sat", "on", "the", "mat"], "the cat sat on the mat"),
        (["the", "cat", "sat", "on", "the", "mat"], "cat"),
        (("thank", "you"), "thank you"),
        (list("我喜欢你"), "我喜欢你"),
        (["我", "喜欢", "你"], "我很喜欢你"),
    ],
)
def test_tokenized_reference_is_rejected(words, hypothesis):
    for function in (sentence_bleu, rouge, evaluator.bleu_score, evaluator.rouge_scores, evaluator.bertscore):
        with pytest.raises(InputError, match="one string"):
            function(words, hypothesis)
    for function in (corpus_bleu, corpus_rouge, bertscores):
        with pytest.raises(InputError, match="one string"):
            function([words, ["yes"]], [hypothesis, "yes"])


def test_single_word_references_are_accepted():
    assert sentence_bleu(["yes", "yeah"], "yeah") == 1
    assert sentence_bleu(["我喜欢你", "我爱你"], "我爱你") == 1
    assert rouge({"Paris", "Lutetia"}, "in Paris")["rouge_1"] == (1 / 2, 1, 2 / 3)
    streams = [["Thanks.", "We left at four.", "It is late."], ["Thanks!", "We went at four.", "It got late."]]
    hypotheses = ["Thank you.", "We left at four.", "It is so late."]
    expected = sacrebleu.corpus_bleu(hypotheses, streams).score
    assert 100 * corpus_bleu(zip(*streams, strict=True), hypotheses) == pytest.approx(expected)


def test_none_is_a_missing_reference():
    first, hypotheses = corpora.generate_translations(2, 30)
    second, _ = corpora.generate_translations(2, 30)
    second = [None if index % 2 else text.partition(" ")[2] for index, text in enumerate(second)]
    first[0] = None
    references = list(zip(first, second, strict=True))
    expected = sacrebleu.corpus_bleu(hypotheses, [first, second]).score
    assert 100 * corpus_bleu(references, hypotheses) == pytest.approx(expected)
    assert rouge([None, "a b c"], "a b")["rouge_1"] == (1, 2 / 3, 0.8)
    with pytest.raises(InputError, match="(?s)segment 1.*at least one reference"):
        corpus_bleu(["a", [None, None]], ["a", "b"])


@pytest.mark.parametrize("sides", [(["a"], ["a", "b"]), ([], []), ("ab", "ab"), ([[]], ["a"]), (["a"], [None])])
def test_invalid_segments_are_rejected(sides):
    with pytest.raises(InputError):
        corpus_bleu(*sides)


def test_unknown_model_requires_layer():
    with pytest.raises(InputError, match="layer"):
        evaluator.bertscore("a", "b", "someone/some-model")


@pytest.mark.models
@pytest.mark.parametrize(
    ("model", "key"), [(DISTILBERT, "bertscore"), ("FacebookAI/roberta-base", "bertscore_roberta_base")]
)
def test_bertscore_matches_golden_values(model, key):
    for pair, batched in zip(GOLDEN["pairs"], bertscores(REFERENCES, HYPOTHESES, model), strict=True):
        assert batched._asdict() == pytest.approx(pair[key], abs=1e-4)
        assert evaluator.bertscore(pair["reference"], pair["hypothesis"], model) == pytest.approx(
            pair[key]["f1"], abs=1e-4
        )


@pytest.mark.models
def test_truncation_is_reported(cli):
    with pytest.warns(UserWarning, match="truncated 1 text to the 512 tokens"):
        evaluator.bertscore("word " * 600, "word", DISTILBERT)
    path = write_file("long.txt", "word " * 600)
    result = cli("text", path, "--reference", path, "--metric", "bertscore", "--model", DISTILBERT, "--format", "json")
    assert (result.json["bertscore"], "truncated" in result.err) == (pytest.approx(1), True)
