"""Rows and columns that must not be mistaken for comments, headers, copies or classes."""

import pytest
from helpers import get_label_counts, get_micro_counts, write_file

from conll_eval import score_file

ROWS = "Ada B-PER B-PER\nin O O\nParis B-LOC O\n\n"


@pytest.mark.parametrize("first", ["# token gold pred\n", "token gold pred\n", ""])
@pytest.mark.parametrize("second", ["# token pred gold\n", "#token pred gold\n", "# columns = token pred gold\n"])
def test_later_header_comment_must_keep_the_order(cli, first, second):
    path = write_file("a.txt", first + ROWS + second + ROWS)
    assert cli("score", path).has_error(f"a.txt:{5 + bool(first)}", "header")
    path = write_file(
        "a.txt", first + ROWS + second.replace("pred gold", "gold pred") + "# text = a pred gold\n" + ROWS
    )
    assert get_micro_counts(score_file(path)) == [2, 0, 2]


@pytest.mark.parametrize("row", ["#paris LOC LOC", "#paris GPE GPE", "# LOC PER"])
def test_hashtag_with_unprefixed_labels_is_not_a_comment(cli, row):
    assert cli("score", write_file("a.txt", f"{ROWS}{row}\n{ROWS}")).has_error("a.txt:5")
    assert get_micro_counts(score_file(write_file("a.txt", f"{ROWS}#a new part\n{ROWS}"))) == [2, 0, 2]


def test_gold_after_the_predictions_is_rejected_when_entities_start_late(cli):
    path = write_file("a.txt", "w O O O\n" * 600 + "Ada B-PER O B-PER\n")
    assert cli("score", path).has_error("a.txt:601", "--gold-column")


@pytest.mark.parametrize("inner_label", ["PER", "PART"])
def test_hints_for_two_layers_lead_to_the_same_layer(cli, inner_label):
    text = f"Ada B-PER B-{inner_label}\nKing I-PER O\n" + "left O O\n" * 4
    arguments = ["score", write_file("run.txt", text), "--gold", write_file("gold.txt", text), "--gold-column", "2"]
    assert cli(*arguments).has_error("--predicted-column")
    assert get_micro_counts(cli(*arguments, "--predicted-column", "2", "--format", "json").json) == [1, 0, 0]


@pytest.mark.parametrize(("header", "choice"), [("", 2), ("pos x tag\n", "x")])
def test_tokens_in_another_column(cli, header, choice):
    run = write_file("run.txt", header + "NNP Ada B-PER\nVBD left O\n")
    gold = write_file("gold.txt", "Ada B-PER\nleft O\n")
    assert cli("score", run, "--gold", gold).has_error("--token-column")
    assert get_micro_counts(score_file(run, gold, token_column=choice)) == [1, 0, 0]


def test_column_named_as_the_tokens_is_no_candidate():
    path = write_file("a.tsv", "token\ttag\nO\tB-A\nO\tO\na\tO\n")
    assert get_label_counts(score_file(path, path)) == {"A": [1, 0, 0]}


@pytest.mark.parametrize("tag", ["B-DNA|B-protein", "I-DNA;B-protein", "B-DNA|O"])
def test_stacked_tags_are_rejected(cli, conlleval, tag):
    path = write_file("a.txt", f"a O O\nb {tag} B-DNA\n")
    assert cli("score", path).has_error("a.txt:2", "stack")
    assert conlleval(path).status == 0


@pytest.mark.parametrize(
    ("header", "second_header", "rows"),
    [
        ("gold,predicted\n", "gold,predicted\n", "cat,cat\ndog,cat\n"),
        ("gold,predicted\n", "predicted,gold\n", "cat,cat\ndog,cat\n"),
        ("text,label\n", "text,label\n", "a b,cat\nc d,cat\n"),
        ("label\n", "label\n", "cat\ncat\n"),
    ],
)
def test_repeated_header_of_classes_is_rejected(cli, header, second_header, rows):
    path = write_file("a.csv", header + rows + second_header + rows)
    assert cli("classify", path, *(["--gold", path] if "label" in header else [])).has_error("a.csv:4", "header")


@pytest.mark.parametrize(("first_row", "expected"), [("--,--", [3, 0, 0]), ("----,---------", [2, 0, 0])])
def test_class_spelled_like_an_underline(cli, first_row, expected):
    path = write_file("a.csv", f"gold,predicted\n{first_row}\n++,++\n++,++\n")
    assert get_micro_counts(cli("classify", path, "--format", "json").json) == expected
