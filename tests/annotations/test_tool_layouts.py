"""The record layouts of pipelines, language models and annotation tools."""

import csv
import io
import json

import pytest
from example_sentence import CORRECT_MARKUP, CORRECT_MENTIONS, GOLD, SPANS, TAGS, TEXT, TOKENS
from helpers import get_label_counts, get_micro_counts, write_file, write_json_lines

from conll_eval import gate, score_file, score_spans


def format_csv(header, *rows):
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue()


def build_task(*annotations, **overrides):
    def build_annotation(spans):
        values = [{"start": span["start"], "end": span["end"], "labels": [span["label"]]} for span in spans]
        return {"result": [{"value": {"choices": ["news"]}}, *({"value": value} for value in values)]}

    return {
        "id": 7,
        "data": {"ner": TEXT},
        "annotations": list(map(build_annotation, annotations)),
        "predictions": [],
    } | overrides


SPACY_TOKENS = [
    {"id": n, "start": TEXT.index(word), "end": TEXT.index(word) + len(word)} for n, word in enumerate(TOKENS)
]

FLAIR = [{"start_pos": span["start"], "end_pos": span["end"], "labels": [{"value": span["label"]}]} for span in SPANS]

FILES = {
    "a prompt with examples": ("a.jsonl", {"prompt": "Like <PER>Bo</PER>:", "input": TEXT, "response": CORRECT_MARKUP}),
    "markup under the key text": ("a.jsonl", {"id": "x", "text": CORRECT_MARKUP}),
    "a top-level string": ("a.jsonl", CORRECT_MARKUP),
    "a top-level list of mentions": (
        "a.jsonl",
        [{"text": "Ada Byron", "type": "PER"}, {"text": "New York", "type": "LOC"}],
    ),
    "labels as keys": ("a.jsonl", {"id": 1, "PER": ["Ada Byron"], "LOC": ["New York"], "test": []}),
    "parsed lists under labels": ("a.jsonl", {"output": json.loads(CORRECT_MENTIONS), "usage": {"tokens": [1]}}),
    "a sentence and spans": ("a.jsonl", {"sentence": TEXT, "entities": SPANS}),
    "spaCy with its tokens": (
        "a.jsonl",
        {"text": TEXT, "ents": SPANS, "sents": [{"start": 0}], "tokens": SPACY_TOKENS},
    ),
    "spaCy's groups": ("a.jsonl", {"text": TEXT, "spans": {"sc": SPANS}, "tokens": SPACY_TOKENS}),
    "a complete Flair record": (
        "a.jsonl",
        {"text": TEXT, "labels": [{"value": "PER"}], "entities": FLAIR, "relations": []},
    ),
    "a pipeline's O": ("a.jsonl", {"text": TEXT, "ents": [*SPANS, {"entity_group": "O", "start": 10, "end": 14}]}),
    "identical annotations": ("a.json", [build_task(SPANS, SPANS[::-1])]),
    "responses in CSV": ("a.csv", format_csv(["id", "text", "output"], [1, TEXT, f"Sure,\n{CORRECT_MARKUP}"])),
    "mentions in CSV": ("a.csv", format_csv(["text", "reply"], [TEXT, f"```json\n{CORRECT_MENTIONS}\n```"])),
    "lines in a code fence": ("a.txt", f"```\n{CORRECT_MARKUP}\n```\n"),
    "brat": ("a.ann", "T1\tPER 0 3;4 9\tAda Byron\nR1\tIn Arg1:T1 Arg2:T2\nT2\tLOC 15 23\tNew York\n"),
}


@pytest.mark.parametrize("side", ["gold", "predicted"])
@pytest.mark.parametrize(("name", "content"), FILES.values(), ids=FILES)
def test_layout_is_read_on_either_side(name, content, side):
    path = write_json_lines(name, [content]) if "json" in name else write_file(name, content)
    if name == "a.ann":
        write_file("a.txt", TEXT)
    paths = [write_file("tags.txt", GOLD), path]
    assert get_micro_counts(score_file(*(paths if side == "gold" else paths[::-1]))) == [2, 0, 0]


@pytest.mark.parametrize(
    "gold", [{"tokens": TOKENS, "ner_tags": TAGS}, {"text": TEXT, "spans": SPANS}, {"gold": CORRECT_MARKUP}]
)
@pytest.mark.parametrize("response", ["<PER>Ada Byron</PER> left New York", '{"PER": ["Ada Byron"]}'])
def test_both_sides_in_one_record(gold, response):
    scores = score_file([write_json_lines(name, [gold | {"output": response}]) for name in ("a.jsonl", "b.jsonl")])
    assert get_label_counts(scores) == {"LOC": [0, 0, 2], "PER": [2, 0, 0]}


INVALID_FILES = {
    "two annotators": ([build_task(SPANS, SPANS[:1])], ["2 annotations that differ"]),
    "no text for a pipeline": ([[{"entity_group": "PER", "start": 0, "end": 3}]], ["Give the text"]),
    "two keys for a label": ([{"text": TEXT, "ents": [{"start": 0, "end": 3, "type": "x", "tag": "y"}]}], ['"tag"']),
    "a third key for a label": (
        [{"text": TEXT, "ents": [{"start": 0, "end": 3, "type": "x", "class": "x", "tag": "y"}]}],
        ['"tag" could be its label'],
    ),
    "two pairs of offsets": (
        [{"text": TEXT, "ents": [{"start": 0, "end": 2, "start_char": 0, "end_char": 9, "label": "PER"}]}],
        ['different offsets under "start_char" and "start"'],
    ),
    "two keys for the text": (
        [{"sentence": TEXT, "content": f"Then {TEXT}", "ents": [[5, 14, "PER"]]}],
        ["a.json:1", "sentence", "content", 'Name that key "text"'],
    ),
    "a mention with two labels": (
        [{"entities": [{"text": "Ada", "type": "x", "tag": "y"}]}],
        ["a.json:1", "one label"],
    ),
    "a mention without text": ([{"entities": [{"text": "Ada", "type": "PER"}, {"type": "LOC"}]}], ["a.json:1"]),
    "two kinds of spans": ([{"text": TEXT, "ents": [], "spans": {"sc": SPANS}}], ["--predicted-column"]),
    "a null prediction": ([{"text": TEXT, "predicted": None, "gold": SPANS}], ["--allow-missing"]),
}


@pytest.mark.parametrize(("content", "fragments"), INVALID_FILES.values(), ids=INVALID_FILES)
def test_invalid_file_is_rejected(cli, content, fragments):
    result = cli("score", write_json_lines("a.json", [content]), "--gold", write_file("gold.txt", GOLD))
    assert result.has_error(*fragments), result


def test_identical_candidate_keys_are_accepted():
    span = {"start": 0, "end": 9, "start_char": 0, "end_char": 9, "label": "PER"}
    assert get_micro_counts(score_spans([CORRECT_MARKUP], [{"sentence": TEXT, "content": TEXT, "ents": [span]}])) == [
        1,
        0,
        1,
    ]


def test_unannotated_task_is_excluded():
    (predictions,) = build_task(SPANS[:1])["annotations"]
    tasks = [build_task(SPANS, predictions=[predictions]), build_task(id=8, predictions=[predictions])]
    scores = score_file(write_json_lines("a.json", [tasks]))
    assert (get_micro_counts(scores), scores.irregular["left_out"]) == ([1, 0, 1], 1)


def test_export_without_spans_is_scored():
    assert get_micro_counts(
        score_file(write_json_lines("a.json", [[build_task([])]]), write_file("gold.txt", GOLD))
    ) == [
        0,
        0,
        2,
    ]


def test_gate_accepts_baseline_from_another_format():
    gold = write_file("gold.txt", GOLD)
    assert gate(gold=gold, predicted=[CORRECT_MARKUP], baseline=score_file(gold, gold), max_drop=0)
