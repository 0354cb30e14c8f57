"""The task interface, and a system's output as the per-item counts that significance tests resample."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple

from attrs import field, frozen

from conll_eval.core.settings import get_comparable_settings
from conll_eval.errors import InputError, check_choice
from conll_eval.io.streams import is_file, make_file_rereadable
from conll_eval.options import check_option_names
from conll_eval.pipeline.inputs import Data, InputPair
from conll_eval.readers.sentence_lists import materialize

OVERALL = ""  # the key of the counts summed over all labels

# With 5 items, p exceeds 0.05 even if one system wins on every item: 2 of the 2**5 permutations are as extreme.
MIN_ITEM_COUNT = 6

# One test item's counts: (correct, incorrect, missed) per label and for `OVERALL`, or the statistics per text metric.
type ItemCounts = tuple[tuple[str, tuple[float, ...]], ...]


class Measurement(NamedTuple):
    """The scores and per-item counts of one system's output."""

    unit: str  # the resampling unit
    fingerprint: str  # of the gold
    scores: Mapping[str, Any]  # in the task's JSON schema
    items: Sequence[ItemCounts]
    confusion: Sequence[Mapping[str, Any]] = ()
    strict_scheme: str | None = None  # the scheme that strict rules applied to the predictions
    # The remaining fields are not restored from a stored run.
    text_hash: str | None = None  # the hash of the gold text
    gold_mentions: Collection[str] = ()  # the gold mention texts, if `with_mistakes` is set
    missed: Mapping[Hashable, Any] = {}  # false negatives, each a named tuple with a label
    mistakes: Sequence[Any] = ()
    notes: Sequence[str] = ()


class Task(ABC):
    """NER, text or classification."""

    name: str
    metrics: Sequence[str]  # the first is the default
    units: Sequence[str] = ("sentence",)  # the valid values of `unit`
    options: Collection[str]
    has_labels = True  # if so, the scores include precision, recall and a confusion matrix
    has_entities = False  # if so, the confusion matrix has a row and a column for no entity

    def measure_system(
        self,
        name: str,
        inputs: InputPair,
        metric: str | None,
        unit: str | None,
        options: Mapping[str, Any],
        with_mistakes: bool = False,
    ) -> System:
        """Validate the options, then read and score one system's output."""
        metric = metric or self.metrics[0]
        check_choice("metric", metric, self.metrics)
        check_choice("unit", unit or "sentence", self.units)
        check_option_names(options, self.options)
        return System(
            name, self, metric, self._read_measurement(inputs, metric, unit or "sentence", options, with_mistakes)
        )

    def is_path(self, output: object) -> bool:
        """Return True if `output` is a file or a list of shards. By default, a list of strings is in-memory data."""
        return is_file(output) or _are_shards(output)

    def make_gold_rereadable(self, gold: Data, outputs: Iterable[Data]) -> Data:
        """Return the gold in a form that can be read once for each system."""
        if is_file(gold):
            return make_file_rereadable(gold)
        gold = materialize(gold)
        are_files = isinstance(gold, list) and any(map(self.is_path, outputs)) and all(map(is_file, gold))
        return list(map(make_file_rereadable, gold)) if are_files else gold

    @abstractmethod
    def _read_measurement(
        self, inputs: InputPair, metric: str, unit: str, options: Mapping[str, Any], with_mistakes: bool, /
    ) -> Measurement:
        """Read and score the gold and the predictions."""

    @abstractmethod
    def get_title(self, metric: str) -> str:
        """Return the display name of `metric`."""

    @abstractmethod
    def get_score(self, scores: Mapping[str, Any], metric: str) -> float:
        """Return the value of `metric` in `scores`."""

    @abstractmethod
    def get_breakdown(self, scores: Mapping[str, Any]) -> dict[str, float]:
        """Return the values in `scores` that are compared individually: each label's F1, or each text metric."""

    @abstractmethod
    def get_count_columns(self, metric: str, systems: Sequence[System]) -> tuple[list[str], int]:
        """Return the keys of the item counts that `metric` uses, and the number of statistics per key."""

    def get_statistics(self, counts: tuple[float, ...]) -> tuple[float, ...]:
        """Return the additive statistics of one key's `counts` that suffice to compute a score."""
        return counts

    @abstractmethod
    def score_sums(self, metric: str, sums: Any) -> Any:
        """Compute `metric` for each row of `sums`. A row has each key's first statistic, then each key's second."""


class LabelTask(Task):
    """A task that is scored by F1 over labels."""

    metrics = ("micro", "macro")

    def get_title(self, metric: str) -> str:
        """Return "micro F1" or "macro F1"."""
        return f"{metric} F1"

    def get_score(self, scores: Mapping[str, Any], metric: str) -> float:
        """Return the F1."""
        return float(scores[metric]["f1"] or 0)

    def get_breakdown(self, scores: Mapping[str, Any]) -> dict[str, float]:
        """Return each label's F1."""
        return {label: row["f1"] for label, row in scores["labels"].items()}

    def get_count_columns(self, metric: str, systems: Sequence[System]) -> tuple[list[str], int]:
        """Return all labels for macro F1, and their sum for micro F1. Each has two statistics."""
        labels = sorted({label for system in systems for label in system.breakdown}) if metric == "macro" else []
        return labels or [OVERALL], 2

    def get_statistics(self, counts: tuple[float, ...]) -> tuple[float, ...]:
        """Return the correct count, and the mean of the incorrect and the missed count."""
        correct, incorrect, missed = counts
        return correct, (incorrect + missed) / 2

    def score_sums(self, metric: str, sums: Any) -> Any:
        """Return the mean F1 over the labels that occur in each row. Micro F1 is the case of one label."""
        label_count = sums.shape[1] // 2
        correct = sums[:, :label_count]
        denominators = correct + sums[:, label_count:]
        present_label_counts = (denominators > 0).sum(axis=1, dtype="int32")
        denominators += sys.float_info.min  # changes only a 0, whose numerator is 0 too
        return (correct / denominators).sum(axis=1) / present_label_counts.clip(min=1)


@frozen
class System:
    """One system's output on one test set."""

    name: str
    task: Task = field(repr=False)
    metric: str
    measurement: Measurement = field(repr=False)

    @property
    def items(self) -> Sequence[ItemCounts]:
        """The counts of each sentence, document or other test item."""
        return self.measurement.items

    @property
    def is_testable(self) -> bool:
        """Whether there are enough items for an interval, or a test, to be meaningful."""
        return len(self.items) >= MIN_ITEM_COUNT

    @property
    def settings(self) -> dict[str, Any]:
        """The task, the metric, the unit, and the settings of the scores."""
        test_settings = {"task": self.task.name, "metric": self.metric, "unit": self.measurement.unit}
        return {**test_settings, **self.measurement.scores["settings"]}

    @property
    def comparison_key(self) -> tuple[Any, ...]:
        """The values that must be equal for two systems to be comparable."""
        return self.measurement.fingerprint, len(self.items), get_comparable_settings(self.settings)

    @property
    def title(self) -> str:
        """The display name of the metric."""
        return self.task.get_title(self.metric)

    @property
    def score(self) -> float:
        """The metric's value."""
        return self.task.get_score(self.measurement.scores, self.metric)

    @property
    def breakdown(self) -> dict[str, float]:
        """Each label's F1 or, for text, each metric."""
        return self.task.get_breakdown(self.measurement.scores)

    @cached_property
    def distinct_items(self) -> tuple[list[ItemCounts], list[int]]:
        """The distinct items, and the index of each item among them."""
        object_ids = list(map(id, self.items))  # equal items are usually one object, which is then hashed only once
        index_by_item: dict[ItemCounts, int] = {}
        index_by_object_id = {
            object_id: index_by_item.setdefault(item, len(index_by_item))
            for object_id, item in dict(zip(object_ids, self.items, strict=True)).items()
        }
        return list(index_by_item), list(map(index_by_object_id.__getitem__, object_ids))


def _are_shards(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(item, PathLike) for item in value) and all(map(is_file, value))


def get_gold_files(inputs: InputPair) -> list[Any]:
    """Return the gold files for predictions in a file. Raise `InputError` if the gold is in memory."""
    files = [] if inputs.gold is None else [inputs.gold] if is_file(inputs.gold) else list(inputs.gold)
    if not all(is_file(file) or _are_shards(file) for file in files):
        raise InputError(
            "the predictions are a file, and their gold is in memory", "Pass both as files, or both in memory"
        )
    return files


def get_in_memory_gold(inputs: InputPair) -> Any:
    """Return the gold for in-memory predictions. Raise `InputError` if it is missing or is a file."""
    if inputs.gold is None or is_file(inputs.gold):
        raise InputError("in-memory predictions require their gold in memory", "To provide it", gold=[])
    return inputs.gold
