"""`CoNLLEvaluation`, against results recorded from the Java class."""

import io
import json
import logging
import math
import pickle

import pytest
from helpers import DATA, parse_tags

from conll_eval import CoNLLEvaluation, Counts, InputError, Model, SequenceLabelerEvaluation
from conll_eval.reports import java

CASES = json.loads((DATA / "java.json").read_text("utf-8"))

RUNS = [(case, "java") for case in CASES] + [
    (case, "lenient") for case in CASES if case["well_formed_iob2"] and case["java"]["labels"]
]


class OverwritingModel:
    """Writes its prediction into the datum, as most Java models do."""

    def transform(self, datum):
        datum["tags"][:] = datum["guess"]
        return datum


def build_dataset(gold, predicted):
    return [
        {"tags": gold_tags, "guess": predicted_tags} for gold_tags, predicted_tags in zip(gold, predicted, strict=True)
    ]


def evaluate_tags(gold, predicted, **options):
    return CoNLLEvaluation("tags", **options).evaluate(OverwritingModel(), iter(build_dataset(gold, predicted)))


@pytest.mark.parametrize(("case", "rules"), RUNS, ids=[f"{case['name']}-{rules}" for case, rules in RUNS])
def test_results_equal_recorded_java_output(case, rules):
    evaluation = evaluate_tags(
        *([sentence.split() for sentence in case[side]] for side in ("gold", "predicted")), rules=rules
    )
    expected, stream = dict(case["java"]), io.StringIO()
    evaluation.output(stream, True)
    assert stream.getvalue() == expected.pop("output")
    unseen = expected.pop("unseen")
    for label, row in (expected.pop("labels") | ({"unseen": unseen} if rules == "java" else {})).items():
        for name in ("precision", "recall", "f1"):
            assert getattr(evaluation, name)(label) == pytest.approx(row[name], abs=1e-12)
    for name, value in expected.items():
        for method in (name, name.replace("cro", "cro_").lower()):
            assert getattr(evaluation, method)() == pytest.approx(float(value), abs=1e-12, nan_ok=True)


def test_unseen_label_returns_nan_with_warning():
    with pytest.warns(UserWarning, match='Labels seen: "PER"'):
        assert math.isnan(evaluate_tags(parse_tags("B-PER"), parse_tags("O")).f1("per"))
    with pytest.warns(UserWarning, match="no entity"):
        assert math.isnan(evaluate_tags(parse_tags("O"), parse_tags("O")).microF1())


def test_gold_is_preserved_and_evaluations_accumulate():
    data, evaluation = build_dataset(parse_tags("B-A B-B"), parse_tags("B-A O")), CoNLLEvaluation("tags")
    assert evaluation.evaluate(OverwritingModel(), data).micro_recall() == 0.5
    assert evaluation.evaluate(lambda datum: ("B-A", "B-B"), data).micro_recall() == 0.75
    assert data[0]["tags"] == ["B-A", "B-B"]


def test_score_read_during_evaluation_is_not_cached():
    evaluation = evaluate_tags(parse_tags("B-A"), parse_tags("B-A"))
    evaluation.evaluate(lambda datum: evaluation.micro_f1() and ["O"], [{"tags": ["B-A"]}])
    assert evaluation.micro_recall() == 0.5


def test_merge_adds_totals():
    evaluation = pickle.loads(pickle.dumps(evaluate_tags(parse_tags("B-A B-A"), parse_tags("B-A O"))))
    evaluation.merge(CoNLLEvaluation("other").add(parse_tags("B-A"), parse_tags("B-B"))).merge(evaluation)
    assert str(evaluation).startswith("Total Gold Phrases: 6.0\nTotal Predicted Phrases: 4.0\nTotal Correct: 2.0\n")


@pytest.mark.parametrize(
    ("gold", "predicted", "message", "call_count"),
    [
        (["B-A", "PER"], ["O", "O"], "gold sentence 1, position 1", 1),
        (["B-A", "O"], ["B-A", "0"], "predicted sentence 1, position 1", 2),
        (["B-A", "O"], ["B-A"], "predicted sentence 1", 2),
        (["B-A"], ["B-a"], "letter case", 2),
        ("B-A", ["B-A"], "not a list", 1),
    ],
)
def test_failed_call_adds_no_counts(gold, predicted, message, call_count):
    evaluation, calls = evaluate_tags(parse_tags("B-B"), parse_tags("B-B")), []
    with pytest.raises(InputError, match=message):
        evaluation.evaluate(
            lambda datum: calls.append(1) or datum["guess"], build_dataset([["B-A"], gold], [["B-A"], predicted])
        )
    assert len(calls) == call_count
    assert str(evaluation).startswith("Total Gold Phrases: 1.0\nTotal Predicted Phrases: 1.0\n")


def test_invalid_tag_late_in_dataset_has_its_location():
    gold = [["B-A", "O"]] * 5000
    with pytest.raises(InputError, match="predicted sentence 3210, position 1"):
        evaluate_tags(gold, [*gold[:3210], ["B-A", "what"], *gold[3211:]])


def test_retry_after_model_failure_counts_once():
    evaluation, data = CoNLLEvaluation("tags"), build_dataset([["B-A"]] * 1500 + [["B-B"]], [["B-A"]] * 1500 + [["O"]])
    with pytest.raises(ZeroDivisionError):
        evaluation.evaluate(lambda datum: 1 / 0 if datum["tags"] == ["B-B"] else datum["guess"], data)
    assert evaluation.evaluate(OverwritingModel(), data).micro_recall() == 1500 / 1501


def test_java_rules_are_case_sensitive():
    assert evaluate_tags(parse_tags("B-A"), parse_tags("B-a"), rules="java").micro_f1() == 0


def test_invalid_arguments_are_rejected():
    evaluation = evaluate_tags(parse_tags("B-A"), parse_tags("B-A"), rules="java")
    assert evaluation.recall(" ") == 1
    for call in (lambda: CoNLLEvaluation(" "), lambda: evaluation.f1(""), lambda: evaluation.merge(object())):
        with pytest.raises(InputError):
            call()
    with pytest.raises(InputError, match='no key "tags"'):
        evaluation.evaluate(OverwritingModel(), [{"labels": []}])


def test_output_and_report_have_equal_text(capsys, caplog):
    evaluation = evaluate_tags(parse_tags("B-A"), parse_tags("B-A"))
    evaluation.output(True)
    with caplog.at_level(logging.INFO):
        evaluation.report()
    assert caplog.messages == ["\n" + capsys.readouterr().out]
    assert isinstance(evaluation, SequenceLabelerEvaluation)
    assert isinstance(OverwritingModel(), Model)


@pytest.mark.parametrize(
    ("count", "total", "cell"),
    [
        (9_999_999, "9999999.0", "9,999,999"),
        (12_000_000, "1.2E7", "12,000,000"),
        (12_345_678, "1.2345678E7", "12,345,678"),
        (1_250_000_000, "1.25E9", "1.3E9"),
        (9_950_000_000, "9.95E9", "1.0E10"),
    ],
)
def test_large_counts_use_java_notation(count, total, cell):
    lines = java.format_report({"A": Counts(count)}, True).splitlines()
    assert (lines[2], lines[7].split("|")[5].strip()) == (f"Total Correct: {total}", cell)
