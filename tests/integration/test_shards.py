"""Each command gives the same result for shards as for the file that they were cut from."""

import gzip
from pathlib import Path

import pytest
from helpers import DATA, get_micro_counts, write_file

from conll_eval import convert

EXAMPLE = DATA / "example"


def write_shards(prefix, text, separator="\n\n", header=""):
    """Write the records of `text` to three shards, whose numeric order is not their alphabetical one."""
    records = text.strip().split(separator)
    parts = zip((1, 2, 10), (records[:1], records[1:3], records[3:]), strict=True)
    return [write_file(f"{prefix}-{number}.txt", header + separator.join(part) + "\n") for number, part in parts]


def write_side(prefix, name, column):
    rows = [line.split() for line in (EXAMPLE / name).read_text().splitlines()]
    return write_shards(prefix, "".join(f"{row[0]} {row[column]}\n" if row else "\n" for row in rows))


def repeat_flag(flag, files):
    return [word for file in files for word in (flag, file)]


@pytest.mark.parametrize(
    ("command", "select"),
    [
        ("score", get_micro_counts),
        ("gate --min-f1 50", lambda data: data["labels"]),
        (
            "mistakes",
            lambda data: [
                (mistake["kind"], (mistake["gold"] or mistake["predicted"])["text"]) for mistake in data["mistakes"]
            ],
        ),
        ("explain", lambda data: data["rules"]),
        ("track --name a --history runs --replace", lambda data: data["scores"]["labels"]),
    ],
)
def test_shards_of_tags(cli, command, select):
    expected = select(cli(*command.split(), EXAMPLE / "old.txt", "--format", "json").json)
    shards, gold = write_side("run", "old.txt", 2), write_side("gold", "old.txt", 1)
    for arguments in (
        write_shards("both", (EXAMPLE / "old.txt").read_text()),
        [*shards, *repeat_flag("--gold", gold)],
        [*shards, "--gold", "gold-*.txt"],
    ):
        assert select(cli(*command.split(), *arguments, "--format", "json").json) == expected


def test_compare_takes_a_pattern_as_one_system(cli):
    write_side("new", "new.txt", 2), write_side("old", "old.txt", 2), write_side("gold", "old.txt", 1)
    result = cli("compare", "new-*", "old-*", "--gold", "gold-*", "--format", "json").json
    assert [(system["name"], system["score"]) for system in result["systems"]] == [
        ("new-1.txt and 2 more", 30 / 35),
        ("old-1.txt and 2 more", 22 / 33),
    ]
    runs = ["--runs", "a", "new-*", "new-*", "--runs", "b", "old-*", "new-*"]
    assert cli("compare", *runs, "--gold", "gold-*").has_error("listed 2 times")


def test_pattern_without_a_match_is_a_missing_file(cli):
    assert cli("mistakes", "run-*.txt").has_error("run-*.txt", "cannot be read")


def test_shards_of_classes(cli):
    shards = write_shards("run", "a,a\na,b\nb,b\nc,c\nc,a", "\n", header="gold,predicted\n")
    arguments = ["classify", *shards, "--delimiter", ",", "--format", "json"]
    assert get_micro_counts(cli(*arguments).json) == [3, 2, 2]
    assert get_micro_counts(cli(*arguments, "--labels", "c").json) == [1, 0, 1]
    assert cli(*arguments, "--labels", "d").has_error('"d"')
    assert cli(*arguments, "--gold", shards[0]).has_error("3 shards", "the gold has 1")
    write_file(shards[0], "gold,predicted\nA,A\n")
    assert cli(*arguments).has_error("--rename a=A")


def test_shards_of_text(cli):
    hypotheses = "a b c d e\nthe cat sat down\none two three four\nx y z w"
    references = {"one": "a b c d f\nthe cat sat down\none two four\nx y", "two": "a\nthe dog\none two three four\nw"}
    shards = write_shards("run", hypotheses, "\n")
    first, _ = (write_shards(name, text, "\n") for name, text in references.items())
    whole = [write_file(name, text + "\n") for name, text in {"run": hypotheses, **references}.items()]
    assert cli("text", *shards, *repeat_flag("--reference", first)) == cli("text", whole[0], "--reference", whole[1])
    result = cli("text", *shards, *repeat_flag("--reference", ["one-*", "two-*"]))
    assert (result.status, result) == (0, cli("text", whole[0], *repeat_flag("--reference", whole[1:])))
    assert cli("text", *shards, "--reference", whole[1]).has_error("3 shards")


def test_convert_keeps_the_sentences_of_shards_apart(cli):
    shards = [
        write_file("a", "\ufeffAda B-PER"),
        write_file("b", "\ufeffEve B-PER\r\n\r\n"),
        write_file("c", "Al B-PER\n"),
    ]
    expected = "\ufeffAda S-PER\n\nEve S-PER\r\n\r\nAl S-PER\n"
    assert cli("convert", *shards, "--to", "IOBES").out == convert(shards, "IOBES").decode() == expected
    assert cli("convert", *shards, "--to", "IOBES", "-o", "a").has_error("one of the shards")


def test_convert_writes_shards_to_a_directory_or_not_at_all(cli):
    shards = [write_file("a.txt", "Ada B-PER\n"), write_file("b.txt.gz", gzip.compress(b"Eve B-PER\n"))]
    assert cli("convert", *shards, write_file("c.txt", "Al PER-B\n"), "--to", "IOBES", "-o", ".").has_error("c.txt")
    assert Path("a.txt").read_text() == "Ada B-PER\n"
    assert cli("convert", *shards, "--to", "IOBES", "-o", ".").status == 0
    assert (shards[0].read_text(), gzip.decompress(shards[1].read_bytes())) == ("Ada S-PER\n", b"Eve S-PER\n")


def test_validate_locates_a_sequence_in_its_own_file(cli):
    files = [write_file("set/a.conll", "Ada B-PER\n"), write_file("set/b.conll", "Ada B-PER\nleft O\nBath I-LOC\n")]
    for arguments in (files, ["set"]):
        assert f"{files[1]}:3: I-LOC is ill-formed" in cli("validate", *arguments).out
        assert f"{files[1]},tags,IOB2,3,I-LOC,B" in cli("validate", *arguments, "--format", "csv").out


@pytest.mark.parametrize(("task", "metric"), [("text", "rouge_1"), ("classification", "micro")])
def test_other_tasks_compare_and_track_shards(cli, task, metric):
    for prefix, labels in {"gold": "aabbaabb", "new": "aabbaaba", "old": "abababab"}.items():
        write_shards(prefix, "\n".join(labels), "\n", header="label\n" * (task == "classification"))
    arguments = ["--gold", "gold-*", "--task", task, "--metric", metric, "--format", "json"]
    systems = cli("compare", "new-*", "old-*", *arguments).json["systems"]
    assert [system["score"] for system in systems] == [7 / 8, 4 / 8]
    assert cli("track", "new-*", "--name", "new", "--history", "runs", *arguments).status == 0
