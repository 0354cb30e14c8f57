"""Named-entity recognition, as a task."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from conll_eval.analysis.mistake_finder import MistakeFinder
from conll_eval.analysis.tasks.base import LabelTask, Measurement
from conll_eval.analysis.tasks.item_collector import ItemCollector
from conll_eval.errors import InputError
from conll_eval.options import DatasetOptions
from conll_eval.pipeline.dataset import Dataset, read_dataset
from conll_eval.pipeline.inputs import InputPair, are_files


class NerTask(LabelTask):
    """Each item is a sentence or a document."""

    name = "ner"
    units = ("sentence", "document")
    options = DatasetOptions.__annotations__.keys() - {"zero_division"}
    has_entities = True

    def is_path(self, output: object) -> bool:
        """Return True if `output` is a file or a list of shards."""
        return are_files(output)

    def _read_measurement(
        self, data: InputPair, metric: str, unit: str, options: Mapping[str, Any], with_mistakes: bool
    ) -> Measurement:
        return read_dataset(data, options, partial(_measure_dataset, unit, with_mistakes, data.gold is None))


def _measure_dataset(unit: str, with_mistakes: bool, has_own_gold: bool, dataset: Dataset) -> Measurement:
    finder = MistakeFinder(dataset.settings.match, dataset.inputs[0].get_document_id)
    collector = ItemCollector(dataset.settings.match, finder if with_mistakes else None)
    collector.consume(dataset.read_examples(), by_document=unit == "document")
    scores = dataset.compute_scores()
    if unit == "document" and len(collector.items) < 2:
        message = "the gold marks no documents with -DOCSTART-, # newdoc or a column of document ids"
        raise InputError(message, "To resample sentences instead", unit="sentence")
    may_be_respelled = has_own_gold and not dataset.options.token_check
    return Measurement(
        unit=unit,
        fingerprint=collector.fingerprint.hexdigest(),
        scores=scores.to_dict(),
        items=collector.items,
        confusion=finder.compute_confusion(scores.labels).to_list() if with_mistakes else (),
        strict_scheme=dataset.counts.infer_strict_scheme() if dataset.has_only_tags else None,
        text_hash=None if may_be_respelled else collector.text_hash.hexdigest(),
        gold_mentions=collector.gold_mentions,
        missed=collector.missed,
        mistakes=finder.mistakes,
        notes=scores.notes,
    )
