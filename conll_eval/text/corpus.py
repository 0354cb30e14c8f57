"""The corpus-level metrics that the commands report, with their sufficient statistics per segment."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from conll_eval.errors import check_choice, format_count
from conll_eval.reports.elements import Percent, ReportElement, Table, build_caption
from conll_eval.reports.result import Result
from conll_eval.text.bertscore import DEFAULT_MODEL, compute_bertscores, resolve_layer
from conll_eval.text.bleu import DEFAULT_BLEU_TOKENIZER, compute_bleu, count_bleu_statistics
from conll_eval.text.rouge import DEFAULT_ROUGE_METRICS, DEFAULT_ROUGE_TOKENIZER, ROUGE_METRICS
from conll_eval.text.segments import Segment
from conll_eval.text.tokenizers import get_tokenizer
from conll_eval.version import VERSION
lazy from conll_eval.text.rouge_scoring import compute_rouge_f1_scores

METRICS = ("bleu", *ROUGE_METRICS, "bertscore")


def compute_metric(metric: str, sums: Sequence[float]) -> float:
    """Compute `metric` from its summed statistics. Except for BLEU, these are the score sum and the segment count."""
    if metric == "bleu":
        return compute_bleu(sums)
    score_sum, segment_count = sums
    return score_sum / segment_count


def _is_multiline(segment: Segment) -> bool:
    return any("\n" in text.strip() for text in (*segment.references, segment.hypothesis))


class TextScores(Result):
    """The selected `metrics` of a corpus. The name "rouge" selects ROUGE-1, ROUGE-2 and ROUGE-L.

    `tokenize` applies to BLEU and ROUGE. `rouge_tokenize` overrides it for ROUGE.
    """

    def __init__(
        self,
        segments: Sequence[Segment],
        metrics: Iterable[str] = ("bleu", "rouge"),
        *,
        tokenize: str | None = None,
        rouge_tokenize: str | None = None,
        lowercase: bool = False,
        stem: bool = False,
        model_name: str = DEFAULT_MODEL,
        layer: int | None = None,
    ) -> None:
        selected_metrics = {
            name for metric in metrics for name in (DEFAULT_ROUGE_METRICS if metric == "rouge" else [metric])
        }
        for name in selected_metrics:
            check_choice("metric", name, (*METRICS, "rouge"))
        self.segment_count = len(segments)
        self.statistics: dict[str, Sequence[Sequence[float]]] = {}  # per metric, one row per segment
        self.settings: dict[str, Any] = {"references": max(len(segment.references) for segment in segments)}
        self.notes: list[str] = []
        if "bleu" in selected_metrics:
            self._add_bleu(segments, tokenize, lowercase)
        if rouge_metrics := [name for name in ROUGE_METRICS if name in selected_metrics]:
            self._add_rouge(segments, rouge_metrics, rouge_tokenize or tokenize or DEFAULT_ROUGE_TOKENIZER, stem)
        if "bertscore" in selected_metrics:
            self._add_bertscore(segments, model_name, layer)
        self.settings["version"] = VERSION
        self.scores = {
            name: compute_metric(name, [math.fsum(column) for column in zip(*rows, strict=True)])
            for name, rows in self.statistics.items()
        }

    def _add_bleu(self, segments: Sequence[Segment], tokenize: str | None, lowercase: bool) -> None:
        self.statistics["bleu"] = count_bleu_statistics(segments, tokenize, lowercase)
        self.settings |= {"tokenize": tokenize or DEFAULT_BLEU_TOKENIZER, "lowercase": lowercase, "smoothing": "exp"}
        if tokenize in ("words", "ascii"):
            self.notes.append(f"BLEU used the tokenizer {tokenize} too, which sacrebleu does not have")

    def _add_rouge(self, segments: Sequence[Segment], metrics: list[str], tokenize: str, stem: bool) -> None:
        tokenizer = get_tokenizer(tokenize, lowercase=True, stem=stem)
        for name, f1_scores in compute_rouge_f1_scores(segments, tokenizer, metrics).items():
            self.statistics[name] = [(f1, 1) for f1 in f1_scores]
        self.settings |= {"rouge_tokenize": tokenize, "rouge_lowercase": True}
        if stem:  # omitted when false, so that the settings equal those of older stored runs
            self.settings["rouge_stem"] = True
        if "rouge_lsum" in metrics and not any(map(_is_multiline, segments)):
            self.notes.append("no text has a line break between its sentences, so ROUGE-Lsum equals ROUGE-L")

    def _add_bertscore(self, segments: Sequence[Segment], model_name: str, layer: int | None) -> None:
        scores, notes = compute_bertscores(segments, model_name, layer)
        self.notes += notes
        self.statistics["bertscore"] = [(score.f1, 1) for score in scores]
        self.settings |= {"model": model_name, "layer": resolve_layer(model_name, layer)}

    def to_dict(self) -> dict[str, Any]:
        """Return each metric, the number of segments and the settings."""
        return {**self.scores, "segments": self.segment_count, "settings": self.settings}

    def build_elements(self) -> list[ReportElement]:
        """Return the table of metrics, and its caption."""
        table = Table(["metric", "score"], [(name, Percent(score)) for name, score in self.scores.items()])
        return [table, build_caption(format_count(self.segment_count, "segment"), self.settings)]
