"""The rows of the table of layouts, key paths, annotators, and objects that contain the records."""

import json
from types import SimpleNamespace

import pytest
from example_sentence import CORRECT_MARKUP, CORRECT_MENTIONS, GOLD, SPANS, TAGS, TEXT, TOKENS
from helpers import get_label_counts, get_micro_counts, write_file, write_json_lines

from conll_eval import InputError, mistakes, score_file, score_spans

GOLD_RECORD = {"id": "a1", "text": TEXT, "spans": SPANS}
MENTIONS = [{"text": "Ada Byron", "type": "PER"}, {"text": "New York", "type": "LOC"}]
TRIPLES = [[0, 1, "PER"], [3, 4, "LOC"]]


def map_spans(build):
    return [build(span["start"], span["end"], span["label"], TEXT[span["start"] : span["end"]]) for span in SPANS]


def build_chat_result(*messages, custom_id="a1"):
    body = {"choices": [{"message": {"role": "assistant", "content": None} | message} for message in messages]}
    return {"id": "batch_req_1", "custom_id": custom_id, "response": {"status_code": 200, "body": body}, "error": None}


def build_messages_result(*blocks):
    return {
        "custom_id": "a1",
        "result": {"type": "succeeded", "message": {"role": "assistant", "content": list(blocks)}},
    }


def build_spark_annotation(kind, start, end, result, **metadata):
    return {
        "annotatorType": kind,
        "begin": start,
        "end": end - 1,
        "result": result,
        "metadata": metadata,
        "embeddings": [],
    }


AZURE_ENTITIES = map_spans(lambda s, e, label, text: {"text": text, "category": label, "offset": s, "length": e - s})
RECORDS = {
    "a chat completion": build_chat_result({"content": CORRECT_MARKUP})["response"]["body"],
    "parallel tool calls": build_chat_result(
        {
            "content": "Here.",
            "tool_calls": [{"function": {"arguments": json.dumps({"entities": [m]})}} for m in MENTIONS],
        }
    ),
    "text blocks after thinking": build_messages_result(
        {"type": "thinking", "thinking": "<ORG>x</ORG>"},
        {"type": "text", "text": CORRECT_MARKUP[:9]},
        {"type": "text", "text": CORRECT_MARKUP[9:]},
    ),
    "a tool use block": build_messages_result(
        {"type": "text", "text": "Ok"}, {"type": "tool_use", "input": {"entities": MENTIONS}}
    ),
    "CoreNLP with tokens": {
        "sentences": [
            {
                "entitymentions": map_spans(
                    lambda s, e, label, text: {
                        "characterOffsetBegin": s,
                        "characterOffsetEnd": e,
                        "ner": label,
                        "text": text,
                    }
                ),
                "tokens": [{"before": " " * bool(n), "originalText": word} for n, word in enumerate(TEXT.split())],
            }
        ]
    },
    "a complete Spark NLP row": {
        "text": TEXT,
        "token": [build_spark_annotation("token", 0, 3, "Ada")],
        "ner": [build_spark_annotation("named_entity", 0, 3, "B-PER", word="Ada")],
        "chunks": map_spans(lambda s, e, label, text: build_spark_annotation("chunk", s, e, text, entity=label)),
    },
    "Comprehend": {
        "Entities": map_spans(
            lambda s, e, label, text: {"BeginOffset": s, "EndOffset": e, "Type": label, "Text": text}
        ),
        "File": "a.txt",
        "Line": 0,
    },
    "Azure": {"id": "a1", "entities": AZURE_ENTITIES, "warnings": []},
    "a list of Azure's entities": AZURE_ENTITIES,
    "LangExtract": {
        "text": TEXT,
        "document_id": "doc_9f",
        "extractions": map_spans(
            lambda s, e, label, text: {"extraction_class": label, "char_interval": {"start_pos": s, "end_pos": e}}
        ),
    },
    "spaCy's training data": [TEXT, {"entities": map_spans(lambda s, e, label, text: [s, e, label])}],
    "GLiNER": {"tokenized_text": TOKENS, "ner": TRIPLES, "negatives": []},
    "DyGIE with scores": {
        "doc_key": "a1",
        "sentences": [TOKENS[:3], TOKENS[3:]],
        "ner": [[[*row, 9.1, 0.9]] for row in TRIPLES],
    },
    "CLUENER": {"text": TEXT, "label": dict(map_spans(lambda s, e, label, text: (label, {text: [[s, e - 1]]})))},
    "presidio-research with tags": {
        "full_text": TEXT,
        "tags": ["O"],
        "spans": map_spans(lambda s, e, label, text: {"entity_type": label, "start_position": s, "end_position": e}),
    },
    "tokens with POS and tags": [[token, "NN", tag] for token, tag in zip(TOKENS, TAGS, strict=True)],
}


@pytest.mark.parametrize("record", RECORDS.values(), ids=RECORDS)
def test_layout_is_read_on_either_side_and_in_memory(record):
    path, other = write_json_lines("a.jsonl", [record]), write_json_lines("b.jsonl", [GOLD_RECORD])
    results = [score_file(path, other), score_file(other, path), score_spans([GOLD_RECORD], [record])]
    assert list(map(get_micro_counts, results)) == [[2, 0, 0]] * 3


def test_span_texts_verify_offsets_against_joined_tokens():
    assert get_micro_counts(score_file(write_json_lines("a.jsonl", [RECORDS["Azure"]]), write_file("b.txt", GOLD))) == [
        2,
        0,
        0,
    ]


FAILURES = [
    {"id": "batch_req_2", "response": None, "error": {"code": "batch_expired"}},
    {"id": "batch_req_2", "response": {"status_code": 429, "body": {"error": {"message": "slow down"}}}, "error": None},
    {"result": {"type": "errored", "error": {"type": "error"}}},
    {"result": {"type": "expired"}},
]


@pytest.mark.parametrize("failure", FAILURES)
@pytest.mark.parametrize("failure_count", [1, 120])
def test_failed_request_is_missing(failure, failure_count):
    success = (
        RECORDS["text blocks after thinking"] if "result" in failure else build_chat_result({"content": CORRECT_MARKUP})
    )
    predicted = [*(failure | {"custom_id": f"b{index}"} for index in range(failure_count)), success]
    gold = [GOLD_RECORD | {"id": record["custom_id"]} for record in predicted[::-1]]
    with pytest.raises(InputError, match="allow_missing"):
        score_spans(gold, predicted)
    assert get_micro_counts(score_spans(gold, predicted, allow_missing=True)) == [2, 0, 2 * failure_count]


def test_second_choice_is_a_candidate():
    predicted = [build_chat_result({"content": "<PER>Ada Byron</PER> left New York."}, {"content": CORRECT_MARKUP})]
    with pytest.raises(InputError, match="predicted_column"):
        score_spans([GOLD_RECORD], predicted)
    assert score_spans([GOLD_RECORD], predicted, predicted_column="response.body.choices.1.message.content").f1 == 1


@pytest.mark.parametrize("match", ["exact", "overlap"])
def test_extraction_without_offsets_matches_nothing(match):
    record = {
        "text": TEXT,
        "extractions": [{"extraction_class": "PER", "extraction_text": "Ada Byron", "char_interval": None}],
    }
    assert get_micro_counts(score_spans([GOLD_RECORD], [record], match=match)) == [0, 1, 2]
    assert get_micro_counts(score_spans([record], [record], match=match)) == [0, 1, 1]
    assert [m.predicted.text for m in mistakes(gold=[GOLD_RECORD], predicted=[record]) if m.predicted] == ["Ada Byron"]


def test_key_paths_in_every_column_option():
    records = [
        {"meta": {"key": key}, "doc": {"body": TEXT, "runs": [{"found": SPANS[:count]}]}}
        for key, count in ((7, 1), (3, 2))
    ]
    options = {"gold_column": "doc.runs.0.found", "predicted_column": "doc.runs.*.found.*", "token_column": "doc.body"}
    assert get_micro_counts(score_spans(records, records[::-1], id_column="meta.key", **options)) == [3, 0, 0]


CUSTOM_SPANS = map_spans(lambda s, e, label, text: {"at": {"from": s, "to": e}, "kind": label})


@pytest.mark.parametrize(
    "value", [CUSTOM_SPANS, {"found": CUSTOM_SPANS}, f"Here: {json.dumps({'found': CUSTOM_SPANS})}"]
)
def test_span_keys_apply_to_the_side_that_has_them(value):
    predicted = [{"output": value}, {"output": []}]
    gold = [GOLD_RECORD, GOLD_RECORD | {"id": "a2"}]
    assert get_micro_counts(score_spans(gold, predicted, span_keys="at.from,at.to,kind")) == [2, 0, 2]


@pytest.mark.parametrize("predicted_spans", [CUSTOM_SPANS[:1], []])
def test_span_keys_do_not_concatenate_the_gold_and_the_predictions(predicted_spans):
    predicted = [{"text": TEXT, "output": {"gold": CUSTOM_SPANS, "pred": predicted_spans}}]
    with pytest.raises(InputError):
        score_spans([GOLD_RECORD], predicted, span_keys="at.from,at.to,kind")


def test_span_keys_do_not_count_a_rejected_span():
    predicted = [{"text": TEXT, "spans": [CUSTOM_SPANS[0], CUSTOM_SPANS[1] | {"answer": "reject"}]}]
    assert get_micro_counts(score_spans([GOLD_RECORD], predicted, span_keys="at.from,at.to,kind")) == [1, 0, 1]


@pytest.mark.parametrize("key", ["predicted", "predicted_ner", "pred_spans"])
def test_a_layout_does_not_read_its_own_key_instead_of_the_predictions(key):
    gold = {"tokenized_text": TOKENS, "ner": TRIPLES}
    assert get_micro_counts(score_spans([gold], [gold | {key: TRIPLES[:1]}])) == [1, 0, 1]


def test_span_keys_may_be_list_indices():
    predicted = [map_spans(lambda s, e, label, text: (label, s, e))]
    assert score_spans([GOLD_RECORD], predicted, span_keys=["1", "2", "0"]).f1 == 1
    with pytest.raises(InputError, match="three different keys"):
        score_spans([GOLD_RECORD], predicted, span_keys="a,b")


CONTAINERS = {
    "spans by id": {"a2": [], "a1": SPANS},
    "records by id": {"a2": {"text": TEXT, "entities": []}, "a1": {"text": TEXT, "entities": SPANS}},
    "responses by id": {"a2": "[]", "a1": CORRECT_MENTIONS},
    "labels as keys by id": {"a2": {"PER": []}, "a1": json.loads(CORRECT_MENTIONS)},
    "a wrapped list": {"model": "x", "meta": {"n": 2}, "data": [GOLD_RECORD, {"id": "a2", "text": TEXT, "spans": []}]},
    "wrapped responses": {"results": [{"id": "a2", "output": TEXT}, {"id": "a1", "output": CORRECT_MARKUP}]},
    "Azure's response": {
        "kind": "x",
        "results": {"documents": [{"id": "a2", "entities": []}, RECORDS["Azure"]], "errors": []},
    },
}


@pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)
@pytest.mark.parametrize("indent", [None, 2])
def test_object_that_contains_the_records(container, indent):
    gold = [GOLD_RECORD, GOLD_RECORD | {"id": "a2"}]
    from_file = score_file(
        write_file("a.json", json.dumps(container, indent=indent)), write_json_lines("b.jsonl", gold)
    )
    assert get_micro_counts(from_file) == get_micro_counts(score_spans(gold, container)) == [2, 0, 2]


def test_indented_values_are_records_with_their_own_lines(cli):
    text = json.dumps({"gold": SPANS, "predicted": SPANS}, indent=1) + "\n"
    assert get_micro_counts(score_file(write_file("a.json", text * 2))) == [4, 0, 0]
    result = cli("score", write_file("a.json", text + text.replace('"end": 9', '"end": -1')))
    assert result.has_error(f"a.json:{1 + text.count('\n')}:")


@pytest.mark.parametrize(
    "text", ['{"train": [{"tags": ["O"]}], "test": [{"tags": ["O"]}]}', "[" * 9999 + "]" * 9999, '{\n"a": 1\n}', "7"]
)
def test_valid_json_is_never_called_invalid(cli, text):
    result = cli("score", write_file("a.json", text), "--gold", write_file("b.txt", GOLD))
    assert (result.has_error("a.json"), "not JSON" in result.err) == (True, False)


def build_annotation(annotator, spans, label_type="labels"):
    values = [{"start": span["start"], "end": span["end"], label_type: [span["label"]]} for span in spans]
    return {"completed_by": annotator, "result": [{"value": value} for value in values]}


VERSIONS = [("a1", 1, SPANS), ("a1", 2, SPANS[:1]), ("a2", 2, SPANS)]
EXPORTS = {
    "Label Studio": [
        {
            "data": {"id": id, "text": TEXT},
            "annotations": [build_annotation(*row[1:]) for row in VERSIONS if row[0] == id],
        }
        for id in ("a1", "a2")
    ],
    "JSON-MIN": [
        {
            "id": id,
            "text": TEXT,
            "annotator": name,
            "annotation_id": 1,
            "ner": [{**span, "labels": [span["label"]]} for span in spans],
        }
        for id, name, spans in VERSIONS
    ],
    "Prodigy": [
        {"id": id, "text": TEXT, "_annotator_id": str(name), "answer": "accept", "spans": spans}
        for id, name, spans in VERSIONS
    ],
}


@pytest.mark.parametrize("export", EXPORTS.values(), ids=EXPORTS)
def test_annotators_are_candidates(export):
    predicted = [GOLD_RECORD, GOLD_RECORD | {"id": "a2"}]
    with pytest.raises(InputError, match=r'(?s)from "1", "2".*gold_column'):
        score_spans(export, predicted)
    first, second = (score_spans(export, predicted, gold_column=name) for name in "12")
    assert (get_micro_counts(first), first.irregular["left_out"], get_micro_counts(second)) == ([2, 0, 0], 1, [3, 1, 0])
    both = score_file(write_json_lines("a.json", [export]), gold_column="1", predicted_column="2")
    assert get_micro_counts(both) == [1, 0, 1]


def test_label_studio_result_types():
    def score_results(*annotations):
        task = {
            "data": {"text": TEXT},
            "annotations": [{"result": [item for a in annotations for item in a["result"]]}],
        }
        return score_spans([task], [GOLD_RECORD])

    attribute = build_annotation(1, SPANS[:1], "choices")
    assert get_label_counts(score_results(build_annotation(1, SPANS), attribute)) == {
        "LOC": [1, 0, 0],
        "PER": [1, 0, 0],
    }
    with pytest.raises(InputError, match='the type "choices"'):
        score_results(attribute)
    unlabeled = score_results({"result": [{"value": {"start": 0, "end": 3, "labels": []}}]})
    assert (unlabeled.irregular["spans_left_out"], "a region with no label" in unlabeled.notes[0]) == (1, True)


def test_predictions_that_are_only_ids(cli):
    task = {"data": {"text": TEXT}, "annotations": [build_annotation(1, SPANS)], "predictions": [12]}
    assert cli("score", write_json_lines("a.json", [[task]])).has_error("a.json:1", "only ids")


def test_binary_annotations_are_rejected():
    with pytest.raises(InputError, match="binary annotation"):
        score_spans([GOLD_RECORD | {"answer": "accept", "_view_id": "ner"}], [GOLD_RECORD])


def test_objects_with_other_attribute_names():
    results = map_spans(lambda s, e, label, text: SimpleNamespace(entity_type=label, start=s, end=e, score=0.8))
    assert score_spans([GOLD_RECORD], [results]).f1 == score_spans([SPANS], [results]).f1 == 1


@pytest.mark.parametrize(
    ("span", "fragment"),
    [
        ((False, 2, "A"), "not integers"),
        ({"start": None, "end": None, "word": "A", "entity_group": "A"}, "input_format='names'"),
    ],
)
def test_invalid_offsets_are_rejected(span, fragment):
    with pytest.raises(InputError, match=fragment):
        score_spans([[(0, 2, "A")]], [[span]])


def test_task_that_nobody_annotated_is_left_out_of_json_min():
    export = [*EXPORTS["JSON-MIN"][2:], {"id": "a1", "text": TEXT}]
    scores = score_spans(export, [GOLD_RECORD, GOLD_RECORD | {"id": "a2"}])
    assert (get_micro_counts(scores), scores.irregular["left_out"]) == ([2, 0, 0], 1)


def test_unknown_layout_shows_our_record_and_the_options(cli):
    run = write_json_lines("a.jsonl", [{"result": {"hits": CUSTOM_SPANS}}])
    result = cli("score", run, "--gold", write_file("b.txt", GOLD))
    assert result.has_error('"spans": [{"start": 0', "--span-keys", "--predicted-column")
