"""`mistakes`: kinds, counts, locations and terminal output."""

import contextlib
import io
import json
import os
import re
import subprocess
import sys

import pytest
from helpers import CLEAN, format_columns, tag_pairs, write_file
from hypothesis import given
from hypothesis import strategies as st

from conll_eval import mistakes, score


def test_each_mistake_kind(cli):
    path = write_file("run.txt", format_columns("O | B-A B-A I-A B-A I-A B-A O", "O | B-B B-A O O B-B O B-C"))
    records = cli("mistakes", path, "--format", "json").json["mistakes"]
    assert [mistake["kind"] for mistake in records] == ["label", "boundary", "label+boundary", "missed", "spurious"]
    assert records[2] == {
        "kind": "label+boundary",
        "gold": {"label": "A", "start": 3, "end": 5, "text": "w3 w4", "line": 6},
        "predicted": {"label": "B", "start": 4, "end": 5, "text": "w4", "line": 7},
        "sentence": "w0 w1 w2 w3 w4 w5 w6",
    }
    assert records[3]["predicted"] is records[4]["gold"] is None
    text = cli("mistakes", path, "--kind", "boundary").out
    assert text.endswith(
        "run.txt:4: boundary\n  gold       w0 [w1 w2]A w3 w4 w5 w6\n  predicted  w0 [w1]A w2 w3 w4 w5 w6\n"
    )
    assert [mistake.kind for mistake in mistakes(path, label="B")] == ["label", "label+boundary"]
    assert cli("mistakes", path, "--label", "Z").has_error('"Z"')
    assert cli("mistakes", path, "--kind", "odd").has_error("spurious")


@given(tag_pairs("BIES"), st.sampled_from([{}, {"rules": "java"}, {"rules": "perl"}, {"ignore": "S-A"}]))
def test_mistake_counts_equal_scores(tiny_buffers, pair, options):
    pair = [[["O"], *side] for side in pair]
    result, scores = mistakes(io.BytesIO(format_columns(*pair).encode()), **options), score(*pair, **options)
    for label, row in scores.labels.items():
        for side, expected in (("gold", row.missed), ("predicted", row.incorrect)):
            mentions = [mention for mistake in result if (mention := getattr(mistake, side)) and mention.label == label]
            assert len(mentions) == len(set(mentions)) == expected
        assert sum(count for (gold, _), count in result.confusion.items() if gold == label) == row.gold


SPANS = st.lists(st.tuples(st.integers(0, 8), st.integers(1, 4), st.sampled_from("AB")), max_size=6).map(
    lambda spans: [(start, start + length, label) for start, length, label in spans]
)


@given(SPANS, SPANS, st.sampled_from(["bounds", "overlap", "partial"]))
def test_mistake_counts_equal_scores_under_inexact_match(gold, predicted, match):
    result = mistakes(gold=[gold], predicted=[predicted], match=match)
    half_credit = sum(bool(mistake.gold and mistake.predicted) for mistake in result) / 2 if match == "partial" else 0
    assert sum(bool(mistake.gold) for mistake in result) - half_credit == result.scores.micro.missed
    assert sum(bool(mistake.predicted) for mistake in result) - half_credit == result.scores.micro.incorrect
    gold_totals, predicted_totals = result.confusion.compute_totals()
    for label, row in result.scores.labels.items():
        assert (gold_totals[label], predicted_totals[label]) == (row.gold, row.predicted)


@pytest.mark.parametrize(
    ("match", "kinds"),
    [
        ("overlap", ["label", "label+boundary", "missed", "spurious"]),
        ("bounds", ["boundary", "label+boundary", "missed", "spurious"]),
        ("partial", ["boundary", "label+boundary", "missed", "spurious"]),
    ],
)
def test_matched_pairs_are_not_listed(cli, match, kinds):
    path = write_file("run.txt", format_columns("B-A B-A I-A B-A I-A B-A O", "B-B B-A O O B-B O B-C"))
    assert [
        mistake["kind"] for mistake in cli("mistakes", path, "--match", match, "--format", "json").json["mistakes"]
    ] == kinds


def test_exact_pair_takes_precedence_over_overlap():
    (mistake,) = mistakes(gold=[[(0, 3, "A")]], predicted=[[(0, 1, "A"), (0, 3, "A")]], match="overlap")
    assert (mistake.kind, mistake.predicted.end) == ("spurious", 1)


def test_long_sentence_is_truncated():
    def get_mistake(length, entity):
        words = [f"w{number}" for number in range(length)]
        (mistake,) = mistakes(gold=[{"tokens": words, "spans": [entity]}], predicted=[[]])
        return mistake, words

    mistake, words = get_mistake(150, [70, 71, "A"])
    assert mistake.sentence == " ".join(words)
    mistake, words = get_mistake(151, [70, 71, "A"])
    assert mistake.sentence == " ".join(words[50:91])
    mistake, _ = get_mistake(5000, [0, 5000, "A"])
    assert re.fullmatch(r"w0 w1 .* \.\.\. .* w4999", mistake.gold.text)
    assert 490 < len(mistake.gold.text) <= 500
    assert mistakes(gold=[["B-A"]], predicted=[["O"]]).to_dict()["mistakes"][0]["sentence"] is None


MANY_MISTAKES = "wo\x1brd B-A B-B\n\n" * 25


def run_in_terminal(*arguments, **environment):
    pty = pytest.importorskip("pty")
    controller, device = pty.openpty()
    command = [sys.executable, "-m", "conll_eval", "mistakes", write_file("run.txt", MANY_MISTAKES), *arguments]
    with subprocess.Popen(command, stdout=device, env=os.environ | {"TERM": "xterm", "NO_COLOR": ""} | environment):
        os.close(device)
        with open(controller, "rb", buffering=0) as terminal:
            data = b""
            with contextlib.suppress(OSError):  # Linux raises EIO at the end of the output
                while chunk := terminal.read(4096):
                    data += chunk
    return data.decode()


def test_terminal_output_is_limited_and_colored():
    text = run_in_terminal()
    assert (text.count("run.txt:"), "25 mistakes" in text, "and 5 more" in text) == (20, True, True)
    assert "\x1b[1;36m[wo\\x1brd]A\x1b[0m" in text
    assert "\x1b[1;33m[wo\\x1brd]B\x1b[0m" in text
    assert run_in_terminal(NO_COLOR="1") == re.sub("\x1b\\[[0-9;]*m", "", text)
    assert run_in_terminal("--limit", "0").count("run.txt:") == 25
    assert len(json.loads(run_in_terminal("--format", "json"))["mistakes"]) == 25


def test_piped_output_is_complete_and_uncolored(cli):
    text = cli("mistakes", write_file("run.txt", MANY_MISTAKES)).out
    assert (text.count("run.txt:"), "\x1b" in text) == (25, False)
    assert cli("mistakes", "run.txt", "--limit", 3).out.count("run.txt:") == 3
    assert cli("mistakes", "run.txt", "--limit", -3).has_error("non-negative integer")


@pytest.mark.parametrize("options", [{"rules": "strict"}, {"labels": "PER"}])
def test_scoring_options_apply_to_mistakes(options):
    result = mistakes(CLEAN, **options)
    micro = result.scores.micro
    assert [sum(bool(mistake[side]) for mistake in result) for side in (1, 2)] == [micro.missed, micro.incorrect]


def test_each_side_has_its_own_line_numbers():
    (mistake,) = mistakes(write_file("run.txt", "# one\n# two\nO\nB-B\n"), write_file("gold.txt", "a O\nb B-A\n"))
    assert (mistake.gold.line, mistake.predicted.line, mistake.predicted.text) == (2, 4, "b")


def test_spans_with_character_offsets():
    record = {"text": "Ada met Bo.", "gold": [[0, 3, "PER"]], "predicted": [[0, 7, "PER"]]}
    assert "[Ada met]PER Bo." in str(mistakes(write_file("run.jsonl", json.dumps(record))))


def test_confusion_matrix_becomes_a_list_with_many_labels(cli):
    gold = [f"B-L{number}" for number in range(20)]
    assert "L0    L1                1" in cli("mistakes", "-", stdin=format_columns([gold], [["B-L1", *gold[1:]]])).out


@pytest.mark.parametrize("output_format", ["table", "html"])
@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ("--label A", '2 of 3 mistakes, filtered by label "A"'),
        ("--kind spurious", '1 of 3 mistakes, filtered by kind "spurious"'),
        ("--kind missed --label A,B", '2 of 3 mistakes, filtered by kind "missed" and label "A" or "B"'),
    ],
)
def test_filtered_report_names_the_filter_and_the_total(cli, output_format, filters, expected):
    path = write_file("run.txt", format_columns("B-A O B-A O O", "O O O O B-B"))
    report = cli("mistakes", path, *filters.split(), "--format", output_format).out.replace("&quot;", '"')
    assert report.count(expected) == (2 if output_format == "html" else 1)
    assert "All " not in report.partition("<script")[0].rpartition("</style>")[2]
