"""Ids in files with one token per line, and in tables of classes."""

import pytest
from helpers import get_micro_counts, write_file, write_json_lines

from conll_eval import score_file
from conll_eval.text.files import read_segments

LAYOUTS = {
    "a column": ("sentence_id token tag\n", "{id} a B-{label}\n{id} b O\n", {}),
    "a document column": ("doc_id token tag\n", "{id} a B-{label}\n\n{id} b O\n\n", {}),
    "a comment": ("", "# sent_id = {id}\na B-{label}\nb O\n\n", {}),
    "a named column": ("key x tag\n", "k{id} a B-{label}\nk{id} b O\n", {"id_column": "key"}),
    "a numbered column": ("", "k{id} a B-{label}\nk{id} b O\n", {"id_column": 1}),
    "a named comment": ("", "# key = {id}\na B-{label}\nb O\n\n", {"id_column": "key"}),
}


def write_sentences(name, header, template, ids, labels):
    rows = (template.format(id=id, label=label) for id, label in zip(ids, labels, strict=True))
    return write_file(name, header + "".join(rows))


@pytest.mark.parametrize(("header", "template", "options"), LAYOUTS.values(), ids=LAYOUTS)
def test_sentences_with_equal_tokens_are_paired_by_id(header, template, options):
    gold = write_sentences("gold.txt", header, template, "1234", "ABCD")
    run = write_sentences("run.txt", header, template, "1423", "ADBB")
    assert get_micro_counts(score_file(run, gold, **options)) == [3, 1, 1]


def test_id_column_does_not_select_the_token_numbers():
    path = write_file("a.txt", "id token gold pred\n1 New B-A B-A\n2 York I-A O\n3 is O O\n")
    assert get_micro_counts(score_file(path, id_column="id")) == [0, 1, 1]


def test_classes_are_paired_by_the_named_column(cli):
    gold = write_file("gold.csv", "label,item\ncat,x\ndog,y\ncat,z\n")
    run = write_file("run.csv", "label,item\ndog,y\ncat,x\ndog,z\n")
    result = cli("classify", run, "--gold", gold, "--id-column", "item", "--format", "json")
    assert get_micro_counts(result.json) == [2, 1, 1]


def test_numeric_ids_of_classes_are_not_paired_with_other_ids_by_position(cli):
    gold = write_file("gold.csv", "id,label\n1,cat\n2,dog\n3,cat\n")
    assert cli("classify", write_file("run.csv", "id,label\nq2,dog\nq1,cat\nq3,cat\n"), "--gold", gold).has_error("q2")
    run = write_file("run.csv", "text,label\na purr,cat\na bark,dog\nhiss,cat\n")
    assert get_micro_counts(cli("classify", run, "--gold", gold, "--format", "json").json) == [3, 0, 0]


@pytest.mark.parametrize("token", ["w{label} ", ""])
@pytest.mark.parametrize("ids", ["0123", "5678", "1234"])
def test_sentences_in_order_may_have_other_ids(token, ids):
    template = "# sent_id = {id}\n" + token + "B-{label}\n\n"
    gold = write_sentences("gold.txt", "", template, "1234", "ABCD")
    assert get_micro_counts(score_file(write_sentences("run.txt", "", template, ids, "ABCD"), gold)) == [4, 0, 0]


@pytest.mark.parametrize(("gold_ids", "labels", "expected"), [("3142", "ABCD", [4, 0, 0]), ("1234", "ACD", [3, 0, 1])])
def test_renumbered_sentences_are_paired_by_their_tokens(gold_ids, labels, expected):
    template = "# sent_id = {id}\nw{label} B-{label}\n\n"
    gold = write_sentences("gold.txt", "", template, gold_ids, "ABCD")
    run = write_sentences("run.txt", "", template, "1234"[: len(labels)], labels)
    assert get_micro_counts(score_file(run, gold, allow_missing=len(labels) < 4)) == expected


def test_sentences_with_a_document_id_are_merged_for_whole_documents():
    gold = write_file("gold.txt", "doc_id token tag\nd1 Ada B-A\n\nd1 Bo B-A\n\nd2 Cy O\n")
    records = [{"id": "d1", "text": "Ada Bo", "spans": [[4, 6, "A"]]}, {"id": "d2", "text": "Cy", "spans": []}]
    assert get_micro_counts(score_file(write_json_lines("run.jsonl", records), gold)) == [1, 0, 1]


def test_shards_may_repeat_sentence_ids():
    shards = [write_file(f"{word}.txt", f"# sent_id = 1\n{word} B-A\n") for word in ("Ada", "Bob")]
    run = write_json_lines("run.jsonl", [{"text": word, "spans": [[0, 3, "A"]]} for word in ("Ada", "Bob")])
    assert get_micro_counts(score_file(run, shards)) == [2, 0, 0]


@pytest.mark.parametrize("named_side", ["gold", "run"])
def test_classes_are_ordered_by_the_numbers_in_one_sides_ids(cli, named_side):
    for side in ("gold", "run"):
        write_file(f"{side}.csv", "key,label\nq3,c\nq1,a\nq2,b\n" if side == named_side else "label\na\nb\nc\n")
    result = cli("classify", "run.csv", "--gold", "gold.csv", "--id-column", "key", "--format", "json")
    assert get_micro_counts(result.json) == [3, 0, 0]


@pytest.mark.parametrize("gold_key", ["key", "id", None])
def test_texts_are_paired_by_the_named_key(gold_key):
    run = write_json_lines("run.jsonl", [{"key": f"q{number}", "output": str(number)} for number in (2, 0, 1)])
    records = [{gold_key or "other": f"q{number}", "text": str(number)} for number in range(3)]
    gold = write_json_lines("gold.jsonl", records)
    segments = read_segments(run, [gold], predicted_column="output", gold_column="text", id_column="key")
    assert [(segment.hypothesis, *segment.references) for segment in segments] == [("0", "0"), ("1", "1"), ("2", "2")]
