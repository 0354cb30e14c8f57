"""Scheme inference and validation under strict rules, and the IO scheme."""

import io

import pytest
from helpers import (
    format_columns,
    get_label_counts,
)
from reference_decoder import Entity, encode_entities

from conll_eval import InputError, score, score_file


@pytest.mark.parametrize(
    ("gold", "predicted", "expected"),
    [
        ("E-MAIL E-MAIL PER", "E-MAIL E-MAIL O", {"E-MAIL": [1, 0, 0], "PER": [0, 0, 1]}),
        ("E-MAIL E-MAIL O", "E-MAIL O O", {"E-MAIL": [0, 1, 1]}),
        ("B_cell B_cell DNA", "B_cell B_cell DNA", {"B_cell": [1, 0, 0], "DNA": [1, 0, 0]}),
        ("E-MAIL E-MAIL PER", "B-E-MAIL E-E-MAIL S-PER", {"E-MAIL": [1, 0, 0], "PER": [1, 0, 0]}),
        ("PER O O", "S-PER O S-LOC", {"LOC": [0, 1, 0], "PER": [1, 0, 0]}),
    ],
)
def test_unprefixed_label_may_start_with_a_prefix_letter(gold, predicted, expected):
    assert get_label_counts(score([gold.split()], [predicted.split()], scheme="IO")) == expected


def test_strict_scheme_is_inferred_from_all_sentences():
    # The last sentences make the side IOBES, in which B I is not an entity.
    gold = [["B-A", "I-A"]] * 1200 + [["B-A"]] * 1500
    assert get_label_counts(score(gold, gold[:1200] + [["S-A"]] * 1500, rules="strict")) == {"A": [1500, 0, 1200]}


@pytest.mark.parametrize("gold_scheme", ["IOB2", "IOBES", "BILOU"])
@pytest.mark.parametrize(
    ("scheme", "foreign_prefix"),
    [("IOB2", "S"), ("IOB2", "E"), ("IOB2", "U"), ("IOE2", "B"), ("IOBES", "L"), ("BILOU", "S")],
)
def test_single_foreign_prefix_does_not_change_strict_scheme(gold_scheme, scheme, foreign_prefix):
    gold, predicted = (
        [encode_entities([Entity("A", 0, 2), Entity("B", 2, 3)], 3, name)] * 8 for name in (gold_scheme, scheme)
    )
    scores = score([*gold, ["O"]], [*predicted, [f"{foreign_prefix}-A"]], rules="strict")
    assert get_label_counts(scores) == {"A": [8, 0, 0], "B": [8, 0, 0]}
    assert scores.notes == (f"dropped 1 ill-formed predicted sequence (as {scheme})",)


def test_ambiguous_predictions_use_the_gold_scheme():
    gold = [["S-A"]] * 5
    assert get_label_counts(score(gold, [["B-A"]] * 3 + [["S-A"]] * 2, rules="strict")) == {"A": [2, 0, 3]}


def test_foreign_prefix_in_gold_is_rejected():
    with pytest.raises(InputError, match='sentence 9.*"S-A" is ill-formed in IOB2'):
        score([["B-A", "I-A"]] * 9 + [["S-A"]], [["O", "O"]] * 9 + [["O"]], rules="strict")


def test_mixed_prefixes_require_the_scheme_option():
    with pytest.raises(InputError, match="no scheme has them all"):
        score(
            [["B-A", "E-A"]] * 8, [["S-A", "U-A"], ["W-A", "S-A"], ["U-A", "W-A"], ["U-A", "U-A"]] * 2, rules="strict"
        )


@pytest.mark.parametrize("line", range(1, 12))
def test_ill_formed_gold_error_has_its_line(tiny_buffers, line):
    gold = ["B-A", *["I-A"] * 10]
    gold[line - 1 :] = ["I-B", *["O"] * (11 - line)]
    with pytest.raises(InputError, match=f':{line}: gold sequence "I-B" is ill-formed in IOB2'):
        score_file(io.BytesIO(format_columns([gold], [gold]).encode()), rules="strict")


def test_strict_iob1_requires_the_scheme_option():
    with pytest.raises(InputError, match="scheme='IOB1'"):
        score([["I-A", "B-A"]], [["I-A", "B-A"]], rules="strict")
