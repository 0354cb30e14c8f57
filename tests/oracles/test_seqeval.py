import inspect
import itertools
import json
import random
from concurrent.futures import ThreadPoolExecutor

import corpora
import numpy as np
import pytest
from helpers import parse_tags
from seqeval import scheme as their_schemes
from seqeval.metrics import sequence_labeling as theirs

from conll_eval import InputError, decode, encode
from conll_eval import seqeval as ours

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning:seqeval")
SCORES = ("precision_score", "recall_score", "f1_score")


def to_lists(value):
    return [np.asarray(array).tolist() for array in value] if isinstance(value, tuple) else np.asarray(value).tolist()


@pytest.mark.parametrize("seed", range(40))
def test_random_input_gives_bit_identical_results(seed):
    rng = random.Random(seed)
    labels = [f"LABEL_{'x' * (n % 9)}{n}" for n in range(rng.choice([2, 5, 11, 30, 300]))]
    iobes, suffix = rng.random() < 0.5, rng.random() < 0.3
    gold, predicted = map(
        list, zip(*corpora.generate_sentences(seed, 9 * len(labels) + 30, labels, 0.5, 0.5, iobes), strict=True)
    )
    gold_tags = [tag for sentence in gold for tag in sentence]
    predicted = [[rng.choice(gold_tags) if rng.random() < 0.1 else tag for tag in sentence] for sentence in predicted]
    sides = [
        [[f"{t[2:]}-{t[0]}" if suffix and t != "O" else t for t in sentence] for sentence in side]
        for side in (gold, predicted)
    ]
    options = {"suffix": suffix, "zero_division": rng.choice(["warn", 0, 1])}
    for average in (None, "micro", "macro", "weighted"):
        keywords = {**options, "average": average, "beta": rng.choice([0.5, 1.0, 2.0])}
        assert to_lists(ours.precision_recall_fscore_support(*sides, **keywords)) == to_lists(
            theirs.precision_recall_fscore_support(*sides, **keywords)
        )
    if seed % 2:
        options |= {"mode": "strict", "scheme": their_schemes.IOBES if iobes else their_schemes.IOB2}
    for name in SCORES:
        keywords = {**options, "average": rng.choice([None, "micro", "macro", "weighted"])}
        assert to_lists(getattr(ours, name)(*sides, **keywords)) == to_lists(getattr(theirs, name)(*sides, **keywords))
    for keywords in ({"digits": rng.choice([0, 2, 4, 14])}, {"output_dict": True}):
        report = ours.classification_report(*sides, **options, **keywords)
        assert json.loads(json.dumps(report)) == theirs.classification_report(*sides, **options, **keywords)
    for inputs in (sides, [side[0] for side in sides]):
        assert ours.accuracy_score(*inputs) == theirs.accuracy_score(*inputs)
        assert ours.performance_measure(*inputs) == theirs.performance_measure(*inputs)
        assert ours.get_entities(inputs[1], suffix) == theirs.get_entities(inputs[1], suffix)


@pytest.mark.parametrize("name", [*SCORES, "classification_report", "precision_recall_fscore_support", "get_entities"])
def test_signatures(name):
    actual, expected = (
        [(p.name, p.kind, p.default) for p in inspect.signature(getattr(module, name)).parameters.values()]
        for module in (ours, theirs)
    )
    assert actual[: len(expected)] == expected


def test_intended_differences_from_seqeval():
    assert ours.f1_score(parse_tags("U-A U-A"), parse_tags("B-A L-A")) == 0
    assert ours.recall_score(parse_tags("E-A I-A"), parse_tags("O I-A"), mode="strict", scheme=ours.IOE1) == 0.5
    assert ours.f1_score(parse_tags("B-A"), parse_tags("I-A"), mode="strict") == 0
    assert ours.f1_score(parse_tags("B-A E-A S-A"), parse_tags("B-A I-A O"), mode="strict") == 0
    assert ours.recall_score(parse_tags("B-A | B-A"), parse_tags("B-A | O"), sample_weight=np.array([1.5, 0.5])) == 0.75
    assert "   micro avg       0.00      0.00      0.00         0\n" in ours.classification_report(
        parse_tags("O"), parse_tags("O")
    )


@pytest.mark.parametrize(
    ("gold", "predicted", "options"),
    [
        ("I-A", "B-A", {"mode": "strict", "scheme": ours.IOB2}),
        ("B-A", "S-A", {"mode": "strict", "scheme": ours.IOB2}),
        ("B-A", "[SEP]", {}),
        ("B-A", "B-A O", {}),
        ("B-A", "B-A", {"mode": "Strict"}),
        ("B-A", "B-A", {"average": "mean"}),
        ("B-A", "B-A", {"sample_weight": "junk"}),
        ("B-A", "B-A", {"zero_division": 5}),
    ],
)
def test_invalid_input_is_rejected(gold, predicted, options):
    with pytest.raises(InputError):
        ours.f1_score(parse_tags(gold), parse_tags(predicted), **options)


def test_undefined_ratio_warns():
    with pytest.warns(ours.UndefinedMetricWarning, match="precision"):
        assert ours.precision_score(parse_tags("B-A"), parse_tags("O")) == 0


def test_concurrent_calls_are_independent():
    def compute_recall(number):
        gold = [[f"B-L{number}"] * (number + 1), ["B-x", "B-X"]] * 50
        return ours.recall_score(gold, [gold[0], ["O", "O"]] * 50)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(compute_recall, range(200))) == [(n + 1) / (n + 3) for n in range(200)]


def test_per_label_scores_are_an_array(monkeypatch):
    sides = parse_tags("B-A B-B"), parse_tags("B-A O")
    assert (ours.f1_score(*sides, average=None, zero_division=0) * 100).tolist() == [100, 0]
    monkeypatch.setattr("conll_eval.seqeval.measures.find_spec", lambda name: None)
    assert 100 * ours.f1_score(*sides, average=None, zero_division=0) == [100, 0]


def test_unprefixed_labels_do_not_require_strict_mode():
    assert ours.recall_score(parse_tags("PER PER O LOC"), parse_tags("PER PER O O"), scheme="IO") == 0.5


def test_ignored_tags():
    sides = parse_tags("[CLS] B-A X I-A B-B"), parse_tags("O B-A O I-A O")
    assert ours.recall_score(*sides, ignore=["[CLS]", "X"]) == 0.5
    assert ours.accuracy_score(*sides, ignore=["[CLS]", "X"]) == 2 / 3
    with pytest.raises(InputError, match=r"ignore=\['\[CLS\]'\]\.$"):
        ours.recall_score(*sides)


@pytest.mark.parametrize("options", [{}, {"mode": "strict", "scheme": "IOB2"}])
def test_compute_matches_evaluate(options):
    result = ours.compute(
        predictions=parse_tags("B-A O B-A I-B"), references=parse_tags("B-A O O B-B"), zero_division=0, **options
    )
    b_score = 0 if options else 1
    assert result == {
        "A": {"precision": 0.5, "recall": 1, "f1": pytest.approx(2 / 3), "number": 1},
        "B": {"precision": b_score, "recall": b_score, "f1": b_score, "number": 1},
        "overall_precision": (1 + b_score) / (2 + b_score),
        "overall_recall": (1 + b_score) / 2,
        "overall_f1": pytest.approx((2 + 2 * b_score) / (4 + b_score)),
        "overall_accuracy": 0.5,
    }


@pytest.mark.parametrize(("name", "prefixes"), [("IOB2", "BI"), ("IOE2", "IE"), ("IOBES", "BIES"), ("BILOU", "BILU")])
def test_submodules_match_seqeval(name, prefixes):
    from seqeval.metrics import v1 as their_v1

    from conll_eval.seqeval import scheme
    from conll_eval.seqeval.metrics import sequence_labeling, v1

    rng = random.Random(name)
    choices = ["O", *(f"{prefix}-{label}" for prefix in prefixes for label in "AB")]
    predicted = [rng.choices(choices, k=8) for _ in range(50)]
    their_scheme = getattr(their_schemes, name)
    actual, expected = scheme.Entities(predicted, name), their_schemes.Entities(predicted, their_scheme)
    assert (str(actual.entities), actual.unique_tags) == (str(expected.entities), expected.unique_tags)
    assert {entity.to_tuple() for entity in actual.filter("A")} == {
        entity.to_tuple() for entity in expected.filter("A")
    }
    assert scheme.auto_detect(predicted) == their_schemes.auto_detect(predicted).__name__
    gold = [encode(decode(rng.choices(choices, k=8)), 8, name) for _ in range(50)]
    report = their_v1.classification_report(gold, predicted, scheme=their_scheme)
    assert v1.classification_report(gold, predicted, scheme=name) == report
    assert sequence_labeling.f1_score is ours.f1_score


@pytest.mark.parametrize("function", ["start_of_chunk", "end_of_chunk"])
def test_chunk_boundaries_match_seqeval(function):
    from conll_eval.seqeval.metrics import sequence_labeling

    choices = [("O", "_"), *((prefix, label) for prefix in "BIES" for label in "AB")]
    for (previous_prefix, previous_label), (prefix, label) in itertools.product(choices, choices):
        arguments = previous_prefix, prefix, previous_label, label
        assert getattr(sequence_labeling, function)(*arguments) == getattr(theirs, function)(*arguments), arguments
