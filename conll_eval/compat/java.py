"""The port of David B. Bracewell's `com.gengoai.hermes.ml.CoNLLEvaluation`."""

import math
import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from conll_eval.compat.java_loops import count_java_drift
from conll_eval.compat.prediction import predict_dataset
from conll_eval.compat.protocols import Datum, Predictor
from conll_eval.compat.reporting import ReportingEvaluation, require_name
from conll_eval.core.counts import Average, Counts, LabelCounts
from conll_eval.core.matching import MatchCounts
from conll_eval.core.ratios import divide
from conll_eval.core.settings import Rules, Scheme
from conll_eval.core.tag_parser import TagParser
from conll_eval.core.tags import SIDES, Tag
from conll_eval.errors import InputError, format_values, quote_value, restrict_hints
from conll_eval.io.output import StrPath
from conll_eval.options import ReadingOptions
from conll_eval.pipeline.dataset import Dataset
from conll_eval.pipeline.inputs import Input
from conll_eval.readers.sentence_lists import zip_sides
from conll_eval.readers.tag_lists import TagListReader
from conll_eval.reports import java
from conll_eval.scores import Scores
from conll_eval.scoring import Scorer


class CoNLLEvaluation(ReportingEvaluation):
    """Scores a sequence labeler as in the CoNLL-2003 shared task: an entity must match exactly.

    Each Java method is available under its Java name and its Python name. As in Java, a precision or recall with
    a zero denominator is 1. docs/migration.md lists the differences.

    Args:
        output_name: The key under which each datum has its tags.
        rules: "lenient", "strict", "perl", or "java" for the Java class's exact results. If None, the rules are
            lenient, and one warning is issued if the Java class would give different counts.
        scheme: The scheme that strict rules validate against, or "IO" to allow unprefixed labels.
        outputName: The Java alias of `output_name`.

    Raises:
        InputError: If `output_name` is blank, or `rules` or `scheme` is unknown.
    """

    def __init__(
        self, output_name: str = "", *, rules: Rules | None = None, scheme: Scheme | None = None, outputName: str = ""
    ) -> None:
        super().__init__(output_name or outputName)
        self._scorer = Scorer(rules="lenient" if rules is None else rules, scheme=scheme)
        self._is_empty_perfect = rules == "java"
        self._cached_counts: LabelCounts | None = None
        self._has_explicit_rules = rules is not None
        self._may_warn = not self._has_explicit_rules
        self._drift: MatchCounts = Counter()

    def evaluate(self, model: Predictor, dataset: Iterable[Datum] | StrPath) -> CoNLLEvaluation:
        """Run a model on each datum, and add to the counts. If the call fails, the counts are unchanged.

        Args:
            model: An object with `transform(datum)`, or a function. It receives a copy of the datum, and returns
                the tags or a mapping that contains them under `output_name`.
            dataset: Mappings with the gold tags under `output_name`, as a list or in Java's serialization format;
                or the path of a dataset saved by the Java library.

        Returns:
            This evaluation.

        Raises:
            InputError: If a datum has no tags, a tag is invalid, the two sides differ in length, or the model
                returns the gold under `output_name` and its predictions under another key.
            TypeError: If `model` is not callable and has no `transform` method.
        """
        self._count_pairs(lambda parser: predict_dataset(model, dataset, self.output_name, parser))
        return self

    def add(self, gold: Iterable[Iterable[str]], predicted: Iterable[Iterable[str]]) -> CoNLLEvaluation:
        """Count sentences with precomputed predictions. If the call fails, the counts are unchanged.

        Args:
            gold: The sentences' gold tags.
            predicted: Their predicted tags.

        Returns:
            This evaluation.

        Raises:
            InputError: If a tag is invalid, or the two sides differ in length.
        """
        self._count_pairs(lambda parser: zip_sides(gold, predicted))
        return self

    def merge(self, other: CoNLLEvaluation) -> CoNLLEvaluation:
        """Add another evaluation's counts to this one.

        Args:
            other: An evaluation with the same rules and scheme.

        Returns:
            This evaluation.

        Raises:
            InputError: If `other` is not a `CoNLLEvaluation`, or has different settings.
        """
        if not isinstance(other, CoNLLEvaluation):
            raise InputError(f"other must be a CoNLLEvaluation, got {quote_value(other)}")
        with restrict_hints("rules", "scheme"):
            self._scorer.merge(other._scorer)
        self._cached_counts = None
        self._drift.update(Counter(other._drift))
        if not other._has_explicit_rules and not other._may_warn:  # it has warned, or Java would have failed
            self._may_warn = False
        self._warn_about_drift(stacklevel=3)
        return self

    def precision(self, label: str) -> float:
        """Return a label's precision. A blank label raises `InputError`, and an unseen one gives NaN and a warning."""
        require_name("label", label)
        return self._compute_ratios(label).precision

    def recall(self, label: str) -> float:
        """Return a label's recall. An unseen label gives NaN and a warning, and so does a blank one, as in Java."""
        return self._compute_ratios(label or "").recall

    def f1(self, label: str) -> float:
        """Return a label's F1. A blank label raises `InputError`, and an unseen one gives NaN and a warning."""
        require_name("label", label)
        return self._compute_ratios(label).f1

    def micro_precision(self) -> float:
        """Return the precision over all entities."""
        return self._compute_ratios(None).precision

    def micro_recall(self) -> float:
        """Return the recall over all entities."""
        return self._compute_ratios(None).recall

    def micro_f1(self) -> float:
        """Return the F1 over all entities."""
        return self._compute_ratios(None).f1

    def macro_precision(self) -> float:
        """Return the mean of the labels' precisions."""
        return self._compute_macro().precision

    def macro_recall(self) -> float:
        """Return the mean of the labels' recalls."""
        return self._compute_macro().recall

    def macro_f1(self) -> float:
        """Return the mean of the labels' F1."""
        return self._compute_macro().f1

    microPrecision = micro_precision
    microRecall = micro_recall
    microF1 = micro_f1
    macroPrecision = macro_precision
    macroRecall = macro_recall
    macroF1 = macro_f1

    def accuracy(self) -> float:
        """Return the accuracy over entities, not tokens: correct / (correct + incorrect + missed)."""
        micro = self._compute_counts().micro
        return divide(micro.correct, micro.gold + micro.incorrect, undefined=math.nan)

    def scores(self) -> Scores:
        """Compute the scores of all the evaluated sentences.

        Returns:
            The counts of the report, as `score` returns them. So a ratio of 0/0 is 0 there, and not Java's 1.

        Raises:
            InputError: If no token has been counted.
        """
        return self._scorer.scores()

    def _format_report(self, with_confusion_matrix: bool) -> str:
        return java.format_report(self._compute_counts().labels, self._is_empty_perfect)

    def _count_pairs(self, read_pairs: Callable[[TagParser], Iterable[Any]]) -> None:
        """Count the sentence pairs from `read_pairs` atomically: an error leaves the counts unchanged."""
        parser = self._scorer.build_parser(_JavaSpellingParser if self._may_warn else TagParser)
        with restrict_hints("rules", "scheme"):
            dataset = Dataset([Input(TagListReader(read_pairs(parser), SIDES, parser))], parser, ReadingOptions())
            drift = count_java_drift(dataset.read_examples()) if self._may_warn else None
            self._scorer.counts.merge(dataset.count())
        self._cached_counts = None
        if drift is not None:
            self._drift.update(drift)
            # The Java class throws an exception at a tag of one character, and so has no counts to compare with.
            self._may_warn = all(text == "O" or len(str(text)) > 1 for text in parser.resolved_tags)
            self._warn_about_drift(stacklevel=4)

    def _warn_about_drift(self, stacklevel: int) -> None:
        labels = sorted({label for (label, _), difference in self._drift.items() if difference})
        if self._may_warn and labels:
            self._may_warn = False
            message = (
                f"The Java class would give different counts for {format_values(labels)}, because it decodes tags "
                'differently unless they are well-formed IOB2. Pass rules="java" for its results, or '
                'rules="lenient" to keep these and suppress this warning.'
            )
            warnings.warn(message, stacklevel=stacklevel)

    def _compute_counts(self) -> LabelCounts:
        if self._cached_counts is None:
            self._cached_counts = self._scorer.counts.compute_counts()
        return self._cached_counts

    def _compute_macro(self) -> Average:
        return java.compute_macro_average(self._compute_counts().labels.values())

    def _compute_ratios(self, label: str | None) -> Average:
        """Return a label's ratios or, for None, those of all entities. Warn if they are undefined."""
        labels, micro = self._compute_counts()
        values = java.compute_ratios(micro if label is None else labels.get(label, Counts()), self._is_empty_perfect)
        if math.isnan(values.f1):
            description = "no entity" if label is None else f"no entity with the label {quote_value(label)}"
            message = f"The score is NaN, as {description} was seen. Labels seen: {format_values(list(labels), 50)}."
            warnings.warn(message, stacklevel=3)
        return values


class _JavaSpellingParser(TagParser):
    """Parses I_PER and i-PER as M-PER. The lenient rules treat M as I, and Java opens an entity at all three."""

    def parse(self, text: str) -> Tag | None:
        tag = super().parse(text)
        is_misspelled = tag is not None and tag.prefix == "I" and text[:2] in ("I_", "i_", "i-")
        return tag.assign("M", tag.label, tag.written_label) if tag and is_misspelled else tag
