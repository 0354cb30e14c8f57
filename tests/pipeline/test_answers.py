"""One part of a response is the answer, and only the gold's text and labels tell some mentions from notes."""

import json

import pytest
from example_sentence import CORRECT_MARKUP, CORRECT_MENTIONS, TEXT, score_response
from helpers import get_label_counts, get_micro_counts

from conll_eval import InputError, score_spans

REWRITTEN_MARKUP = CORRECT_MARKUP.replace("left", "quit")
DRAFT = "<ORG>Ada Byron</ORG> left <ORG>New</ORG> <ORG>York</ORG>."
ANSWERS = {
    "a quotation after a rewritten answer": (f"{REWRITTEN_MARKUP}\n(original: {TEXT})", [2, 0, 0]),
    "a quotation on the answer's line": (f"Input: {TEXT} Output: {REWRITTEN_MARKUP}", [2, 0, 0]),
    "a repeat": (f"{CORRECT_MARKUP} {CORRECT_MARKUP}", [2, 0, 0]),
    "many rewritten repeats": (f"{REWRITTEN_MARKUP}\n" * 30, [2, 0, 0]),
    "a repeat with another entity": (f"{CORRECT_MARKUP}\n{CORRECT_MARKUP.replace('LOC', 'ORG')}", [1, 2, 1]),
    "a draft in a reasoning element": (f"<scratchpad>{DRAFT}</scratchpad><final>{CORRECT_MARKUP}</final>", [2, 0, 0]),
    "a draft in an unknown element": (f"{CORRECT_MARKUP}\n<working>{DRAFT}</working>", [2, 0, 0]),
    "prose in an unknown element": (f"<musing>Is <ORG>Ada</ORG> a name here?</musing>{CORRECT_MARKUP}", [2, 0, 0]),
    "a short explanation element": (f"{CORRECT_MARKUP}<explanation>Easy</explanation>", [2, 0, 0]),
    "reasoning with no opening tag": (f"Maybe <ORG>Ada</ORG>.\n</pondering>\n{CORRECT_MARKUP}", [2, 0, 0]),
    "a wrapper with no opening tag": (f"{CORRECT_MARKUP}</tagged>", [2, 0, 0]),
    "an uppercase wrapper": (f"Sure!\n<TAGGED>\n{CORRECT_MARKUP}\n</TAGGED>", [2, 0, 0]),
    "unclosed tags in prose": (f"I use <PER> here:\n{CORRECT_MARKUP}\nI used <LOC> where it applies.", [2, 0, 0]),
    "a closed entity in prose": (f"{CORRECT_MARKUP}\nI also saw <ANIMAL>Rex</ANIMAL>.", [2, 1, 0]),
    "an invented label around a name": ("<HERO>Ada Byron</HERO> left New York.", [0, 1, 2]),
    "a gold label around everything": (f"<PER>{TEXT}</PER>", [0, 1, 2]),
    "uppercase after a preamble": ("Sure: <PER>ADA BYRON</PER> LEFT <LOC>NEW YORK</LOC>.", [2, 0, 0]),
    "one entity in lowercase": ("Sure: <PER>ada byron</PER> left <LOC>New York</LOC>.", [1, 1, 1]),
    "a loop of opening tags": ("<PER>Ada left " * 150, [0, 0, 2]),
    "a very long character reference": (f"{CORRECT_MARKUP} &#{'1' * 5000};", [2, 0, 0]),
}


@pytest.mark.parametrize(("response", "expected"), ANSWERS.values(), ids=ANSWERS)
def test_answer_is_selected(response, expected):
    assert score_response(response)[0] == expected


@pytest.mark.parametrize("literal", ["<head>", "&aacute;", "<b>x</b>", "<title>x</title>", "[a](b)", "```", "<think>"])
def test_exact_echo_of_a_text_with_markup_characters(literal):
    gold = [{"text": f"Ada {literal} Rome", "spans": [[0, 3, "TITLE"], [5 + len(literal), 9 + len(literal), "LOC"]]}]
    scores = score_spans(gold, [f"<TITLE>Ada</TITLE> {literal} <LOC>Rome</LOC>"])
    assert (get_micro_counts(scores), scores.irregular) == ([2, 0, 0], {})


@pytest.mark.parametrize("step", [1, -1])
def test_wrapper_around_a_short_text_is_known_from_other_responses(step):
    gold = [{"text": "Yes", "spans": []}, {"text": "Ada left", "spans": [[0, 3, "PER"]]}]
    predicted = ["<out_text>Yes</out_text>", "<out_text><PER>Ada</PER> left</out_text>"]
    assert get_label_counts(score_spans(gold[::step], predicted[::step])) == {"PER": [1, 0, 0]}


@pytest.mark.parametrize("step", [1, -1])
def test_element_is_a_label_if_any_gold_document_has_it(step):
    title = "Of Mice and Men and Others"
    gold = [{"text": title, "spans": []}, {"text": "Emma", "spans": [[0, 4, "work"]]}]
    predicted = [f"<work>{title}</work>", "<work>Emma</work>"]
    assert get_label_counts(score_spans(gold[::step], predicted[::step])) == {"work": [1, 1, 0]}


MENTIONS = {
    "pairs with the label first": ('[["PER", "Ada Byron"], ["LOC", "Paris"]]', [1, 1, 1]),
    "tuples with an invented label": ("[('Ada Byron', 'PER'), ('Rex', 'ANIMAL')]", [1, 1, 1]),
    "a mention that is listed twice": ('{"Ada Byron": "PER", "Ada Byron": "PER"}', [1, 1, 1]),
    "one object for each pair": ('[{"Ada Byron": "PER"}, {"New York": "LOC"}]', [2, 0, 0]),
    "a repeated label": ("{'PER': ['Ada Byron'], 'PER': ['Zoe']}", [1, 1, 1]),
    "a note beside labels": ('{"PER": ["Ada Byron"], "caveats": ["unsure"]}', [1, 0, 1]),
    "the sentence beside pairs": (json.dumps({"sentence": TEXT, "PER": "Ada Byron"}), [1, 0, 1]),
    "keywords beside a wrapper": ('{"entities": {"PER": ["Ada Byron"]}, "keywords": ["left"]}', [1, 0, 1]),
    "relations beside a wrapper": (
        '{"entities": {"PER": ["Ada Byron"]}, "relations": [{"a": "b", "c": "d"}]}',
        [1, 0, 1],
    ),
    "a label beside a wrapper": ('{"entities": {"PER": ["Ada Byron"]}, "LOC": ["New York"]}', [2, 0, 0]),
    "an invented label": ('{"PER": ["Ada Byron"], "ANIMAL": ["Rex"]}', [1, 1, 1]),
    "reasoning with no opening tag": ('{"ORG": ["Ada"]}?</thinking>{"PER": ["Ada Byron"]}', [1, 0, 1]),
    "a very long hexadecimal number": (f"{{'PER': [0x{'f' * 5000}]}}", [0, 0, 2]),
}


@pytest.mark.parametrize(("response", "expected"), MENTIONS.values(), ids=MENTIONS)
def test_mentions_are_told_from_labels_and_notes(response, expected):
    assert score_response(response, CORRECT_MENTIONS)[0] == expected


@pytest.mark.parametrize("parse", [str, json.loads])
def test_numbers_and_ids_are_mentions(parse):
    gold = [{"text": "Ada A123 paid 3.50", "spans": [[0, 3, "PER"], [4, 8, "ID"], [14, 18, "MONEY"]]}]
    response = parse('{"PER": ["Ada"], "ID": "A123", "MONEY": [3.50]}')
    assert get_micro_counts(score_spans(gold, [response])) == [3, 0, 0]


def test_empty_responses_do_not_hide_unparsed_ones():
    with pytest.raises(InputError, match="2 of 3 non-empty responses"):
        score_spans([CORRECT_MARKUP] * 9, ["[]"] * 6 + [CORRECT_MENTIONS] + ['[{"a": "b", "c": "d"}]'] * 2)
