"""The classification task."""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any, NamedTuple

from conll_eval.analysis.shards import list_files, read_class_shards
from conll_eval.analysis.tasks.base import (
    OVERALL,
    ItemCounts,
    LabelTask,
    Measurement,
    get_gold_files,
    get_in_memory_gold,
)
from conll_eval.analysis.tasks.fingerprints import Fingerprint, TextHash
from conll_eval.classification import ClassScores, convert_labels
from conll_eval.core.counts import Counts, sum_counts
from conll_eval.core.settings import Settings
from conll_eval.options import parse_options
from conll_eval.pipeline.classes import Classes
from conll_eval.pipeline.inputs import InputPair


class _MissedItem(NamedTuple):
    label: str
    item: int


class ClassificationTask(LabelTask):
    """Each item has one label."""

    name = "classification"
    options = {
        *("encoding", "delimiter", "token_check", "token_column", "gold_column", "predicted_column"),
        *("labels", "rename"),
    }

    def _read_measurement(
        self, inputs: InputPair, metric: str, unit: str, options: Mapping[str, Any], with_mistakes: bool
    ) -> Measurement:
        parser, reading_options = parse_options(options)
        settings = parser.settings
        if self.is_path(inputs.predicted):
            gold, predicted, notes, texts = read_class_shards(
                list_files(inputs.predicted), get_gold_files(inputs), settings, reading_options
            )
        else:
            gold, predicted, notes, texts = _read_lists(inputs, settings)
        observed_labels = {*gold, *predicted}
        scores = ClassScores(
            gold,
            predicted,
            [label for label in settings.labels if label in observed_labels] if settings.labels else None,
        )
        stored_settings = scores.settings | {"labels": list(settings.labels) or None, "rename": dict(settings.rename)}
        text_hash = TextHash()
        if inputs.gold is not None or reading_options.token_check:
            text_hash.add(texts)
        return Measurement(
            unit="item",
            fingerprint=Fingerprint(gold).hexdigest(),
            scores=scores.to_scores_dict() | {"settings": stored_settings},
            items=list(map(cache(partial(_count_item, settings=settings)), gold, predicted)),
            confusion=scores.confusion.to_list(),
            text_hash=text_hash.hexdigest(),
            missed={
                index: _MissedItem(label, index)
                for index, label in enumerate(gold)
                if label != predicted[index] and settings.includes_label(label)
            },
            notes=notes,
        )


def _read_lists(inputs: InputPair, settings: Settings) -> Classes:
    """Convert in-memory labels to strings, as if they were read from a file."""
    gold = convert_labels("the gold", get_in_memory_gold(inputs))
    predicted = convert_labels("a system", inputs.predicted)
    rename = dict(settings.rename)
    names = {label: rename.get(str(label), str(label)) for label in ClassScores(gold, predicted).labels}
    return Classes([names[label] for label in gold], [names[label] for label in predicted], [])


def _count_item(gold: str, predicted: str, settings: Settings) -> ItemCounts:
    rows = {gold: Counts(correct=1)} if gold == predicted else {gold: Counts(missed=1), predicted: Counts(incorrect=1)}
    rows = {label: counts for label, counts in rows.items() if settings.includes_label(label)}
    if not rows:
        return ()
    rows = {OVERALL: sum_counts(rows.values()), **rows}
    return tuple((name, (row.correct, row.incorrect, row.missed)) for name, row in rows.items())
