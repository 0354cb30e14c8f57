"""Computation of per-label counts from the arguments of seqeval's functions."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, TypedDict

from conll_eval.core.accumulator import CountAccumulator, compute_label_counts
from conll_eval.core.counts import Counts
from conll_eval.core.decoding import filter_well_formed
from conll_eval.core.matching import MatchCounter
from conll_eval.core.schemes import get_pattern_prefixes, get_scheme_prefixes
from conll_eval.core.settings import Scheme, make_settings
from conll_eval.core.tag_parser import TagParser
from conll_eval.core.tags import GOLD, PREDICTED
from conll_eval.errors import InputError, check_choice, quote_value, restrict_hints
from conll_eval.pipeline.dataset import Dataset
from conll_eval.readers.sentence_lists import materialize
from conll_eval.scoring import open_tag_dataset

type Sentences = Iterable[Iterable[str]]
type Mode = Literal["strict", "default"] | None
type SchemeChoice = Scheme | type | None  # seqeval's own classes work too
type ZeroDivision = Literal["warn", 0, 1, "0", "1"]
type IgnoredTags = str | Iterable[str] | None


class SeqevalOptions(TypedDict, total=False):
    """The keywords that the metrics share."""

    suffix: bool
    mode: Mode
    sample_weight: Iterable[float] | None
    zero_division: ZeroDivision
    scheme: SchemeChoice
    ignore: IgnoredTags


class SeqevalTagParser(TagParser):
    """As in seqeval, PER and per are two labels."""

    is_case_sensitive = True


def count_labels(
    y_true: Any, y_pred: Any, suffix: bool, mode: str | None, scheme: Any, sample_weight: Any, ignore: Any
) -> Mapping[str, Counts]:
    """Return the counts of each label, in sorted order."""
    check_choice("mode", "default" if mode is None else mode, ("strict", "default"))
    is_strict = mode == "strict"
    scheme_name = getattr(scheme, "__name__", scheme)
    if not is_strict and str(scheme_name).upper() != "IO":  # IO also applies here: it allows unprefixed labels
        scheme_name = None
    rules = "strict" if is_strict else "lenient"
    parser = SeqevalTagParser(make_settings(rules=rules, scheme=scheme_name, suffix=suffix, ignore=ignore))
    if sample_weight is not None:
        y_true, y_pred = materialize(y_true), materialize(y_pred)
    with restrict_hints("suffix", "scheme", "ignore"):
        counts = open_tag_dataset(y_true, y_pred, parser).count()
    if not counts.sentence_count:
        raise InputError("there are no gold and no predicted sentences to score", "Pass at least one sentence")
    strict_scheme = _find_shared_scheme(counts) if is_strict else None
    if sample_weight is None:
        return counts.compute_counts(strict_scheme).labels
    if is_strict:
        parser.settings = parser.settings._replace(rules="lenient")  # the gold has been validated
        strict_scheme = strict_scheme or counts.infer_strict_scheme()
    return _count_weighted(
        open_tag_dataset(y_true, y_pred, parser), counts.sentence_count, sample_weight, strict_scheme
    )


def _find_shared_scheme(counts: CountAccumulator) -> str | None:
    """Return the gold scheme, which seqeval applies to both sides, or None if the predictions use other prefixes."""
    scheme = counts.infer_scheme(GOLD, strict=True)
    prefixes = get_pattern_prefixes({*counts.patterns[GOLD], *counts.patterns[PREDICTED]})
    if counts.settings.scheme:
        check_prefixes(prefixes, scheme)
    return scheme if prefixes <= get_scheme_prefixes(scheme) else None


def check_prefixes(prefixes: set[str], scheme: str) -> None:
    """Raise `InputError` if one of `prefixes` is not valid in `scheme`."""
    if invalid_prefixes := prefixes - get_scheme_prefixes(scheme):
        message = f"the scheme {scheme} has no prefix {' or '.join(sorted(invalid_prefixes))}"
        raise InputError(message, "Set scheme to the scheme of the tags")


def _count_weighted(
    dataset: Dataset, sentence_count: int, sample_weight: Any, scheme: str | None
) -> Mapping[str, Counts]:
    """Return per-label counts weighted by `sample_weight`. If `scheme` is set, ill-formed predictions are dropped."""
    weights = sample_weight.tolist() if hasattr(sample_weight, "tolist") else sample_weight
    if not isinstance(weights, Sequence) or len(weights) != sentence_count or not all(map(_is_weight, weights)):
        raise InputError(f"sample_weight must be one non-negative number per sentence, got {quote_value(weights)}")
    counters: defaultdict[float, MatchCounter] = defaultdict(partial(MatchCounter, "exact"))
    for weight, example in zip(weights, dataset.read_examples(), strict=True):
        predicted = filter_well_formed(example.predicted.entities, scheme) if scheme else example.predicted.entities
        counters[int(weight) if weight % 1 == 0 else float(weight)].add(example.gold.entities, predicted)
    rows: defaultdict[str, Counts] = defaultdict(Counts)
    for weight, counter in counters.items():
        for label, row in compute_label_counts(counter.get_counts()).labels.items() if weight else ():
            rows[label] += Counts(weight * row.correct, weight * row.incorrect, weight * row.missed)
    return dict(sorted(rows.items()))


def _is_weight(value: Any) -> bool:
    return hasattr(value, "__float__") and 0 <= value < math.inf
