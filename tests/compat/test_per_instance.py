"""`PerInstanceEvaluation`, against reports recorded from the Java class, and both evaluations as baselines."""

import io
import json
import math
import pickle

import pytest
from helpers import DATA, format_columns, get_label_counts, get_micro_counts, parse_tags, write_file

from conll_eval import CoNLLEvaluation, InputError, PerInstanceEvaluation, SequenceLabelerEvaluation, gate, score
from conll_eval.core.counts import Confusion
from conll_eval.reports.java import format_confusion_matrix

CASES = json.loads((DATA / "java-per-instance.json").read_text("utf-8"))
JAVA, OLD, NEW = DATA / "java-migration", DATA / "example" / "old.txt", DATA / "example" / "new.txt"
GOLD, PREDICTED = parse_tags("B-PER I-PER O B-LOC | O O"), parse_tags("B-PER O O B-ORG | O B-PER")


def get_sides(case):
    return [[sentence.split() for sentence in case[side]] for side in ("gold", "predicted")]


def overwrite_tags(datum):
    datum["tags"][:] = datum["guess"]
    return datum


def get_output(evaluation, *arguments, **keywords):
    evaluation.output(stream := io.StringIO(), *arguments, **keywords)
    return stream.getvalue()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reports_equal_recorded_java_output(case):
    gold, predicted = get_sides(case)
    dataset = [{"tags": tags, "guess": guess} for tags, guess in zip(gold, predicted, strict=True)]
    evaluation = PerInstanceEvaluation("tags").evaluate(overwrite_tags, dataset[:1])
    evaluation.merge(pickle.loads(pickle.dumps(PerInstanceEvaluation("tags").evaluate(overwrite_tags, dataset[1:]))))
    assert get_output(evaluation) == str(evaluation) == case["java"]["output_with_matrix"]
    assert get_output(evaluation, False) == get_output(evaluation, printConfusionMatrix=False) == case["java"]["output"]
    assert [datum["tags"] for datum in dataset] == get_sides(case)[0]


def test_wide_matrix_counts_are_rounded_as_java_does():
    text = format_confusion_matrix(Confusion({("A", "A"): 10_500_000, ("B", "B"): 12_500_000}))
    assert "| Total | 1.0E7 | 1.2E7 | 2.3E7 |" in text


def test_scores_include_a_tag_that_is_only_predicted():
    evaluation = PerInstanceEvaluation(outputName="tags").add(GOLD, PREDICTED)
    assert isinstance(evaluation, SequenceLabelerEvaluation)
    assert get_label_counts(evaluation.scores()) == {
        "B-LOC": [0, 0, 1],
        "B-ORG": [0, 1, 0],
        "B-PER": [1, 1, 0],
        "I-PER": [0, 0, 1],
        "O": [2, 1, 1],
    }
    assert evaluation.accuracy() == evaluation.scores().precision == evaluation.scores().token_accuracy == 0.5
    assert math.isnan(PerInstanceEvaluation("tags").accuracy())


@pytest.mark.parametrize(
    "predicted", [[["A"], []], [["A"], [None]], [["A"], [""]], [["A"], [["B"]]], [["A"]], ["A", "B"]]
)
def test_invalid_batch_is_not_counted(predicted):
    evaluation = PerInstanceEvaluation("tags")
    with pytest.raises(InputError, match="predicted sentence"):
        evaluation.add([["A"], ["B"]], predicted)
    assert str(evaluation) == str(PerInstanceEvaluation("tags"))


def test_gold_is_never_scored_against_itself():
    with pytest.raises(InputError, match='"tags".*"predicted"'):
        PerInstanceEvaluation("tags").evaluate(lambda datum: {**datum, "predicted": ["VB"]}, [{"tags": ["NN"]}])
    with pytest.raises(InputError, match="CoNLLEvaluation"):
        PerInstanceEvaluation("tags").merge(CoNLLEvaluation("tags"))


def test_entity_evaluation_has_scores():
    assert CoNLLEvaluation("tags").add(GOLD, PREDICTED).scores() == score(GOLD, PREDICTED)


@pytest.mark.parametrize("evaluation_type", [CoNLLEvaluation, PerInstanceEvaluation])
def test_evaluation_is_a_baseline_and_an_input(evaluation_type):
    old, perfect = evaluation_type("tags").add(GOLD, PREDICTED), evaluation_type("tags").add(GOLD, GOLD)
    for baseline in (old, write_file("old.log", str(old)), write_file("old.json", old.scores().to_json())):
        assert gate(gold=GOLD, predicted=PREDICTED, baseline=baseline, unchanged=True)
        assert gate(old, baseline=baseline, unchanged=True)
        assert gate(perfect, baseline=baseline, max_drop=0)
        assert not gate(perfect, baseline=baseline, unchanged=True)
    assert not gate(gold=GOLD, predicted=PREDICTED, baseline=perfect, max_drop=10)


def test_java_log_is_a_baseline(cli):
    baseline = ["--baseline", JAVA / "old-per-instance.log"]
    assert cli("gate", OLD, *baseline, "--unchanged").status == 0
    result = cli("gate", NEW, *baseline, "--max-drop", 0, "--format", "json")
    assert (result.status, result.json["micro"]["baseline"]["correct"], result.json["micro"]["now"]["correct"]) == (
        0,
        60,
        66,
    )
    assert "each token's tag" in result.err
    assert cli("gate", JAVA / "saved.db", "--gold-column", "output", *baseline, "--unchanged").status == 1
    assert cli("gate", DATA / "conlleval" / "sample.conll", *baseline, "--max-drop", 50).has_error("another test set")
    assert cli("gate", OLD, *baseline, "--unchanged", "--labels", "PER").has_error("labels")


def test_tokens_are_never_compared_with_entities():
    tokens, entities = PerInstanceEvaluation("tags").add(GOLD, GOLD), CoNLLEvaluation("tags").add(GOLD, GOLD)
    for current, baseline in ((tokens, entities), (entities, tokens)):
        for form in (baseline, write_file("old.log", str(baseline))):
            with pytest.raises(InputError, match="other settings"):
                gate(current, baseline=form, max_drop=100)


def test_entity_table_is_preferred_in_a_log_with_both():
    log = write_file("both.log", (JAVA / "old-per-instance.log").read_text() + (JAVA / "old.log").read_text())
    assert get_micro_counts(gate(OLD, baseline=log, unchanged=True).scores) == [11, 5, 6]


def test_table_of_parts_of_speech_is_a_baseline():
    (case,) = (case for case in CASES if case["name"] == "parts-of-speech")
    (gold, predicted), log = get_sides(case), write_file("old.log", case["java"]["output_with_matrix"])
    assert gate(gold=gold, predicted=predicted, baseline=log, unchanged=True)
    gold, predicted = parse_tags("DT NN , VB | DT NN"), parse_tags("DT VB , VB | DT JJ")
    log = write_file("old.log", str(PerInstanceEvaluation("tags").add(gold, predicted)))
    assert gate(write_file("run.txt", format_columns(gold, predicted)), baseline=log, unchanged=True)
    assert not gate(write_file("run.txt", format_columns(gold, gold)), baseline=log, unchanged=True)


@pytest.mark.parametrize("name", ["saved.db", "saved.jsonl"])
def test_classify_reads_each_token_of_a_saved_dataset(cli, name):
    result = cli("classify", JAVA / name, "--gold-column", "output", "--predicted-column", "stored", "--format", "json")
    assert get_micro_counts(result.json) == [66, 3, 3]  # conlleval.pl's accuracy is 95.65% of 69 tokens


def test_classify_reads_saved_classes(cli):
    def build_datum(gold, predicted):
        variables = [{"@type": "v", "p": "", "s": name, "v": 1.0} for name in (gold, predicted)]
        return {"input": {"@type": "vs", "seq": variables}, "output": variables[0], "predicted": variables[1]}

    path = write_file("saved.jsonl", "".join(json.dumps(build_datum(*pair)) + "\n" for pair in ("aa", "ab", "bb")))
    assert get_micro_counts(cli("classify", path, "--gold-column", "output", "--format", "json").json) == [2, 1, 1]
