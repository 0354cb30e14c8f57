"""Responses and files with inline markup."""

import pytest
from example_sentence import CORRECT_MARKUP, GOLD, TEXT, score_response
from helpers import get_label_counts, get_micro_counts, write_file, write_json_lines

from conll_eval import InputError, score_file, score_spans

MARKUP_RESPONSES = {
    "nested elements": ("<PER>Ada Byron</PER> left <LOC>New <ORG>York</ORG></LOC>.", [2, 1, 0], []),
    "spaces inside elements": ("<PER> Ada Byron </PER>left<LOC> New York</LOC> .", [2, 0, 0], []),
    "other attributes": ("<PER id='1'>Ada Byron</PER> left <entity type=LOC>New York</entity>.", [2, 0, 0], []),
    "a nested unlabeled span": ('<span class="entity PER"><span>Ada</span> Byron</span> left New York.', [1, 0, 1], []),
    "a complete HTML page": (
        f"<!DOCTYPE html><HTML><head><title>x</title></head><p><b>{CORRECT_MARKUP}</b><br/></HTML>",
        [2, 0, 0],
        [],
    ),
    "a wrapper and a reasoning block": (
        f"<think>Is <ORG>Ada</ORG> one?</think><output>{CORRECT_MARKUP}</output>",
        [2, 0, 0],
        [],
    ),
    "a code fence": (f"```xml\n{CORRECT_MARKUP}\n```", [2, 0, 0], []),
    "a preamble with the same first letter": (
        f"A tagged text: {CORRECT_MARKUP} Anything else?",
        [2, 0, 0],
        ["rewritten"],
    ),
    "the input repeated": (f"Input: {TEXT}\nOutput: {CORRECT_MARKUP}", [2, 0, 0], ["rewritten"]),
    "repeated and rewritten": (f"{TEXT}\nOutput: {CORRECT_MARKUP.replace('left', 'leaves')}", [2, 0, 0], ["rewritten"]),
    "an inserted word": ("<PER>Ada Byron</PER> left Near <LOC>New York</LOC>.", [2, 0, 0], ["rewritten"]),
    "a first letter changed": ("<PER>Ida Byron</PER> left <LOC>New York</LOC>.", [1, 1, 1], ["rewritten"]),
    "a last letter added": ("<PER>Ada Byron</PER> left <LOC>New Yorks</LOC>.", [1, 1, 1], ["rewritten"]),
    "a middle letter changed": ("<PER>Ada Biron</PER> left <LOC>New York</LOC>.", [1, 1, 1], ["rewritten"]),
    "a repeated entity": (f"{CORRECT_MARKUP} <LOC>New York</LOC>", [2, 1, 0], ["rewritten"]),
    "all in lower case": ("<PER>ada byron</PER> left <LOC>new york</LOC>.", [2, 0, 0], []),
    "an unmatched angle bracket": ("<PER>Ada Byron</PER> <3 <x left <LOC>New York</LOC>.", [2, 0, 0], ["rewritten"]),
    "a word in angle brackets": ("<PER>Ada Byron</PER> <unk> <LOC>New York</LOC>.", [2, 0, 0], ["rewritten"]),
    "an unclosed element": ("<PER>Ada Byron left <LOC>New York</LOC>.", [1, 1, 1], []),
    "truncated": ("<PER>Ada Byron</PER> left <LOC>New", [1, 1, 1], ["rewritten"]),
    "unrelated text": ("<PER>Zoe</PER> quit.", [0, 0, 2], ["unparsed"]),
    "empty": ("", [0, 0, 2], ["unparsed"]),
}


@pytest.mark.parametrize(("response", "expected", "irregular"), MARKUP_RESPONSES.values(), ids=MARKUP_RESPONSES)
def test_markup_responses(response, expected, irregular):
    assert score_response(response) == (expected, irregular)


@pytest.mark.parametrize("match", ["bounds", "overlap", "partial"])
def test_rewritten_entity_is_incorrect_under_any_match(match):
    assert score_response("<PER>Ida Byron</PER> left <LOC>New York</LOC>.", match=match)[0] == [1, 1, 1]


def test_brackets_nest_and_links_are_ignored():
    correct_response = "[Ada Byron](PER) left [New York](LOC)."
    assert score_response("[Ada Byron](PER) left [New [York](ORG)](LOC).", correct_response) == ([2, 1, 0], [])
    assert score_response("[Ada Byron](PER) [left] [New York](https://ny.example).", correct_response) == (
        [1, 0, 1],
        ["rewritten"],
    )


@pytest.mark.parametrize("label", ["time", "TITLE", "B", "creative-work", "work of art", "地名", "Person"])
def test_label_spelling_is_preserved(label):
    assert get_label_counts(score_spans([[f"B-{label}", "O"]], [f"<{label}>a</{label}> b"])) == {label: [1, 0, 0]}


def test_label_equal_to_html_element_requires_an_option():
    sides = [["B-code", "B-A"]], ["<code>f</code> <A>g</A>"]
    with pytest.raises(InputError, match="rename={'code': 'code'}"):
        score_spans(*sides)
    assert get_micro_counts(score_spans(*sides, rename={"code": "code"})) == [2, 0, 0]


def test_unsupported_markup_is_rejected(cli):
    run = write_json_lines("run.jsonl", [{"output": "@@Ada Byron## left @@New York##."}])
    assert cli("score", run, "--gold", write_file("gold.txt", GOLD)).has_error("run.jsonl:1", "<PER>Ada</PER>")


def test_responses_without_entities_are_scored():
    assert get_micro_counts(
        score_file(write_json_lines("run.jsonl", [{"output": TEXT}]), write_file("gold.txt", GOLD))
    ) == [
        0,
        0,
        2,
    ]


def test_unclosed_element_in_gold_is_rejected(cli):
    gold = write_file("gold.txt", "<START:PER> Ada <END> left\n<START:PER> Bo left\n")
    assert cli("score", gold, "--gold", gold).has_error("gold.txt:2", "never closed")


def test_nesting_depth_is_limited():
    def build_nested_markup(depth):
        return ["<A>x " * depth + "</A>" * depth]

    assert get_micro_counts(score_spans(build_nested_markup(100), build_nested_markup(100))) == [100, 0, 0]
    with pytest.raises(InputError, match="limit"):
        score_spans(build_nested_markup(101), build_nested_markup(101))
