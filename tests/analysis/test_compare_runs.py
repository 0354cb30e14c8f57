"""`compare --runs`."""

import statistics

import numpy as np
import pytest
import simulate_runs
from helpers import write_file
from scipy import stats

from conll_eval import InputError, compare
from conll_eval.analysis.paired_tests import StudentsT, VarianceComponent

GOLD = [["B-A"] * 10] * 200


def build_run(correct_count):
    """Predict `correct_count` of each sentence's ten entities, so that resampling has no effect."""
    return [["B-A"] * correct_count + ["O"] * (10 - correct_count)] * 200


def compute_f1(correct_count):
    return 2 * correct_count / (10 + correct_count)


@pytest.mark.parametrize("degrees", [1, 2, 2.7, 30, 5000])
def test_students_t_matches_scipy(degrees):
    distribution = StudentsT([VarianceComponent(4, degrees)])
    assert distribution.compute_margin() == pytest.approx(2 * stats.t.ppf(0.975, degrees), rel=1e-4)
    for t in (0, -0.5, 2, 4):
        assert distribution.compute_p_value(2 * t) == pytest.approx(2 * stats.t.sf(abs(t), degrees), rel=1e-3)


def test_identical_sentences_reduce_to_welch_test():
    correct_counts = {"new": [9, 8, 9, 7], "old": [3, 6, 5]}
    result = compare(runs={name: map(build_run, counts) for name, counts in correct_counts.items()}, gold=GOLD)
    new, old = ([compute_f1(number) for number in counts] for counts in correct_counts.values())
    assert [(method.score, method.sd) for method in result.systems] == [
        pytest.approx((statistics.mean(scores), statistics.stdev(scores))) for scores in (new, old)
    ]
    welch = stats.ttest_ind(new, old, equal_var=False)
    (pair,) = result.pairs
    assert (pair.p, *pair.interval) == pytest.approx((welch.pvalue, *welch.confidence_interval()), rel=1e-3)
    assert (len(pair.fixed), len(pair.broken)) == (200, 0)  # only the seventh is in each new run and in no old one


@pytest.mark.parametrize("changed", [4, 400])
def test_identical_runs_reduce_to_paired_test(changed):
    gold = [["B-A"]] * 600
    wins = changed * 55 // 100 if changed > 4 else changed
    a = [["B-A"]] * wins + [["O"]] * (600 - wins)
    b = [["O"]] * wins + [["B-A"]] * (changed - wins) + [["O"]] * (600 - changed)
    (pair,) = compare(runs={"a": [a] * 3, "b": [b] * 3}, gold=gold).pairs
    assert pair.p == pytest.approx(stats.binomtest(wins, changed).pvalue, abs=0.012)


def test_equal_methods_have_p_value_1():
    (pair,) = compare(runs={"a": [GOLD] * 2, "b": [GOLD] * 2}, gold=GOLD).pairs
    assert (pair.p, pair.interval) == (1, (0, 0))


@pytest.mark.parametrize("runs", [3, 5])
def test_simulated_error_rate_and_power(runs):
    scenario = simulate_runs.SCENARIOS[0]._replace(sentence_count=150)
    assert simulate_runs.measure_rejection_rate(scenario, 0, runs, trials=200, seed=3) <= 0.07
    assert (
        simulate_runs.measure_rejection_rate(
            scenario, simulate_runs.calibrate_advantage(scenario, 3), runs, trials=60, seed=3
        )
        >= 0.9
    )


@pytest.fixture
def arguments():
    def write_runs(name, correct_counts):
        rows = ("w B-A B-A\n" * count + "w B-A O\n" * (10 - count) + "\n" for count in correct_counts)
        return ["--runs", name, *(write_file(f"{name}-{seed}.txt", row * 120) for seed, row in enumerate(rows))]

    return [*write_runs("old_5%", [2, 3, 4]), *write_runs("new", [9, 10, 8])]


def test_command_reports_runs_in_each_format(cli, arguments):
    old, new = cli("compare", *arguments, "--format", "json").json["systems"]
    assert (old["name"], new["name"], new["runs"][1]) == ("old_5%", "new", {"name": "new-1.txt", "score": 1})
    assert (new["score"], new["sd"]) == pytest.approx(
        (np.mean([18 / 19, 1, 8 / 9]), np.std([18 / 19, 1, 8 / 9], ddof=1))
    )
    assert "new is better than old_5% by 49.00 points" in cli("compare", *arguments).out
    latex = cli("compare", *arguments, "--format", "latex").out
    assert (r"new & 3 & 94.54 $\pm$ 5.56 &" in latex, r"old\_5\% & 3 & 45.54 $\pm$ 11.92 &" in latex) == (True, True)
    assert latex.startswith(r"\begin{tabular}")
    assert "| new | 3 | 94.54 ± 5.56 |" in cli("compare", *arguments, "--format", "markdown").out
    assert cli("compare", *arguments, "--format", "csv").out.splitlines()[0].endswith("sd_a,sd_b")
    assert "n.s." in cli("compare", *arguments, "--runs", "same", *arguments[-3:]).out


def test_invalid_runs_are_rejected(cli, arguments):
    first_method = arguments[:5]
    assert cli("compare", *first_method).has_error("two methods")
    assert cli("compare", *first_method, "--runs", "new", "new-0.txt").has_error('"new" has 1 run')
    assert cli("compare", *first_method, "--runs", *arguments[-3:]).has_error("is a file")
    assert cli("compare", *arguments, "./new-0.txt").has_error("new-0.txt", "2 times")
    assert cli("compare", *arguments, *first_method).has_error("two methods are named")
    assert cli("compare", "new-0.txt", *arguments).has_error("single systems")
    assert cli("compare", *arguments, write_file("other.txt", "w B-A O\n\n" * 9)).has_error("other.txt", "gold differs")
    assert cli("compare").has_error("two")
    with pytest.raises(InputError, match="1 run"):
        compare(runs={"a": "new-0.txt", "b": ["new-1.txt", "new-2.txt"]})
