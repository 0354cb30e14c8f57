"""Every input type works with every report."""

import csv
import io
import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from helpers import get_micro_counts, write_file

from conll_eval import (
    InputError,
    Span,
    compare,
    explain,
    gate,
    mistakes,
    score,
    score_file,
    score_spans,
    track,
    validate,
)

# Six sentences: 4 correct entities, 2 incorrect and 4 missed. Each mistake is in the last two.
WORDS = [["Adalbert", "Quincy", "met", "Bo", "."]] * 6

GOLD = [["B-PER", "I-PER", "O", "O", "O"]] * 4 + [["B-PER", "I-PER", "O", "B-LOC", "O"]] * 2
PREDICTED = GOLD[:4] + [["B-PER", "O", "O", "O", "O"]] * 2
GOLD_SPANS = [[("PER", 0, 2)]] * 4 + [[("PER", 0, 2), ("LOC", 3, 4)]] * 2
PREDICTED_SPANS = GOLD_SPANS[:4] + [[("PER", 0, 1)]] * 2
MICRO = [4, 2, 4]
TAG_NAMES = ["O", "B-PER", "I-PER", "B-LOC"]
TEXT = "Adalbert  Quincy met Bo."
STARTS, ENDS = [0, 10, 17, 21, 23], [8, 16, 20, 23, 24]
RESPONSES = ["<PER>Adalbert Quincy</PER> met Bo."] * 4 + ["Sure: <PER>Adalbert</PER> Quincy met Bo."] * 2
PREDICTED_MENTIONS = [{"PER": ["Adalbert Quincy"]}] * 4 + [{"PER": ["Adalbert"], "LOC": []}] * 2


def encode_ids(tags):
    return np.array([[-100, *map(TAG_NAMES.index, sentence), -100] for sentence in tags])


def encode_logits(tags):
    return np.eye(len(TAG_NAMES))[np.maximum(encode_ids(tags), 0)]


def build_span_objects(spans):
    return [[Span(*span) for span in document] for document in spans]


def build_character_spans(spans):
    return [
        [{"label": label, "start": STARTS[a], "end": ENDS[b - 1]} for label, a, b in document] for document in spans
    ]


def build_pipeline_output(spans):
    return [
        [{"entity_group": span.pop("label"), **span} for span in document] for document in build_character_spans(spans)
    ]


class FakeDoc(list):
    """The attributes of a spaCy document that the reader uses."""

    text = TEXT

    def __init__(self, spans):
        super().__init__(SimpleNamespace(text=word) for word in WORDS[0])
        self.ents = [
            SimpleNamespace(label_=label, start=a, end=b, start_char=STARTS[a], end_char=ENDS[b - 1], doc=self)
            for label, a, b in spans
        ]


def build_docs(spans):
    return list(map(FakeDoc, spans))


def write_column_file(name, tags):
    sentences = (zip(*pair, strict=True) for pair in zip(WORDS, tags, strict=True))
    return write_file(name, "".join("".join(f"{word} {tag}\n" for word, tag in rows) + "\n" for rows in sentences))


def write_json_file(name, **columns):
    rows = zip(*columns.values(), strict=True)
    return write_file(name, "".join(json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in rows))


def write_token_span_file(name, spans):
    return write_json_file(
        name, tokens=WORDS, spans=[[[start, end, label] for label, start, end in document] for document in spans]
    )


def write_text_span_file(name, spans):
    return write_json_file(name, text=[TEXT] * 6, spans=build_character_spans(spans))


WITH_IDS = {"id2label": TAG_NAMES}

TAG_INPUTS = {
    "lists": lambda: (GOLD, PREDICTED, {}),
    "generators": lambda: (map(iter, GOLD), map(iter, PREDICTED), {}),
    "arrays of strings": lambda: (np.array(GOLD), np.array(PREDICTED), {}),
    "columns of a data frame": lambda: (pd.Series(GOLD), pd.Series(PREDICTED), {}),
    "arrays of ids": lambda: (encode_ids(GOLD), encode_ids(PREDICTED), WITH_IDS),
    "lists of ids": lambda: (encode_ids(GOLD).tolist(), encode_ids(PREDICTED).tolist(), WITH_IDS),
    "logits": lambda: (encode_ids(GOLD), encode_logits(PREDICTED), WITH_IDS),
    "files": lambda: (write_column_file("gold.txt", GOLD), write_column_file("run.txt", PREDICTED), {}),
    "shards": lambda: ([write_column_file("gold.txt", GOLD)], [write_column_file("run.txt", PREDICTED)], {}),
    "streams": lambda: (*(io.BytesIO(write_column_file("a", side).read_bytes()) for side in (GOLD, PREDICTED)), {}),
    "a file and lists": lambda: (write_column_file("gold.txt", GOLD), PREDICTED, {}),
    "lists and a file": lambda: (GOLD, write_column_file("run.txt", PREDICTED), {}),
    "a file of ids and names": lambda: (
        write_json_file("gold.jsonl", tags=encode_ids(GOLD)[:, 1:-1].tolist()),
        PREDICTED,
        WITH_IDS,
    ),
}


SPAN_INPUTS = {
    "spans": lambda: (build_span_objects(GOLD_SPANS), build_span_objects(PREDICTED_SPANS), {}),
    "sets of spans": lambda: (
        map(set, build_span_objects(GOLD_SPANS)),
        map(set, build_span_objects(PREDICTED_SPANS)),
        {},
    ),
    "mappings": lambda: (build_character_spans(GOLD_SPANS), build_character_spans(PREDICTED_SPANS), {}),
    "spaCy": lambda: (build_docs(GOLD_SPANS), build_docs(PREDICTED_SPANS), {}),
    "token spans and spaCy": lambda: (build_span_objects(GOLD_SPANS), build_docs(PREDICTED_SPANS), {"tokens": WORDS}),
    "character spans and spaCy": lambda: (build_character_spans(GOLD_SPANS), build_docs(PREDICTED_SPANS), {}),
    "tags and token spans": lambda: (GOLD, build_span_objects(PREDICTED_SPANS), {}),
    "a file of tags and spaCy": lambda: (write_column_file("gold.txt", GOLD), build_docs(PREDICTED_SPANS), {}),
    "tags and characters": lambda: (
        write_column_file("gold.txt", GOLD),
        write_text_span_file("run.jsonl", PREDICTED_SPANS),
        {},
    ),
    "tags and a pipeline": lambda: (
        GOLD,
        build_pipeline_output(PREDICTED_SPANS),
        {"texts": [TEXT] * 6, "tokens": WORDS},
    ),
    "tags and responses": lambda: (GOLD, RESPONSES, {"tokens": WORDS}),
    "a file of tags and records": lambda: (
        write_column_file("gold.txt", GOLD),
        [{"output": response} for response in RESPONSES],
        {},
    ),
    "a file of tags and mentions": lambda: (write_column_file("gold.txt", GOLD), PREDICTED_MENTIONS, {}),
    "characters and tokens": lambda: (
        write_text_span_file("gold.jsonl", GOLD_SPANS),
        write_token_span_file("run.jsonl", PREDICTED_SPANS),
        {},
    ),
}

INPUTS = TAG_INPUTS | SPAN_INPUTS


@pytest.fixture(params=INPUTS.values(), ids=INPUTS)
def sides(request, _use_temporary_directory):
    gold, predicted, options = request.param()
    return {"gold": gold, "predicted": predicted, **options}


@pytest.fixture(params=TAG_INPUTS.values(), ids=TAG_INPUTS)
def tag_sides(request, _use_temporary_directory):
    gold, predicted, options = request.param()
    return {"gold": gold, "predicted": predicted, **options}


def test_mistakes(sides):
    result = mistakes(**sides)
    assert get_micro_counts(result.scores.to_dict()) == MICRO
    assert [(mistake.kind, mistake.subject.label) for mistake in result] == [("boundary", "PER"), ("missed", "LOC")] * 2
    assert "boundary" in result.render()


def test_gate(sides):
    verdict = gate(**sides, min_f1=57.15)  # F1 is 8/14
    assert (get_micro_counts(verdict.scores.to_dict()), verdict.passed) == (MICRO, False)


def test_track(sides):
    stored = json.loads(track(**sides, name="v1", history="runs").path.read_text())
    assert (get_micro_counts(stored["scores"]), stored["mistakes_in_all"], len(stored["items"]["index"])) == (
        MICRO,
        4,
        6,
    )


@pytest.mark.parametrize("factory", INPUTS.values(), ids=INPUTS)
def test_compare(factory):
    (gold, first, options), (_, second, _) = factory(), factory()
    result = compare({"a": first, "b": second}, gold=gold, resamples=9, **options)
    assert ([system.score for system in result.systems], result.pairs[0].p) == ([8 / 14] * 2, 1)


def test_explain(tag_sides):
    assert [get_micro_counts(scores.to_dict()) for scores in explain(**tag_sides).rules.values()] == [MICRO] * 4


def test_validate(tag_sides):
    result = validate(**tag_sides)
    assert [(column.scheme, column.entities) for column in result.columns] == [
        ("IOB2", {"LOC": 2, "PER": 6}),
        ("IOB2", {"PER": 6}),
    ]


@pytest.mark.parametrize(("function", "message"), [(explain, "by their text"), (validate, "about tags")])
def test_explain_and_validate_reject_spans_without_text(function, message):
    with pytest.raises(InputError, match=message):
        function(gold=build_span_objects(GOLD_SPANS), predicted=build_span_objects(PREDICTED_SPANS))


def test_systems_with_different_offset_units_are_compared():
    systems = {"tags": GOLD, "characters": write_text_span_file("run.jsonl", PREDICTED_SPANS)}
    (pair,) = compare(systems, gold=write_column_file("gold.txt", GOLD)).pairs
    assert (pair.difference, len(pair.fixed), len(pair.broken)) == (pytest.approx(6 / 14), 4, 0)


def test_fingerprint_is_equal_for_every_tag_input():
    runs = [
        track(gold=gold, predicted=predicted, name=name, history="runs", **options)
        for name, (gold, predicted, options) in ((name, factory()) for name, factory in TAG_INPUTS.items())
    ]
    assert len({run.to_dict()["fingerprint"] for run in runs}) == 1


def test_in_memory_data_is_located_by_index():
    assert "predicted[4]: boundary" in str(mistakes(gold=GOLD, predicted=PREDICTED))
    assert "predicted[1]: I-A is ill-formed" in str(validate(gold=[["B-A"]] * 2, predicted=[["O"], ["I-A"]]))
    assert validate(gold=[["S-A"]]).columns[0].scheme == "IOBES"
    with pytest.raises(InputError, match="predicted sentence 1, position 1"):
        mistakes(gold=[["O"], ["O", "O"]], predicted=[["O"], ["O", "Q-A"]])
    with pytest.raises(InputError, match="not a list of tags"):
        mistakes(gold=["O", "B-A"], predicted=["O", "O"])


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (mistakes, {}),
        (explain, {}),
        (validate, {}),
        (gate, {"min_f1": 50}),
        (track, {"name": "v", "history": "runs"}),
    ],
)
def test_positional_tag_lists_are_rejected(function, options):
    with pytest.raises(InputError, match="gold=..., predicted=..."):
        function(GOLD, PREDICTED, **options)
    with pytest.raises(InputError, match="once"):
        function(GOLD, predicted=PREDICTED, **options)


@pytest.mark.parametrize("task", ["text", "classification"])
def test_positional_string_lists_are_rejected(task):
    with pytest.raises(InputError, match="by position"):
        track(["a", "b"], ["a", "c"], name="v", history="runs", task=task)
    assert track(gold=["a", "b"], predicted=["a", "b"], name="v", history="runs", task=task).system.items


def test_score_file_accepts_ids():
    path = write_json_file("a.jsonl", gold=encode_ids(GOLD).tolist(), predicted=encode_ids(PREDICTED).tolist())
    assert get_micro_counts(score_file(path, id2label=TAG_NAMES).to_dict()) == MICRO


def test_mismatched_offset_units_are_rejected():
    tokens = write_token_span_file("gold.jsonl", GOLD_SPANS)
    token_spans = [[[a, b, label] for label, a, b in document] for document in PREDICTED_SPANS]
    for fields, message in [
        ({"spans": build_character_spans(PREDICTED_SPANS)}, "past the 5 tokens"),
        ({"text": [TEXT] * 6, "spans": token_spans}, "seem to count tokens"),
        (
            {"text": ["Another text of some length"] * 6, "spans": build_character_spans(PREDICTED_SPANS)},
            "text differs",
        ),
    ]:
        with pytest.raises(InputError, match=message):
            score_file(write_json_file("run.jsonl", **fields), tokens)
    for spans in (token_spans, build_character_spans(PREDICTED_SPANS)):  # text and tokens identify the unit
        path = write_json_file("run.jsonl", text=[TEXT] * 6, tokens=WORDS, spans=spans)
        for gold in (tokens, write_text_span_file("gold-text.jsonl", GOLD_SPANS)):
            assert get_micro_counts(score_file(path, gold).to_dict()) == MICRO


def test_ambiguous_offset_unit_requires_offsets_option():
    class Doc(FakeDoc):
        text = "Bo Li met Al ."

        def __iter__(self):
            return (SimpleNamespace(text=word) for word in self.text.split())

    gold, predicted = [[Span("PER", 0, 2)]], [Doc([("PER", 0, 2)])]
    with pytest.raises(InputError, match="tokens or characters"):
        score_spans(gold, predicted)
    assert score_spans(gold, predicted, offsets="tokens").f1 == 1


@pytest.mark.parametrize(("key", "gold", "predicted"), [("text", "a b", "a c"), ("tokens", ["a", "b"], ["a", "c"])])
def test_span_files_require_equal_text(cli, key, gold, predicted):
    spans = [[[0, 1, "A"]]]
    arguments = [write_json_file("run.jsonl", spans=spans, **{key: [predicted]})]
    arguments += ["--gold", write_json_file("gold.jsonl", spans=spans, **{key: [gold]})]
    assert cli("score", *arguments).has_error("run.jsonl:1", "text differs", "--no-token-check")
    assert cli("score", *arguments, "--no-token-check").status == 0


def test_csv_contains_the_values_of_each_result():
    def parse_rows(result):
        return list(csv.DictReader(io.StringIO(result.render("csv"))))

    assert float(parse_rows(score(GOLD, PREDICTED))[2]["precision"]) == 4 / 6
    first, *_ = parse_rows(mistakes(write_column_file("run.txt", PREDICTED), write_column_file("gold.txt", GOLD)))
    assert (first["line"], first["gold_text"], first["predicted_text"]) == ("25", "Adalbert Quincy", "Adalbert")
    (pair,) = parse_rows(compare({"a": PREDICTED, "b": GOLD}, gold=GOLD))
    assert [float(pair[key]) for key in ("score_a", "score_b", "difference")] == pytest.approx([8 / 14, 1, -6 / 14])
