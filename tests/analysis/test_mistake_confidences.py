"""The confidences of mistakes, and their runs under the matches that count characters and tokens."""

import pytest

from conll_eval import mistakes

TEXT = "Call Ada Byron on 555-1234 now."
GOLD = [{"text": TEXT, "spans": [[5, 14, "PER", 1.0], [18, 26, "PHONE", 1.0]]}]


def find_mistakes(spans, **options):
    return mistakes(gold=GOLD, predicted=[{"text": TEXT, "spans": spans}], **options)


def test_only_a_prediction_has_a_confidence():
    result = find_mistakes([[5, 8, "PER", 0.98769]])
    first, second = result.to_dict()["mistakes"]
    assert (first["predicted"]["confidence"], "confidence" in first["gold"] | second["gold"]) == (0.98769, False)
    for format in ("table", "markdown", "latex", "html"):
        assert "confidence 0.9876" in result.render(format)
    assert [line.split(",")[-1] for line in result.render("csv").splitlines()] == [
        "predicted_confidence",
        "0.98769",
        "",
    ]


@pytest.mark.parametrize("format", ["table", "json", "csv", "html"])
def test_absent_confidence_is_not_shown(format):
    assert "confidence" not in find_mistakes([[5, 8, "PER"]]).render(format)


@pytest.mark.parametrize(
    ("match", "expected", "missed_count"),
    [
        ("coverage", [("spurious", "Call", 0.7), ("missed", "55-1234", None)], 7),
        ("tokens", [("spurious", "Call", 0.7), ("label", "Ada Byron", 0.7), ("missed", "555-1234", None)], 1),
    ],
)
def test_units_are_listed_as_runs(match, expected, missed_count):
    result = find_mistakes([[0, 8, "ORG", 0.7], [9, 14, "ORG", 0.6], [18, 19, "PHONE", 0.5]], match=match)
    assert [(row.kind, row.subject.text, row.confidence) for row in result] == expected
    assert result.confusion["PHONE", None] == missed_count


def test_run_of_tags():
    result = mistakes(gold=[["B-A", "I-A", "O", "B-A"]], predicted=[["O"] * 4], match="tokens")
    assert [(mistake.gold.start, mistake.gold.end) for mistake in result] == [(0, 2), (3, 4)]
