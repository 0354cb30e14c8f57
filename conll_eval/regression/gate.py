"""The regression gate: thresholds on a score, and on its change from a baseline."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Unpack

from attrs import evolve, frozen

from conll_eval.core.counts import Counts, LabelCounts
from conll_eval.core.settings import Rules
from conll_eval.errors import InputError
from conll_eval.io.output import StrPath, compress_chunks, write_file
from conll_eval.options import DatasetOptions
from conll_eval.pipeline.dataset import read_dataset
from conll_eval.pipeline.inputs import (
    Data,
    Files,
    InputPair,
    make_options_rereadable,
    make_rereadable,
    resolve_inputs,
)
from conll_eval.regression.baseline import (
    Baseline,
    HasScores,
    JsonBaseline,
    LogBaseline,
    find_gold_differences,
    get_precomputed_scores,
    read_baseline,
)
from conll_eval.regression.conditions import Condition, Limits, describe_count_changes, format_counts
from conll_eval.regression.token_scores import compute_token_scores
from conll_eval.reports.elements import Cell, Lines, Percent, Points, ReportElement, Table
from conll_eval.reports.junit import JUnitCase, JUnitResult
from conll_eval.scores import Scores

_EXPLAIN_HINT = "conll-eval explain gives the lines on which the rules differ."


class _Change(NamedTuple):
    """The counts of a label in the baseline, if there is one, and in the current run."""

    old: Counts | None
    current: Counts

    def to_dict(self) -> dict[str, Any]:
        if self.old is None:
            return {"baseline": None, "now": self.current.to_dict(), "difference": None}
        return {
            "baseline": self.old.to_dict(),
            "now": self.current.to_dict(),
            "difference": self.current.f1 - self.old.f1,
        }

    def to_cells(self) -> list[Cell]:
        if self.old is None:
            return [Percent(self.current.f1)]
        return [Percent(self.old.f1), Percent(self.current.f1), Points(self.current.f1 - self.old.f1)]


@frozen(repr=False)
class Gate(JUnitResult):
    """The result of `gate`. It is true if the gate passes, so `assert gate(...)` works.

    Attributes:
        scores: The current scores.
        baseline: The earlier counts, as `labels` and `micro`, or None.
        conditions: Each condition's `name`, and its `failure` message or None.
        agrees_under: Other rules under which every count would equal the baseline's, if the gate fails, or None.
        updated: Whether the baseline file was rewritten.
    """

    command = "gate"

    scores: Scores
    baseline: LabelCounts | None
    conditions: Sequence[Condition]
    agrees_under: Rules | None = None
    updated: bool = False

    @property
    def failures(self) -> list[str]:
        """A message for each failed condition."""
        return [condition.failure for condition in self.conditions if condition.failure]

    @property
    def passed(self) -> bool:
        """Whether all conditions pass."""
        return not self.failures

    def __bool__(self) -> bool:
        return self.passed

    @property
    def notes(self) -> Sequence[str]:
        """Warnings about the input."""
        return self.scores.notes

    def to_dict(self) -> dict[str, Any]:
        """Return the verdict, and the baseline and current counts of each label."""
        return {
            "passed": self.passed,
            "failures": self.failures,
            "agrees_under": self.agrees_under,
            **({"updated": True} if self.updated else {}),
            "micro": self._get_micro_change().to_dict(),
            "labels": {label: change.to_dict() for label, change in self._get_label_changes().items()},
            "settings": self.scores.settings.to_dict(),
        }

    def build_elements(self) -> list[ReportElement]:
        """Return the table of changes, and the verdict."""
        header = ["label", "baseline", "f1", "change"] if self.baseline else ["label", "f1"]
        rows: list[list[Cell]] = [[label, *change.to_cells()] for label, change in self._get_label_changes().items()]
        table = Table(header, rows, totals=[["micro", *self._get_micro_change().to_cells()]])
        return [table, Lines(self.describe_verdict())]

    def describe_verdict(self) -> list[str]:
        """Return the lines that say whether the gate holds and, if it fails, why."""
        verdict = "The gate holds." if self.passed else "The gate fails:"
        lines = [verdict, *(f"  {failure}" for failure in self.failures)]
        if self.agrees_under:
            lines += [f"Every count would agree under --rules {self.agrees_under}.", _EXPLAIN_HINT]
        return [*lines, "The baseline was updated."] if self.updated else lines

    def build_junit_cases(self) -> list[JUnitCase]:
        """Return a test for each condition."""
        return [
            JUnitCase(name, "failure", failure) if failure else JUnitCase(name, "system-out")
            for name, failure in self.conditions
        ]

    def _get_micro_change(self) -> _Change:
        return _Change(self.baseline.micro if self.baseline else None, self.scores.micro)

    def _get_label_changes(self) -> dict[str, _Change]:
        current = self.scores.labels
        if self.baseline is None:
            return {label: _Change(None, counts) for label, counts in current.items()}
        old_counts = self.baseline.labels
        return {
            label: _Change(old_counts.get(label, Counts()), current.get(label, Counts()))
            for label in sorted({*current, *old_counts})
        }


def gate(
    path: Files | Scores | HasScores | None = None,
    gold_path: Files | None = None,
    *,
    gold: Data = None,
    predicted: Data = None,
    baseline: Baseline | None = None,
    max_drop: float | None = None,
    max_label_drop: float | None = None,
    min_f1: float | None = None,
    min_precision: float | None = None,
    min_recall: float | None = None,
    unchanged: bool = False,
    update_baseline: bool = False,
    **options: Unpack[DatasetOptions],
) -> Gate:
    """Check that a score reaches a minimum, has not dropped too far, or has not changed.

    Args:
        path: A file with both sides or with the predictions, a list of shards, `Scores` or an evaluation.
        gold_path: The file with the gold annotations, if `path` has only predictions.
        gold: Instead of `gold_path`, the gold in any form that `score`, `score_spans` or `score_file` accepts.
        predicted: Instead of `path`, the predictions in any such form.
        baseline: Earlier `Scores` or their dict; an evaluation or a `Scorer`; a file with their JSON or a stored run;
            or a log with the report of conlleval, CoNLLEvaluation, PerInstanceEvaluation, Stanford NER or OpenNLP.
            If it is from PerInstanceEvaluation, the input is also counted by token.
        max_drop: The maximum drop in micro F1 from the baseline, in percentage points.
        max_label_drop: The maximum drop in any label's F1, in percentage points.
        min_f1, min_precision, min_recall: The minimum of each micro score, in percent.
        unchanged: Whether each label's three counts must equal the baseline's.
        update_baseline: Whether to replace the JSON file `baseline` with the current scores, if the gate passes.
        **options: rules, scheme, match, labels, rename, outside, ignore, suffix, zero_division and id2label, as in
            `score`; encoding, delimiter, gold_column, predicted_column, token_column, token_check, input_format,
            gold_format, allow_missing, id_column, gold_offsets, predicted_offsets, span_keys and min_confidence, as
            in `score_file`; texts, tokens and offsets, as in `score_spans`.

    Returns:
        A `Gate`, which is true if all conditions pass.

    Raises:
        InputError: If the input cannot be scored, there is no condition, a minimum looks like a ratio, or the
            baseline has another test set or other settings. Also if a drop is measured from a log whose scorer
            would count this run differently, and `rules` is not given.
    """
    minimums = {"min_f1": min_f1, "min_precision": min_precision, "min_recall": min_recall}
    limits = Limits(max_drop, max_label_drop, unchanged, baseline is not None, **minimums)
    reference = None if baseline is None else read_baseline(baseline)
    update_path = _get_update_path(baseline, reference) if update_baseline else None
    if precomputed := get_precomputed_scores(path):
        current, inputs = precomputed, None
        has_input = any(value is not None for value in (gold_path, gold, predicted))
        if has_input or options not in ({}, {"rules": current.settings.rules}):
            raise InputError("precomputed scores take no further input or options", "Pass them to the scoring function")
    else:
        inputs = resolve_inputs(path, gold_path, gold, predicted)
        if isinstance(reference, LogBaseline):  # the input may be rescored under other rules
            inputs, options = make_rereadable(inputs), make_options_rereadable(options)
        if reference and reference.token_tags is not None:
            current, inputs = compute_token_scores(inputs, options, reference.token_tags), None
        else:
            current = _compute_scores(inputs, options)
    if reference is None:
        return Gate(current, None, list(limits.check_conditions(current, None)))
    result = _compare_with_baseline(current, reference, limits, inputs, options)
    if update_path is None or not result.passed:
        return result
    write_file(update_path, compress_chunks([current.to_json().encode()], update_path))
    return evolve(result, updated=True)


def _get_update_path(baseline: Baseline | None, reference: JsonBaseline | LogBaseline | None) -> StrPath:
    """Return the path of `baseline`. Raise `InputError` if rewriting it is impossible, or would destroy other data."""
    is_scores_json = isinstance(reference, JsonBaseline) and not reference.is_stored_run
    if is_scores_json and isinstance(baseline, (str, os.PathLike)) and baseline != "-" and os.path.isfile(baseline):
        return baseline
    message = "update_baseline requires a baseline file with the JSON of conll-eval score, not a log or a stored run"
    hint = "Write one with conll-eval score --format json"
    raise InputError(message, hint, location=reference.name if reference else "")


def _compare_with_baseline(
    current: Scores,
    baseline: JsonBaseline | LogBaseline,
    limits: Limits,
    inputs: InputPair | None,
    options: DatasetOptions,
) -> Gate:
    """Return the verdict. `inputs` is None if the run cannot be rescored under other rules."""
    old = baseline.resolve_counts(current)
    baseline.check_settings(current)
    has_default_rules = "rules" not in options and current.settings.rules == "lenient"
    if isinstance(baseline, LogBaseline) and limits.limits_drop and has_default_rules:
        _check_log_rules(baseline, current, inputs, options)
    gold_difference = None if limits.unchanged else next(find_gold_differences(baseline, current), None)
    result = Gate(current, old, list(limits.check_conditions(current, old)))
    rules = None
    if inputs and (gold_difference or not result.passed) and describe_count_changes(old, current):
        rules = _find_matching_rules(baseline, inputs, options)
    if gold_difference and rules:
        message = f"this baseline was counted under other rules: {gold_difference}"
        raise InputError(message, f"{_EXPLAIN_HINT} To use the baseline's rules", location=baseline.name, rules=rules)
    if gold_difference:
        message = f"this baseline is from another test set: {gold_difference}"
        raise InputError(message, "Score the old model on the current test set", location=baseline.name)
    return evolve(result, agrees_under=rules)


def _compute_scores(inputs: InputPair, options: DatasetOptions) -> Scores:
    return read_dataset(inputs, options, lambda dataset: dataset.compute_scores())


def _check_log_rules(log: LogBaseline, current: Scores, inputs: InputPair | None, options: DatasetOptions) -> None:
    """Raise `InputError` unless the scorer of `log` gives this run the counts in `current`.

    A drop between scores under different rules is meaningless. `inputs` is None for precomputed scores.
    """
    rules = log.scorer_rules
    if rules == "lenient" or rules in current.equivalent_rules:
        return
    if inputs is None:
        message = f"{log.scorer} may count this run differently, and precomputed scores cannot be rescored"
        hint = "Pass the input to gate instead of its scores or, to use the baseline's rules"
        raise InputError(message, hint, location=log.name, entry_point="the scoring function", rules=rules)
    try:
        rescored = _compute_scores(inputs, {**options, "rules": rules})
    except InputError as error:
        message = f"{log.scorer} counts under {rules} rules, which cannot score this run"
        hint = "Score the old model with conll-eval score --format json, and use that as the baseline"
        raise InputError(message, hint, location=log.name, details=[error.headline]) from None
    if not describe_count_changes(LabelCounts(rescored.labels, rescored.micro), current):
        return
    message = f"{log.scorer} counts this run differently under its {rules} rules"
    details = [f"{rules}: {format_counts(rescored.micro)}", f"lenient: {format_counts(current.micro)}", _EXPLAIN_HINT]
    if not any(find_gold_differences(log, rescored)):
        raise InputError(message, "To use the baseline's rules", location=log.name, details=details, rules=rules)
    if not any(find_gold_differences(log, current)):  # our ports write the same reports under lenient rules
        hint = "The gold counts of this baseline match only the lenient rules. To use them"
        raise InputError(message, hint, location=log.name, details=details, rules="lenient")
    # Neither matches the gold counts of `log`, which the caller reports.


def _find_matching_rules(
    baseline: JsonBaseline | LogBaseline, inputs: InputPair, options: DatasetOptions
) -> Rules | None:
    """Return rules under which every count would equal the baseline's, or None."""
    for rules in dict.fromkeys(baseline.possible_rules):
        if rules != options.get("rules", "lenient"):
            with suppress(InputError):  # some rules cannot apply to some tags
                scores = _compute_scores(inputs, {**options, "rules": rules})
                if not describe_count_changes(baseline.resolve_counts(scores), scores):
                    return rules
    return None
