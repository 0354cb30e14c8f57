"""Files with one token per line: dialects, comments, and the locations of errors."""

import gzip
import re

import pytest
from helpers import CLEAN, CLEAN_COUNTS, get_label_counts, patch_buffer_sizes, write_file
from hypothesis import given
from hypothesis import strategies as st
from reference_decoder import count_by_label, decode_tags

from conll_eval import InputError, mistakes, score_file

TEXT = CLEAN.read_text()


def test_invalid_tag_among_comments_has_its_line(cli):
    text = "-DOCSTART- O O\n\n# sent_id = 1\n# three more words\na O O\nb B-A B-A\n\n" * 3000
    assert cli("score", write_file("run.txt", f"{text}# id = 2\nc O what\n\n{text}")).has_error("run.txt:21002:")


TEXT_WITH_HEADER = "token gold predicted\n" + TEXT

EQUIVALENT_FILES = {
    "a title that looks like a tag": ("a.txt", "s_id gold predicted\n" + TEXT, []),
    "a separator line under the header": ("a.txt", "token gold predicted\n--- --- ---\n" + TEXT, []),
    "a header of equal names": ("a.txt", "token ner ner\n" + TEXT, []),
    "column names": ("a.txt", TEXT_WITH_HEADER, ["--gold-column", "gold", "--predicted-column", "predicted"]),
    "column names in a comment": (
        "a.txt",
        "# " + TEXT_WITH_HEADER,
        ["--gold-column", "gold", "--predicted-column", "-1"],
    ),
    "a header in another order": ("a.txt", re.sub(r"(\S+) (\S+) (\S+)", r"\3 \1 \2 note", TEXT_WITH_HEADER), []),
    "predictions before labels": ("a.txt", "word pred_tag label\n" + re.sub(r" (\S+) (\S+)", r" \2 \1", TEXT), []),
    "a delimiter": ("a.txt", TEXT.replace(" ", "|"), ["--delimiter", "|"]),
    "a long delimiter": ("a.txt", TEXT.replace(" ", " :: "), ["--delimiter", "::"]),
    "spaces around tabs": ("a.tsv", TEXT.replace(" ", " \t "), []),
    "trailing tabs": ("a.tsv", TEXT.replace(" ", "\t").replace("\n", "\t\t\n"), []),
    "tabs on some lines": ("a.txt", TEXT.replace(" O O", "\tO\tO"), []),
    "a token that is a space": ("a.txt", TEXT.replace("joined", " "), []),
    "spaces after commas": ("a.CSV", TEXT_WITH_HEADER.replace(" ", ", "), []),
    "tabs in a csv": ("a.csv", TEXT_WITH_HEADER.replace(" ", "\t"), []),
    "a newline in a csv token": ("a.csv", TEXT_WITH_HEADER.replace(" ", ",").replace("joined", '"a\nb"'), []),
    "empty cells for O": ("a.csv", TEXT_WITH_HEADER.replace(" ", ",").replace(",O", ","), ["--outside", ""]),
    "gzipped csv": ("a.csv.gz", gzip.compress(TEXT_WITH_HEADER.replace(" ", ";").encode()), []),
    "a BOM and an explicit encoding": ("a.txt", "\ufeff# note\n" + TEXT, ["--encoding", "utf-8"]),
}


@pytest.mark.parametrize(("name", "content", "arguments"), EQUIVALENT_FILES.values(), ids=EQUIVALENT_FILES)
def test_equivalent_files_have_equal_counts(cli, tiny_buffers, name, content, arguments):
    assert (
        get_label_counts(cli("score", write_file(name, content), *arguments, "--format", "json").json) == CLEAN_COUNTS
    )


INVALID_FILES = {
    "invalid tags that resemble a header": ("a.txt", "a PER PER\nb O O\n", [], ["a.txt:1", "--scheme IO"]),
    "no tags": ("a.txt", "just some words\n", [], ["a.txt:1"]),
    "only a header": ("a.txt", "token gold predicted\n", [], ["no tokens"]),
    "quotes outside a csv": ("a.tsv", '"a"\t"O"\t"O"\n', [], [".csv"]),
    "a malformed row after a hashtag": ("a.txt", "#tag O O\nword\nnext O O\n", [], ["a.txt:2"]),
    "chunks beside entities": ("a.txt", "Oslo NNP B-NP B-LOC\nlost VBD B-VP O\nAda NNP B-NP B-PER\n", [], ["--gold"]),
    "only comments": ("a.txt", "# nothing\n\n", [], ["no tokens"]),
    "a header under IO": ("a.txt", "Wort links rechts\na PER PER\n", ["--scheme", "IO"], ["a.txt:1", "header"]),
    "special tokens under IO": ("a.txt", "a PER PER\nb [SEP] [SEP]\n", ["--scheme", "IO"], ["a.txt:2", "--ignore"]),
    "two candidates for the gold": ("a.txt", "a O O O\n", ["--predicted-column", "4"], ["--gold-column"]),
    "no such column": ("a.txt", TEXT, ["--gold-column", "9"], ["no column 9"]),
    "column zero": ("a.txt", TEXT, ["--gold-column", "0"], ["column 0"]),
    "no such name": ("a.txt", TEXT_WITH_HEADER, ["--gold-column", "truth"], ['"truth"']),
    "commas in a text file": ("a.txt", TEXT_WITH_HEADER.replace(" ", ","), [], ["--delimiter ,"]),
    "truncated after the prefix": ("a.txt", "a B-PER B-PER\nb O B-", [], ["a.txt:2", "truncated"]),
    "unpaired quotes in a csv": ("a.csv", 'a,O,O\n",O,O\nb,B-A,O\n",O,O\n', [], ["a.csv:2"]),
    "text after a quote": ("a.csv", 'a,O,O\n\n"b"c,O,O\n', [], ["a.csv:3"]),
    "two Unicode forms of one label": ("a.txt", "a B-\u00e9 B-e\u0301\n", [], ["Unicode form", "--rename"]),
    "a space that is not ASCII": ("a.txt", "a B-A B-A\u00a0\n", [], ["a.txt:1", "invisible"]),
    "a long line": ("a.txt", "a O O\n" + "x" * 1_000_001 + " O O\n", [], ["a.txt:2", "1 MB"]),
    "many tags": ("a.txt", "".join(f"a O B-{n}\n" for n in range(100_001)), [], ["a.txt:100000", "100,000"]),
    "a truncated archive": ("a.gz", gzip.compress(TEXT.encode())[:-20], [], ["a.gz"]),
    "not an archive": ("a.gz", TEXT, [], ["a.gz"]),
    "an archive under another name": ("a.txt", gzip.compress(TEXT.encode(), mtime=0), [], [".gz"]),
    "an unknown encoding": ("a.txt", TEXT, ["--encoding", "klingon"], ["klingon"]),
    "a wrong encoding": ("a.txt", TEXT, ["--encoding", "utf-16"], ["a.txt", "--encoding"]),
    "everything ignored": ("a.txt", "a X X\n", ["--ignore", "X"], ["a.txt", "ignored"]),
    "invalid json": ("a.jsonl", '{"gold": ["O"], "predicted": ["O"]}\n{"gold": [', [], ["a.jsonl:2"]),
    "unequal lengths in json": ("a.jsonl", '{"gold": ["O"], "predicted": []}\n', [], ["a.jsonl:1", "0 tags"]),
    "ids in json": ("a.jsonl", '{"gold": [1], "predicted": [1]}\n', [], ["a.jsonl:1", "--id2label"]),
    "unknown keys": ("a.jsonl", '{"y": ["O"], "z": ["O"]}\n', [], ["--gold-column"]),
    "one side in json": ("a.jsonl", '{"tokens": ["a"], "tags": ["O"]}\n', [], ["--gold FILE"]),
}


@pytest.mark.parametrize(("name", "content", "arguments", "fragments"), INVALID_FILES.values(), ids=INVALID_FILES)
def test_invalid_file_is_rejected(cli, name, content, arguments, fragments):
    result = cli("score", write_file(name, content), *arguments)
    assert result.has_error(*fragments), result


def test_empty_cells_in_first_rows_can_be_outside_tags():
    assert score_file(write_file("a.csv", "token,gold,predicted\nThe,,\nold,,\nmill,B-A,\n"), outside="").tokens == 3


def test_unreadable_paths_are_rejected(cli):
    assert cli("score", "absent.txt").has_error("absent.txt")
    assert cli("score", ".").has_error("no documents")
    assert cli("score", "-", "--gold", "-").has_error("twice")


def test_error_late_in_file_has_its_line(cli):
    assert cli("score", "-", stdin=TEXT * 900 + "# note\n\n\nword O Q-A\n").has_error(f":{44 * 900 + 4}:")
    assert cli("score", "-", stdin=TEXT * 900 + "word O Q-A\n").has_error(f":{44 * 900 + 1}:")


def test_shard_counts_are_summed(cli):
    first, second = write_file("1.txt", "a B-A B-A"), write_file("2.txt", "token\tgold\tpredicted\nb\tI-A\tO\n")
    assert get_label_counts(cli("score", first, second, "--format", "json").json) == {"A": [1, 0, 1]}
    assert get_label_counts(score_file([first, second], write_file("gold.txt", "a O\n\nb B-A\n"))) == {"A": [0, 1, 1]}
    assert cli("score", first, write_file("empty.txt", "")).has_error("empty.txt")


def test_json_lines_on_stdin_against_column_file(cli):
    gold = write_file("gold.txt", "a B-A\nb O\n")
    result = cli(
        "score", "-", "--gold", gold, "--format", "json", stdin='{"tokens": ["a", "b"], "tags": ["B-A", "B-A"]}'
    )
    assert get_label_counts(result.json) == {"A": [1, 1, 0]}


TAGS = st.sampled_from(["O", "O", "B-A", "I-A", "B-B"])
TOKENS = st.sampled_from(["w", "#w", "-", "é", "a\u00a0b"])
SENTENCES = st.lists(st.lists(st.tuples(TOKENS, TAGS, TAGS), min_size=1, max_size=5), max_size=5)
BOUNDARIES = st.sampled_from(["\n", "\n\n", "\n# sent_id = 1\n", "\n# text = plan B O\n", "\n-DOCSTART- O O\n\n"])


@pytest.mark.parametrize("has_tiny_buffers", [False, True])
@given(SENTENCES, BOUNDARIES, st.sampled_from([" ", "\t", "  "]), st.sampled_from(["\n", "\r\n"]), st.integers(0, 2))
def test_random_file_gives_reference_counts(has_tiny_buffers, sentences, boundary, separator, newline, feature_count):
    sentences = [[("w", "O", "O"), ("w", "B-A", "B-A")] * 5, *sentences]
    text = boundary.join(
        "".join(separator.join([token, *["x"] * feature_count, *tags]) + "\n" for token, *tags in rows)
        for rows in sentences
    )
    with pytest.MonkeyPatch.context() as monkeypatch:
        if has_tiny_buffers:
            patch_buffer_sizes(monkeypatch)
        scores = score_file(write_file("run.txt", text.replace("\n", newline)))
    entities = ([decode_tags([row[column] for row in rows]) for rows in sentences] for column in (1, 2))
    assert get_label_counts(scores) == count_by_label(*entities)
    assert (scores.tokens, scores.sentences) == (sum(map(len, sentences)), len(sentences))


UNUSUAL_FIELDS = ["w", "#", "#w", '"a,b"', '"O"', '"a\nb"', "-", "-X-", "-DOCSTART-", "", " ", "é", "\x0c"]
FIELDS = st.one_of(TAGS, st.sampled_from(UNUSUAL_FIELDS))
ROWS = st.one_of(
    st.tuples(FIELDS, TAGS, TAGS),
    st.tuples(st.just("w"), TAGS, TAGS),
    st.sampled_from([(), (), ("", "", ""), ("# a comment of words",), ("-DOCSTART-\tO",)]),
)


@given(
    st.lists(ROWS, max_size=20),
    st.lists(FIELDS, max_size=4),
    st.lists(ROWS, max_size=5),
    st.sampled_from([" ", "\t", "  ", "|", ","]),
    st.sampled_from(["", "\n"]),
)
def test_result_is_independent_of_buffer_sizes(before, malformed_row, after, separator, ending):
    text = "\n".join(separator.join(row) for row in [*before, malformed_row, *after]) + ending
    path = write_file("a.csv" if separator == "," else "a.txt", text)

    def get_outcome(function):
        try:
            return function(path, delimiter="|" if separator == "|" else None).to_dict()
        except InputError:
            return "rejected"

    expected = get_outcome(score_file), get_outcome(mistakes)
    with pytest.MonkeyPatch.context() as monkeypatch:
        patch_buffer_sizes(monkeypatch)
        assert (get_outcome(score_file), get_outcome(mistakes)) == expected
