import json
import os
import threading
from itertools import product

import corpora
import numpy as np
import pytest
from helpers import CLEAN, format_columns, parse_tags, write_file
from scipy import stats

from conll_eval import InputError, compare, score
from conll_eval.analysis import significance
from conll_eval.reports.short_names import shorten_file_names


def compute_f1(sums):
    return 2 * sums[:, 0] / (2 * sums[:, 0] + sums[:, 1] + sums[:, 2])


@pytest.mark.parametrize("index", range(4))
def test_results_match_golden_values_on_real_systems(cli, real_data, index):
    case = json.loads((real_data / "significance.json").read_text())[index]
    result = cli(
        "compare", real_data / case["a"], real_data / case["b"], "--gold", real_data / case["gold"], "--format", "json"
    ).json
    (pair,) = result["pairs"]
    assert pair["difference"] == pytest.approx(case["difference"], abs=1e-6)
    assert pair["p"] == pytest.approx(case["p"], abs=0.015)
    assert pair["interval"] == pytest.approx(case["interval"], abs=0.002)
    assert result["systems"][0]["interval"] == pytest.approx(case["interval_of_a"], abs=0.002)


@pytest.mark.parametrize(
    "options", [{}, {"metric": "macro"}, {"match": "partial"}, {"rules": "strict", "labels": "PER"}]
)
def test_p_value_matches_exact_permutation_test(options):
    gold, *systems = [
        [pair[side] for pair in corpora.generate_sentences(5, 150, density=0.3, error=error, model=error)][:8]
        for side, error in ((0, 0), (1, 0.2), (1, 0.6))
    ]
    scoring = {key: value for key, value in options.items() if key != "metric"}

    def compute_difference(swaps):
        sides = ([systems[swap != side][index] for index, swap in enumerate(swaps)] for side in (0, 1))
        a, b = (getattr(score(gold, side, **scoring), options.get("metric", "micro")).f1 for side in sides)
        return a - b

    differences = list(map(compute_difference, product((0, 1), repeat=len(gold))))
    (pair,) = compare(*systems, gold=gold, **options).pairs
    assert pair.difference == pytest.approx(differences[0])
    assert pair.p == pytest.approx(np.mean(np.abs(differences) >= abs(differences[0]) - 1e-9), abs=0.015)


@pytest.mark.parametrize("max_count", [2, 50])  # rows that repeat, and rows that do not
def test_interval_matches_scipy(max_count):
    matrix = np.random.default_rng(0).integers(max_count, size=(300, 3)).astype(float)

    def compute_statistic(indices, axis):
        return compute_f1(np.atleast_2d(matrix[indices].sum(axis=-2)))

    expected = stats.bootstrap(
        (np.arange(300),), compute_statistic, method="percentile", random_state=0
    ).confidence_interval
    assert significance.interval(matrix, compute_f1) == pytest.approx(np.ravel(expected), abs=0.003)


def test_type_1_error_rate_is_5_percent():
    random, rejected = np.random.default_rng(1), 0
    for seed in range(600):
        gold = random.poisson(1.2, 150)
        correct_counts = random.binomial(gold, 0.7, (2, 150))
        a, b = (
            np.column_stack([correct, random.poisson(0.3, 150), gold - correct]).astype(float)
            for correct in correct_counts
        )
        rejected += significance.p_value(a, b, compute_f1, 399, seed) <= 0.05
    assert 0.03 < rejected / 600 < 0.07


def test_minimum_and_maximum_p_values():
    path = write_file("a.txt", f"{CLEAN.read_text()}\n" * 2)
    (same,) = compare(path, path).pairs
    assert (same.p, same.difference, same.interval) == (1, 0, (0, 0))
    (different,) = compare({"good": [["B-A"]] * 60, "bad": [["O"]] * 60}, gold=[["B-A"]] * 60, resamples=999).pairs
    assert different.p == 1 / 1000
    assert different.verdict.startswith("good is better than bad by 100.00 points")


def test_holm_correction():
    assert significance.holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_fixed_and_broken_entities_are_counted(cli):
    gold = "B-A B-A | B-B"
    files = [
        write_file(name, format_columns(gold, predicted) + "w O O\n\n" * 4)
        for name, predicted in [("a", "B-A B-A | O"), ("b", "O O | B-B"), ("c", gold)]
    ]
    result = cli("compare", *files, "--format", "json").json
    assert [system["score"] for system in result["systems"]] == [0.8, 0.5, 1]
    assert [(pair["a"], pair["b"], pair["fixed"], pair["broken"]) for pair in result["pairs"]] == [
        ("a", "b", 2, 1),
        ("a", "c", 0, 1),
        ("b", "c", 0, 2),
    ]
    assert result["pairs"][0]["labels"] == {"A": 1, "B": -1}
    assert cli("compare", *files, "--format", "json").json == result
    assert "could be chance" in cli("compare", *files[:2]).out


def test_three_systems_are_ranked_with_a_matrix_of_verdicts(cli):
    correct_count = {"low": 2, "top": 30, "near": 29}
    files = [
        write_file(f"out/{name}/test.txt", "w B-A B-A\n\n" * n + "w B-A O\n\n" * (30 - n))
        for name, n in correct_count.items()
    ]
    ranking, matrix, *_ = (
        [line.split() for line in part.splitlines()] for part in cli("compare", *files).out.split("\n\n")
    )
    assert [row[:3] for row in ranking[1:]] == [["1", "top", "100.00"], ["2", "near", "98.31"], ["3", "low", "12.50"]]
    assert matrix == [
        ["top", "near", "low"],
        ["top", "-", "n.s.", "better"],
        ["near", "n.s.", "-", "better"],
        ["low", "worse", "worse", "-"],
    ]
    assert [system["name"] for system in cli("compare", *files, "--format", "json").json["systems"]] == list(
        map(str, files)
    )


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        ("x/a.txt y/b.txt c.txt", "a.txt b.txt c.txt"),
        ("/r/a/1/p /r/a/2/p /r/b/1/p", "a/1 a/2 b/1"),
        ("p old/p new/p", "p old/p new/p"),
        ("r/a r/a r/b", "a a b"),
    ],
)
def test_short_file_names_are_distinct(paths, names):
    assert shorten_file_names(paths.split()) == names.split()


def test_gold_entities_must_match_in_any_scheme(cli):
    a = write_file("a", format_columns("B-A I-A O", "O O O") * 6)
    assert cli("compare", a, write_file("b", format_columns("B-A E-A O", "O O O") * 6)).status == 0
    assert cli("compare", a, write_file("b", format_columns("O B-A I-A", "O O O") * 6)).has_error("gold differs")
    assert cli("compare", a, write_file("b", a.read_text().replace("w0", "x"))).has_error("--no-token-check")
    assert cli("compare", a).has_error("two")
    assert cli("compare", a, a, "--tokenize", "zh").has_error("tokenize")
    assert cli("compare", a, a, "--resamples", "0").has_error("resamples")


@pytest.mark.parametrize("marker", ["-DOCSTART- O O\n\n", "# newdoc id = 1\n", "#newdoc\n"])
def test_documents_as_resampling_unit(cli, marker):
    a, b = (write_file(tag, (marker + f"w B-A {tag}\n\n" * 20) * 6) for tag in ("B-A", "O"))
    assert compare(a, b).pairs[0].p < 0.001
    by_document = compare(a, b, unit="document")
    assert (by_document.items, by_document.pairs[0].p) == (6, pytest.approx(2 / 2**6, abs=0.008))
    assert cli("compare", CLEAN, CLEAN, "--unit", "document").has_error("-DOCSTART-")


def test_document_id_column_defines_documents():
    def write_table(tag):
        rows = (f"d{number // 4},{number // 2 % 2},w,B-A,{tag}\n" for number in range(28))
        return write_file(f"{tag}.csv", "doc_id,sent_id,token,gold,pred\n" + "".join(rows))

    assert compare(write_table("B-A"), write_table("O")).items == 14
    assert compare(write_table("B-A"), write_table("O"), unit="document").items == 7


@pytest.mark.parametrize(("size", "status"), [(5, 2), (6, 0)])
def test_too_few_sentences_are_rejected(cli, size, status):
    a, b = (write_file(tag, f"w B-A {tag}\n\n" * size) for tag in ("B-A", "O"))
    result = cli("compare", a, b)
    assert (result.status, "fewer than 6" in result.err) == (status, status == 2)


def test_holm_correction_applies_to_each_pair():
    gold = [["B-A"]] * 12
    systems = {
        name: gold[:correct_count] + [["O"]] * (12 - correct_count)
        for name, correct_count in [("a", 12), ("b", 6), ("c", 4)]
    }
    ab, ac, bc = compare(systems, gold=gold).pairs
    assert (ac.p < ab.p < 0.05 < bc.p, ab.significant, ac.significant) == (True, False, True)
    assert [ac.p_adjusted, ab.p_adjusted, bc.p_adjusted] == pytest.approx([3 * ac.p, 2 * ab.p, bc.p])


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_gold_can_be_read_from_a_pipe(cli):
    gold = "w B-A\n\n" * 8
    a, b = write_file("a", gold), write_file("b", "w O\n\n" * 8)
    os.mkfifo("pipe")
    threading.Thread(target=write_file, args=(os.path.abspath("pipe"), gold), daemon=True).start()
    for result in (cli("compare", a, b, "--gold", name, "--format", "json", stdin=gold) for name in ("pipe", "-")):
        assert [system["score"] for system in result.json["systems"]] == [1, 0]


def test_in_memory_predictions_require_gold():
    with pytest.raises(InputError, match="gold"):
        compare(parse_tags("O"), parse_tags("O"))


def test_tables_of_spans_with_different_documents_are_compared():
    def write_table(name, ids):
        return write_file(name, "doc\tstart\tend\tlabel\n" + "".join(f"d{id}\t0\t3\tA\n" for id in ids))

    systems = write_table("a.tsv", range(7)), write_table("b.tsv", [*range(5), 8, 9])
    result = compare(*systems, gold=write_table("gold.tsv", range(6))).to_dict()
    assert [system["score"] for system in result["systems"]] == pytest.approx([12 / 13, 10 / 13])
