"""Simulate the type I error rate of `compare --runs`, and its power for a difference of five standard deviations.

Each trial draws a new test set and new runs. The log odds that a run predicts an entity are the sum of effects
for the method, the run, the sentence, and the interaction of method and sentence.

    python tools/simulate_runs.py [--trials 2000] [--seed 1]
"""

import argparse
from typing import NamedTuple

import numpy as np

from conll_eval.analysis import paired_tests
from conll_eval.analysis.tasks import get_task
from conll_eval.analysis.tasks.base import OVERALL, Measurement, System

RESAMPLES = 400
EFFECT_SIZE = 5  # standard deviations of a run's score


class Scenario(NamedTuple):
    """The sources of variance, as standard deviations of the log odds."""

    name: str
    run_sd: tuple[float, float]  # one per method
    interaction_sd: float = 0  # of the method-sentence interaction
    sentence_count: int = 500


SCENARIOS = [
    Scenario("Runs differ mostly by their seed", run_sd=(0.3, 0.3)),
    Scenario("Runs differ only in which entities they get", run_sd=(0, 0)),
    Scenario("Both alike", run_sd=(0.08, 0.08)),
    Scenario("One method varies three times as much", run_sd=(0.1, 0.3)),
    Scenario("Each method suits other sentences", run_sd=(0.2, 0.2), interaction_sd=1),
]


def simulate_counts(random, gold, log_odds, run_sd, runs):
    """Return each run's correct, incorrect and missed entities in each sentence."""
    probability = 1 / (1 + np.exp(-(log_odds + random.normal(0, run_sd, (runs, 1)))))
    correct = random.binomial(gold, probability)
    return np.stack([correct, random.binomial(gold - correct, 0.6), gold - correct], axis=-1)


def compute_f1(counts):
    correct, incorrect, missed = counts.sum(axis=-2).T
    return 2 * correct / (2 * correct + incorrect + missed)


def build_system(counts):
    rows = list(map(tuple, counts.tolist()))
    item_by_row = {row: ((OVERALL, row),) for row in set(rows)}
    items = list(map(item_by_row.get, rows))
    scores = {"micro": {"f1": compute_f1(counts)}, "labels": {}}
    return System("", get_task("ner"), "micro", Measurement("sentence", "", scores, items))


def simulate_methods(random, scenario, advantage, runs):
    """Return the counts of two methods' runs on one new test set."""
    gold = random.poisson(1.5, scenario.sentence_count)
    sentence_log_odds = random.normal(0.5, 1, scenario.sentence_count)
    method_log_odds = [
        sentence_log_odds + random.normal(0, scenario.interaction_sd, scenario.sentence_count) + offset
        for offset in (advantage, 0)
    ]
    return [
        simulate_counts(random, gold, log_odds, run_sd, runs)
        for log_odds, run_sd in zip(method_log_odds, scenario.run_sd, strict=True)
    ]


def calibrate_advantage(scenario, seed):
    """Bisect for the log-odds advantage that puts the first method's mean `EFFECT_SIZE` standard deviations ahead."""
    low, high = 0.0, 4.0
    for _ in range(10):
        middle = (low + high) / 2
        random = np.random.default_rng(seed)
        scores = np.array([list(map(compute_f1, simulate_methods(random, scenario, middle, 20))) for _ in range(30)])
        sd = np.sqrt(scores.var(axis=2, ddof=1).mean())
        low, high = (middle, high) if (scores[:, 0] - scores[:, 1]).mean() < EFFECT_SIZE * sd else (low, middle)
    return high


def run_t_test(a, b, seed):
    runs = {"a": list(map(build_system, a)), "b": list(map(build_system, b))}
    return paired_tests.compare_methods(
        *paired_tests.bootstrap_methods(runs, RESAMPLES, seed), RESAMPLES, seed
    ).significant


def run_naive_bootstrap_test(a, b, seed):
    """Return True if the 95% interval of the difference excludes 0 when both sentences and runs are resampled."""
    random = np.random.default_rng(seed)
    systems = list(map(build_system, [*a, *b]))
    scores = paired_tests.bootstrap_systems(systems, RESAMPLES, seed)
    means = [
        np.take_along_axis(run_scores, random.integers(len(a), size=run_scores.shape), axis=1).mean(axis=1)
        for run_scores in np.hsplit(scores, 2)
    ]
    low, high = np.quantile(means[0] - means[1], [0.025, 0.975])
    return not low <= 0 <= high


def measure_rejection_rate(scenario, advantage, runs, trials, seed, test=run_t_test):
    """Return the fraction of trials in which `test` reports a significant difference."""
    random = np.random.default_rng([seed, runs])
    return sum(test(*simulate_methods(random, scenario, advantage, runs), trial) for trial in range(trials)) / trials


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    def format_rates(scenario, advantage, trials, **test):
        return ", ".join(
            f"{measure_rejection_rate(scenario, advantage, runs, trials, arguments.seed, **test):.1%}"
            for runs in (3, 5, 10)
        )

    print("| Where the variation comes from | Equal, but called different | Five sd apart, and found |\n|---|---|---|")
    for scenario in SCENARIOS:
        power = format_rates(scenario, calibrate_advantage(scenario, arguments.seed), arguments.trials // 2)
        print(f"| {scenario.name} | {format_rates(scenario, 0, arguments.trials)} | {power} |", flush=True)
    print(
        "\nA plain bootstrap, in the first row:",
        format_rates(SCENARIOS[0], 0, arguments.trials, test=run_naive_bootstrap_test),
    )


if __name__ == "__main__":
    main()
