"""Alignment and escaping in the report formats."""

import csv

from helpers import parse_tags

from conll_eval import score


def render_report(format, *labels):
    sentence = [[f"B-{label}" for label in labels]]
    return score(sentence, sentence).render(format)


def test_table_aligns_wide_and_combining_characters():
    lines = render_report("table", "abcd", "e\u0301", "人名").splitlines()[1:4]
    assert [line.partition("100.00")[0] for line in lines] == ["abcd" + " " * 9, "e\u0301" + " " * 12, "人名" + " " * 9]


def test_labels_are_escaped_in_each_format():
    assert r"| a\|\*b\*&lt;i&gt; |" in render_report("markdown", "a|*b*<i>")
    assert r"{[}a\_b\%\textbackslash{}x & 100.00" in render_report("latex", "[a_b%\\x")
    assert "<td>&lt;b&gt;</td>" in score(parse_tags("B-<b>"), parse_tags("O"))._repr_html_()
    assert r"a\x1b[2Jb" in render_report("table", "a\x1b[2Jb")
    assert [row[:2] for row in csv.reader(render_report("csv", '=1,"x"').splitlines())][1] == ['\'=1,"x"', "1.0"]
