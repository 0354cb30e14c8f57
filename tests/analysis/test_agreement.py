"""The agreement between annotators."""

import json
from itertools import permutations

import pytest
from helpers import write_file, write_json_lines
from hypothesis import given, settings
from hypothesis import strategies as st

from conll_eval import InputError, agree

TEXTS = ["Ada met Bob", "Cai saw Rio", "Dan ran off", "Eve won big"]
FIRST, LAST = (0, 3, "PER"), (8, 11, "LOC")
# By annotator and document index. The pairs have F1 = 4/5 on two documents, 1/2 on one, and share none.
ANNOTATIONS = {
    "1": {0: [FIRST, LAST], 1: [FIRST], 2: [FIRST, LAST]},
    "2": {0: [FIRST], 1: [FIRST]},
    "3": {2: [FIRST, (4, 7, "LOC")], 3: []},
}
ROWS = [(name, index, spans) for name, documents in ANNOTATIONS.items() for index, spans in documents.items()]


def build_spans(spans):
    return [{"start": start, "end": end, "label": label} for start, end, label in spans]


def build_regions(spans):
    return [{"start": start, "end": end, "labels": [label]} for start, end, label in spans]


def write_brat_directories():
    for name, index, spans in ROWS:
        text = TEXTS[index]
        write_file(f"project/{name}/{index}.txt", text)
        lines = [f"T{start}\t{label} {start} {end}\t{text[start:end]}\n" for start, end, label in spans]
        write_file(f"project/{name}/{index}.ann", "".join(lines))
    write_file("project/2/3.txt", TEXTS[3])
    write_file("project/annotation.conf", "[entities]\nPER\nLOC\n")
    return [f"project/{name}/" for name in ANNOTATIONS]


def write_brat_project():
    write_brat_directories()
    return ["project"]


def write_records(build_fields):
    return [
        write_json_lines(
            f"{name}.jsonl",
            [build_fields(name, index) | {"spans": build_spans(spans)} for index, spans in documents.items()],
        )
        for name, documents in ANNOTATIONS.items()
    ]


def write_records_with_ids():
    return write_records(lambda name, index: {"id": index})


def write_records_with_texts():
    return write_records(lambda name, index: {"text": TEXTS[index]})


def write_records_with_unrelated_ids():
    return write_records(lambda name, index: {"id": f"{name}-{index}", "text": TEXTS[index]})


def write_prodigy_export():
    rows = [
        {"text": TEXTS[index], "spans": build_spans(spans), "answer": "accept", "_annotator_id": name}
        for name, index, spans in ROWS
    ]
    return [write_json_lines("export.jsonl", [*rows, rows[-1] | {"answer": "ignore", "_annotator_id": "2"}])]


def write_json_min_export():
    rows = [
        {"id": index, "text": TEXTS[index], "annotator": int(name), "annotation_id": number}
        | ({"label": build_regions(spans)} if spans else {})
        for number, (name, index, spans) in enumerate(ROWS, 1)
    ]
    return [write_file("export.json", json.dumps(rows))]


def write_label_studio_export():
    tasks = [{"id": index, "data": {"text": text}, "annotations": []} for index, text in enumerate(TEXTS)]
    for name, index, spans in ROWS:
        results = [{"type": "labels", "value": region} for region in build_regions(spans)]
        tasks[index]["annotations"].append({"completed_by": int(name), "result": results})
    tasks[0]["predictions"] = [{"model_version": "v1", "result": []}]
    return [write_file("export.json", json.dumps(tasks))]


@pytest.mark.parametrize(
    "write_inputs",
    [
        write_brat_directories,
        write_brat_project,
        write_records_with_ids,
        write_records_with_texts,
        write_records_with_unrelated_ids,
        write_prodigy_export,
        write_json_min_export,
        write_label_studio_export,
    ],
)
def test_each_pair_is_scored_on_its_shared_documents(cli, write_inputs):
    inputs = write_inputs()
    result = cli("agree", *inputs, "--format", "json").json
    assert [pair["documents"] for pair in result["pairs"]] == [2, 1, 0]
    assert result["matrix"] == [[1, 0.8, 0.5], [0.8, 1, None], [0.5, None, 1]]
    assert (result["mean_f1"], result["labels"]) == (0.65, {"LOC": {"mean_f1": 0}, "PER": {"mean_f1": 1}})
    assert cli("agree", *inputs[::-1], "--format", "json").json == result


def test_report_names_a_pair_without_shared_documents(cli):
    inputs = write_brat_project()
    for format in ("table", "markdown", "latex"):
        assert "2 and 3 share no document." in cli("agree", *inputs, "--format", format).out
    assert cli("agree", *inputs, "--format", "csv").out.splitlines()[1::2] == [
        "1,2,2,0.8,2,1,0,0.0,1.0",
        "2,3,0,,0,0,0,,",
    ]


def test_edited_text_without_an_id_gets_a_note():
    result = agree(
        *([{"text": text, "spans": [FIRST]} for text in (TEXTS[0], last)] for last in ("Cai saw", "Cai say"))
    )
    assert (result.pairs[0].documents, "gold[1] and predicted[1]" in result.notes[-1]) == (1, True)


def test_f1_is_undefined_without_entities():
    result = agree(
        *[[{"id": 1, "text": "a", "spans": []}, {"id": id, "text": "b", "spans": [[0, 1, "A"]]}] for id in (2, 3)]
    )
    assert (result.pairs[0].documents, result.mean_f1) == (1, None)


@pytest.mark.parametrize("names", [("a.txt", "b.txt"), ("b.txt", "a.txt")])
def test_column_file_may_lack_sentences(names):
    write_file(names[0], "Ada B-PER\nleft O\n\nBob B-PER\nran O\n\nCai B-PER\nsat O\n")
    write_file(names[1], "Ada B-PER\nleft O\n\nCai B-LOC\nsat O\n")
    assert [(pair.documents, pair.f1) for pair in agree(*names).pairs] == [(2, 0.5)]


def test_table_of_spans_omits_documents_without_entities():
    write_file("a.csv", "doc_id,start,end,label\nx,0,3,PER\ny,0,3,PER\n")
    write_file("b.csv", "doc_id,start,end,label\nx,0,3,PER\nz,0,3,PER\n")
    assert [(pair.documents, pair.f1) for pair in agree("a.csv", "b.csv").pairs] == [(3, 0.5)]


SPAN_LISTS = st.lists(st.sampled_from([FIRST, LAST, (0, 2, "PER"), (1, 9, "LOC"), (4, 11, "PER")]), min_size=1)


@pytest.mark.parametrize("match", ["exact", "overlap", "partial", "text", "coverage", "tokens"])
@settings(max_examples=20)
@given(SPAN_LISTS, SPAN_LISTS)
def test_agreement_is_symmetric(match, first, second):
    sides = [[{"text": TEXTS[0], "spans": build_spans(spans)}] for spans in (first, second)]
    forward, backward = (agree(*order, match=match, gold_offsets="characters") for order in permutations(sides))
    assert (forward.mean_f1, forward.labels) == (backward.mean_f1, backward.labels)


def test_tags_in_memory_are_named_by_a_mapping():
    result = agree({"b": [["B-A", "O"], ["B-A"]], "a": [["B-A", "B-B"], ["O"]]})
    assert (result.annotators, result.mean_f1, result.labels) == (["a", "b"], 0.5, {"A": 2 / 3, "B": 0})
    with pytest.raises(InputError) as error:
        agree([["B-A"], ["O"]], [["B-A"]])
    assert "allow_missing" not in str(error.value)


def test_invalid_input(cli):
    first, second, _ = write_records_with_texts()
    assert cli("agree", first).has_error("at least two annotators")
    assert cli("agree", first, first).has_error("named twice")
    assert cli("agree", first, second, "--allow-missing").has_error("not to annotators")
    assert cli("agree", first, second, "--labels", "PERSON").has_error('"PERSON"')
    write_file("a.txt", "Ada B-PER\nleft O\n\nBob B-PER\nran O\n")
    write_file("b.txt", "Ada B-PER\nleft O\n\nBob B-PER\nrun O\n")
    assert cli("agree", "a.txt", "b.txt").has_error("b.txt:5")
