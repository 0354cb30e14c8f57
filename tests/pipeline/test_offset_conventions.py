"""Offsets in UTF-16, in UTF-8, in tokens and with inclusive ends get their true counts, or a hint to them."""

import unicodedata

import pytest
from helpers import get_micro_counts, write_json_lines
from hypothesis import given
from hypothesis import strategies as st

from conll_eval import InputError, mistakes, score_spans

UNITS = {
    "characters": len,
    "utf16": lambda text: len(text.encode("utf-16-le")) // 2,
    "utf8": lambda text: len(text.encode()),
    "graphemes": lambda text: len(list(unicodedata.iter_graphemes(text))),
}
CONVENTIONS = [unit + end for unit in ("characters", "tokens", "utf16", "utf8") for end in ("", ",inclusive")]
NAMES = ["Kaveklim", "Zoe\u0301lle", "Ångström", "Basimdor", "Nguye\u0302\u0303n"]
FILLERS = ["🙂", "👩‍💻", "cafe\u0301", "naïve", "works", "with", "𝒳ylophone"]


def build_record(tokens, spans, convention, has_span_texts=False, separator=" "):
    """Return a record whose `spans`, given in tokens, are written in `convention`."""
    unit, *modifiers = convention.split(",")

    def measure(words, suffix):
        text = separator.join(words) + suffix
        return (
            len(words) if unit == "tokens" else UNITS[unit](text.replace("\r\n", "\n") if "lf" in modifiers else text)
        )

    records = [
        {
            "start": measure(tokens[:start], separator if start else ""),
            "end": measure(tokens[:end], "") - ("inclusive" in modifiers),
            "label": label,
            **({"text": separator.join(tokens[start:end])} if has_span_texts else {}),
        }
        for start, end, label in spans
    ]
    return {"text": separator.join(tokens), **({"tokens": tokens} if unit == "tokens" else {}), "spans": records}


@st.composite
def generate_corpus(draw):
    """A strategy for documents: tokens, gold spans and predicted spans. Each has one span that both sides have."""
    documents = []
    for _ in range(draw(st.integers(7, 12))):
        tokens, gold, predicted = [], [], []
        for index in range(draw(st.integers(1, 3))):
            tokens += draw(st.lists(st.sampled_from(FILLERS), min_size=1, max_size=3))
            start = len(tokens)
            tokens += draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=2))
            gold.append((start, len(tokens), "A"))
            if label := draw(st.sampled_from(["A", "B", None])) if index else "A":
                predicted.append((start, len(tokens), label))
        documents.append(([*tokens, f"end{len(documents)}"], gold, predicted))
    return documents


@given(generate_corpus(), st.sampled_from(CONVENTIONS), st.sampled_from(CONVENTIONS), st.booleans())
def test_any_convention_gets_true_counts_or_a_hint_that_leads_to_them(
    documents, gold_convention, predicted_convention, has_span_texts
):
    gold = [build_record(tokens, spans, gold_convention, has_span_texts) for tokens, spans, _ in documents]
    predicted = [build_record(tokens, spans, predicted_convention) for tokens, _, spans in documents]
    correct = sum(len(set(spans) & set(other)) for _, spans, other in documents)
    expected = [
        correct,
        sum(len(row[2]) for row in documents) - correct,
        sum(len(row[1]) for row in documents) - correct,
    ]
    named = {"gold_offsets": gold_convention, "predicted_offsets": predicted_convention}
    assert get_micro_counts(score_spans(gold, predicted, **named)) == expected
    options = {}
    for _ in range(3):
        try:
            assert get_micro_counts(score_spans(gold, predicted, **options)) == expected
            return
        except InputError as error:
            options |= {name: named[name] if value == "UNIT" else value for name, value in error.options.items()}
    pytest.fail(f"the hints {options} do not lead to a score")


TOKENS = ["🙂", "cafe\u0301", "Kaveklim", "met", "Basimdor", "today"]
SPANS = [(2, 3, "A"), (4, 5, "B")]
PLAIN = build_record(TOKENS, SPANS, "characters")


@pytest.mark.parametrize("convention", ["utf16", "utf8,inclusive", "graphemes", "characters,inclusive"])
@pytest.mark.parametrize("position", [0, 250])
def test_span_text_selects_the_convention_at_any_position(convention, position):
    ascii_tokens = ["a", "b", *TOKENS[2:]]
    documents = [*[ascii_tokens] * position, TOKENS, *[ascii_tokens] * (250 - position)]
    gold = [build_record(tokens, SPANS, convention, has_span_texts=True) for tokens in documents]
    scores = score_spans(gold, [build_record(tokens, SPANS, "characters") for tokens in documents])
    assert get_micro_counts(scores) == [502, 0, 0]
    assert "as each span's own text confirms" in scores.notes[0]


def test_span_texts_in_two_conventions_are_rejected():
    gold = [build_record(TOKENS, SPANS, convention, has_span_texts=True) for convention in ("utf16", "utf8")]
    with pytest.raises(InputError, match='the span "Kaveklim" has the offsets'):
        score_spans(gold, [PLAIN] * 2)


def test_named_convention_must_fit_the_span_texts():
    with pytest.raises(InputError, match='the span "Kaveklim" has the offsets'):
        score_spans([build_record(TOKENS, SPANS, "utf16", has_span_texts=True)], [PLAIN], gold_offsets="characters")


def test_crlf_counted_as_one_position():
    gold, predicted = ([build_record(TOKENS, SPANS, name, separator="\r\n")] for name in ("utf16,lf", "characters"))
    with pytest.raises(InputError, match="gold_offsets='utf16,lf'"):
        score_spans(gold, predicted)
    assert get_micro_counts(score_spans(gold, predicted, gold_offsets="utf16,lf")) == [2, 0, 0]


def test_pipeline_that_splits_some_words_is_scored():
    gold = [{"text": f"Kaveklim met Basimdor {index}", "spans": [[0, 8, "A"], [13, 21, "A"]]} for index in range(40)]
    ends = [7 if index % 3 else 8 for index in range(40)]
    predicted = [record | {"spans": [[0, end, "A"], [13, 21, "A"]]} for record, end in zip(gold, ends, strict=True)]
    assert get_micro_counts(score_spans(gold, predicted)) == [54, 26, 26]


def test_korean_entities_before_particles_are_scored():
    records = [{"text": f"서울에 갔다 {index}", "spans": [[0, 2, "LOC"]]} for index in range(20)]
    assert get_micro_counts(score_spans(records, records)) == [20, 0, 0]


def test_inclusive_ends_without_a_text_are_shown_by_the_other_side():
    gold, predicted = [[(2, 5, "A")]] * 8, [[(2, 4, "A")]] * 8
    with pytest.raises(InputError, match="predicted_offsets='characters,inclusive'"):
        score_spans(gold, predicted)
    assert score_spans(gold, predicted, predicted_offsets="characters,inclusive").f1 == 1
    assert score_spans(gold, predicted, predicted_offsets="characters").f1 == 0


def test_utf16_needs_a_text():
    with pytest.raises(InputError, match="Give the text"):
        score_spans([[(2, 5, "A")]], [[(3, 6, "A")]], predicted_offsets="utf16")


def test_mistakes_show_the_converted_text():
    result = mistakes(
        gold=[build_record(TOKENS, SPANS, "utf8")], predicted=[PLAIN | {"spans": []}], gold_offsets="utf8"
    )
    assert [mistake.gold.text for mistake in result] == ["Kaveklim", "Basimdor"]


def test_unknown_convention_is_rejected(cli):
    path = write_json_lines("a.jsonl", [PLAIN])
    assert cli("score", path, "--gold", path, "--gold-offsets", "bytes").has_error('"bytes"', "utf16")


def test_one_record_in_another_convention_is_located():
    gold = [build_record(TOKENS, SPANS, name, has_span_texts=True) for name in ("characters", "characters", "utf8")]
    with pytest.raises(InputError, match=r'gold\[2\]: the span "Kaveklim"'):
        score_spans(gold, [PLAIN] * 3)
