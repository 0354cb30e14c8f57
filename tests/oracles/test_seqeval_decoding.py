"""Strict decoding against seqeval."""

from itertools import product

import pytest
from seqeval import scheme as seqeval

from conll_eval import Span, decode


@pytest.mark.parametrize(("scheme", "prefixes"), [("IOB2", "BI"), ("IOE2", "IE"), ("IOBES", "BIES"), ("BILOU", "BILU")])
def test_strict_decoding_equals_seqeval_on_all_short_sentences(scheme, prefixes):
    for tags in product(["O", *(f"{prefix}-{label}" for prefix in prefixes for label in "XY")], repeat=4):
        expected = seqeval.Tokens(list(tags), getattr(seqeval, scheme)).entities
        assert decode(tags, "strict", scheme) == [Span(entity.tag, entity.start, entity.end) for entity in expected]
