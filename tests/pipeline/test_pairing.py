"""Pairing of gold and predicted documents by id, text or position."""

import json

import pytest
from example_sentence import CORRECT_MARKUP, GOLD, TAGS, TOKENS
from helpers import get_label_counts, get_micro_counts, write_file, write_json_lines

from conll_eval import InputError, score, score_file, score_spans

DOCUMENT_TEXTS = [f"{name} sailed from port{n} at dawn" for n, name in enumerate(["Al", "Bo", "Cy", "Di", "Ed", "Flo"])]
DOCUMENTS_GOLD = "".join("{} B-PER\n{} O\n{} O\n{} O\n{} O\n{} O\n\n".format(*text.split()) for text in DOCUMENT_TEXTS)

RECORD_BUILDERS = {
    "markup": lambda text: {"output": "<PER>{}</PER> {}".format(*text.split(" ", 1))},
    "a preamble": lambda text: {"output": "Sure! <PER>{}</PER> {}".format(*text.split(" ", 1))},
    "offsets": lambda text: {"text": text, "spans": [[0, text.index(" "), "PER"]]},
    "tags": lambda text: {"tokens": text.split(), "tags": ["B-PER", *"OOOOO"]},
}


@pytest.mark.parametrize("missing_indexes", [[0], [2, 3], [4], [5], [1, 5]])
@pytest.mark.parametrize("build_record", RECORD_BUILDERS.values(), ids=RECORD_BUILDERS)
def test_missing_documents_are_identified_by_text(cli, build_record, missing_indexes):
    run = write_json_lines(
        "run.jsonl", (build_record(text) for index, text in enumerate(DOCUMENT_TEXTS) if index not in missing_indexes)
    )
    arguments = [run, "--gold", write_file("gold.txt", DOCUMENTS_GOLD), "--format", "json"]
    assert cli("score", *arguments).has_error("--allow-missing")
    result = cli("score", *arguments, "--allow-missing").json
    assert (get_label_counts(result), result["irregular"]["missing"]) == (
        {"PER": [6 - len(missing_indexes), 0, len(missing_indexes)]},
        len(missing_indexes),
    )
    records = cli("mistakes", *arguments, "--allow-missing").json["mistakes"]
    assert [mistake["gold"]["line"] for mistake in records] == [7 * index + 1 for index in missing_indexes]


@pytest.mark.parametrize("options", [[], ["--allow-missing"]])
@pytest.mark.parametrize("order", [[0, 1, 2, 3, 5, 4], [0, 1, 2, 4, 3]])
@pytest.mark.parametrize("annotation_format", ["markup", "offsets", "tags"])
def test_reordered_documents_are_rejected(cli, annotation_format, order, options):
    run = write_json_lines("run.jsonl", (RECORD_BUILDERS[annotation_format](DOCUMENT_TEXTS[index]) for index in order))
    assert cli("score", run, "--gold", write_file("gold.txt", DOCUMENTS_GOLD), *options).has_error("run.jsonl")


def test_mentions_without_ids_may_omit_only_trailing_documents():
    gold = write_file("gold.txt", DOCUMENTS_GOLD)
    mentions = [{"PER": text.split()[:1]} for text in DOCUMENT_TEXTS]
    assert get_micro_counts(score_file(write_json_lines("run.jsonl", mentions[:4]), gold, allow_missing=True)) == [
        4,
        0,
        2,
    ]
    with pytest.raises(InputError, match="its id or its text"):
        score_file(write_json_lines("run.jsonl", [*mentions[:3], *mentions[4:]]), gold, allow_missing=True)


def test_document_predictions_require_document_boundaries_in_gold(cli):
    run = write_json_lines("run.jsonl", ({"output": f"{CORRECT_MARKUP} {CORRECT_MARKUP}"} for _ in range(2)))
    assert get_micro_counts(score_file(run, write_file("gold.txt", ("-DOCSTART- O\n\n" + GOLD * 2) * 2))) == [8, 0, 0]
    assert cli("score", run, "--gold", write_file("gold.txt", GOLD * 4), "--allow-missing").has_error("-DOCSTART-")


def test_truncated_tags_require_allow_missing(cli):
    scores = score([TAGS, TAGS, TAGS], [TAGS[:4], TAGS], allow_missing=True)
    assert (get_micro_counts(scores), scores.tokens) == ([3, 1, 3], 18)
    assert "(1 missing, 1 cut short)" in str(scores)
    path = write_json_lines(
        "a.jsonl", ({"tokens": TOKENS, "gold": TAGS, "pred": tags} for tags in (TAGS[:4], None, TAGS))
    )
    assert cli("score", path).has_error("a.jsonl:1", "--allow-missing")
    assert get_micro_counts(score_file(path, allow_missing=True)) == [3, 1, 3]
    with pytest.raises(InputError, match="predicted"):
        score([TAGS[:4]], [TAGS], allow_missing=True)


@pytest.mark.parametrize("template", ["Sure! <PER>Al{0}</PER> left port {0}.", '{{"PER": ["Al{0}"]}}'])
def test_thousands_of_responses_are_paired_by_text(template):
    gold = [f"<PER>Al{number}</PER> left port {number}." for number in range(2500)]
    responses = [template.format(number) for number in range(2500)]
    assert get_micro_counts(score_spans(gold, responses)) == [2500, 0, 0]
    with pytest.raises(InputError, match="allow_missing|its id or its text"):
        score_spans(gold, responses[:1500] + responses[1501:])


def test_sentence_boundaries_must_match_without_token_check(cli):
    gold, predicted = write_file("gold.txt", "a O\nb O\n\nc O\n"), write_file("run.txt", "# x\nO\n\nO\nO\n")
    assert cli("score", predicted, "--gold", gold, "--no-token-check").has_error("run.txt:3", "gold.txt:2", '"b"')


def write_span_documents(name, *contents):
    records = ({"id": id, "spans": [{"start": a, "end": b, "label": "A"} for a, b in spans]} for id, spans in contents)
    return write_file(name, "".join(json.dumps(record) + "\n" for record in records))


def test_span_documents_are_paired_by_id(cli):
    gold = write_span_documents("gold.jsonl", (1, []), (2, [(0, 4), (0, 4), (1, 2)]), (3, [(5, 6)]))
    run = write_span_documents("run.jsonl", ("3", [(5, 7)]), ("2", [(1, 2), (0, 4)]), ("1", []))
    assert get_label_counts(score_file(run, gold)) == {"A": [2, 1, 1]}
    assert get_label_counts(score_file(run, gold, match="overlap")) == {"A": [3, 0, 0]}
    assert get_label_counts(
        score_file(write_span_documents("run.jsonl", (None, []), (None, [(0, 4)]), (None, [])), gold)
    ) == {"A": [1, 0, 2]}
    for contents, fragments in [
        ([(1, []), (2, [])], ["gold.jsonl:3", '"3"']),
        ([(1, []), (1, []), (3, [])], ["run.jsonl:2", "twice"]),
        ([(1, [(4, 3)])], ["run.jsonl:1", "end 3"]),
        ([], ["run.jsonl"]),
    ]:
        assert cli("score", write_span_documents("run.jsonl", *contents), "--gold", gold).has_error(*fragments)


def test_reordered_tag_records_are_paired_by_id(cli):
    gold = write_file("gold.jsonl", '{"id": 1, "tags": ["B-A"]}\n{"id": 2, "tags": ["O"]}\n')
    run = write_file("run.jsonl", '{"id": 2, "tags": ["O"]}\n{"id": 1, "tags": ["B-A"]}\n')
    assert get_label_counts(cli("score", run, "--gold", gold, "--format", "json").json) == {"A": [1, 0, 0]}
