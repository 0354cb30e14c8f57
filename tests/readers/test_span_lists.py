"""Spans in memory and in JSON records."""

from types import SimpleNamespace

import pytest
from example_sentence import CORRECT_MARKUP, TAGS, TOKENS
from helpers import get_label_counts, get_micro_counts, write_json_lines
from hypothesis import given
from hypothesis import strategies as st
from reference_decoder import Entity, count_by_label

from conll_eval import InputError, Span, compare, explain, score_file, score_spans


def test_span_types_nesting_and_duplicates():
    gold = [[Span("A", 0, 5), Span("B", 1, 2), Span("A", 0, 5)], []]
    predicted = [
        [(1, 2, "B"), {"start": 0.0, "end": 5, "label": "A", "score": 0.9}],
        [{"start": 0, "end": 5, "label": "A"}],
    ]
    scores = score_spans(gold, predicted)
    assert get_label_counts(scores) == {"A": [1, 1, 0], "B": [1, 0, 0]}
    assert (scores.sentences, scores.token_accuracy) == (2, None)


def test_spacy_spans():
    def build_spacy_span(start):
        return SimpleNamespace(
            label=384, label_="A", start=start, end=start + 1, start_char=10, end_char=15, doc=[0] * 4
        )

    assert (
        score_spans([[build_spacy_span(2)]], [SimpleNamespace(ents=[build_spacy_span(3)])]).f1 == 1
    )  # other tokens, same characters
    assert score_spans([[Span("A", 2, 3)]], [[build_spacy_span(2)]]).f1 == 1
    assert score_spans([[Span("A", 10, 15)]], [[build_spacy_span(2)]], offsets="characters").f1 == 1
    with pytest.raises(InputError, match="offsets='characters'"):
        score_spans([[Span("A", 10, 15)]], [[build_spacy_span(2)]])


@pytest.mark.parametrize(
    "predicted",
    [
        [[Span("A", 2, 2)]],
        [[Span("A", -1, 2)]],
        [[{"start": "0", "end": 1, "label": "A"}]],
        [[{"start": 0, "end": 1}]],
        [[Span("a", 0, 1)]],
        [Span("A", 0, 1)],
        [],
    ],
)
def test_invalid_spans_are_rejected(predicted):
    with pytest.raises(InputError, match=r"predicted\[0\]"):
        score_spans([[Span("A", 0, 1)]], predicted)


def test_tokens_generator_supports_multiple_passes():
    gold, mentions = [TAGS] * 6, [{"PER": ["Ada Byron"]}] * 6
    explanation = explain(gold=gold, predicted=mentions, tokens=iter([TOKENS] * 6))
    assert [get_micro_counts(scores) for scores in explanation.matches.values()] == [[6, 0, 6]] * 3
    comparison = compare(
        [CORRECT_MARKUP] * 6, ["<PER>Ada Byron</PER> left New York."] * 6, gold=gold, tokens=iter([TOKENS] * 6)
    )
    assert [system.score for system in comparison.systems] == pytest.approx([1, 2 / 3])


SPAN_BUILDERS = [
    lambda label, start, end: {"label": label, "start": start, "end": end},
    lambda label, start, end: [start, end, label],
]
ENTITIES = st.builds(
    lambda label, start, length: Entity(label, start, start + length),
    st.sampled_from("AB"),
    st.integers(0, 3),
    st.integers(1, 2),
)
ENTITY_LISTS = st.lists(ENTITIES, max_size=3)
# Each set of options, with the label under which it counts each original label.
LABEL_MAPPINGS = [
    ({}, {"A": "A", "B": "B"}),
    ({"labels": "A"}, {"A": "A"}),
    ({"rename": {"A": "B"}}, {"A": "B", "B": "B"}),
    ({"rename": {"B": "O"}}, {"A": "A"}),
]
PREFIX_LENGTH = 101  # longer than the sample from which the record schema is inferred


@given(
    st.lists(st.tuples(ENTITY_LISTS, ENTITY_LISTS), min_size=1, max_size=7),
    st.sampled_from(SPAN_BUILDERS),
    st.sampled_from([{}, {"text": "abcde"}, {"tokens": list("abcde")}]),
    st.sampled_from(LABEL_MAPPINGS),
)
def test_span_lists_and_records_give_reference_counts(documents, build_span, fields, label_mapping):
    options, labels = label_mapping
    sides = list(zip(*[([Entity("A", 1, 2)],) * 2] * PREFIX_LENGTH, *documents, strict=True))
    expected = count_by_label(
        *(
            [[span._replace(label=labels[span.label]) for span in spans if span.label in labels] for spans in side]
            for side in sides
        )
    )
    gold, predicted = ([[build_span(*span) for span in spans] for spans in side] for side in sides)
    records = ({"gold": pair[0], "predicted": pair[1], **fields} for pair in zip(gold, predicted, strict=True))
    assert get_label_counts(score_spans(gold, predicted, **options)) == expected
    assert get_label_counts(score_file(write_json_lines("run.jsonl", records), **options)) == expected


@pytest.mark.parametrize("build_span", SPAN_BUILDERS, ids=["mapping", "list"])
@pytest.mark.parametrize("span", [("A", 0, 9), ("A", 2, 2), ("B", -1, 1), ("a", 0, 1), ("A", False, 1)], ids=str)
def test_invalid_span_after_the_sample_is_rejected(cli, build_span, span):
    record = {"text": "abcde", "gold": [build_span("A", 1, 2)], "predicted": [build_span("A", 1, 2)]}
    path = write_json_lines("run.jsonl", [*[record] * PREFIX_LENGTH, record | {"predicted": [build_span(*span)]}])
    assert cli("score", path).has_error(f"run.jsonl:{PREFIX_LENGTH + 1}:")
