"""Lists of mentions without offsets, and the matches that compare their text."""

import json

import pytest
from example_sentence import CORRECT_MARKUP, CORRECT_MENTIONS, GOLD, TAGS, TEXT, score_response
from helpers import get_label_counts, get_micro_counts, write_file, write_json_lines

from conll_eval import InputError, compare, explain, mistakes, score, score_file, score_spans

OFFSET_FIELDS = [
    {"a": 8, "b": 11},
    {"BeginOffset": 8.0, "EndOffset": 11.0},
    {"loc": [8, 11]},
    {"where": {"first": 8}},
    {"position": "8-11"},
]


@pytest.mark.parametrize("fields", OFFSET_FIELDS)
@pytest.mark.parametrize("serialize", [list, lambda value: f"Here: {json.dumps(value)}"])
def test_unknown_offset_keys_require_names_format(fields, serialize):
    gold = [{"text": "Ada met Ada", "spans": [[0, 3, "PER"]]}]
    predicted = [{"output": serialize([{"text": "Ada", "type": "PER", **fields}])}]
    with pytest.raises(InputError, match=f'"{next(iter(fields))}".* may hold offsets'):
        score_spans(gold, predicted)
    assert get_label_counts(score_spans(gold, predicted, input_format="names")) == {"PER": [1, 0, 0]}


def test_numbers_other_than_offsets_are_accepted():
    mentions = [{"text": "Ada", "type": "PER", "id": 4, "confidence": 1}, {"text": 1843, "type": "DATE"}]
    gold = [{"text": "Ada in 1843", "spans": [[0, 3, "PER"], [7, 11, "DATE"]]}]
    assert get_label_counts(score_spans(gold, [{"entities": mentions}])) == {"DATE": [1, 0, 0], "PER": [1, 0, 0]}


MENTION_RESPONSES = {
    "a Python literal": ("[{'text': 'Ada Byron', 'type': 'PER'}]", [1, 0, 1], []),
    "a wrapper": ('{"entities": [{"name": "New  York", "label": "LOC"}], "note": "done"}', [1, 0, 1], []),
    "a wrapper of labels": ('{"entities": {"PER": ["Ada Byron"], "LOC": "New York", "ORG": null}}', [2, 0, 0], []),
    "the mention under the key entity": ('[{"Entity": "Ada Byron", "Type": "PER"}]', [1, 0, 1], []),
    "one object per line": ('{"text": "Ada Byron", "type": "PER"}\n{"text": "York", "type": "LOC"}', [1, 1, 1], []),
    "a reasoning block first": ('<think>{"ORG": ["Ada"]}?</think>{"PER": ["Ada Byron"]}', [1, 0, 1], []),
    "no-break spaces": ('{"PER":\xa0["Ada\xa0Byron"]}', [1, 0, 1], []),
    "different letter case": ('{"PER": ["ada byron"]}', [0, 1, 2], []),
    "prose that reports no entities": ("No entities found.", [0, 0, 2], []),
    "truncated after one mention": ('[{"text": "Ada Byron", "type": "PER"}, {"text": "Ne', [0, 0, 2], ["unparsed"]),
    "two answers": ('{"PER": ["Ada Byron"]} or {"PER": ["Ada"]}', [0, 0, 2], ["unparsed"]),
    "two labels": ('[{"text": "Ada Byron", "type": "named", "tag": "PER"}]', [0, 0, 2], ["unparsed"]),
    "two texts": ('[{"name": "Ada Lovelace", "mention": "Ada Byron", "type": "PER"}]', [0, 0, 2], ["unparsed"]),
    "the sentence under the key text": (
        json.dumps([{"text": TEXT, "entity": "Ada Byron", "type": "PER"}]),
        [0, 0, 2],
        ["unparsed"],
    ),
    "identical candidate keys": (
        '[{"text": "Ada Byron", "name": "Ada Byron", "type": "PER", "entity": "PER"}]',
        [1, 0, 1],
        [],
    ),
    "additional keys": ('[{"text": "New York", "label": "LOC", "type": "city", "value": "NYC"}]', [1, 0, 1], []),
    "a mention without a label": ('[{"text": "Ada Byron"}]', [0, 0, 2], ["unparsed"]),
    "an ambiguous key and value": ('{"Zoe": "ROBOT"}', [0, 0, 2], ["unparsed"]),
    "nested too deeply": ("[" * 100_000, [0, 0, 2], ["unparsed"]),
}


@pytest.mark.parametrize(("response", "expected", "irregular"), MENTION_RESPONSES.values(), ids=MENTION_RESPONSES)
def test_mention_list_responses(response, expected, irregular):
    assert score_response(response, CORRECT_MENTIONS) == (expected, irregular)


REPEATED_MENTIONS = {"gold": ["<A>The Bo</A> , <A>Bo</A> , <A>Bo</A> and <B>U.K.</B>"]}
REPEATED_MENTIONS["predicted"] = [{"A": ["Bo", "Bo", "Bo", "Zed"], "B": ["uk"]}]
COUNTS_BY_MATCH = {"text": [2, 3, 2], "distinct": [1, 2, 2], "normalized": [2, 1, 0]}


@pytest.mark.parametrize(("match", "expected"), COUNTS_BY_MATCH.items())
def test_counts_under_each_text_match(match, expected):
    scores = score_spans(**REPEATED_MENTIONS, match=match)
    assert (get_micro_counts(scores), f"match={match}" in str(scores)) == (expected, True)
    correct, incorrect, missed = expected
    assert get_micro_counts(score_spans(REPEATED_MENTIONS["predicted"], REPEATED_MENTIONS["gold"], match=match)) == [
        correct,
        missed,
        incorrect,
    ]


def test_explain_lists_each_text_match():
    explanation = explain(**REPEATED_MENTIONS)
    assert {match: get_micro_counts(scores) for match, scores in explanation.matches.items()} == COUNTS_BY_MATCH
    assert list(explanation.to_dict()["matches"]) == list(COUNTS_BY_MATCH)
    assert "normalized  UniversalNER      66.67  100.00  80.00" in str(explanation)


def test_mentions_require_a_text_match():
    assert score_spans(**REPEATED_MENTIONS).settings.match == "text"
    with pytest.raises(InputError, match="match='text'"):
        score_spans(**REPEATED_MENTIONS, match="exact")
    with pytest.raises(InputError, match="needs words"):
        score([TAGS], [TAGS], match="text")


def test_tags_support_text_match():
    path = write_file("a.txt", "Bo B-A O\nmet O O\nBo O B-A\n")
    assert [get_micro_counts(score_file(path, match=match)) for match in ("exact", "text")] == [[0, 1, 1], [1, 0, 0]]


def test_mistake_kinds_of_mentions():
    result = mistakes(gold=[CORRECT_MARKUP], predicted=[{"ORG": ["Ada Byron"], "LOC": ["York", "Paris"]}])
    assert [(mistake.kind, mistake.predicted.text) for mistake in result] == [
        ("label", "Ada Byron"),
        ("boundary", "York"),
        ("spurious", "Paris"),
    ]


def test_mentions_from_another_test_set_are_rejected():
    with pytest.raises(InputError, match="none of the names"):
        score_spans([CORRECT_MARKUP] * 6, [{"PER": ["Zoe"]}] * 6)


def test_comparing_markup_with_mentions_requires_text_match():
    systems = {"marks": [CORRECT_MARKUP] * 6, "names": [{"PER": ["Ada Byron"]}] * 6}
    with pytest.raises(InputError, match="match='text'"):
        compare(systems, gold=[CORRECT_MARKUP] * 6)
    (pair,) = compare(systems, gold=[CORRECT_MARKUP] * 6, match="text").pairs
    assert (pair.difference, len(pair.fixed)) == (pytest.approx(1 / 3), 6)


def test_mixed_markup_and_mentions_require_input_format(cli):
    run = write_json_lines(
        "run.jsonl", [*[{"output": CORRECT_MARKUP}] * 2, *[{"output": '{"PER": ["Ada Byron"]}'}] * 2]
    )
    arguments = ["score", run, "--gold", write_file("gold.txt", GOLD * 4), "--format", "json"]
    assert cli(*arguments).has_error("--input-format")
    assert get_label_counts(cli(*arguments, "--input-format", "names").json) == {"LOC": [0, 0, 4], "PER": [2, 0, 2]}
