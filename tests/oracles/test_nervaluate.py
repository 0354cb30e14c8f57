"""Each match against its counterpart in nervaluate."""

import corpora
import nervaluate
import pytest
from reference_decoder import decode_tags

from conll_eval import score


@pytest.mark.parametrize(
    ("match", "nervaluate_match"),
    [("exact", "strict"), ("bounds", "exact"), ("overlap", "ent_type"), ("partial", "partial")],
)
def test_unambiguous_cases_equal_nervaluate(match, nervaluate_match):
    pairs = [
        pair
        for pair in corpora.generate_sentences(3, 8000, error=0.6)
        if all(len(decode_tags(tags)) == 1 for tags in pair)
    ]
    sides = [list(side) for side in zip(*pairs, strict=True)]
    scores, expected = (
        score(*sides, match=match),
        nervaluate.Evaluator(*sides, list(corpora.NER), loader="list").evaluate(),
    )
    rows = [
        (scores.micro, expected["overall"]),
        *((scores.labels[name], expected["entities"][name]) for name in scores.labels),
    ]
    for row, expected_row in rows:
        assert (row.precision, row.recall, row.f1) == pytest.approx(
            (
                expected_row[nervaluate_match].precision,
                expected_row[nervaluate_match].recall,
                expected_row[nervaluate_match].f1,
            )
        )
