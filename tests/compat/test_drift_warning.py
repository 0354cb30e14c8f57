"""The warning that the Java class would count differently."""

import warnings

from helpers import get_label_counts, parse_tags, tag_pairs
from hypothesis import given
from hypothesis import strategies as st

from conll_eval import CoNLLEvaluation, score


def record_warnings(action):
    with warnings.catch_warnings(record=True) as recorded_warnings:
        warnings.simplefilter("always")
        action()
    return recorded_warnings


@given(st.sampled_from(["BI", "BIES", "BIi"]).flatmap(lambda prefixes: tag_pairs(prefixes, max_length=4)))
def test_warning_is_issued_exactly_if_java_counts_differ(sides):
    differs = get_label_counts(score(*sides, rules="java")) != get_label_counts(score(*sides))
    assert len(record_warnings(lambda: CoNLLEvaluation("tags").add(*sides))) == differs


def test_warning_survives_a_merge_with_explicit_rules():
    evaluation = CoNLLEvaluation("tags").merge(CoNLLEvaluation("tags", rules="lenient"))
    assert len(record_warnings(lambda: evaluation.add(parse_tags("B-A I-B"), parse_tags("B-A I-A")))) == 1


def test_warning_is_issued_once_at_the_caller_unless_rules_are_explicit():
    sides = parse_tags("B-A I-B"), parse_tags("B-A I-A")
    evaluation = CoNLLEvaluation("tags")
    (warning,) = record_warnings(lambda: evaluation.add(*sides).add(*sides).merge(evaluation))
    assert ('rules="java"' in str(warning.message), warning.filename) == (True, __file__)
    assert not record_warnings(lambda: CoNLLEvaluation("tags", rules="lenient").add(*sides))
    assert not record_warnings(lambda: CoNLLEvaluation("tags").add(parse_tags("I-A I-A"), parse_tags("B-A I-A")))
    assert record_warnings(
        lambda: CoNLLEvaluation("tags").evaluate(lambda _: ["B_A", "I_A"], [{"tags": ["B-A", "I-A"]}])
    )
