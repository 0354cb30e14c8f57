"""The text and classification metrics, compared with their originals."""

import os
import random
import time
from functools import partial
from pathlib import Path

import corpora
from timing import measure_minimum, print_comparison, print_header, time_call


def read_translations():
    """Return the references and hypotheses in the two files that REFERENCES and HYPOTHESES name, if they are set."""
    paths = [os.environ.get(name) for name in ("REFERENCES", "HYPOTHESES")]
    return [Path(path).read_text("utf-8").rstrip("\n").split("\n") for path in paths] if all(paths) else None


def join_summaries(sentences):
    """Return texts of four sentences, each on a line of its own."""
    return ["\n".join(sentences[start : start + 4]) for start in range(0, len(sentences), 4)]


def build_comparisons():
    """Return each text metric's title, our call, its peer's name and the peer's call."""
    import sacrebleu
    from rouge_score.rouge_scorer import RougeScorer

    from conll_eval.text import corpus_bleu, corpus_rouge, rouge

    def map_over_pairs(function):
        return lambda references, hypotheses: list(map(function, references, hypotheses))

    def apply_to_summaries(function):
        return lambda references, hypotheses: function(join_summaries(references), join_summaries(hypotheses))

    def run_sacrebleu(references, hypotheses):
        return sacrebleu.corpus_bleu(hypotheses, [references])

    kinds = ["rouge1", "rouge2", "rougeL"]
    peer_rouge = map_over_pairs(RougeScorer(kinds).score)
    stemmed = map_over_pairs(RougeScorer(kinds, use_stemmer=True).score)
    own_lsum = apply_to_summaries(partial(corpus_rouge, metrics=["rouge_lsum"]))
    peer_lsum = apply_to_summaries(map_over_pairs(RougeScorer(["rougeLsum"]).score))
    return [
        ("`corpus_bleu`", corpus_bleu, "sacrebleu", run_sacrebleu),
        ("`corpus_rouge`", corpus_rouge, "rouge-score", peer_rouge),
        ("`rouge`, pair by pair", map_over_pairs(rouge), "rouge-score", peer_rouge),
        ("`corpus_rouge`, stemmed", partial(corpus_rouge, stem=True), "rouge-score", stemmed),
        ("`corpus_rouge`, Lsum of four lines", own_lsum, "rouge-score", peer_lsum),
    ]


def time_without_caches(function, references, hypotheses):
    """Return the seconds for one call, with the token and stem caches cleared."""
    from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
    from sacrebleu.tokenizers.tokenizer_re import TokenizerRegexp

    from conll_eval.text.tokenizers import get_tokenizer

    def measure_once():
        for cached in (Tokenizer13a.__call__, TokenizerRegexp.__call__, get_tokenizer):
            cached.cache_clear()
        start = time.process_time()
        function(references, hypotheses)
        return time.process_time() - start

    return measure_minimum(measure_once, time_budget=1.5)


def benchmark_text(seed, directory):
    """Time BLEU, ROUGE and the classification metrics, and their originals."""
    from sklearn.metrics import precision_recall_fscore_support

    from conll_eval.classification import ClassificationEvaluator

    rng = random.Random(seed)
    test_sets = {f"{size:,} segments": corpora.generate_translations(seed + size, size) for size in (16, 2000, 20_000)}
    if real_sides := read_translations():
        test_sets[f"{len(real_sides[0]):,} real sentences"] = real_sides
    print_header("In process", "Size", "Ours", "Peer", "Peer's", "Speed")
    for title, function, peer, peer_function in build_comparisons():
        for size, sides in test_sets.items():
            print_comparison(
                title, size, time_without_caches(function, *sides), peer, time_without_caches(peer_function, *sides)
            )
    for item_count in (16, 50_000, 2_000_000):
        gold_ids = [rng.randrange(20) for _ in range(item_count)]
        predicted_ids = [id if rng.random() < 0.8 else rng.randrange(20) for id in gold_ids]
        sides = [[f"class {id}" for id in ids] for ids in (gold_ids, predicted_ids)]
        seconds = time_call(ClassificationEvaluator.precision_recall_f1, sides)
        peer_seconds = time_call(partial(precision_recall_fscore_support, average="macro"), sides)
        print_comparison("`precision_recall_f1`", f"{item_count:,} items", seconds, "scikit-learn", peer_seconds)


def benchmark_bertscore(seed, directory):
    """Time BERTScore and bert-score, with the model loaded."""
    from bert_score import BERTScorer

    from conll_eval.text import corpus_bertscore

    model = "distilbert/distilbert-base-uncased"
    scorer = BERTScorer(model_type=model, num_layers=5)
    print_header("In process, model loaded", "Size", "Ours", "Peer", "Peer's", "Speed")
    for segment_count in (16, 300):
        references, hypotheses = corpora.generate_translations(seed, segment_count)
        seconds = time_call(corpus_bertscore, (references, hypotheses, model))
        peer_seconds = time_call(scorer.score, (hypotheses, references))
        print_comparison("`corpus_bertscore`", f"{segment_count} segments", seconds, "bert-score", peer_seconds)
