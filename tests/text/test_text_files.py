"""Reading references and hypotheses from keys of JSON Lines."""

import gzip
import json

import pytest
from helpers import write_file
from rouge_score.rouge_scorer import RougeScorer

from conll_eval import dashboard
from conll_eval.text.files import read_segments

REFERENCES = ["The river rose.\nThree roads are closed.", "Zoë left\u2028early.\nShe returns soon.", "No news."] * 2
HYPOTHESES = ["Roads are closed.\nThe rivers rose.", "She returns.\nZoë left.", ""] * 2
KEYS = ["--predicted-column", "output", "--gold-column", "summary"]
LSUM = ["--metric", "rouge_lsum", "--stem", "--tokenize", "ascii", "--format", "json"]
SCORER = RougeScorer(["rougeLsum"], use_stemmer=True)
EXPECTED = pytest.approx(sum(result["rougeLsum"].fmeasure for result in map(SCORER.score, REFERENCES, HYPOTHESES)) / 6)


def format_records(**columns):
    rows = zip(*columns.values(), strict=True)
    return "".join(json.dumps(dict(zip(columns, row, strict=True)), ensure_ascii=False) + "\n" for row in rows)


GOLD = format_records(id=range(6), summary=REFERENCES)
RUN = format_records(id="012345", output=HYPOTHESES, summary=["a decoy"] * 6)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("run.jsonl", RUN),
        ("run.txt", RUN.rstrip()),
        ("run.jsonl", format_records(id=map(float, range(6)), output=HYPOTHESES)),
        ("run.jsonl", "\ufeff" + RUN.replace("\n", "\r\n\r\n")),
        ("run.jsonl.gz", gzip.compress(RUN.encode())),
        ("run.json", json.dumps([{"output": text} for text in HYPOTHESES], indent=1)),
    ],
    ids=["clean", "another name", "ids as floats", "Windows", "compressed", "array"],
)
def test_summaries_with_line_breaks(cli, name, content):
    result = cli("text", write_file(name, content), "--reference", write_file("gold.jsonl", GOLD), *KEYS, *LSUM)
    assert (result.json["rouge_lsum"], result.json["segments"], result.err) == (EXPECTED, 6, "")


def test_references_and_hypotheses_in_one_file(cli):
    both = format_records(summary=REFERENCES, output=HYPOTHESES)
    assert cli("text", "-", *KEYS, *LSUM, stdin=both).json["rouge_lsum"] == EXPECTED
    assert cli("text", "-", *KEYS[:2], stdin=both).has_error("needs a reference")
    assert cli("text", "-", *KEYS[:2], "--gold-column", "output", stdin=both).has_error("needs a reference")


def test_json_hypotheses_with_plain_text_references(cli):
    run, gold = write_file("run.jsonl", format_records(output=["a b", "c"])), write_file("gold.txt", "a b\nd\n\n")
    assert cli("text", run, "--reference", gold, *KEYS[:2], "--format", "json").json["rouge_1"] == 1 / 2


def test_null_is_a_missing_reference(cli):
    run = write_file("run.jsonl", format_records(output=["a b", "c d"]))
    first, second = (
        write_file("1.jsonl", format_records(summary=["a b", None])),
        write_file("2.jsonl", format_records(summary=[None, "c e"])),
    )
    result = cli("text", run, "--reference", first, "--reference", second, *KEYS, "--format", "json")
    assert result.json["rouge_1"] == 3 / 4
    assert cli("text", run, "--reference", first, *KEYS).has_error("1.jsonl:2", "null")


def test_key_is_never_inferred(cli):
    command = ["text", write_file("run.jsonl", RUN), "--reference", write_file("gold.jsonl", GOLD)]
    assert cli(*command, *KEYS[:2]).has_error("gold.jsonl:1", '"id", "summary"', "--gold-column KEY")
    assert cli(*command, *KEYS[2:]).has_error("run.jsonl:1", '"output", "summary"', "--predicted-column KEY")


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ('{"text": "a"}', ['no key "output"', '"text"']),
        ('{"output": ["a", "b"]}', ["a list", "one string"]),
        ('{"output": 7}', ["not text"]),
        ('{"output": NaN}', ["not text"]),
        ('{"output": null}', ["null"]),
        ('{"output": "a', ["not JSON"]),
        ('"a"', ['no key "output"']),
        ('{"output": "caf\udce9"}', ["--encoding cp1252"]),
        ('{"output": "\\ud83d"}', ["unpaired surrogate U+D83D"]),
        ("", ["ends after 1 segment", "gold.jsonl has 2"]),
    ],
)
def test_invalid_record_error_names_its_line(cli, line, names):
    run, gold = (
        write_file("run.jsonl", f'\n{{"output": "a"}}\n{line}\n'),
        write_file("gold.jsonl", format_records(summary=["a", ""])),
    )
    assert cli("text", run, "--reference", gold, *KEYS).has_error("run.jsonl:3", *names)


@pytest.mark.parametrize("key", ["id", "doc_id"])
def test_reordered_records_are_paired_by_id(cli, key):
    gold = write_file("gold.jsonl", format_records(**{key: [1, 2, 3]}, summary="abc"))
    shuffled = cli(
        "text", write_file("run.jsonl", format_records(**{key: [1, 3, 2]}, output="acb")), "--gold", gold, *KEYS
    )
    in_order = write_file("sorted.jsonl", format_records(**{key: [1, 2, 3]}, output="abc"))
    assert (shuffled.status, shuffled.out) == (0, cli("text", in_order, "--gold", gold, *KEYS).out)
    renamed = ["text", write_file("run.jsonl", format_records(**{key: "xyz"}, output="abc")), "--gold", gold, *KEYS]
    assert cli(*renamed).has_error("--no-token-check")
    assert cli(*renamed, "--no-token-check", "--format", "json").json["rouge_1"] == 1


def test_compare_and_track_read_keys(cli):
    run, perfect = write_file("run.jsonl", RUN), write_file("perfect.jsonl", format_records(output=REFERENCES))
    flags = ["--task", "text", "--gold", write_file("gold.jsonl", GOLD), *KEYS, *LSUM]
    systems = cli("compare", run, perfect, "--resamples", 9, *flags).json["systems"]
    assert [system["score"] for system in systems] == [EXPECTED, 1]
    assert cli("track", run, "--name", "v", "--history", "runs", *flags).json["scores"]["rouge_lsum"] == EXPECTED
    dashboard("runs", page := write_file("page.html", ""))
    assert "ROUGE-Lsum" in page.read_text("utf-8")


@pytest.mark.parametrize("content", ["a\rb\nc\n", "\ufeffa\rb\r\nc\r\n", "a b\rc\r"])
def test_lone_carriage_return_ends_a_line_only_in_a_file_with_no_line_feed(content):
    segments = read_segments(write_file("h.txt", content), [write_file("r.txt", "a b\nc\n")])
    assert [segment.hypothesis.split() for segment in segments] == [["a", "b"], ["c"]]
