"""The text task: translation and summarization."""

from collections.abc import Mapping, Sequence
from typing import Any

from conll_eval.analysis.shards import list_files, read_text_shards
from conll_eval.analysis.tasks.base import Measurement, System, Task, get_gold_files, get_in_memory_gold
from conll_eval.analysis.tasks.fingerprints import Fingerprint
from conll_eval.pipeline.inputs import InputPair
from conll_eval.text.corpus import METRICS, TextScores, compute_metric
from conll_eval.text.files import READING_OPTIONS
from conll_eval.text.segments import build_segments

_BLEU_STATISTIC_COUNT = 10  # two lengths, and the matching and total n-gram counts of four orders
_MEAN_STATISTIC_COUNT = 2  # the segment's score, and a count of 1
_TITLES = frozendict(bertscore="BERTScore", rouge_lsum="ROUGE-Lsum")


class TextTask(Task):
    """Each item is a segment with its references."""

    name = "text"
    metrics = METRICS
    options = {*READING_OPTIONS, "tokenize", "rouge_tokenize", "lowercase", "stem", "model_name", "layer"}
    has_labels = False

    def _read_measurement(
        self, inputs: InputPair, metric: str, unit: str, options: Mapping[str, Any], with_mistakes: bool
    ) -> Measurement:
        text_options = {name: value for name, value in options.items() if name not in READING_OPTIONS}
        if self.is_path(inputs.predicted):
            reading_options = {name: value for name, value in options.items() if name in READING_OPTIONS}
            segments = read_text_shards(list_files(inputs.predicted), get_gold_files(inputs), **reading_options)
        else:
            segments = build_segments(get_in_memory_gold(inputs), inputs.predicted)
        scores = TextScores(segments, {metric, "rouge"}, **text_options)
        items = [
            tuple((name, tuple(rows[index])) for name, rows in scores.statistics.items())
            for index in range(len(segments))
        ]
        return Measurement(
            unit="segment",
            fingerprint=Fingerprint(sorted(segment.references) for segment in segments).hexdigest(),
            scores=scores.to_dict(),
            items=items,
            notes=scores.notes,
        )

    def get_title(self, metric: str) -> str:
        """Return a name such as "ROUGE-L"."""
        return _TITLES.get(metric) or metric.upper().replace("_", "-")

    def get_score(self, scores: Mapping[str, Any], metric: str) -> float:
        """Return the metric's value."""
        return float(scores[metric] or 0)

    def get_breakdown(self, scores: Mapping[str, Any]) -> dict[str, float]:
        """Return each metric that was computed."""
        return {name: scores[name] for name in METRICS if name in scores}

    def get_count_columns(self, metric: str, systems: Sequence[System]) -> tuple[list[str], int]:
        """Return `metric` as the only key, and its number of statistics."""
        return [metric], _BLEU_STATISTIC_COUNT if metric == "bleu" else _MEAN_STATISTIC_COUNT

    def score_sums(self, metric: str, sums: Any) -> Any:
        """Return the corpus score of each row."""
        return [compute_metric(metric, row) for row in sums.tolist()]
