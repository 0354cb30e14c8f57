"""`decode`, `encode` and `Span`."""

from itertools import pairwise, product

import attrs
import pytest
from helpers import generate_entities
from hypothesis import assume, given
from hypothesis import strategies as st
from reference_decoder import PREFIXES, decode_tags, encode_entities

from conll_eval import InputError, Span, decode, encode

ENCODED_TAGS = {
    "IOB1": "I-A I-A I-A B-A O I-B",
    "IOB2": "B-A I-A I-A B-A O B-B",
    "bio": "B-A I-A I-A B-A O B-B",
    "IOE1": "I-A I-A E-A I-A O I-B",
    "IOE2": "I-A I-A E-A E-A O E-B",
    "IOBES": "B-A I-A E-A S-A O S-B",
    "BIOES": "B-A I-A E-A S-A O S-B",
    "BILOU": "B-A I-A L-A U-A O U-B",
    "BMES": "B-A M-A E-A S-A O S-B",
    "BMEOW": "B-A M-A E-A W-A O W-B",
}


@pytest.mark.parametrize("scheme", ENCODED_TAGS)
def test_encode_uses_the_prefixes_of_each_scheme(scheme):
    assert encode([Span("B", 5, 6), Span("A", 0, 3), Span("A", 3, 4)], 6, scheme) == ENCODED_TAGS[scheme].split()


@pytest.mark.parametrize(
    ("tags", "rules", "scheme", "expected"),
    [
        ("O I-A I-A", "lenient", None, [("A", 1, 3)]),
        ("B-A I-B", "lenient", None, [("A", 0, 1), ("B", 1, 2)]),
        ("b-A i_A o", "lenient", None, [("A", 0, 2)]),
        ("B I B-x-y", "lenient", None, [("_", 0, 2), ("x-y", 2, 3)]),
        ("PER I-PER LOC M", "lenient", "IO", [("PER", 0, 2), ("LOC", 2, 3), ("M", 3, 4)]),
        ("I-A O B-A I-B", "strict", None, [("A", 2, 3)]),
        ("B-A B-A", "strict", "IOB1", [("A", 1, 2)]),
        ("B-A I-B", "java", None, [("A", 0, 2)]),
        ("B-A I-A E-A", "java", None, [("A", 0, 2), ("A", 2, 3)]),
        ("B_A I_A b-A i-A", "java", None, [("A", n, n + 1) for n in range(4)]),
        ("S-A S-A B-A E-A", "perl", None, [("A", 0, 4)]),
        ("E-A E-A I-A B-A", "perl", None, [("A", 0, 1), ("A", 1, 2), ("A", 2, 3), ("A", 3, 4)]),
    ],
)
def test_decode_under_each_rule(tags, rules, scheme, expected):
    assert decode(tags.split(), rules, scheme) == [Span(*span) for span in expected]


@pytest.mark.parametrize("tag", ["PER", "Q-A", "", "O ", "B-A\n", "B-A\u200b", "O-A", "[-A", None, 3, ["O"]])
def test_invalid_tag_error_has_its_position(tag):
    with pytest.raises(InputError, match="position 1"):
        decode(["O", tag])


@pytest.mark.parametrize(("tags", "rules"), [("B", "java"), ("o", "java"), ("B-", "java"), ("S", "perl"), ("O", "x")])
def test_rules_reject_tags_unsupported_by_the_original(tags, rules):
    with pytest.raises(InputError):
        decode([tags], rules)


@pytest.mark.parametrize(
    ("spans", "scheme"),
    [
        ([("A", 0, 2), ("B", 1, 3)], "IOB2"),
        ([("A", 2, 4)], "IOB2"),
        ([("A", 1, 1)], "IOB2"),
        ([("A", 0, 1), ("A", 1, 2)], "IO"),
        ([], "IOB3"),
    ],
)
def test_encode_rejects_unrepresentable_spans(spans, scheme):
    with pytest.raises(InputError):
        encode([Span(*span) for span in spans], 3, scheme)


def test_span_is_immutable():
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        Span("A", 0, 1).start = 2


@given(generate_entities(9), st.sampled_from(list(ENCODED_TAGS) + ["IO"]), st.sampled_from(["lenient", "strict"]))
def test_encode_equals_reference_and_round_trips(entities, scheme, rules):
    assume(scheme != "IO" or not any(a.end == b.start and a.label == b.label for a, b in pairwise(entities)))
    spans = [Span(*entity) for entity in entities]
    tags = encode_entities(entities, 9, {"bio": "IOB2", "BIOES": "IOBES"}.get(scheme, scheme))
    assert encode(spans, 9, scheme) == tags
    assert decode(tags, rules, scheme) == spans


@pytest.mark.parametrize(
    ("rules", "scheme", "prefixes"),
    [
        *((rules, None, "BIMELSUW") for rules in ("lenient", "java", "perl")),
        *(("strict", scheme, sorted({*prefixes, *"BIE"})) for scheme, prefixes in PREFIXES.items() if scheme != "IO"),
    ],
)
def test_decode_equals_reference_on_all_short_sentences(rules, scheme, prefixes):
    tag_names = ["O", *(f"{prefix}-{label}" for prefix in prefixes for label in "AB")]
    for tags in map(list, product(tag_names, repeat=3)):
        assert decode(tags, rules, scheme) == [Span(*entity) for entity in decode_tags(tags, rules, scheme)], tags
