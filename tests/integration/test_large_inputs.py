"""Inputs that span many read blocks give the same counts, notes and error locations as short ones."""

import json
import os
import random
import subprocess
import sys

import corpora
import pytest
from helpers import get_label_counts, write_file
from reference_decoder import count_by_label, decode_tags


def generate_pairs(token_count):
    """Return pairs of gold and predicted tags, in which some predicted entities are ill-formed."""
    rng = random.Random(1)
    return [
        (gold, [f"I{tag[1:]}" if tag != "O" and rng.random() < 0.05 else tag for tag in predicted])
        for gold, predicted in corpora.generate_sentences(1, token_count, density=0.3)
    ]


def count_pairs(pairs):
    return count_by_label(*(list(map(decode_tags, side)) for side in zip(*pairs, strict=True)))


PAIRS = generate_pairs(3000)
EXPECTED = count_pairs(PAIRS)


def format_lines(format_pair):
    return "".join(format_pair(*pair) + "\n" for pair in PAIRS)


def assert_expected_counts(cli, *arguments):
    assert get_label_counts(cli("score", *arguments, "--format", "json").json) == EXPECTED
    mistakes = cli("mistakes", *arguments, "--format", "json").json["mistakes"]
    for label, (_, incorrect, missed) in EXPECTED.items():
        for side, expected in (("predicted", incorrect), ("gold", missed)):
            assert sum(mistake[side]["label"] == label for mistake in mistakes if mistake[side]) == expected


FILES = {
    "bom.txt": "\ufeff" + corpora.format_columns(PAIRS),
    "crlf.txt": corpora.format_columns(PAIRS, row="{word}\t{gold}\t{predicted}\r\n", end="\r\n"),
    "tab-on-blank-lines.txt": corpora.format_columns(PAIRS, row="{word}\t{gold}\t{predicted}\n", end="\t\n"),
    "comments.txt": corpora.format_columns(PAIRS, end="\n# sent_id = 7\n"),
    "documents.txt": corpora.format_columns(PAIRS, end="\n-DOCSTART- O O\n\n"),
    "blank-lines.txt": corpora.format_columns(PAIRS, row="é{word} {gold} {predicted}\n", end="\n\n\n"),
    "rows.csv": corpora.format_columns(PAIRS, row='"a,b",{gold},{predicted}\n'),
    "cells.csv": format_lines(lambda gold, predicted: f'"{gold}","{predicted}"'),
    "records.jsonl": format_lines(lambda gold, predicted: json.dumps({"gold": gold, "pred": predicted})),
}


@pytest.mark.parametrize("name", FILES)
def test_one_file_gives_reference_counts_before_and_after_conversion(cli, tiny_buffers, name):
    assert_expected_counts(cli, write_file(name, FILES[name]))
    assert cli("convert", name, "--to", "IOBES", "--output", name).status == 0
    assert get_label_counts(cli("score", name, "--rules", "strict", "--format", "json").json) == EXPECTED


PREDICTIONS = {
    "columns": corpora.format_columns(PAIRS, row="{word}\t{predicted}\r\n", end="\r\n").rstrip(),
    "one sentence per line": format_lines(lambda _, predicted: " ".join(predicted)),
    "JSON Lines": format_lines(lambda _, predicted: json.dumps({"tags": predicted})),
}


@pytest.mark.parametrize("content", PREDICTIONS.values(), ids=PREDICTIONS)
@pytest.mark.parametrize("boundary", ["\n", "\n# a comment\n", "\n\n\n"])
def test_two_files_give_reference_counts(cli, tiny_buffers, content, boundary):
    gold = write_file("gold.txt", corpora.format_columns(PAIRS, row="{word} NN {gold}\n", end=boundary))
    assert_expected_counts(cli, write_file("run.txt", content), "--gold", gold)


def test_quoted_cell_may_span_blocks(cli, tiny_buffers):
    rows = "w,B-A,B-A\nw,O,B-B\n" * 600
    cell = "x\n\n" + "w B-A\n\n" * 5000
    result = cli("score", write_file("run.csv", f'{rows}"{cell}",B-A,O\n{rows}'), "--format", "json")
    assert get_label_counts(result.json) == {"A": [1200, 0, 1], "B": [0, 1200, 0]}


def test_conlleval_note_covers_the_last_sentence(conlleval, tiny_buffers):
    text = corpora.format_columns(corpora.generate_sentences(1, 3000)) + "a S-A S-A\nb S-A S-A\n\n"
    assert "--rules perl" in conlleval(write_file("run.txt", text)).err


INVALID_ENDINGS = {
    "an invalid tag": ("w B-PER what\n\n", '"what"'),
    "a missing column": ("w B-PER\n\n", "2 columns"),
    "a label in different letter case": ("w B-rare B-rare\n\n", "letter case"),
    "a truncated label": ("w O B-RA", "truncated"),
    "an n-best list": ("# 1 0.25\nw O O\n\n", "n-best"),
}


@pytest.mark.parametrize(("ending", "fragment"), INVALID_ENDINGS.values(), ids=INVALID_ENDINGS)
@pytest.mark.parametrize("command", ["score", "mistakes", "validate", "convert --to IOBES --output out.txt"])
def test_error_at_end_of_file_has_its_line_and_leaves_no_output(cli, tiny_buffers, command, ending, fragment):
    text = "# 0 0.75\nw B-RARE B-RARE\n\n" + corpora.format_columns(PAIRS)
    result = cli(*command.split(), write_file("run.txt", text + ending))
    assert result.has_error(f"run.txt:{text.count('\n') + 1}:", fragment), result
    assert os.listdir() == ["run.txt"]


def test_stdin_is_read_from_its_current_offset():
    data = corpora.format_columns(PAIRS).encode()
    with write_file("run.txt", data * 400).open("rb", buffering=0) as stream:
        stream.seek(len(data) * 300)
        command = [sys.executable, "-m", "conll_eval", "score", "-", "--format", "json"]
        process = subprocess.run(command, stdin=stream, capture_output=True, check=True)
    expected = {label: [100 * count for count in row] for label, row in EXPECTED.items()}
    assert get_label_counts(json.loads(process.stdout)) == expected
