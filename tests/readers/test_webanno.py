"""WebAnno TSV 3."""

import pytest
from helpers import get_label_counts, get_micro_counts, write_file, write_json_lines

from conll_eval import score_file

ENTITY_LAYER = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value"
POS_LAYER = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue"


def write_webanno(name, layers, *lines):
    """Write a file whose rows are given with spaces in place of tabs."""
    lines = [line if line.startswith("#") or not line else line.replace(" ", "\t") + "\t" for line in lines]
    return write_file(name, "\n".join(["#FORMAT=WebAnno TSV 3.3", *layers, "", "", *lines, ""]))


def write_spans(*documents):
    return write_json_lines("run.jsonl", [{"text": text, "spans": spans} for text, spans in documents])


def test_stacked_and_sub_token_spans_after_an_emoji():
    gold = write_webanno(
        "gold.tsv",
        ["#T_SP=custom.Span|value"],
        "#Text=😀x Ada\\\\s",
        "#Text=Lab a a",
        "1-1 0-3 😀x _",
        "1-1.1 2-3 x A\\_B\\|C",
        "1-2 4-9 Ada\\s ORG[1]",
        "1-2.1 4-7 Ada PER",
        "1-3 10-13 Lab ORG[1]|LOC[2]",
        "1-4 14-15 a *",
        "1-5 16-17 a *",
    )
    spans = [[1, 2, "A_B|C"], [3, 12, "ORG"], [3, 6, "PER"], [9, 12, "LOC"], [13, 14, "Span"], [15, 16, "Span"]]
    assert get_micro_counts(score_file(write_spans(("😀x Ada\\s\nLab a a", spans)), gold)) == [6, 0, 0]


def test_span_across_sentences_joins_them():
    rows = ["#Text=St.", "1-1 0-3 St. * LOC[1]", "", "#Text=Paul", "2-1 4-8 Paul * LOC[1]", "", "#Text=Bo"]
    gold = write_webanno("gold.tsv", [ENTITY_LAYER], *rows, "3-1 9-11 Bo Q1 PER")
    run = write_file("run.txt", "St. B-LOC\nPaul I-LOC\n\nBo O\n")
    assert get_label_counts(score_file(run, gold)) == {"LOC": [1, 0, 0], "PER": [0, 0, 1]}


def test_span_layers_are_candidates(cli):
    layers = [POS_LAYER, ENTITY_LAYER, "#T_SP=custom.Role|", "#T_RL=custom.Link|kind|BT_custom.Role"]
    gold = write_webanno("gold.tsv", layers, "#Text=Ada", "1-1 0-3 Ada NNP Q1 PER * x 1-1")
    run = write_file("run.txt", "Ada B-PER\n")
    assert cli("score", run, "--gold", gold).has_error('"NamedEntity"', '"Role"', "--gold-column")
    for choice in ("NamedEntity", "NamedEntity.value", 6):
        assert get_label_counts(score_file(run, gold, gold_column=choice)) == {"PER": [1, 0, 0]}
    assert get_micro_counts(score_file(run, gold, gold_column="NamedEntity,Role,POS")) == [1, 0, 2]
    assert cli("score", run, "--gold", gold, "--gold-column", "Other").has_error("Other", "Role")


def test_file_in_a_directory_is_one_document_with_its_own_offsets():
    write_webanno("gold/a.tsv", [POS_LAYER], "#Text=Hi", "1-1 0-2 Hi UH")
    rows = ["#Text=😀", "1-1 1-3 😀 _ _", "", "#Text=Ada", "2-1 6-9 Ada * PER"]
    write_webanno("gold/b.tsv", [ENTITY_LAYER], *rows)
    write_file("run/a.ann", "T1\tPER 0 2\tHi\n")
    write_file("run/b.ann", "T1\tPER 5 8\tAda\n")
    assert get_micro_counts(score_file("run", "gold")) == [1, 1, 0]


@pytest.mark.parametrize(
    ("row", "fragment"),
    [
        ("1-3 4-5 c", "3 columns"),
        ("1-3 4-x c * A", "4-x"),
        ("1-3 4-5 z * A", '"z"'),
        ("1-3 4-5 c *[1] A[1]", "previous token"),
        ("#FORMAT=WebAnno TSV 3.3", "second"),
    ],
)
def test_invalid_row_is_rejected_with_its_line(cli, row, fragment):
    gold = write_webanno("a.tsv", [ENTITY_LAYER], "#Text=a b c", "1-1 0-1 a *[1] A[1]", "1-2 2-3 b _ _", row)
    assert cli("score", gold, "--gold", gold).has_error("a.tsv:8", fragment)


def test_padding_between_sentences_is_limited(cli):
    write_webanno("gold/a.tsv", [ENTITY_LAYER], "#Text=a", f"1-1 {10**14}-{10**14 + 1} a * A")
    assert cli("score", "gold", "--gold", "gold").has_error("a.tsv:6", "1,000,000")


def test_sentences_are_merged_for_a_whole_document():
    rows = ["#Text=Ada left", "1-1 0-3 Ada * PER", "1-2 4-8 left _ _", "", "#Text=Bo", "2-1 10-12 Bo * PER"]
    run = write_spans(("Ada left\n\nBo", [[10, 12, "PER"]]))
    assert get_micro_counts(score_file(run, write_webanno("gold.tsv", [ENTITY_LAYER], *rows))) == [1, 0, 1]
