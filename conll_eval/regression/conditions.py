"""The conditions of a gate: minimum scores, and limits on the change from a baseline."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple, SupportsFloat

from conll_eval.core.counts import Counts, LabelCounts
from conll_eval.errors import InputError, quote_value
from conll_eval.scores import Scores

_MEASURE_NAMES = {"min_f1": "F1", "min_precision": "precision", "min_recall": "recall"}


class Condition(NamedTuple):
    """One condition of a gate, such as `min_f1` or `max_label_drop PER`, with its message if it fails."""

    name: str
    failure: str | None


class Limits:
    """The arguments of `gate`, in percentage points. They are fractions, so that a drop equal to its limit passes."""

    def __init__(
        self,
        max_drop: float | None,
        max_label_drop: float | None,
        unchanged: bool,
        has_baseline: bool,
        **minimums: float | None,
    ) -> None:
        self._minimums = {name: _parse_minimum(name, value) for name, value in minimums.items() if value is not None}
        self._max_drop = None if max_drop is None else _parse_limit("max_drop", max_drop, -100)
        self._max_label_drop = None if max_label_drop is None else _parse_limit("max_label_drop", max_label_drop, -100)
        self.unchanged = unchanged
        self.limits_drop = max_drop is not None or max_label_drop is not None
        has_comparison = unchanged or self.limits_drop
        if has_comparison and not has_baseline:
            raise InputError("checking for a drop or a change requires a baseline", "To specify it", baseline="OLD")
        if not has_comparison and not self._minimums:
            example: dict[str, Any] = {"max_drop": "POINTS"} if has_baseline else {"min_f1": "PERCENT"}
            raise InputError("this gate has no condition", "To add one", **example)

    def check_conditions(self, current: Scores, old: LabelCounts | None) -> Iterator[Condition]:
        """Yield the outcome of each condition. `old` has the counts of the baseline."""
        if not current.micro.gold:
            yield Condition("defined", "the score is undefined, as the gold has no entities")
        for name, minimum in self._minimums.items() if current.micro.gold else ():
            value = _compute_percentage(current.micro, _MEASURE_NAMES[name])
            message = f"is {_format_distinct(value, minimum)}, under the {float(minimum):g} required"
            yield Condition(name, f"micro {_MEASURE_NAMES[name]} {message}" if value < minimum else None)
        if old is None:
            return
        if self.unchanged:
            changes = describe_count_changes(old, current)
            for label in sorted({*old.labels, *current.labels, *changes}):
                yield Condition(f"unchanged {label}".rstrip(), changes.get(label))
        if self._max_drop is not None:
            yield Condition("max_drop", _describe_drop("micro F1", old.micro, current.micro, self._max_drop))
        for label, counts in current.labels.items():
            if counts.gold and self._max_label_drop is not None:
                name, old_counts = f"the F1 of {quote_value(label)}", old.labels.get(label, Counts())
                failure = _describe_drop(name, old_counts, counts, self._max_label_drop)
                yield Condition(f"max_label_drop {label}", failure)


def describe_count_changes(old: LabelCounts, current: Scores) -> dict[str, str]:
    """Return a message for each label whose counts differ or, if only the totals differ, one under the key ""."""

    def describe_change(name: str, before: Counts, after: Counts) -> str:
        return f"the counts of {name} were {format_counts(before)}, and are now {format_counts(after)}"

    changes = {}
    for label in sorted({*old.labels, *current.labels}):
        before, after = old.labels.get(label, Counts()), current.labels.get(label, Counts())
        if before != after:
            changes[label] = describe_change(quote_value(label), before, after)
    if not changes and old.micro != current.micro:
        changes[""] = describe_change("all labels", old.micro, current.micro)
    return changes


def format_counts(counts: Counts) -> str:
    """Format `counts` as in "1 correct, 2 incorrect, 0 missed"."""
    return f"{counts.correct:,} correct, {counts.incorrect:,} incorrect, {counts.missed:,} missed"


def _parse_minimum(name: str, value: float) -> Fraction:
    minimum = _parse_limit(name, value, 0)
    if 0 < minimum <= 1:
        percentage = f"{float(100 * minimum):g}"
        option: dict[str, Any] = {name: float(percentage) if "." in percentage else int(percentage)}
        message = f"{name} is in percent, so nearly any score would pass {value:g}"
        raise InputError(message, f"For {percentage}%", **option)
    return minimum


def _parse_limit(name: str, value: Any, minimum: int) -> Fraction:
    if isinstance(value, bool) or not isinstance(value, SupportsFloat) or not minimum <= float(value) <= 100:
        raise InputError(f"{name} must be between {minimum} and 100, got {quote_value(value)}")
    return Fraction(str(value))


def _describe_drop(metric_name: str, old_counts: Counts, new_counts: Counts, limit: Fraction) -> str | None:
    drop = _compute_percentage(old_counts, "F1") - _compute_percentage(new_counts, "F1")
    if drop <= limit:
        return None
    return f"{metric_name} dropped by {_format_distinct(drop, limit)} points, over the {float(limit):g} allowed"


def _compute_percentage(counts: Counts, measure: str) -> Fraction:
    """Return `measure` without rounding. 0/0 is 0 whatever `zero_division` is, so that an empty output fails."""
    totals = {"precision": 2 * counts.predicted, "recall": 2 * counts.gold, "F1": counts.gold + counts.predicted}
    return Fraction(200 * counts.correct) / (totals[measure] or 1)


def _format_distinct(value: Fraction, limit: Fraction) -> str:
    """Format `value` with enough decimals to differ from `limit`."""
    texts = (f"{float(value):.{digits}f}" for digits in range(2, 12))
    return next((text for text in texts if Fraction(text) != limit), str(float(value)))
