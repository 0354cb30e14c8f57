"""The `conlleval` command, against reports recorded from conlleval.pl."""

import shlex

import pytest
from helpers import CLEAN, DATA, format_columns

GOLDEN_DIRECTORY = DATA / "conlleval"
SAMPLE_REPORT = (GOLDEN_DIRECTORY / "sample.out").read_text()


@pytest.mark.parametrize("case", sorted(GOLDEN_DIRECTORY.rglob("*.conll")), ids=lambda path: path.stem)
def test_report_equals_recorded_script_output(conlleval, case):
    arguments = shlex.split(case.with_suffix(".args").read_text()) if case.with_suffix(".args").exists() else []
    expected = case.with_suffix(".out").read_text("utf-8")
    assert conlleval(*arguments, "--rules", "perl", case) == (0, expected, "")
    result = conlleval(*arguments, stdin=case.read_bytes())
    if case.parent.name == "miscounted":
        assert "--rules perl" in result.err
        expected = case.with_suffix(".as-iob2.out").read_text("utf-8")
        assert result.out.splitlines()[::2] == expected.splitlines()[::2]
    else:
        assert result == (0, expected, "")


@pytest.mark.parametrize(
    ("text", "differs"),
    [("S-A S-A", True), ("E-A B-A", True), ("O S", True), ("S-A S-B O S-A", False), ("S-A | S-A", False)],
)
def test_note_is_printed_if_script_counts_differ(conlleval, tiny_buffers, text, differs):
    for padding_length in range(6):
        padded = "O " * padding_length + text
        assert ("--rules perl" in conlleval(stdin=format_columns(padded, padded)).err) == differs


@pytest.mark.parametrize(
    ("old", "new", "arguments"),
    [
        ("\n", "\r\n", []),
        (" ", "\t", []),
        (" B-", " b_", []),
        (" O", " NONE", ["-o", "NONE"]),
        (" ", " :: ", ["-d", "( :: )"]),
        (" ", "\t ", ["-d", "[[:space:]]+"]),
    ],
)
def test_inputs_unsupported_by_the_script_are_scored(conlleval, old, new, arguments):
    assert conlleval(*arguments, stdin=CLEAN.read_text().replace(old, new)) == (0, SAMPLE_REPORT, "")


@pytest.mark.parametrize(
    ("text", "arguments", "hint"),
    [
        ("a O O\nb 0 O\n", [], "-o 0"),
        ("a O O\nb [SEP] O\n", [], "--ignore '[SEP]'."),
        ("a NN NN\n", [], "-r"),
        ("a|O|O\n", [], r"-d '\|'"),
        ("a|O|O\n", ["-d", "|"], r"-d '\|'"),
        ("a.O.O\n", ["-d", "."], r"-d '\.'"),
        ("a O O\n", ["-d", "*"], "regular expression"),
        ("a O O\n", ["-x"], "--help"),
        ("a O O\n", ["--rules", "x"], "lenient"),
        ("a [-A O\n", [], "<stdin>:1"),
        ("a B-A B-a\n", [], "--rename"),
    ],
)
def test_error_includes_hint(conlleval, text, arguments, hint):
    assert conlleval(*arguments, stdin=text).has_error(hint)


def test_perl_rules_open_unlabeled_entity_at_special_tag(conlleval):
    """The match on X is still open when B-B begins, so the two count as one."""
    text = format_columns("[CLS] B-A X O B-B [SEP]", "[CLS] B-A X O B-B O")
    assert conlleval("--rules", "perl", stdin=text).out.startswith(
        "processed 6 tokens with 4 phrases; found: 3 phrases; correct: 2.\naccuracy:  83.33%"
    )
    ignored = conlleval("--ignore", "[CLS]", "--ignore", "[SEP]", "--ignore=X", "--rules", "perl", stdin=text)
    assert ignored.out.startswith("processed 3 tokens with 2 phrases; found: 2 phrases; correct: 2.")


@pytest.mark.parametrize(
    ("transform", "arguments"),
    [
        (lambda text: text.replace(" ", "|"), ["--delimiter", "|"]),
        (lambda text: text.replace(" O", " NONE"), ["--otag=NONE"]),
        (lambda text: text.replace("\n\n", "\n</s> O O\n"), ["--boundary", "</s>"]),
        (lambda text: text.replace("\n\n", "\n\n[CLS] [CLS] O\n"), ["--ignore", "[CLS]"]),
        (lambda text: text.encode("utf-16"), ["--encoding", "utf-16"]),
        (lambda text: text.replace(" ", "\t"), ["-d", r"\h"]),
        (lambda text: text.replace(" ", "\t;"), ["-d", r"[\h;]+"]),
        (lambda text: text.replace(" ", "\t"), ["-d", r"\x{9}"]),
    ],
)
def test_additional_flags(conlleval, transform, arguments):
    assert conlleval(*arguments, stdin=transform(CLEAN.read_text())) == (0, SAMPLE_REPORT, "")


@pytest.mark.parametrize("name", ["comments/tags.txt", "title-and-header/tags.txt", "csv-commas/tags.csv"])
def test_perl_rules_skip_comments_and_headers(conlleval, name):
    assert conlleval("--rules", "perl", DATA / "inputs" / name).out == SAMPLE_REPORT


def test_long_flags_equal_short_flags(conlleval):
    assert conlleval("--latex", CLEAN).out == (GOLDEN_DIRECTORY / "sample-latex.out").read_text()
    assert conlleval("--raw", CLEAN).out == (GOLDEN_DIRECTORY / "sample-raw.out").read_text()


def test_tab_inside_first_column(conlleval):
    assert conlleval(stdin="a\tNN B-PER B-PER\n").out.startswith("processed 1 tokens with 1 phrases; found: 1")
