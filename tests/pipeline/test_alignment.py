"""Alignment of predicted offsets and rewritten text with the gold text."""

import random
import unicodedata

import corpora
import pytest
from example_sentence import SPANS, TAGS, TEXT, TOKENS
from helpers import get_label_counts, get_micro_counts
from hypothesis import given
from hypothesis import strategies as st

from conll_eval import InputError, Span, mistakes, score_spans


def score_rewritten_entity(gold_text, predicted_text, **options):
    gold = [{"text": f"We saw {gold_text} on the way home", "spans": [[7, 7 + len(gold_text), "X"]]}]
    return get_label_counts(score_spans(gold, [f"We saw <X>{predicted_text}</X> on the way home"], **options))["X"]


@pytest.mark.parametrize(
    ("gold_text", "predicted_text", "expected"),
    [
        ("Slovakia", "Slovenia", [0, 1, 1]),
        ("John Smith", "Jane Roth", [0, 1, 1]),
        ("McDonald", "Mcdonald", [0, 1, 1]),
        ("Zürich", "Zurich", [0, 1, 1]),
        ("Zürich", "Zu\u0308rich", [1, 0, 0]),
        ("New  York", "New York", [1, 0, 0]),
        ("Jones'", "Jones\u2019", [1, 0, 0]),
        ("Rhine\u2013Main", "Rhine-Main", [1, 0, 0]),
        ("\ufb01nance", "finance", [1, 0, 0]),
    ],
)
def test_correct_entity_requires_the_gold_text(gold_text, predicted_text, expected):
    assert score_rewritten_entity(gold_text, predicted_text) == expected


@given(st.text("abc", min_size=1, max_size=8), st.text("abc", min_size=1, max_size=8))
def test_entity_with_different_letters_is_incorrect(gold_text, predicted_text):
    assert score_rewritten_entity(f"Q{gold_text}z", f"Q{predicted_text}z")[0] == (gold_text == predicted_text)


def test_respelled_text_is_compared_by_position_without_token_check():
    assert score_rewritten_entity("Zürich", "Zurich", token_check=False) == [1, 0, 0]


def test_mistakes_show_the_predicted_text():
    result = mistakes(
        gold=[{"text": "We flew to Slovakia", "spans": [[11, 19, "LOC"]]}], predicted=["We flew to <LOC>Slovenia</LOC>"]
    )
    assert [mistake.predicted.text for mistake in result if mistake.predicted] == ["Slovenia"]


def test_unicode_normalization_may_differ_between_sides():
    decomposed = unicodedata.normalize("NFD", "<PER>José</PER> vio <LOC>한국</LOC>")
    scores = score_spans([["B-PER", "O", "B-LOC"]], [decomposed], tokens=[["José", "vio", "한국"]])
    assert (get_micro_counts(scores), scores.irregular) == ([2, 0, 0], {})
    assert get_micro_counts(score_spans([["B-PER", "O"]], ["<PER>Jose</PER> vino"], tokens=[["José", "vino"]])) == [
        0,
        1,
        1,
    ]


def test_offsets_without_text_are_validated_against_gold_text():
    gold = [{"text": TEXT, "spans": SPANS}]
    assert get_micro_counts(score_spans(gold, [[{"start": 15, "end": 23, "label": "LOC", "text": "New York"}]])) == [
        1,
        0,
        1,
    ]
    with pytest.raises(InputError, match='of "ew York."'):
        score_spans(gold, [[{"start": 16, "end": 24, "label": "LOC", "text": "New York"}]])
    with pytest.raises(InputError, match="past the 24 characters"):
        score_spans(gold, [[Span("LOC", 15, 25)]])


def test_character_span_is_not_rounded_to_token_boundaries():
    assert get_micro_counts(
        score_spans([TAGS], [[Span("LOC", 15, 22)]], texts=[TEXT], tokens=[TOKENS], offsets="characters")
    ) == [
        0,
        1,
        2,
    ]


@pytest.mark.parametrize("vocabulary_size", [30, 100_000])
@pytest.mark.parametrize("seed", range(3))
def test_long_text_with_100_edits(seed, vocabulary_size):
    """Words between the entities are inserted, deleted and replaced, and one paragraph is inserted."""
    rng, stream = random.Random(seed), corpora.generate_words(seed)
    choices = [next(stream) for _ in range(vocabulary_size)]
    words = rng.choices(choices, k=16_000)
    markup = [f"<A>{word}</A>" if index % 10 == 5 else word for index, word in enumerate(words)]
    response = list(markup)
    for index in rng.sample(range(0, len(words), 10), 100):
        response[index] = rng.choice(["", "CHANGED", f"{words[index]} ADDED"])
    response[8000] += " <A>INVENTED</A> " + " ".join(rng.choices(choices, k=300))
    assert get_label_counts(score_spans([" ".join(markup)], [" ".join(response)])) == {"A": [1600, 1, 0]}


def test_long_repetitive_text():
    words = ["the", "cat", "sat", "on", "the", "mat", "today", "."] * 3000
    markup = [f"<A>{word}</A>" if index % 10 == 5 else word for index, word in enumerate(words)]
    edited = set(random.Random(1).sample(range(0, len(words), 10), 300))
    response = ["XYZ" if index in edited else word for index, word in enumerate(markup)]
    assert get_label_counts(score_spans([" ".join(markup)], [" ".join(response)])) == {"A": [2400, 0, 0]}
