"""Tables with one span per row."""

import pytest
from helpers import get_label_counts, get_micro_counts, write_file, write_json_lines

from conll_eval import score_file

TEXTS = {"a": "Ada left Paris", "b": 'Bo "the" King'}
ROWS = [("a", 0, 3, "PER"), ("b", 0, 13, "PER"), ("a", 9, 14, "ORG")]  # the gold has LOC for the last


@pytest.fixture
def gold():
    spans = {"a": [[0, 3, "PER"], [9, 14, "LOC"]], "b": [[0, 13, "PER"]]}
    return write_json_lines("gold.jsonl", [{"id": id, "text": TEXTS[id], "spans": spans[id]} for id in TEXTS])


def write_table(name, header, row):
    def quote(text):
        return '"' + text.replace('"', '""') + '"'

    lines = (
        row.format(id=id, n=n, s=s, e=e, label=label, span=quote(TEXTS[id][s:e]), text=quote(TEXTS[id]))
        for n, (id, s, e, label) in enumerate(ROWS)
    )
    return write_file(name, header + "".join(line + "\n" for line in lines))


TABLES = {
    "minimal": ("a.csv", "id,start,end,label\n", "{id},{s},{e},{label}", {}),
    "shared task": ("a.tsv", "filename\tmark\tlabel\toff0\toff1\tspan\n", "{id}\tT{n}\t{label}\t{s}\t{e}\t{span}", {}),
    "a span id": ("a.csv", "id;doc_id;begin;end;type\n", "{n};{id};{s};{e};{label}", {}),
    "pandas": ("a.csv", ",note_id,StartChar,EndChar,entity_group,score\n", "{n},{id},{s}.0,{e}.0,{label},0.5", {}),
    "the span's text": ("a.txt", "doc,text,start,end,entity\n", "{id},{span},{s},{e},{label}", {}),
    "the document's text": ("a.csv", "doc,text,start,end,entity\n", "{id},{text},{s},{e},{label}", {}),
    "free text": ("a.csv", "doc,start,end,label,note\n", "{id},{s},{e},{label},check {n}", {}),
    "a title": ("a.csv", "Results,,,\n\nid,start,end,label\n", "{id},{s},{e},{label}", {}),
    "spaces": ("a.txt", "id start end label\n", "{id} {s} {e} {label}", {}),
    "other names": ("a.csv", "k,x,y,z\n", "{id},{s},{e},{label}", {"span_keys": "x,y,z", "id_column": "k"}),
    "no header": ("a.tsv", "", "{label}\t{s}\t{e}\t{id}", {"span_keys": ["2", "3", "1"], "id_column": -1}),
    "two labels": ("a.csv", "id,start,end,type,label\n", "{id},{s},{e},{label},Z", {"predicted_column": 4}),
}


@pytest.mark.parametrize(("name", "header", "row", "options"), TABLES.values(), ids=TABLES)
def test_layout(gold, name, header, row, options):
    scores = score_file(write_table(name, header, row), gold, **options)
    assert get_label_counts(scores) == {"PER": [2, 0, 0], "LOC": [0, 0, 1], "ORG": [0, 1, 0]}


INVALID_TABLES = {
    "no header": ("", "{id},{s},{e},{label}", "--span-keys"),
    "unknown offsets": ("id,x,y,label\n", "{id},{s},{e},{label}", "--span-keys"),
    "two pairs": ("id,start,end,token_start,token_end,label\n", "{id},{s},{e},0,1,{label}", "--span-keys"),
    "no id": ("source,start,end,label\n", "{id},{s},{e},{label}", "--id-column"),
    "two labels": ("id,start,end,type,label\n", "{id},{s},{e},{label},Z", "--predicted-column"),
    "a bad offset": ("id,start,end,label\na,1,x,PER\n", "{id},{s},{e},{label}", "a.csv:2"),
    "an empty id": ("id,start,end,label\n,1,2,PER\n", "{id},{s},{e},{label}", "a.csv:2"),
    "a short row": ("id,start,end,label\na,1,2\n", "{id},{s},{e},{label}", "a.csv:2"),
    "another span text": ("id,start,end,label,mention\n", "{id},{s},{e},{label},Eve", "Eve"),
}


@pytest.mark.parametrize(("header", "row", "fragment"), INVALID_TABLES.values(), ids=INVALID_TABLES)
def test_invalid_table_is_rejected(cli, gold, header, row, fragment):
    result = cli("score", write_table("a.csv", header, row), "--gold", gold)
    assert result.has_error(fragment), result


def test_both_sides_in_one_table():
    table = write_file("a.csv", "id,start,end,pred,gold\na,0,3,PER,PER\na,4,8,,LOC\nb,0,1,O,LOC\nb,2,3,ORG,\n")
    assert get_label_counts(score_file(table)) == {"PER": [1, 0, 0], "LOC": [0, 0, 2], "ORG": [0, 1, 0]}


def test_table_of_tokens_with_offsets_is_read_as_columns():
    table = write_file("a.csv", "doc_id,start,end,token,gold,pred\na,0,3,Ada,B-A,B-A\na,4,8,King,I-A,O\n")
    assert get_micro_counts(score_file(table)) == [0, 1, 1]


def test_directory_of_tables_needs_no_ids(gold):
    write_file("run/a.csv", "start,end,label\n0,3,PER\n")
    write_file("run/b.csv", "start,end,label\n")
    assert get_micro_counts(score_file("run", gold)) == [1, 0, 2]


def test_document_with_no_row_has_no_entities(cli):
    gold = write_file("gold.csv", "id,start,end,label\na,0,3,A\nb,0,3,A\n")
    assert get_micro_counts(score_file(write_file("run.csv", "id,start,end,label\nc,0,3,A\nb,0,3,A\n"), gold)) == [
        1,
        1,
        1,
    ]
    assert cli("score", write_file("run.csv", "id,start,end,label\nc,0,3,A\n"), "--gold", gold).has_error("share no")
