"""A record's position never changes a result, and pairing by position needs evidence."""

import json

import pytest
from helpers import get_micro_counts
from hypothesis import given
from hypothesis import strategies as st

from conll_eval import InputError, score_spans

SYLLABLES = ["ka", "vek", "lim", "ba", "sim", "dor", "nar", "hul", "os", "pel"]


def build_document(index):
    """Return a text that is unique to `index`, and its two entities."""
    first, second = (
        "".join(SYLLABLES[int(digit)] for digit in str(number)).title() for number in (100 + index, 999 - index)
    )
    text = f"{'so ' * (index % 4)}{first} met {second} ."
    return text, [(text.index(first), first, "PER"), (text.rindex(second), second, "LOC")]


def format_spans(text, entities):
    return [{"start": start, "end": start + len(name), "label": label} for start, name, label in entities]


def format_markup(text, entities, template="<{1}>{0}</{1}>"):
    for start, name, label in reversed(entities):
        text = text[:start] + template.format(name, label) + text[start + len(name) :]
    return text


def format_mentions(text, entities):
    return json.dumps([{"text": name, "type": label} for _, name, label in entities])


def build_gold(count, id_format="doc-{}"):
    documents = map(build_document, range(count))
    return [
        {"text": text, "spans": format_spans(text, entities)} | ({"id": id_format.format(index)} if id_format else {})
        for index, (text, entities) in enumerate(documents)
    ]


FORMATTERS = {
    "spans": format_spans,
    "markup": lambda text, entities: "Sure: " + format_markup(text, entities),
    "mentions": format_mentions,
}
# For each format, the fields of records that differ from the others.
ODD_RECORDS = {
    "spans": [
        lambda text, entities: {"output": [], "error": "timeout"},
        lambda text, entities: {"output": [], "predicted": format_spans(text, entities)},
        lambda text, entities: {"output": [{"BeginOffset": 0, "EndOffset": 2, "Type": "PER"}]},
        lambda text, entities: {"output": [{"a": 0, "b": 2, "type": "PER", "text": "so"}]},
    ],
    "markup": [
        lambda text, entities: {"output": format_markup(text, entities, "[{0}]({1})")},
        lambda text, entities: {"output": f"<wrap>{format_markup(text, entities)}</wrap>"},
        lambda text, entities: {"output": f"<ORG>{text}"},
        lambda text, entities: {"output": "I cannot help."},
        lambda text, entities: {"output": None},
    ],
    "mentions": [
        lambda text, entities: {"output": json.dumps({name: label for _, name, label in entities})},
        lambda text, entities: {"output": '{"Zed": "ORG"}'},
        lambda text, entities: {"output": '{"entities": [], "ORG": ["Zed"]}'},
        lambda text, entities: {"output": '{"error": "rate limit"}'},
    ],
}


def get_outcome(gold, predicted, **options):
    try:
        return score_spans(gold, predicted, **options).to_dict()
    except InputError:
        return "refusal"


@given(st.data(), st.sampled_from(list(FORMATTERS)), st.sampled_from(["id", "custom_id", "request"]), st.booleans())
def test_moving_a_record_changes_no_result(data, format_name, id_key, allow_missing):
    count = data.draw(st.sampled_from([5, 104]))
    gold = build_gold(count)
    gold[-1]["spans"][0]["label"] = "ORG"
    predicted = [{"output": FORMATTERS[format_name](*build_document(index))} for index in range(count)]
    predicted[1] = data.draw(st.sampled_from(ODD_RECORDS[format_name]))(*build_document(1))
    predicted = [{id_key: f"doc-{index}", **fields} for index, fields in enumerate(predicted)]
    expected = get_outcome(gold, predicted, allow_missing=allow_missing)
    for records in (gold, predicted):
        source, target = (data.draw(st.sampled_from([0, 1, 2, count - 2, count - 1])) for _ in range(2))
        records.insert(target, records.pop(source))
    assert get_outcome(gold, predicted, allow_missing=allow_missing) == expected


@pytest.mark.parametrize("formatter", FORMATTERS.values(), ids=FORMATTERS)
@pytest.mark.parametrize(("count", "retried"), [(12, 4), (2500, 1200)])
def test_appended_retry_is_rejected(formatter, count, retried):
    gold = build_gold(count % 900, None) * (1 + count // 900)
    predicted = [{"output": formatter(*build_document(index % (count % 900)))} for index in range(len(gold))]
    assert score_spans(gold, predicted).f1 == 1
    predicted.append(predicted.pop(retried))
    with pytest.raises(InputError, match=rf"predicted\[{retried}\]: this prediction fits gold\[{retried + 1}\]"):
        score_spans(gold, predicted)


@pytest.mark.parametrize("formatter", FORMATTERS.values(), ids=FORMATTERS)
@pytest.mark.parametrize(("key", "id_format"), [("Line", "{}"), ("custom_id", "request-{}")])
def test_numbers_on_one_side_order_the_records(formatter, key, id_format):
    order = [0, 1, 9, 8, 7, 6, 5, 4, 3, 2]
    gold = build_gold(10, None)
    predicted = [{key: id_format.format(index + 1), "output": formatter(*build_document(index))} for index in order]
    with pytest.raises(InputError, match=f"id_column='{key}'"):
        score_spans(gold, predicted)
    assert score_spans(gold, predicted, id_column=key).f1 == 1
    del predicted[4]
    assert get_micro_counts(score_spans(gold, predicted, id_column=key, allow_missing=True)) == [18, 0, 2]


@pytest.mark.parametrize("formatter", FORMATTERS.values(), ids=FORMATTERS)
def test_shuffled_gold_ids_do_not_reorder_numbered_predictions(formatter):
    gold = [record | {"id": id} for record, id in zip(build_gold(6), [4, 2, 0, 5, 1, 3], strict=True)]
    predicted = [{"row": index, "output": formatter(*build_document(index))} for index in range(6)]
    assert score_spans(gold, predicted).f1 == 1


def test_mentions_confirm_the_order_of_unrelated_ids():
    predicted = [
        {"custom_id": f"x{9 - index}", "output": format_mentions(*build_document(index))} for index in range(6)
    ]
    assert score_spans(build_gold(6), predicted).f1 == 1
    with pytest.raises(InputError, match='lacks the document with the id "x4"'):
        score_spans(build_gold(6), predicted[::-1])


@pytest.mark.parametrize(
    "fields", [{"error": "rate limit"}, {"output": "", "status": "failed"}, {"output": {"error": {"code": 429}}}]
)
def test_error_in_place_of_a_response_is_missing(fields):
    predicted = [{"output": format_mentions(*build_document(index)), "error": None} for index in range(3)]
    with pytest.raises(InputError, match="allow_missing"):
        score_spans(build_gold(4, None), [*predicted, fields])
    assert score_spans(build_gold(4, None), [*predicted, fields], allow_missing=True).irregular["missing"] == 1


def test_record_with_other_keys_in_place_of_labels_is_missing():
    predicted = [{"id": "doc-0", "PER": ["Vekkaka"]}, {"id": "doc-1"}, {"id": "doc-2", "message": "slow down"}]
    scores = score_spans(build_gold(3), predicted, allow_missing=True)
    assert (get_micro_counts(scores), scores.irregular["missing"]) == ([1, 0, 5], 1)


def test_responses_for_another_test_set_are_rejected_early():
    predicted = [f"<PER>Zq{index}</PER> wyxed {index * 7}" for index in range(200)]
    with pytest.raises(InputError, match="51 of the first 51 predictions have no text of the gold"):
        score_spans(build_gold(400, None), predicted, allow_missing=True)


def test_error_in_place_of_tags_is_missing():
    gold, predicted = (
        [{"tags": ["B-A", "O"]}] * 3,
        [{"tags": ["B-A", "O"]}, {"error": "timeout"}, {"tags": ["B-A", "O"]}],
    )
    with pytest.raises(InputError, match="allow_missing"):
        score_spans(gold, predicted)
    assert get_micro_counts(score_spans(gold, predicted, allow_missing=True)) == [2, 0, 1]


def test_id_column_must_be_on_some_side():
    with pytest.raises(InputError, match='neither side has ids under "key"'):
        score_spans(build_gold(2), build_gold(2), id_column="key")
