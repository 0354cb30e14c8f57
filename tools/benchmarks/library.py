"""The library calls on in-memory data, compared with their peers."""

from collections import defaultdict
from functools import partial
from importlib.util import find_spec

import corpora
import numpy as np
from timing import format_duration, format_speedup, print_comparison, print_header, print_row, time_call, time_process

import conll_eval
from benchmarks.commands import CONLL_EVAL
from benchmarks.inputs import decode_to_mappings, write_columns

SIZES = {"16 sentences": 280, "50k tokens": 50_000, "500k tokens": 500_000, "2M tokens": 2_000_000}
TAG_NAMES = ["O", *(f"{prefix}-{label}" for label in corpora.NER for prefix in "BI")]


def encode_padded_ids(pairs):
    """Return arrays of gold and predicted ids, as a token classifier's data collator makes them."""
    id_by_name = {name: id for id, name in enumerate(TAG_NAMES)}
    gold = np.full((len(pairs), 34), -100)
    predicted = np.zeros((len(pairs), 34), dtype=int)
    for row, pair in enumerate(pairs):
        for array, tags in zip((gold, predicted), pair, strict=True):
            array[row, 1 : len(tags) + 1] = [id_by_name[tag] for tag in tags]
    return gold, predicted


def build_spacy_inputs(pairs):
    """Return the two sides as spaCy's documents, and as the arguments of its own scorer."""
    from spacy.tokens import Doc
    from spacy.training import Example
    from spacy.vocab import Vocab

    vocabulary, stream = Vocab(), corpora.generate_words(0)
    texts = [[next(stream) for _ in gold] for gold, _ in pairs]
    gold, predicted = (
        [Doc(vocabulary, words, ents=tags) for words, tags in zip(texts, side, strict=True)]
        for side in zip(*pairs, strict=True)
    )
    return (gold, predicted), [list(map(Example, predicted, gold))]


def build_dataset(pairs):
    """Return the data for `run_evaluation`."""
    return [{"tags": gold, "guess": predicted} for gold, predicted in pairs]


def run_evaluation(dataset):
    """Return the micro F1 of `CoNLLEvaluation.evaluate`, with a model that returns stored predictions."""
    return conll_eval.CoNLLEvaluation("tags").evaluate(lambda datum: datum["guess"], dataset).micro_f1()


def benchmark_library(seed, directory):
    """Time the calls on data in memory, and those of seqeval, nervaluate and spaCy."""
    import nervaluate
    from seqeval import metrics

    from conll_eval import seqeval

    def run_seqeval_on_ids(gold, predicted):
        """Convert ids to tags as the example scripts of transformers do, and call seqeval."""
        rows = list(zip(gold, predicted, strict=True))
        return metrics.f1_score(
            [[TAG_NAMES[id] for id in gold_ids if id != -100] for gold_ids, _ in rows],
            [[TAG_NAMES[id] for gold_id, id in zip(*row, strict=True) if gold_id != -100] for row in rows],
        )

    def run_nervaluate(gold, predicted):
        return nervaluate.Evaluator(gold, predicted, corpora.NER, loader="dict").evaluate()

    def add_cell(call, peer, seconds, peer_seconds):
        rows[call, peer].append(f"{format_duration(seconds)}, {format_speedup(seconds, peer_seconds)}")

    has_spacy = find_spec("spacy") is not None
    if not has_spacy:
        print("\nspaCy is not installed, so its rows are omitted.")
    rows = defaultdict(list)
    for token_count in SIZES.values():
        test_sets = [
            list(corpora.generate_sentences(seed + index, token_count))
            for index in range(200 if token_count < 1000 else 1)
        ]
        tags = [[list(side) for side in zip(*pairs, strict=True)] for pairs in test_sets]
        datasets = [[build_dataset(pairs)] for pairs in test_sets]
        ids = list(map(encode_padded_ids, test_sets))
        spans = [[list(map(decode_to_mappings, side)) for side in sides] for sides in tags]
        f1 = metrics.f1_score(*tags[0])
        assert (
            max(abs(value - f1) for value in (conll_eval.score(*tags[0]).f1, conll_eval.score_spans(*spans[0]).f1))
            < 1e-12
        )

        peer, peer_seconds = "seqeval `f1_score`", time_call(metrics.f1_score, *tags)
        add_cell("`score`", peer, time_call(conll_eval.score, *tags), peer_seconds)
        add_cell("`seqeval.f1_score`", peer, time_call(seqeval.f1_score, *tags), peer_seconds)
        add_cell("`CoNLLEvaluation.evaluate`", peer, time_call(run_evaluation, *datasets), peer_seconds)
        span_seconds = time_call(conll_eval.score_spans, *spans)
        add_cell("`score_spans`, on mappings", peer, span_seconds, peer_seconds)
        reports = (time_call(module.classification_report, *tags) for module in (seqeval, metrics))
        add_cell("`seqeval.classification_report`", "seqeval's", *reports)
        id_seconds = time_call(partial(conll_eval.score, id2label=TAG_NAMES), *ids)
        add_cell("`score`, ids with -100", "comprehension, seqeval", id_seconds, time_call(run_seqeval_on_ids, *ids))
        if token_count <= 50_000:  # nervaluate takes minutes on larger inputs
            peer_seconds = time_call(run_nervaluate, *spans)
            add_cell("`score_spans`, on mappings", "nervaluate", span_seconds, peer_seconds)
            add_cell(
                "`score_spans`, partial",
                "nervaluate",
                time_call(partial(conll_eval.score_spans, match="partial"), *spans),
                peer_seconds,
            )
        if token_count <= 50_000 and has_spacy:  # so does the construction of spaCy's examples
            from spacy.scorer import get_ner_prf

            documents, examples = zip(*map(build_spacy_inputs, test_sets), strict=True)
            peer_seconds = time_call(get_ner_prf, *examples)
            add_cell("`score_spans`, on mappings", "spaCy `get_ner_prf`", span_seconds, peer_seconds)
            add_cell(
                "`score_spans`, on spaCy's documents",
                "spaCy `get_ner_prf`",
                time_call(conll_eval.score_spans, *documents),
                peer_seconds,
            )
    print_header("Call", "Peer", *SIZES)
    for names, cells in rows.items():
        print_row(*names, *cells, *[""] * (len(SIZES) - len(cells)))


def compute_micro_f1(sums):
    """Return the F1 of each row of correct, incorrect and missed."""
    correct, incorrect, missed = np.moveaxis(sums, -1, 0)
    return 2 * correct / (2 * correct + incorrect + missed)


def count_by_sentence(pairs):
    """Return a matrix with each sentence's correct, incorrect and missed."""
    counts = [conll_eval.score([gold], [predicted]).micro for gold, predicted in pairs]
    return np.array([[row.correct, row.incorrect, row.missed] for row in counts], dtype=float)


def benchmark_statistics(seed, directory):
    """Time our significance tests, those of scipy, and the commands that use them."""
    from scipy import stats

    from conll_eval.analysis import significance

    print_header("1,300 sentences, 10,000 resamples", "Size", "Ours", "Peer", "Peer's", "Speed")
    systems = [list(corpora.generate_sentences(seed, 23_000, error=0.5, model=model)) for model in (0, 1)]
    a, b = map(count_by_sentence, systems)
    columns = np.vstack([a, b]).T
    row_numbers = tuple(np.arange(2 * len(a)).reshape(2, -1))

    def compute_f1(rows, axis):
        return compute_micro_f1(np.stack([column[rows].sum(axis) for column in columns], -1))

    def compute_difference(rows_a, rows_b, axis=-1):
        return compute_f1(rows_a, axis) - compute_f1(rows_b, axis)

    options = {"n_resamples": 10_000, "vectorized": True, "batch": 500}
    permutation = partial(
        stats.permutation_test, row_numbers, compute_difference, permutation_type="samples", **options
    )
    bootstrap = partial(stats.bootstrap, row_numbers, compute_difference, paired=True, method="percentile", **options)
    seconds = time_call(significance.p_value, (a, b, compute_micro_f1))
    print_comparison("p-value", "2 systems", seconds, "scipy", time_call(permutation, ()))
    seconds = time_call(significance.paired_interval, (a, b, compute_micro_f1))
    print_comparison("interval", "2 systems", seconds, "scipy", time_call(bootstrap, ()))

    paths = [write_columns(directory / f"{number}.txt", pairs) for number, pairs in enumerate(systems)]
    cost = time_process(CONLL_EVAL, "compare", *paths)
    print_row("`conll-eval compare`, whole process", "2 systems", format_duration(cost.seconds))

    for version in range(200):
        pairs = corpora.generate_sentences(seed, 23_000, error=0.5 - version / 600, model=version)
        conll_eval.track(write_columns(directory / "run.txt", pairs), name=f"v{version}", history=directory / "runs")
    cost = time_process(CONLL_EVAL, "dashboard", directory / "runs", "--output", directory / "page.html")
    size = f"{(directory / 'page.html').stat().st_size / 1e6:.1f} MB"
    print_row("`conll-eval dashboard`, whole process", "200 versions", format_duration(cost.seconds), "", "", size)
