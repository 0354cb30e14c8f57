"""`explain`: the scores under each set of rules, and the locations of their differences."""

import pytest
from helpers import format_columns, tag_pairs, write_file
from hypothesis import given

from conll_eval import InputError, explain, score


def test_explain_locates_each_difference(cli):
    path = write_file("run.txt", format_columns("B-A B-B | B-A B-A", "B-A I-B | S-A S-A"))
    result = cli("explain", path, "--format", "json").json
    assert {name: entry["micro"]["correct"] for name, entry in result["rules"].items()} == {
        "lenient": 4,
        "strict": 2,
        "java": 2,
        "perl": 2,
    }
    locations = [(entry["line"], entry["rules"], entry["side"]) for entry in result["differences"]]
    assert locations == [
        (1, "strict", "predicted"),
        (2, "java", "predicted"),
        (2, "strict", "predicted"),
        (5, "perl", "predicted"),
    ]


def test_inapplicable_rules_report_an_error(cli):
    result = cli("explain", "-", "--format", "json", stdin=format_columns("B-A O I-A", "B-A o I-A")).json["rules"]
    assert ":3: gold sequence" in result["strict"]["error"]
    assert "Java" in result["java"]["error"]
    assert result["perl"]["micro"]["f1"] == 1
    assert "same entities" in cli("explain", "-", stdin=format_columns("B-A", "O")).out


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("conll2000/output.txt", {"lenient": 74.35, "java": 64.32, "perl": 74.35}),
        ("hipe2022/team2-joined.txt", {"lenient": 84.96, "java": 29.22, "perl": 86.40}),
    ],
)
def test_explain_on_real_output(real_data, name, expected):
    rules = explain(real_data / name).rules
    assert {name: round(100 * rules[name].f1, 2) for name in expected} == expected


def test_requested_unit_match_has_its_own_row():
    result = explain(gold=["<A>ab</A> c"], predicted=["<A>ab c</A>"], match="coverage")
    assert (result.matches["exact"].f1, result.matches["coverage"].f1) == (0, 0.8)
    assert "by character" in result.render()


@given(tag_pairs("BI"))
def test_each_row_equals_the_score_under_its_rules(sides):
    rows = explain(gold=sides[0], predicted=sides[1]).rules
    if isinstance(rows["strict"], str):
        with pytest.raises(InputError, match="ill-formed"):
            score(*sides, rules="strict")
        del rows["strict"]
    assert rows == {rules: score(*sides, rules=rules) for rules in {"lenient", "java", "perl", *rows}}


@pytest.mark.parametrize("match", ["coverage", "tokens"])
def test_differences_do_not_depend_on_the_match(match):
    path = write_file("a.txt", "Ada B-PER B-PER\nByron I-PER I-LOC\nleft O O\n")
    differences = explain(path, match=match).differences
    assert [(difference.line, difference.rules) for difference in differences] == [(2, "java"), (2, "strict")]
