"""A drop from a log is measured only under the rules of the log's scorer."""

import pytest
from helpers import format_columns, parse_tags, tag_pairs, write_file
from hypothesis import given
from hypothesis import strategies as st

from conll_eval import InputError, gate, score, score_file


def write_java_log(correct, missed, incorrect):
    rows = [f"| {label} | 0% | 0% | 0% | {correct} | {missed} | {incorrect} |\n" for label in ("A", "micro")]
    return write_file(
        "java.log", "| | Precision | Recall | F1-Measure | Correct | Missed | Incorrect |\n" + "".join(rows)
    )


def write_conlleval_log(correct, gold_count, predicted_count):
    precision, recall = 100 * correct / predicted_count, 100 * correct / gold_count
    return write_file(
        "conlleval.log",
        f"processed 4 tokens with {gold_count} phrases; found: {predicted_count} phrases; correct: {correct}.\n"
        f"A: precision: {precision:.2f}%; recall: {recall:.2f}%; FB1: 0.00  {predicted_count}\n",
    )


# Java splits B-A E-A. The old model found both entities, which Java counted as 1 correct, 1 missed and 2 incorrect.
IOBES_RUN = format_columns("B-A I-A O B-A", "B-A E-A O O")


@pytest.mark.parametrize("condition", ["--max-drop", "--max-label-drop"])
def test_java_log_requires_rules(cli, condition):
    arguments = ["gate", "-", "--baseline", write_java_log(1, 1, 2), condition, 0.5]
    assert cli(*arguments, stdin=IOBES_RUN).has_error("java.log", "pass --rules java.")
    assert cli(*arguments, "--rules", "java", stdin=IOBES_RUN).status == 1  # from 2/5 to 0
    assert cli(*arguments, "--rules", "lenient", stdin=IOBES_RUN).status == 0  # from 2/5 to 2/3


def test_conlleval_log_requires_rules(cli):
    run = write_file("run.txt", format_columns("B-A B-A O B-A", "S-A S-A O O"))  # conlleval.pl merges S-A S-A
    arguments = ["gate", run, "--baseline", write_conlleval_log(1, 3, 2), "--max-drop", 0.5]
    assert cli(*arguments).has_error("pass --rules perl.")
    assert cli(*arguments, "--rules", "perl").status == 1  # from 2/5 to 0


def test_lenient_rules_are_advised_if_only_they_match_the_gold_counts(cli):
    run = write_file("run.txt", format_columns("S-A S-A O S-A", "S-A S-A O S-A"))
    arguments = ["gate", run, "--baseline", write_conlleval_log(3, 3, 3), "--max-drop", 0]
    assert cli(*arguments).has_error("pass --rules lenient.")
    assert cli(*arguments, "--rules", "lenient").status == 0


def test_no_rules_are_advised_for_another_test_set(cli):
    result = cli("gate", "-", "--baseline", write_java_log(9, 0, 0), "--max-drop", 99, stdin=IOBES_RUN)
    assert (result.has_error("another test set"), "--rules" in result.err) == (True, False)


def test_no_rules_are_advised_if_those_of_the_log_cannot_score_the_run(cli):
    run = write_file("run.txt", format_columns("B-A I-A O B-A", "B-A I-A o B-A"))
    result = cli("gate", run, "--baseline", write_java_log(1, 1, 2), "--max-drop", 1)
    assert (result.has_error("cannot score this run", "--format json"), "--rules" in result.err) == (True, False)


@pytest.mark.parametrize("predicted", ["B-A I-A O B-A", "I-A I-A O I-A", "B-A I-A O S-A"])
def test_equal_counts_need_no_option(predicted):
    for log in (write_java_log(2, 0, 0), write_conlleval_log(2, 2, 2)):
        assert gate(
            gold=iter(parse_tags("B-A I-A O B-A")), predicted=iter(parse_tags(predicted)), baseline=log, max_drop=0
        )


def test_spans_need_no_option():
    spans = [[(0, 2, "A"), (3, 4, "A")]]
    assert gate(gold=spans, predicted=spans, baseline=write_java_log(2, 0, 0), max_drop=0)


def test_stanford_log_is_compared_under_lenient_rules():
    log = write_file("stanford.log", "Entity P R F1 TP FP FN\nA 1.0 1.0 1.0 2 0 0\nTotals 1.0 1.0 1.0 2 0 0\n")
    assert gate(write_file("run.txt", IOBES_RUN), baseline=log, max_drop=33).failures == [
        "micro F1 dropped by 33.33 points, over the 33 allowed"
    ]


@pytest.mark.parametrize("predicted", ["B-A E-A O O", "B_A I_A O O"])
def test_precomputed_scores_require_rules(predicted):
    sides, log = (parse_tags("B-A I-A O B-A"), parse_tags(predicted)), write_java_log(1, 1, 2)
    with pytest.raises(InputError, match="rules='java'"):
        gate(score(*sides), baseline=log, max_drop=0.5)
    assert not gate(score(*sides, rules="java"), baseline=log, max_drop=0.5)
    assert gate(score(*sides), baseline=log, max_drop=0.5, rules="lenient")
    with pytest.raises(InputError, match="precomputed scores take no"):
        gate(score(*sides), baseline=log, max_drop=0.5, rules="java")


def test_precomputed_iob2_scores_need_no_option():
    scores = score_file(write_file("run.txt", format_columns("B-A I-A I-A I-A B-A", "B-A I-A I-A I-A B-A")))
    for log in (write_java_log(2, 0, 0), write_conlleval_log(2, 2, 2)):
        assert gate(scores, baseline=log, max_drop=0)


@given(
    st.sampled_from(["B", "BI", "IE", "BIi", "BIES"]).flatmap(lambda prefixes: tag_pairs(prefixes, max_length=4)),
    st.sampled_from([None, {"B": "A"}]),
)
def test_equivalent_rules_give_the_same_counts(sides, rename):
    scores = score(*sides, rename=rename)
    assert [score(*sides, rename=rename, rules=rules).labels for rules in scores.equivalent_rules] == [
        scores.labels
    ] * len(scores.equivalent_rules)


def test_half_erased_hipe_run_does_not_pass(cli, real_data):
    directory = real_data / "hipe2022"
    arguments = ["gate", directory / "team2-half-erased.txt", "--baseline", directory / "team2-java.log"]
    assert cli(*arguments, "--max-drop", 0.5).has_error("--rules java")
    assert cli(*arguments, "--max-drop", 0.5, "--rules", "java").status == 1
