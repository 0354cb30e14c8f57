"""`score`, `Scorer` and `Scores` on lists of tags."""

import json
import math
import pickle
from decimal import Decimal

import numpy as np
import pytest
from helpers import get_label_counts, parse_tags, tag_pairs
from hypothesis import given

from conll_eval import Counts, InputError, Scorer, score, score_spans

GOLD = parse_tags("B-A I-A O B-B | B-A O B-A")
PREDICTED = parse_tags("B-A I-A O B-C | B-A B-A O")


def test_to_dict_has_expected_values():
    result = json.loads(json.dumps(score(GOLD, PREDICTED).to_dict()))
    zero = {"precision": 0, "recall": 0, "f1": 0}
    assert result.pop("settings")["rules"] == "lenient"
    assert result == {
        "labels": {
            "A": {**dict.fromkeys(zero, 2 / 3), "correct": 2, "incorrect": 1, "missed": 1},
            "B": {**zero, "correct": 0, "incorrect": 0, "missed": 1},
            "C": {**zero, "correct": 0, "incorrect": 1, "missed": 0},
        },
        "micro": {**dict.fromkeys(zero, 0.5), "correct": 2, "incorrect": 2, "missed": 2},
        "macro": dict.fromkeys(zero, pytest.approx(2 / 9)),
        "weighted": dict.fromkeys(zero, 0.5),
        "tokens": 7,
        "sentences": 2,
        "token_accuracy": 4 / 7,
        "entity_accuracy": 2 / 6,
    }


def test_zero_division():
    assert score(GOLD, PREDICTED, zero_division=1).macro.precision == pytest.approx((2 / 3 + 1 + 0) / 3)
    undefined = score(GOLD, PREDICTED, zero_division=math.nan)
    assert undefined.macro.precision == pytest.approx(1 / 3)
    assert undefined.to_dict()["labels"]["B"]["precision"] is None


@pytest.mark.parametrize("wrap", [tuple, iter, np.array, lambda sentence: list(np.array(sentence))])
def test_any_iterable_is_accepted(wrap):
    assert score(map(wrap, GOLD), map(wrap, PREDICTED)) == score(GOLD, PREDICTED)


def test_generator_may_reuse_its_buffer():
    def yield_shared_buffer(side):
        buffer = []
        for buffer[:] in side:
            yield buffer

    assert score(yield_shared_buffer(GOLD), yield_shared_buffer(PREDICTED)) == score(GOLD, PREDICTED)


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [
        (parse_tags("O | O O"), parse_tags("O | O"), "predicted sentence 1, position 1"),
        (parse_tags("O | O"), parse_tags("O"), "predicted sentence 1"),
        (parse_tags("O"), parse_tags("O | O"), "gold sentence 1"),
        ([["O"]] * 1200 + [["O", "Q-A"]], [["O"]] * 1200 + [["O", "O"]], "gold sentence 1200, position 1.*Q-A"),
        (
            parse_tags("O | O O"),
            parse_tags("O | O [SEP]"),
            r"(?s)predicted sentence 1, position 1.*ignore=\['\[SEP\]'\]",
        ),
        (parse_tags("B-A"), parse_tags("B-a"), "rename={'a': 'A'}"),
        ([[1, 2]], [[1, 2]], "id2label"),
        ([["O", None]], [["O", "O"]], "gold sentence 0, position 1"),
        ([[["O"]]], [[["O"]]], "gold sentence 0, position 0"),
        ([[("Ada", "B-A")]], [[("Ada", "B-A")]], "gold sentence 0, position 0"),
        (["O", "O"], ["O", "O"], "gold sentence 0.*not a list"),
        (parse_tags("O"), "O", "predicted"),
        (None, None, "gold"),
        ([], [], "no gold and no predicted"),
        ([[]], [[]], "no gold and no predicted"),
    ],
)
def test_error_has_its_location(gold, predicted, message):
    with pytest.raises(InputError, match=message):
        score(gold, predicted)


@pytest.mark.parametrize(
    ("gold", "predicted", "options", "expected"),
    [
        ("B-A B-B", "B-A B-C", {"labels": ["A", "B"]}, {"A": [1, 0, 0], "B": [0, 0, 1]}),
        ("B-A I-A", "B-A I-a", {"rename": {"a": "A"}}, {"A": [1, 0, 0]}),
        ("B-A I-A", "B-A I-B", {"rename": {"B": "A"}}, {"A": [1, 0, 0]}),
        ("I-A B-A I-B", "I-A B-A I-B", {"rename": {"B": "A"}}, {"A": [3, 0, 0]}),
        ("B-A B-B", "B-B B-A", {"rename": {"A": "B", "B": "O"}}, {"B": [0, 1, 1]}),
        ("B-A 0", "B-A B-A", {"outside": "0"}, {"A": [1, 1, 0]}),
        ("B-A X I-A", "B-A B-Z I-A", {"ignore": "X"}, {"A": [1, 0, 0]}),
        ("B-A", "[SEP]", {"ignore": ["[SEP]"]}, {"A": [0, 0, 1]}),
        ("ORG-B ORG-I", "ORG_B ORG-E", {"suffix": True}, {"ORG": [1, 0, 0]}),
        ("A A B", "B-A I-A O", {"scheme": "IO"}, {"A": [1, 0, 0], "B": [0, 0, 1]}),
    ],
)
def test_options(gold, predicted, options, expected):
    assert get_label_counts(score(parse_tags(gold), parse_tags(predicted), **options)) == expected


def test_ignored_tokens_are_not_counted():
    assert score(parse_tags("X O B-A"), parse_tags("O O O"), ignore="X").token_accuracy == 1 / 2


def test_unknown_label_is_rejected():
    with pytest.raises(InputError, match='"Z"'):
        score(GOLD, PREDICTED, labels=["A", "Z"])


@given(tag_pairs("BIES"))
def test_merged_scorers_equal_one_scorer(pair):
    merged = Scorer()
    for gold, predicted in zip(*pair, strict=True):
        merged.merge(pickle.loads(pickle.dumps(Scorer().add([gold], [predicted]))))
    assert merged.scores() == score(*pair)


def test_failed_call_leaves_scorer_unchanged():
    scorer = Scorer().add(GOLD, PREDICTED)
    with pytest.raises(InputError):
        scorer.add([["B-D"]] * 2000 + [["?"]], [["B-D"]] * 2001)
    with pytest.raises(InputError, match="rules"):
        scorer.merge(Scorer(rules="java"))
    with pytest.raises(InputError, match="letter case"):
        scorer.merge(Scorer().add([["B-a"]], [["O"]]))
    assert scorer.scores() == score(GOLD, PREDICTED)


def test_notes():
    (repaired, unknown_label) = score(parse_tags("B-A O O"), parse_tags("B-A I-B I-A")).notes
    assert "2 ill-formed predicted" in repaired
    assert '1 label found only in the predictions: "B"' in unknown_label
    assert score(parse_tags("I-A O I-A I-B"), parse_tags("I-A O O I-B")).notes == ()  # IOB1 needs no repair


def test_counts_support_addition():
    assert Counts(1, 2, 3) + Counts(10, 20, 30) == Counts(11, 22, 33)


def test_flat_dict_has_float_values_and_escaped_keys():
    flat = score([["B-A", "B-C+", "O", "O"]], [["B-A", "O", "B-A", "B-A"]]).to_flat_dict("test_")
    assert {type(value) for value in flat.values()} == {float}
    expected = {"precision": 1 / 3, "recall": 1 / 2, "f1": 2 / 5, "macro_f1": 1 / 4, "recall_A": 1, "f1_C_2b_": 0}
    assert (
        flat.items() >= {f"test_{key}": value for key, value in (expected | {"token_accuracy": 1 / 4}).items()}.items()
    )


@pytest.mark.parametrize("suffix", [0, None, np.False_])
def test_suffix_accepts_any_false_value(suffix):
    assert score(GOLD, PREDICTED, suffix=suffix).micro == Counts(2, 2, 2)


@pytest.mark.parametrize("number_type", [float, Decimal, np.float32, np.int16])
def test_offsets_accept_whole_numbers_of_any_type(number_type):
    predicted = [[(number_type(0), number_type(2), np.str_("A"))]]
    assert score_spans([[(0, 2, "A")]], predicted).micro == Counts(1, 0, 0)


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "nonsense"},
        {"encoding": "hex"},
        {"encoding": 8},
        {"rename": ["A"]},
        {"rename": ["AB"]},
        {"rename": "A=B"},
        {"rename": {"A": None}},
        {"rename": 1},
        {"labels": 1},
        {"delimiter": 1},
        {"gold_column": 1.5},
        {"token_column": [1]},
        {"allow_missing": "false"},
        {"suffix": "no"},
    ],
    ids=str,
)
def test_invalid_option_value_is_an_input_error(options):
    with pytest.raises(InputError, match="must|unknown|expected"):
        score_spans([[(0, 1, "A")]], [[(0, 1, "A")]], **options)
