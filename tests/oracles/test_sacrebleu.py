"""BLEU and its tokenizers against sacrebleu."""

import random
import sys

import pytest
import sacrebleu
from helpers import write_file

from conll_eval import InputError
from conll_eval.errors import MissingExtraError
from conll_eval.text import (
    NLPEvaluator,
    corpus_bleu,
    sentence_bleu,
)
from conll_eval.text.tokenizers import get_tokenizer, load_sacrebleu_tokenizer

evaluator = NLPEvaluator()


@pytest.mark.parametrize("seed", range(40))
def test_bleu_matches_sacrebleu_on_random_text(seed, monkeypatch):
    if seed % 4 == 0:
        monkeypatch.setattr("conll_eval.text.ngrams._MAX_BITMASK_LENGTH", 5)
    rng = random.Random(seed)
    fragments = [*"aab.,-12 \n\t\0'($中É\xa0", "  ", " ", " ", " ", "&amp;", "&quot;", "<skipped>", "-\n"]
    texts = [
        ["".join(rng.choices(fragments, k=rng.randint(0, 60))) for _ in range(12)] for _ in range(rng.randint(2, 4))
    ]
    hypotheses, *reference_streams = texts
    options = {"tokenize": rng.choice(["13a", "13a", "intl", "zh", "none", "char"]), "lowercase": rng.random() < 0.5}
    expected = sacrebleu.corpus_bleu(hypotheses, reference_streams, **options).score
    assert 100 * corpus_bleu(zip(*reference_streams, strict=True), hypotheses, **options) == pytest.approx(expected)
    for hypothesis, *references in zip(*texts, strict=True):
        expected = sacrebleu.sentence_bleu(hypothesis, references, **options).score
        assert 100 * evaluator.bleu_score(references, hypothesis, **options) == pytest.approx(expected)


@pytest.fixture
def uncached_tokenizers(monkeypatch, tmp_path):
    """Clear the tokenizer caches, and make sacrebleu's model downloads fail."""

    def fail_download(*_):
        raise OSError("no network")

    monkeypatch.setattr("sacrebleu.tokenizers.tokenizer_spm.SACREBLEU_DIR", str(tmp_path))
    monkeypatch.setattr("sacrebleu.tokenizers.tokenizer_spm.download_file", fail_download)
    get_tokenizer.cache_clear()
    load_sacrebleu_tokenizer.cache_clear()


@pytest.mark.parametrize("name", sacrebleu.BLEU.TOKENIZERS)
def test_each_tokenizer_matches_sacrebleu(uncached_tokenizers, name):
    references = ["妹は毎朝、自転車で図書館に行く。", "동생은 매일 아침 자전거를 탄다.", "She rides (daily), at 7.30."]
    hypotheses = ["妹は毎晩、自転車で学校に行く。", "동생은 매일 저녁 자전거를 탄다.", "She rides (daily), at 8."]
    if model := sacrebleu.tokenizers.tokenizer_spm.SPM_MODELS.get(name):
        with write_file("models/" + model["url"].rpartition("/")[2], "").open("wb") as stream:
            train = pytest.importorskip("sentencepiece").SentencePieceTrainer.train
            train(sentence_iterator=iter(references), model_writer=stream, vocab_size=60, hard_vocab_limit=False)
    elif name.endswith("mecab"):
        pytest.importorskip("MeCab" if name == "ja-mecab" else "mecab_ko")
    expected = sacrebleu.corpus_bleu(hypotheses, [references], tokenize=name).score
    assert 100 * corpus_bleu(references, hypotheses, name) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "requirement"),
    [("ja-mecab", "sacrebleu[ja]"), ("ko-mecab", "sacrebleu[ko]"), ("flores200", "sentencepiece")],
)
def test_missing_tokenizer_requirement_is_named(cli, uncached_tokenizers, monkeypatch, name, requirement):
    monkeypatch.setattr("sacrebleu.tokenizers.tokenizer_ja_mecab.MeCab", None)
    monkeypatch.setattr("sacrebleu.tokenizers.tokenizer_ko_mecab.MeCab", None)
    monkeypatch.setitem(sys.modules, "sentencepiece", None)
    path = write_file("a.txt", "some text\n")
    assert cli("text", path, "--reference", path, "--tokenize", name).has_error(f'pip install "{requirement}"')
    with pytest.raises(MissingExtraError):
        sentence_bleu("a", "a", tokenize=name)


def test_failed_tokenizer_download_is_reported(uncached_tokenizers):
    pytest.importorskip("sentencepiece")
    with pytest.raises(InputError, match="cannot download"):
        sentence_bleu("a", "a", tokenize="flores101")
