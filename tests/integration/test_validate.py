"""`validate` reports the scheme and the ill-formed sequences of each column."""

import re

import pytest
from helpers import CLEAN, DATA, format_columns, write_file

from conll_eval import score_file, validate

INPUTS = DATA / "inputs"


def test_validate_lists_each_ill_formed_sequence(cli):
    result = cli("validate", CLEAN, "--format", "json")
    assert result.status == 1
    assert [[sequence["line"] for sequence in column["ill_formed"]] for column in result.json["columns"]] == [
        [],
        [14, 27],
    ]
    assert "<stdin>:1: I-A is ill-formed in IOB2" in cli("validate", "-", stdin=format_columns("B-A", "I-A")).out
    assert "<stdin>:2: B-A I-A is ill-formed in IOBES" in cli("validate", "-", stdin="a S-A\nb B-A\nc I-A\nd S-B\n").out
    assert cli("validate", INPUTS / "iob1" / "tags.txt", "--scheme", "IOB2").status == 1
    assert cli("validate", "-", stdin="a O\nb Q-A\n").has_error('<stdin>:2: tag "Q-A"')


def test_validate_accepts_two_files(cli):
    directory = INPUTS / "two-files"
    result = validate(directory / "predicted.txt", directory / "gold.txt")
    assert [len(column.faults) for column in result.columns] == [0, 2]


@pytest.mark.parametrize(
    ("text", "scheme", "ill_formed_count"),
    [
        ("I-A O " * 7 + "B-A O " * 3, "IOB2", 7),
        ("I-A B-A O " * 3 + "I-A O " * 4, "IOB1", 0),
        ("I-A B-A O " * 3 + "I-A O " * 30 + "B-A O", "IOB1", 1),
        ("I-A E-A I-A O " * 3 + "I-A O " * 9, "IOE1", 0),
        ("B-A I-A O " * 9 + "S-A", "IOB2", 1),
    ],
)
def test_score_and_validate_infer_the_same_scheme(text, scheme, ill_formed_count):
    path = write_file("a.txt", format_columns(text, text))
    assert [(column.scheme, len(column.faults)) for column in validate(path).columns] == [
        (scheme, ill_formed_count)
    ] * 2
    repairs = [re.match(r"repaired (\d+) .*\(as (\w+)\)", note).groups() for note in score_file(path).notes]
    assert repairs == [(str(ill_formed_count), scheme)] * (2 if ill_formed_count else 0)
