"""`score --by`, and the same keywords in the library."""

import json

import pytest
from helpers import format_columns, get_label_counts, parse_tags, tag_pairs, write_file
from hypothesis import given
from hypothesis import strategies as st
from reference_decoder import count_micro, decode_tags

from conll_eval import InputError, score, score_file, score_spans

GOLD = "B-A O B-A I-A O B-B I-B I-B | B-A I-A I-A I-A I-A O B-B"
PREDICTED = "B-A O B-A O O B-B I-B I-B | B-A I-A I-A I-A O O B-A"
COUNTS_BY_LENGTH = {"1": [1, 2, 1], "2": [0, 0, 1], "3": [1, 0, 0], "4+": [0, 1, 1]}


def get_group_counts(scores):
    return get_label_counts({"labels": (scores if isinstance(scores, dict) else scores.to_dict())["groups"]})


def test_by_length(cli):
    path = write_file("run.txt", format_columns(GOLD, PREDICTED))
    assert get_group_counts(cli("score", path, "--by", "length", "--format", "json").json) == COUNTS_BY_LENGTH
    assert (
        get_group_counts(score(parse_tags(GOLD), parse_tags(PREDICTED), by="length"))
        == get_group_counts(score_file(path, by="length"))
        == COUNTS_BY_LENGTH
    )
    assert "\n4+ " in cli("score", path, "--by", "length").out
    assert cli("score", path, "--by", "length", "--format", "csv").out.startswith("length,precision")
    assert cli("score", path, "--by", "length", "--format", "conlleval").has_error("groups")
    assert "groups" not in score_file(path).to_dict()


def test_by_length_requires_text_or_tokens(cli):
    def score_by_length(**fields):
        record = json.dumps({**fields, "entities": [{"start": 0, "end": 3, "label": "PER"}]})
        files = [write_file("run.jsonl", record), "--gold", write_file("gold.jsonl", record)]
        return cli("score", *files, "--by", "length", "--format", "json")

    assert score_by_length().has_error("gold.jsonl:1", "Give the text or the tokens that the offsets count.")
    assert get_group_counts(score_by_length(text="Ada left").json)["1"] == [1, 0, 0]
    assert get_group_counts(score_by_length(tokens=["A", "B", "C", "D"]).json)["3"] == [1, 0, 0]


def test_length_is_in_words_for_any_offset_unit():
    text, predicted = "Dr. Ada King left St.Ives", [[(0, 12, "PER"), (18, 25, "LOC")]]
    by_spaces = score_spans([[(4, 12, "PER"), (18, 25, "LOC")]], predicted, texts=[text], by="length")
    assert get_group_counts(by_spaces) == {"1": [1, 0, 0], "2": [0, 0, 1], "3": [0, 1, 0], "4+": [0, 0, 0]}
    tokens = [["Dr", ".", "Ada", "King", "left", "St.", "Ives"]]
    by_tokens = score_spans(
        parse_tags("O O B-PER I-PER O B-LOC I-LOC"), predicted, texts=[text], tokens=tokens, by="length"
    )
    assert get_group_counts(by_tokens) == {"1": [0, 0, 0], "2": [1, 0, 1], "3": [0, 0, 0], "4+": [0, 1, 0]}
    with pytest.raises(InputError, match="offsets='tokens'"):
        score_spans(predicted, predicted, by="length")
    assert get_group_counts(score_spans([[(1, 3, "A")]], [[]], by="length", offsets="tokens"))["2"] == [0, 0, 1]


@given(tag_pairs("BIES"), st.sampled_from(["exact", "bounds", "overlap", "partial"]))
def test_group_counts_sum_to_micro(pair, match):
    scores = score(*pair, by="length", match=match)
    first, *others = scores.groups.values()
    assert sum(others, first) == scores.micro == score(*pair, match=match).micro


RUN_TEXT = (
    "New B-LOC B-LOC\nYork I-LOC I-LOC\nAda B-PER O\nBath B-LOC B-LOC\nBo O B-PER\nada B-PER B-PER\nYork O B-LOC\n"
)

TRAINING_FILES = {
    "train.txt": "New B-ORG\nYork I-ORG\nAda B-PER\nBath O\n\nBo B-PER\n",
    "train.jsonl": json.dumps(
        {"text": "New York, Ada, Bath, Bo", "spans": [[0, 8, "X"], [10, 13, "X"], [21, 23, "X"]]}
    ),
}


@pytest.mark.parametrize("name", TRAINING_FILES)
def test_by_seen(cli, name):
    arguments = [
        write_file("run.txt", RUN_TEXT),
        "--by",
        "seen",
        "--train",
        write_file(name, TRAINING_FILES[name]),
        "--format",
        "json",
    ]
    assert get_group_counts(cli("score", *arguments).json) == {"seen": [1, 1, 1], "unseen": [2, 1, 0]}
    assert get_group_counts(cli("score", *arguments, "--labels", "LOC").json) == {
        "seen": [1, 0, 0],
        "unseen": [1, 1, 0],
    }


def test_by_seen_in_memory():
    train = [{"tokens": ["Ada", "left"], "tags": ["B-PER", "O"]}]
    scores = score(parse_tags("B-PER B-PER"), parse_tags("B-PER O"), by="seen", train=train, tokens=[["Bo", "Ada"]])
    assert (get_group_counts(scores), scores.tokens) == ({"seen": [0, 0, 1], "unseen": [1, 0, 0]}, 2)
    with pytest.raises(InputError, match="tokens="):
        score(parse_tags("B-PER"), parse_tags("O"), by="seen", train=train)


def test_by_seen_rejects_invalid_training_input(cli):
    path = write_file("run.txt", RUN_TEXT)
    assert cli("score", path, "--by", "seen").has_error("--train")
    two_sides = cli("score", path, "--by", "seen", "--train", path)
    assert (two_sides.has_error("one column"), "--gold-column" in two_sides.err) == (True, False)
    assert cli("score", path, "--train", path).has_error("--by seen")
    assert cli("score", path, "--by", "seen", "--train", write_file("tags.txt", "B-A\nO\n")).has_error(
        "tags.txt:1", "text"
    )
    assert cli("score", path, "--by", "seen", "--train", write_file("a.csv", "token,tag\n,B-A\n,O\n")).has_error(
        "a.csv:2", "text"
    )
    assert cli("score", path, "--by", "seen", "--train", write_file("none.txt", "a O\n")).has_error(
        "none.txt", "no entities"
    )


def test_by_file(cli):
    a, b = write_file("a.txt", format_columns("B-A B-A", "B-A O")), write_file("b.txt", format_columns("O O", "B-A O"))
    assert get_group_counts(score_file([a, b], by="file")) == {"a.txt": [1, 0, 1], "b.txt": [0, 1, 0]}
    golds = [write_file("g1", "x B-A\n\ny B-A\n"), write_file("g2", "z B-B\n")]
    runs = [write_file("p1", "x B-A\n\ny O\n"), write_file("p2", "z B-A\n")]
    assert get_group_counts(score_file(runs, golds, by="file")) == {"p1": [1, 0, 1], "p2": [0, 1, 1]}
    combined = write_file("p", "x B-A\n\ny O\n\nz B-A\n")
    assert get_group_counts(score_file(combined, golds, by="file")) == {"g1": [1, 0, 1], "g2": [0, 1, 1]}
    write_file("p1", "x B-A\n")
    assert get_group_counts(score_file(runs, golds, by="file", allow_missing=True)) == {
        "p1": [1, 0, 1],
        "p2": [0, 1, 1],
    }
    with pytest.raises(InputError, match="requires file inputs"):
        score(parse_tags("O"), parse_tags("O"), by="file")


@pytest.mark.parametrize(
    ("name", "content", "names"),
    [
        ("a.txt", "-DOCSTART- O O\n\na B-A B-A\n\nb B-A O\n\n-DOCSTART- O O\n\nc O B-A\n", ["a.txt:3", "a.txt:9"]),
        ("a.txt", "# newdoc id = d1\na B-A B-A\n\nb B-A O\n\n# newdoc id = d 2\nc O B-A\n", ["d1", "d 2"]),
        ("a.txt", "# newdoc id = d\na B-A B-A\n\nb B-A O\n\n# newdoc id = d\nc O B-A\n", ["a.txt:2", "a.txt:7"]),
        ("a.csv", "doc_id,sent_id,token,gold,pred\nd1,1,a,B-A,B-A\nd1,2,b,B-A,O\nd2,1,c,O,B-A\n", ["d1", "d2"]),
        (
            "a.jsonl",
            '{"id": "x", "gold": [[0, 1, "A"], [1, 2, "A"]], "pred": [[0, 1, "A"]]}\n'
            '{"id": "y", "gold": [], "pred": [[0, 1, "A"]]}\n',
            ["x", "y"],
        ),
    ],
)
def test_by_document(name, content, names):
    assert get_group_counts(score_file(write_file(name, content), by="document")) == dict(
        zip(names, [[1, 0, 1], [0, 1, 0]], strict=True)
    )


def test_by_document_requires_document_boundaries(cli):
    assert cli("score", write_file("a.txt", format_columns("O | B-A", "O | O")), "--by", "document").has_error(
        "-DOCSTART-"
    )


def test_wnut_17_winner_by_length(real_data):
    scores = score_file(real_data / "wnut17/uh_ritual", real_data / "wnut17/emerging.test.annotated", by="length")
    one, two, three, more = (row.correct for row in scores.groups.values())
    assert (one, two, three + more) == (246, 93, 16)


@given(tag_pairs("BI"))
def test_length_groups_equal_reference(pair):
    def select_entities(side, length):
        return [[span for span in decode_tags(tags) if min(span.end - span.start, 4) == length] for tags in side]

    assert get_group_counts(score(*pair, by="length")) == {
        name: count_micro(*(select_entities(side, length) for side in pair))
        for length, name in enumerate(["1", "2", "3", "4+"], 1)
    }
