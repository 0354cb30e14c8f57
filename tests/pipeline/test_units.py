"""The matches that count characters and tokens, F-beta, confidence thresholds, and groups by a record's key."""

import pytest
from helpers import get_label_counts, get_micro_counts, tag_pairs, write_file, write_json_lines
from hypothesis import given
from hypothesis import strategies as st

from conll_eval import InputError, compare, score, score_file, score_spans

TEXT = "Call Ada Byron on 555-1234 now."
GOLD = [{"text": TEXT, "spans": [[5, 14, "PER"], [18, 26, "PHONE"]]}]


def score_predictions(spans, **options):
    return score_spans(GOLD, [{"text": TEXT, "spans": spans}], **options)


def test_coverage_counts_characters_under_the_gold_label():
    scores = score_predictions([[0, 14, "ORG"], [18, 19, "PHONE"]], match="coverage")
    assert get_label_counts(scores) == {"ORG": [0, 4, 0], "PER": [8, 0, 0], "PHONE": [1, 0, 7]}
    assert scores.to_dict()["documents_with_missed"] == 1
    assert score_predictions([[0, 31, "X"]], match="coverage").to_dict()["documents_with_missed"] == 0


SPAN_LISTS = st.lists(st.tuples(st.integers(0, 29), st.integers(1, 9), st.sampled_from("AB")), max_size=4).map(
    lambda rows: [[start, min(start + length, len(TEXT)), label] for start, length, label in rows]
)


@given(SPAN_LISTS, SPAN_LISTS)
def test_coverage_equals_set_arithmetic(gold, predicted):
    gold_set, predicted_set = (
        {index for start, end, _ in spans for index in range(start, end) if TEXT[index] != " "}
        for spans in (gold, predicted)
    )
    sides = ([{"text": TEXT, "spans": spans}] for spans in (gold, predicted))
    scores = score_spans(*sides, match="coverage", gold_offsets="characters", predicted_offsets="characters")
    assert get_micro_counts(scores) == list(
        map(len, (gold_set & predicted_set, predicted_set - gold_set, gold_set - predicted_set))
    )


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([[18, 21, "PHONE"]], [0, 0, 3]),
        ([[18, 21, "PHONE"], [21, 26, "PHONE"]], [1, 0, 2]),
        ([[5, 8, "PER"], [9, 14, "ORG"]], [1, 1, 2]),
        ([[2, 14, "PER"]], [2, 1, 1]),
    ],
)
def test_token_is_found_only_if_it_is_covered(spans, expected):
    assert get_micro_counts(score_predictions(spans, match="tokens")) == expected


@given(tag_pairs("BI"))
def test_token_match_on_tags_compares_each_label(sides):
    pairs = [(g[2:], p[2:]) for rows in zip(*sides, strict=True) for g, p in zip(*rows, strict=True)]
    correct = sum(g == p != "" for g, p in pairs)
    expected = [correct, sum(bool(p) for _, p in pairs) - correct, sum(bool(g) for g, _ in pairs) - correct]
    assert get_micro_counts(score(*sides, match="tokens")) == expected


def test_units_of_a_column_file_and_of_a_response():
    path = write_file("a.txt", "Ada B-PER B-ORG\nByron I-PER O\nleft O B-LOC\n")
    assert get_micro_counts(score_file(path, match="coverage")) == [3, 4, 5]
    response = ["Call <PER>Ada</PER> Byron on 555-1234 now. <PER>Zoe Q</PER>"]
    assert [get_micro_counts(score_spans(GOLD, response, match=match)) for match in ("coverage", "tokens")] == [
        [3, 4, 13],
        [1, 2, 2],
    ]


def test_coverage_needs_the_words():
    with pytest.raises(InputError, match="counts the words"):
        score_spans([[(0, 3, "A")]], [[(0, 2, "A")]], match="coverage")


def test_systems_are_compared_by_coverage():
    systems = {name: [{"text": TEXT, "spans": [[5, end, "PER"]]}] * 6 for name, end in (("a", 8), ("b", 14))}
    result = compare(systems, gold=GOLD * 6, match="coverage", resamples=9).to_dict()
    assert sorted(system["score"] for system in result["systems"]) == pytest.approx([6 / 19, 16 / 24])


def test_f_beta_is_in_every_row(cli):
    path = write_file("a.txt", "a B-A B-A\nb B-A O\nc B-A O\nd O B-A\ne B-B B-B\n")
    result = cli("score", path, "--beta", "2", "--by", "length", "--format", "json").json
    rows = [result["labels"]["A"], result["micro"], result["groups"]["1"], result["macro"], result["weighted"]]
    assert [row["f_beta"] for row in rows] == pytest.approx([5 / 14, 10 / 19, 10 / 19, 19 / 28, 29 / 56])
    assert cli("score", path, "--beta", "2").out.splitlines()[1].split()[:5] == [
        "A",
        "50.00",
        "33.33",
        "40.00",
        "35.71",
    ]
    assert cli("score", path, "--beta", "0").has_error("beta must be a positive number")


def build_prediction(start, end, label, confidence):
    return {"start": start, "end": end, "entity_group": label, "score": confidence}


PREDICTIONS = [
    build_prediction(5, 14, "PER", 0.9),
    build_prediction(18, 26, "PHONE", 0.6),
    build_prediction(0, 4, "PER", 0.5),
]


@pytest.mark.parametrize(("value", "expected"), [("0.6", [2, 0, 0]), ("0.61", [1, 0, 1]), ("PER=0.95", [1, 0, 1])])
def test_min_confidence_keeps_predictions_at_the_threshold(cli, value, expected):
    run, gold = write_json_lines("run.jsonl", [{"entities": PREDICTIONS}]), write_json_lines("gold.jsonl", GOLD)
    result = cli("score", run, "--gold", gold, "--min-confidence", value, "--format", "json").json
    assert (get_micro_counts(result), "min_confidence" in result["settings"]) == (expected, True)


def test_min_confidence_on_mentions_keeps_the_confident_duplicate():
    mentions = [{"text": "Ada Byron", "type": "PER", "confidence": confidence} for confidence in (0.2, 0.8)]
    assert get_micro_counts(score_spans(GOLD, [mentions], min_confidence=0.5)) == [1, 0, 1]


@pytest.mark.parametrize(
    ("spans", "threshold", "fragment"),
    [
        ([[5, 14, "PER"]], 0.5, "has no confidence"),
        (PREDICTIONS, {"PERSON": 0.5}, '"PERSON"'),
        ([], "high", "must be a number"),
    ],
)
def test_invalid_use_of_min_confidence(spans, threshold, fragment):
    with pytest.raises(InputError, match=fragment):
        score_predictions(spans, min_confidence=threshold)


def test_tags_have_no_confidence(cli):
    assert cli("score", write_file("a.txt", "a B-A B-A\n"), "--min-confidence", "0.5").has_error("these are tags")


@pytest.mark.parametrize("wrap", [dict, lambda **fields: {"meta": fields}])
def test_groups_by_a_key_of_the_gold(wrap):
    gold = [GOLD[0] | wrap(domain="news"), GOLD[0] | wrap(domain="mail"), GOLD[0] | wrap(domain="news"), GOLD[0]]
    scores = score_spans(gold, [[(5, 14, "PER")], [], [], []], by_key="domain")
    counts = {name: (row.correct, row.missed) for name, row in scores.groups.items()}
    assert (scores.by, counts) == ("domain", {"news": (1, 3), "mail": (0, 2), "(none)": (0, 2)})
    with pytest.raises(InputError, match='no gold record has the key "genre"'):
        score_spans(gold, [[]] * 4, by_key="genre")


def test_groups_by_a_column_of_a_table(cli):
    path = write_file("a.csv", "genre,gold,pred\nx,B-A O,B-A O\ny,B-A O O,O O O\n")
    groups = cli("score", path, "--by-key", "genre", "--format", "json").json["groups"]
    assert {name: row["recall"] for name, row in groups.items()} == {"x": 1, "y": 0}
