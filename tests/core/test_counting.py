"""The counts of lists, one file and two files equal those of the reference decoder."""

import io

import corpora
import pytest
from helpers import format_columns, generate_entities, get_label_counts, get_micro_counts, tag_pairs
from hypothesis import given
from hypothesis import strategies as st
from reference_decoder import PREFIXES, count_by_label, count_micro, decode_tags, encode_entities

from conll_eval import score, score_file


def assert_reference_counts(gold, predicted, rules, scheme=None):
    expected = count_by_label(*([decode_tags(tags, rules, scheme) for tags in side] for side in (gold, predicted)))
    rows = [pair for sides in zip(gold, predicted, strict=True) for pair in zip(*sides, strict=True)]
    text = format_columns(gold, predicted)
    streams = [io.BytesIO(format_columns(side, side).encode()) for side in (predicted, gold)]
    for scores in (
        score(gold, predicted, rules=rules, scheme=scheme),
        score_file(io.BytesIO(text.encode()), rules=rules, scheme=scheme),
        score_file(*streams, rules=rules, scheme=scheme),
    ):
        assert get_label_counts(scores) == expected
        assert (scores.tokens, scores.sentences) == (len(rows), len(gold))
        assert scores.token_accuracy == pytest.approx(sum(first == second for first, second in rows) / len(rows))


@pytest.fixture(params=["default", "tiny"])
def buffer_sizes(request):
    if request.param == "tiny":
        request.getfixturevalue("tiny_buffers")


@pytest.mark.parametrize("rules", ["lenient", "java", "perl"])
@given(pair=st.sampled_from(["BI", "IE", "BIES", "BIMELSUW"]).flatmap(tag_pairs))
def test_counts_equal_reference_on_arbitrary_tags(buffer_sizes, rules, pair):
    assert_reference_counts(*pair, rules)


@pytest.mark.parametrize("rules", ["lenient", "java", "perl"])
@given(st.lists(st.tuples(tag_pairs("BIES", max_length=1), st.integers(1, 9)), min_size=1, max_size=8))
def test_counts_equal_reference_on_long_runs_of_one_tag(tiny_buffers, rules, runs):
    assert_reference_counts(
        *([[pair[side][0][0] for pair, count in runs for _ in range(count)]] for side in (0, 1)), rules
    )


@pytest.mark.parametrize("labels", [corpora.NER, [f"L{number}" for number in range(3000)]])
def test_counts_equal_reference_without_sentence_boundaries(labels):
    pairs = list(corpora.generate_sentences(7, 40_000, labels, density=0.9, iobes=True))
    assert_reference_counts(*([[tag for pair in pairs for tag in pair[side]]] for side in (0, 1)), "lenient")


def test_long_sentence_without_outside_tags():
    sentence = ["B-A", "I-A", "I-A"] * 3000
    assert score([sentence], [sentence]).micro.correct == 3000


@given(st.data(), st.sampled_from([scheme for scheme in PREFIXES if scheme != "IO"]))
def test_strict_counts_equal_reference(buffer_sizes, data, scheme):
    gold = [encode_entities(data.draw(generate_entities(14)), 14, scheme) for _ in range(2)]
    replacements = st.sampled_from(sorted({tag for tags in gold for tag in tags} | {"O", "I-A"}))
    predicted = [[data.draw(st.one_of(st.just(tag), replacements)) for tag in tags] for tags in gold]
    assert_reference_counts(gold, predicted, "strict", scheme)


@given(tag_pairs("BIES"), st.sampled_from(["bounds", "overlap", "partial"]))
def test_inexact_match_counts_equal_reference(buffer_sizes, pair, match):
    entities = [list(map(decode_tags, side)) for side in pair]
    for scores in (score(*pair, match=match), score_file(io.BytesIO(format_columns(*pair).encode()), match=match)):
        assert get_label_counts(scores) == count_by_label(*entities, match)
        assert get_micro_counts(scores) == count_micro(*entities, match)
