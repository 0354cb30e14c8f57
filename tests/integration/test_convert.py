"""`convert` rewrites the tags and preserves every other byte."""

import gzip
import json
import os
from pathlib import Path

import pytest
from helpers import CLEAN, CLEAN_COUNTS, DATA, get_label_counts, write_file

from conll_eval import convert, validate

INPUTS = DATA / "inputs"

VALID_CASES = [
    case
    for case in json.loads((INPUTS / "expected.json").read_text())
    if "counts" in case and "--gold" not in case["args"]
]


@pytest.mark.parametrize("scheme", ["IOB1", "IOE1", "IOE2", "IOBES", "BILOU", "BMES"])
def test_conversion_equals_reference_file(scheme):
    expected = INPUTS / scheme.lower() / "tags.txt"
    assert convert(CLEAN, scheme) == expected.read_bytes()
    result = validate(expected)
    assert result
    assert result.columns[0].scheme == scheme
    assert result.columns[0].entities == {"LOC": 4, "MISC": 1, "ORG": 3, "PER": 3}


@pytest.mark.parametrize("case", VALID_CASES, ids=lambda case: case["folder"])
def test_conversion_preserves_entities_and_size_in_every_dialect(cli, case):
    name, *options = case["args"]
    source = INPUTS / case["folder"] / name
    assert cli("convert", source, "--to", "BMEOW", "--output", name, *options).status == 0
    assert get_label_counts(cli("score", name, *options, "--format", "json").json) == CLEAN_COUNTS
    assert cli("validate", name, *options).out.count("BMEOW") == 2
    before, after = source.read_bytes(), Path(name).read_bytes()
    if name.endswith(".gz"):
        before, after = gzip.decompress(before), gzip.decompress(after)
    assert {(chr(a).upper(), chr(b)) for a, b in zip(before, after, strict=True) if a != b} <= {
        (old, new) for old in "BIELSUM" for new in "BMEW"
    } | {("_", "-")}


@pytest.mark.parametrize(
    ("name", "before", "after", "options"),
    [
        (
            "a.txt",
            "\ufeff# an I-A tag\r\nI-A\tI-A  \r\n\udce9\tO\r\n\r\nI\tB-A",
            "\ufeff# an I-A tag\r\nI-A\tS-A  \r\n\udce9\tO\r\n\r\nI\tS-A",
            {},
        ),
        ("a.txt", '"' * 200 + " B-A\n", '"' * 200 + " S-A\n", {}),
        ("a.txt", "w B-A\nI O\n", "w S-A\nI O\n", {}),
        ("a.txt", "a B-NP B-A\n", "a B-NP S-A\n", {"predicted_column": 3}),
        ("a.txt", "a PER PER\nb O PER\n", "a S-PER B-PER\nb O E-PER\n", {"scheme": "IO"}),
        ("a.txt", "a B-A\nb O\nc I-A\n", "a S-A\nb O\nc O\n", {"rules": "strict"}),
        ("a.csv", '"B-A\r\n""x""","B-A"\r\nb,O\r\n', '"B-A\r\n""x""","S-A"\r\nb,O\r\n', {}),
        (
            "a.jsonl",
            '{"x":{"gold":["B-A"]},  "gold" :[ "B-A","O" ]}\n',
            '{"x":{"gold":["B-A"]},  "gold" :[ "S-A","O" ]}\n',
            {},
        ),
    ],
)
def test_conversion_preserves_all_other_bytes(name, before, after, options):
    assert convert(write_file(name, before), "IOBES", **options) == after.encode("utf-8", "surrogateescape")


def test_conversion_preserves_byte_order():
    path = write_file("a.txt", "\ufeffa B-A\n".encode("utf-16-be"))
    assert convert(path, "IOBES", encoding="utf-16") == "\ufeffa S-A\n".encode("utf-16-be")


def test_conversion_in_place_and_from_stdin(cli):
    path = write_file("a.txt", "a I-A\n")
    path.chmod(0o640)
    assert cli("convert", path, "--to", "bio", "-o", path) == (0, "", "")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("a B-A\n", 0o640)
    assert cli("convert", "-", "--to", "BILOU", stdin="a I-A\n").out == "a U-A\n"


def test_failed_conversion_leaves_file_unchanged(cli, monkeypatch):
    text = "a B-A\n\nb B-A\nc B-A\n"
    path = write_file("a.txt", text)
    assert cli("convert", path, "--to", "IO", "-o", path).has_error("a.txt:3", "merge")

    def raise_disk_full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", raise_disk_full)
    assert cli("convert", path, "--to", "IOBES", "-o", path).has_error("No space")
    assert (os.listdir(), path.read_text()) == (["a.txt"], text)


def test_multiline_cell_is_preserved():
    cell = '"' + "\n" * 100_000 + 'x"'
    assert convert(write_file("a.csv", f"a,O\n{cell},I-A\nb,O\n"), "IOB2").decode() == f"a,O\n{cell},B-A\nb,O\n"


def test_empty_file_is_rejected(cli):
    assert cli("convert", write_file("empty.txt", ""), "--to", "IOBES").has_error("no tokens")
