"""ROUGE against rouge-score."""

import random

import pytest
from rouge_score.rouge_scorer import RougeScorer

from conll_eval.text import corpus_rouge, rouge

ROUGE_SCORE_NAMES = {"rouge_1": "rouge1", "rouge_2": "rouge2", "rouge_l": "rougeL", "rouge_lsum": "rougeLsum"}
WORDS = "a an the The cat cats CATS was has runs running run dying skies news generously relational 3.5 1,200 it's x_y"
NON_ASCII_WORDS = "café cafe\u0301s naïve İstanbul \u212a ß мир 北京 ½ \ud83d"
SEPARATORS = [*[" "] * 12, ", ", ". ", "-", "", "\t", "\n", ".\n", "\r\n", "\n\n", "\n...\n", "\x1c", '"', "\0"]


def generate_text(rng, words):
    return "".join(rng.choice(words) + rng.choice(SEPARATORS) for _ in range(rng.choice([0, 1, 5, 20, 60, 60])))


@pytest.fixture(params=["default", "small"])
def _block_size(request, monkeypatch):
    """With small limits, short texts exercise the code for long texts."""
    if request.param != "default":
        monkeypatch.setattr("conll_eval.text.union_lcs._BLOCK_SIZE", 3)
        monkeypatch.setattr("conll_eval.text.ngrams._MAX_BITMASK_LENGTH", 3)


@pytest.mark.usefixtures("_block_size")
@pytest.mark.parametrize("stem", [False, True])
@pytest.mark.parametrize(
    ("tokenize", "vocabulary"), [(None, WORDS), ("ascii", f"{WORDS} {NON_ASCII_WORDS}")], ids=["", "any"]
)
@pytest.mark.parametrize("seed", range(5))
def test_rouge_matches_rouge_score_on_random_text(seed, tokenize, vocabulary, stem):
    rng = random.Random(seed)
    scorer = RougeScorer(list(ROUGE_SCORE_NAMES.values()), use_stemmer=stem)
    options = {"tokenize": tokenize, "stem": stem, "metrics": list(ROUGE_SCORE_NAMES)}
    all_references, hypotheses, expected = [], [], []
    for _ in range(20):
        words = rng.sample(vocabulary.split(), rng.choice([2, 5, 20]))
        hypothesis, *references = (generate_text(rng, words) for _ in range(rng.randint(2, 3)))
        expected_scores = scorer.score_multi(references, hypothesis)
        all_references.append([*references, "no such words"])
        hypotheses.append(hypothesis)
        expected.append(expected_scores)
        actual = rouge(all_references[-1], hypothesis, **options)
        assert actual == {name: pytest.approx(expected_scores[key]) for name, key in ROUGE_SCORE_NAMES.items()}
    means = {name: sum(scores[key].fmeasure for scores in expected) / 20 for name, key in ROUGE_SCORE_NAMES.items()}
    assert corpus_rouge(all_references, hypotheses, **options) == pytest.approx(means)
