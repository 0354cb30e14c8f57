"""The port of David B. Bracewell's `com.gengoai.apollo.evaluation.PerInstanceEvaluation`."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from conll_eval.compat.conlleval import RawTagParser
from conll_eval.compat.prediction import predict_dataset
from conll_eval.compat.protocols import Datum, Predictor
from conll_eval.compat.reporting import ReportingEvaluation
from conll_eval.core.counts import Confusion, Counts, sum_counts
from conll_eval.core.documents import format_memory_location
from conll_eval.core.ratios import divide
from conll_eval.core.settings import make_settings
from conll_eval.core.tag_parser import TagParser
from conll_eval.core.tags import GOLD, PREDICTED
from conll_eval.errors import InputError
from conll_eval.io.output import StrPath
from conll_eval.readers.sentence_lists import check_lengths, convert_to_list, zip_sides
from conll_eval.reports import java
from conll_eval.scores import Scores

TAG_MATCH = "tag"  # the `match` setting of scores that count each token's tag, instead of entities
TAG_SETTINGS = make_settings()._replace(match=TAG_MATCH)


class PerInstanceEvaluation(ReportingEvaluation):
    """Scores a sequence labeler by token: each gold tag against the predicted tag, as whole strings, including O.

    The report is Java's, whose averages are too high on some inputs. docs/migration.md lists the differences.

    Args:
        output_name: The key under which each datum has its tags.
        outputName: The Java alias of `output_name`.

    Raises:
        InputError: If `output_name` is blank.
    """

    def __init__(self, output_name: str = "", *, outputName: str = "") -> None:
        super().__init__(output_name or outputName)
        self._confusion = Confusion()
        self._sentence_count = 0

    def evaluate(self, model: Predictor, dataset: Iterable[Datum] | StrPath) -> PerInstanceEvaluation:
        """Run a model on each datum, and add to the counts. If the call fails, the counts are unchanged.

        Args:
            model: A model or a function, as in `CoNLLEvaluation.evaluate`.
            dataset: Mappings with the gold tags under `output_name`, or the path of a dataset saved by Java.

        Returns:
            This evaluation.

        Raises:
            InputError: If a datum has no tags, a tag is not a non-empty string, the two sides differ in length, or
                the model returns the gold under `output_name` and its predictions under another key.
            TypeError: If `model` is not callable and has no `transform` method.
        """
        parser = RawTagParser(TAG_SETTINGS)
        return self._count_pairs(predict_dataset(model, dataset, self.output_name, parser), parser)

    def add(self, gold: Iterable[Iterable[str]], predicted: Iterable[Iterable[str]]) -> PerInstanceEvaluation:
        """Count sentences with precomputed predictions. If the call fails, the counts are unchanged.

        Args:
            gold: The sentences' gold tags.
            predicted: Their predicted tags.

        Returns:
            This evaluation.

        Raises:
            InputError: If a tag is not a non-empty string, or the two sides differ in length.
        """
        return self._count_pairs(zip_sides(gold, predicted), RawTagParser(TAG_SETTINGS))

    def merge(self, other: PerInstanceEvaluation) -> PerInstanceEvaluation:
        """Add another evaluation's counts to this one.

        Args:
            other: The evaluation to add.

        Returns:
            This evaluation.

        Raises:
            InputError: If `other` is not a `PerInstanceEvaluation`.
        """
        if not isinstance(other, PerInstanceEvaluation):
            raise InputError(f"other must be a PerInstanceEvaluation, got {type(other).__name__}")
        self._confusion.update(Confusion(other._confusion))
        self._sentence_count += other._sentence_count
        return self

    def accuracy(self) -> float:
        """Return the fraction of tokens whose gold and predicted tags are equal, or NaN if there is no token."""
        micro = sum_counts(_count_by_tag(self._confusion).values())
        return divide(micro.correct, micro.gold, undefined=math.nan)

    def scores(self) -> Scores:
        """Compute the scores, with a label for each tag of either side.

        Returns:
            The counts of tokens. Those of each gold tag equal its row in the report, and the averages are those of
            `conll-eval classify`.

        Raises:
            InputError: If no token has been counted.
        """
        return build_token_scores(self._confusion, self._sentence_count)

    def _count_pairs(self, pairs: Iterable[tuple[Any, Any]], parser: TagParser) -> PerInstanceEvaluation:
        confusion, sentence_count = Confusion(), 0
        for index, (gold, predicted) in enumerate(pairs):
            gold, predicted = convert_to_list(gold, GOLD, index), convert_to_list(predicted, PREDICTED, index)
            check_lengths(gold, predicted, index)
            for side, tags in ((GOLD, gold), (PREDICTED, predicted)):
                parser.resolve_sentence(tags, partial(format_memory_location, side, index), side)
            confusion.update(zip(gold, predicted, strict=True))
            sentence_count += 1
        self._confusion.update(confusion)
        self._sentence_count += sentence_count
        return self

    def _format_report(self, with_confusion_matrix: bool) -> str:
        table = java.format_classification_report(_count_by_tag(self._confusion))
        return f"{java.format_confusion_matrix(self._confusion)}\n{table}" if with_confusion_matrix else table


def build_token_scores(confusion: Confusion, sentence_count: int, notes: Sequence[str] = ()) -> Scores:
    """Return the scores of tokens, from the count of each pair of a gold and a predicted tag."""
    if not confusion:
        raise InputError("there are no gold and no predicted tags to score", "Provide at least one sentence")
    rows = _count_by_tag(confusion)
    micro = sum_counts(rows.values())
    return Scores(rows, micro, micro.gold, sentence_count, round(micro.missed), TAG_SETTINGS, tuple(notes))


def _count_by_tag(confusion: Confusion) -> Mapping[str, Counts]:
    gold_totals, predicted_totals = confusion.compute_totals()
    return {
        str(tag): Counts.from_totals(confusion[tag, tag], gold_totals[tag], predicted_totals[tag])
        for tag in sorted({*gold_totals, *predicted_totals})
    }
