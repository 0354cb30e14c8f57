"""One-to-one matching of spans that may nest and overlap."""

import pytest
from helpers import get_label_counts, get_micro_counts
from hypothesis import given
from hypothesis import strategies as st
from reference_decoder import Entity, count_by_label, count_micro

from conll_eval import Span, score_spans


def test_long_chain_of_overlaps():
    gold, predicted = ([Span("A", start, start + 2) for start in range(first, 40_000, 2)] for first in (0, 1))
    assert score_spans([gold], [predicted], match="overlap").micro.correct == 20_000


ENTITIES = st.builds(
    lambda label, start, length: Entity(label, start, start + length), st.sampled_from("AB"), *[st.integers(1, 5)] * 2
)
ENTITY_LISTS = st.lists(ENTITIES, max_size=5, unique=True)


@pytest.mark.parametrize("match", ["exact", "bounds", "overlap", "partial"])
@given(gold=ENTITY_LISTS, predicted=ENTITY_LISTS)
def test_counts_equal_exhaustive_search(match, gold, predicted):
    scores = score_spans(*([[Span(*entity) for entity in side]] for side in (gold, predicted)), match=match)
    assert get_micro_counts(scores) == count_micro([gold], [predicted], match)
    assert get_label_counts(scores) == count_by_label([gold], [predicted], match)
