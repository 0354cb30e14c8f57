"""ROUGE's tokenizers and options."""

import random
import shutil
import unicodedata
from itertools import groupby

import pytest
from helpers import DATA, write_file

from conll_eval import InputError, compare, track
from conll_eval.text import NLPEvaluator, corpus_rouge, rouge
from conll_eval.text.tokenizers import get_tokenizer
from conll_eval.tracking.history import read_history


def test_default_tokenizer_drops_punctuation():
    perfect = {"rouge_1": 1, "rouge_2": 1, "rouge_l": 1}
    assert NLPEvaluator.rouge_scores("The cat sat.", "The cat sat") == perfect
    assert corpus_rouge(["The cat sat."], ["The cat sat"]) == perfect
    assert rouge("The cat sat.", "The cat sat", "unicode")["rouge_1"].f1 == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("L’été, «Zoe\u0308»—x_y!", "l été zoë x y"),
        ("Привет, МИР!", "привет мир"),
        ("नमस्ते दुनिया। १२", "नमस्ते दुनिया १२"),
        ("مَرْحَبًا، عالم؟", "مَرْحَبًا عالم"),
        ("안녕, 세상아!", "안녕 세상아"),
        ("我有iPhone12，二〇年。", "我 有 iphone12 二 〇 年"),
        ("「コーヒー」を", "コ ー ヒ ー を"),
        ("น้ำ", "น ้ ำ"),
        ("I ❤\ufe0f it", "i it"),
    ],
)
def test_words_tokenizer_handles_any_script(text, words):
    assert get_tokenizer("words", True)(text) == words.split()


def test_words_tokenizer_keeps_letters_marks_and_digits():
    text = "".join(map(chr, random.Random(1).choices(range(0xE00), k=5000)))
    runs = groupby(unicodedata.normalize("NFC", text.lower()), lambda char: unicodedata.category(char)[0] in "LMN")
    assert get_tokenizer("words", True)(text) == ["".join(run) for is_word, run in runs if is_word]


@pytest.mark.parametrize("tokenize", ["words", "ascii"])
@pytest.mark.parametrize("stem", [False, True])
def test_lowercasing_can_be_disabled(tokenize, stem):
    assert rouge("Cats sleep.", "cats sleep", tokenize, lowercase=False, stem=stem)["rouge_1"].f1 == 1 / 2


def test_text_longer_than_one_block():
    words = [f"w{number}" for number in range(10_000)]
    reference, rotated = " ".join(words), " ".join(words[3000:]) + "\n" + " ".join(words[:3000])
    f1_scores = NLPEvaluator.rouge_scores(reference, rotated, metrics=["rouge_1", "rouge_2", "rouge_l", "rouge_lsum"])
    assert f1_scores == pytest.approx({"rouge_1": 1, "rouge_2": 9998 / 9999, "rouge_l": 0.7, "rouge_lsum": 1})


@pytest.mark.parametrize("metrics", [["rougeLsum"], "bleu", []])
def test_unknown_metric_is_rejected(metrics):
    with pytest.raises(InputError, match="rouge_lsum"):
        rouge("a", "a", metrics=metrics)


def test_command_applies_rouge_options(cli):
    command = [
        "text",
        write_file("h.txt", "The cats sat down"),
        "--reference",
        write_file("r.txt", "The cat sat down."),
    ]

    def run_command(*flags):
        return cli(*command, *flags, "--format", "json")

    default, stemmed, unicode = (
        run_command().json,
        run_command("--stem").json,
        run_command("--rouge-tokenize", "unicode").json,
    )
    assert [scores["rouge_1"] for scores in (default, stemmed, unicode)] == [3 / 4, 1, 2 / 4]
    assert default["bleu"] == stemmed["bleu"] == unicode["bleu"] > 0
    assert (default["settings"]["rouge_tokenize"], stemmed["settings"]["rouge_stem"]) == ("words", True)
    assert "rouge_lsum" not in default
    assert "equals ROUGE-L" in run_command("--metric", "rouge_lsum").err
    assert "BLEU used the tokenizer ascii" in run_command("--tokenize", "ascii").err
    assert run_command("--tokenize", "ascii", "--metric", "rouge").err == ""


def test_runs_with_different_tokenizers_or_stemming_are_incomparable():
    shutil.copytree(DATA / "history-v1", "runs")
    (stored,) = (run.system for run in read_history("runs") if run.system.name == "text")

    def track_system(**options):
        inputs = {"gold": ["a b c d e"], "predicted": ["a b c d f"]}
        return track(**inputs, name="new", history="runs", replace=True, task="text", **options).system

    assert (
        track_system(rouge_tokenize="unicode").comparison_key[1:] == stored.comparison_key[1:]
    )  # all but the gold's fingerprint
    assert track_system().comparison_key[1:] != stored.comparison_key[1:]
    option_sets = [{}, {"tokenize": "unicode"}, {"tokenize": "ascii"}, {"stem": True}]
    assert len({str(track_system(metric="rouge_1", **options).comparison_key) for options in option_sets}) == len(
        option_sets
    )


def test_compare_supports_stemming_and_lsum():
    systems = {"swapped": ["dogs ran\ncats sat"] * 6, "half": ["cat sat\nbirds flew"] * 6}
    result = compare(systems, gold=["cat sat\ndog ran"] * 6, task="text", metric="rouge_lsum", stem=True, resamples=9)
    assert ([system.score for system in result.systems], result.title) == ([1, 1 / 2], "ROUGE-Lsum")
