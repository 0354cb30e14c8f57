"""Directories with one document per file."""

import json
import os

import pytest
from example_sentence import CORRECT_MARKUP, CORRECT_MENTIONS, GOLD, SPANS, TAGS, TEXT, TOKENS
from helpers import get_label_counts, get_micro_counts, write_file

from conll_eval import explain, score_file, validate


def write_directories(documents):
    for name, (gold, predicted) in documents.items():
        write_file(f"gold/{name}.bio", gold)
        write_file(f"run/{name}.bio", predicted)


@pytest.mark.parametrize("rows", ["o O\n. O\n", "I O\n", "S-Bahn O\n"])
def test_tag_like_tokens_in_a_short_file(rows):
    write_directories({"a": (rows, rows), "b": ("Ada B-PER\nwrote O\nthis O\n", "Ada B-PER\nwrote O\nthis B-PER\n")})
    assert get_label_counts(score_file("run", "gold")) == {"PER": [1, 1, 0]}


def test_symbolic_link_is_followed_and_cycle_is_rejected(cli):
    write_directories({"a": ("Ada B-PER\n", "Ada B-PER\n")})
    for side, tag in (("gold", "B-PER"), ("run", "O")):
        write_file(f"other-{side}/b.bio", f"Bo {tag}\nleft O\n")
        os.symlink(f"../other-{side}", f"{side}/more")
    assert get_label_counts(score_file("run", "gold")) == {"PER": [1, 0, 1]}
    os.symlink("../gold", "other-gold/back")
    assert cli("score", "run", "--gold", "gold").has_error("back", "symbolic link")


DOCUMENT_FORMATS = {
    "columns": (".conll", GOLD + "Bo O\n", "Al O\n"),
    "HTML": (".html", f"<html><body><p>{CORRECT_MARKUP}</p>\n<p>Bo</p></body></html>", "Al"),
    "responses with mentions": (".txt", f"Sure:\n{CORRECT_MENTIONS}", "{}"),
    "JSON": (".json", json.dumps({"text": f"{TEXT}\nBo", "spans": SPANS}, indent=2), '{"text": "Al", "spans": []}'),
    "JSON of tags": (".json", json.dumps({"tokens": [*TOKENS, "Bo"], "tags": [*TAGS, "O"]}), '{"tags": ["O"]}'),
}


@pytest.mark.parametrize(("suffix", "first", "second"), DOCUMENT_FORMATS.values(), ids=DOCUMENT_FORMATS)
def test_files_are_paired_by_name(cli, suffix, first, second):
    for name, content in {
        "d10.txt": GOLD + "Bo O\n",
        "d2.txt": "Al B-PER\n",
        ".DS_Store": "x",
        "README.md": "x",
    }.items():
        write_file(f"gold/{name}", content)
    write_file(f"run/d10{suffix}", first)
    assert cli("score", "run", "--gold", "gold").has_error("d2.txt", "--allow-missing")
    scores = score_file("run", "gold", allow_missing=True)
    assert (get_micro_counts(scores), scores.irregular["missing"]) == ([2, 0, 1], 1)
    write_file(f"run/d2{suffix}", second)
    assert (get_micro_counts(score_file("run", "gold")), score_file("run", "gold").sentences) == ([2, 0, 1], 2)
    write_file(f"run/d3{suffix}", second)
    assert cli("score", "run", "--gold", "gold").has_error(f"d3{suffix}", "the gold lacks")


@pytest.mark.parametrize("name", ["readme.txt", "LICENSE.txt", "license/a.txt", "project/README.md"])
def test_document_named_readme_or_license_is_read(cli, name):
    for side, tag in {"gold": "B-PER", "run": "O"}.items():
        write_file(f"{side}/d1.txt", GOLD)
        write_file(f"{side}/{name}", f"Bo {tag}\n")
    assert get_micro_counts(score_file("run", "gold")) == [2, 0, 1]


def test_validate_and_explain_accept_directories(cli):
    write_file("both/a.txt", "a B-A I-A\n")
    write_file("both/b.txt", "b B-A B-A\nc O O\n")
    assert (get_micro_counts(score_file("both")), bool(validate("both", scheme="IOB2"))) == ([2, 0, 0], False)
    assert get_micro_counts(explain("both").rules["strict"]) == [1, 0, 1]
    write_file("both/b.tsv", "b\tO\tO\n")
    assert cli("score", "both").has_error("b.txt", "b.tsv")


def test_file_with_another_layout_is_not_read_like_the_largest():
    write_file("both/a.txt", "token gold pred\n" + "a B-A B-A\n" * 9)
    write_file("both/b.txt", "token pred gold\nb O B-B\n")
    write_file("both/c.txt", "token gold pred\nc O B-C\n")
    write_file("both/d.txt", "d\tB-D\tO\ne f\tO\tO\n")
    assert get_label_counts(score_file("both")) == {"A": [9, 0, 0], "B": [0, 0, 1], "C": [0, 1, 0], "D": [0, 0, 1]}


@pytest.mark.parametrize("split", ["", "test/"])
def test_saved_data_set_names_to_parquet(cli, split):
    for name in ("data-00000-of-00001.arrow", "dataset_info.json", "state.json"):
        write_file(f"data/{split}{name}", "{}")
    assert cli("score", "data", "--gold", "data").has_error("save_to_disk", "to_parquet")
