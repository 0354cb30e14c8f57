"""Baselines: the counts of an earlier run, from conll-eval JSON or from another scorer's report."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, Protocol, runtime_checkable

from conll_eval.compat.per_instance import TAG_MATCH
from conll_eval.core.counts import Counts, LabelCounts
from conll_eval.core.settings import RULES, Rules, get_comparable_settings
from conll_eval.errors import CallError, InputError, quote_value
from conll_eval.io.streams import File, get_file_name, is_file, read_bytes
from conll_eval.regression.logs import CONLLEVAL, JAVA, PER_INSTANCE, SCORERS, PercentageRow, find_reports, read_report
from conll_eval.reports.conlleval import format_percentages
from conll_eval.scores import Scores

_ROUNDING_TOLERANCE = 0.006  # slightly above the maximum rounding error of a printed percentage

# Stanford NER decodes tags as the lenient rules do. OpenNLP counts spans, which those rules recover from its tags.
_SCORER_RULES: dict[str, Rules] = {CONLLEVAL: "perl", JAVA: "java"}
_POSSIBLE_RULES: dict[str, tuple[Rules, ...]] = {CONLLEVAL: ("lenient", "perl"), PER_INSTANCE: ("lenient",)}


@runtime_checkable
class HasScores(Protocol):
    """An evaluation or a `Scorer`."""

    def scores(self) -> Scores:
        """Return the scores so far."""


type Baseline = File | Scores | HasScores | Mapping[str, Any]


def get_precomputed_scores(value: object) -> Scores | None:
    """Return `value` if it is `Scores`, its scores if it is an evaluation, and otherwise None."""
    if isinstance(value, HasScores) and callable(value.scores):
        return value.scores()
    return value if isinstance(value, Scores) else None


def read_baseline(baseline: Baseline) -> JsonBaseline | LogBaseline:
    """Read `baseline`. Raise `InputError` if it has no supported format."""
    if scores := get_precomputed_scores(baseline):
        return JsonBaseline("baseline", scores.to_dict())
    if isinstance(baseline, Mapping):
        return JsonBaseline("baseline", baseline)
    if isinstance(baseline, (Scores, HasScores)) or not is_file(baseline):
        raise CallError(f"baseline must be a file, scores or an evaluation, got {type(baseline).__name__}")
    name, text = get_file_name(baseline), _read_text(baseline)
    try:
        return JsonBaseline(name, text)
    except InputError:
        if not find_reports(text, ()):
            raise
    return LogBaseline(name, text)


def _read_text(file: File) -> str:
    """Return the file's text in any encoding that JSON allows. PowerShell's > writes UTF-16."""
    data = read_bytes(file)
    encoding = json.detect_encoding(data)
    text = data.decode(encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _build_settings_error(difference: str, name: str) -> InputError:
    return InputError(
        f"this baseline has other settings: {difference}", "Score both runs with the same settings", location=name
    )


def find_gold_differences(baseline: JsonBaseline | LogBaseline, current: Scores) -> Iterator[str]:
    """Yield each difference in gold or token counts, which indicates that `baseline` is from another test set."""
    old, unit = baseline.resolve_counts(current), "entities" if baseline.token_tags is None else "tokens"
    if old.micro.gold != current.micro.gold:
        yield f"it has {old.micro.gold:,} gold {unit}, not {current.micro.gold:,}"
    for label in sorted({*old.labels, *current.labels}):
        old_gold, current_gold = (run.labels.get(label, Counts()).gold for run in (old, current))
        if old_gold != current_gold:
            yield f"it has {old_gold:,} gold {unit} labeled {quote_value(label)}, not {current_gold:,}"
    if baseline.tokens and current.tokens and baseline.tokens != current.tokens:  # span input has no token count
        yield f"it has {baseline.tokens:,} tokens, not {current.tokens:,}"


class JsonBaseline:
    """The JSON of `score` or a run stored by `track`. It records its rules, so `possible_rules` is empty."""

    possible_rules: tuple[Rules, ...] = ()

    def __init__(self, name: str, stored: str | Mapping[str, Any]) -> None:
        self.name = name
        try:
            data = json.loads(stored) if isinstance(stored, str) else stored
            self.is_stored_run = "scores" in data
            data = data.get("scores", data)
            labels = {label: _parse_counts(row) for label, row in data["labels"].items()}
            self._label_counts = LabelCounts(labels, _parse_counts(data["micro"]))
            self.tokens = int(data["tokens"])
            self._settings = get_comparable_settings(data["settings"])
        except ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError:
            message = "this baseline is neither conll-eval JSON nor a supported report"
            hint = f"Use the JSON of conll-eval score, or a log of {', '.join(SCORERS[:-1])} or {SCORERS[-1]}"
            raise InputError(message, hint, location=name) from None
        self.token_tags = list(labels) if self._settings.get("match") == TAG_MATCH else None

    def check_settings(self, current: Scores) -> None:
        """Raise `InputError` if the settings differ from those of `current`."""
        for key, value in get_comparable_settings(current.settings.to_dict()).items():
            if self._settings.get(key, value) != value:
                difference = f"{key} was {quote_value(self._settings[key])} and is now {quote_value(value)}"
                raise _build_settings_error(difference, self.name)

    def resolve_counts(self, current: Scores) -> LabelCounts:
        """Return the stored counts."""
        return self._label_counts


def _parse_counts(row: Mapping[str, Any]) -> Counts:
    values = row["correct"], row["incorrect"], row["missed"]
    if not all(type(value) in (int, float) and 0 <= value < 1e15 for value in values):
        raise ValueError(values)
    return Counts(*values)


class LogBaseline:
    """Another scorer's report, which was counted under one of `possible_rules`.

    In either baseline, `token_tags` has the tags if it counts tokens, and is None if it counts entities.
    """

    tokens = 0  # not compared, because scorers disagree on whether -DOCSTART- is a token

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        report = find_reports(text, ())[0]
        self.scorer = report.scorer
        self.scorer_rules: Rules = _SCORER_RULES.get(report.scorer, "lenient")
        self.possible_rules = _POSSIBLE_RULES.get(report.scorer, ("java", *RULES))
        self.token_tags = list(report.rows) if report.scorer == PER_INSTANCE else None
        self._text = text

    def check_settings(self, current: Scores) -> None:
        """Raise `InputError` if the scorer cannot count under the settings of `current`."""
        settings, is_by_token = current.settings, self.token_tags is not None
        if settings.match != (TAG_MATCH if is_by_token else "exact") or settings.labels:
            unit = "each token's tag" if is_by_token else "exact matches of all labels"
            raise _build_settings_error(f"{self.scorer} counts {unit}", self.name)
        if settings.rules not in self.possible_rules:
            rules = " or ".join(self.possible_rules)
            raise _build_settings_error(f"{self.scorer} counts under {rules} rules", self.name)

    def resolve_counts(self, current: Scores) -> LabelCounts:
        """Return the report's counts. What it does not print is resolved with the counts of `current`."""
        rows, micro = read_report(self._text, current.labels, self.name)
        labels = {
            label: row if isinstance(row, Counts) else _infer_counts(row, current.labels.get(label, Counts()))
            for label, row in rows.items()
        }
        if self.token_tags is None:
            return LabelCounts(labels, micro)
        # The table omits the tags that are not in the gold. Each missed token is also an incorrect prediction.
        unlisted = {tag: row for tag, row in current.labels.items() if not row.gold}
        return LabelCounts(unlisted | labels, Counts(micro.correct, micro.missed, micro.missed))


def _infer_counts(row: PercentageRow, current: Counts) -> Counts:
    """Return counts that round to `row`: with the gold count of `current` if possible, otherwise the nearest."""
    precision, recall = row.parse_percentages()

    def get_correct_range(percentage: float, denominator: int) -> range:
        lower = int((percentage - _ROUNDING_TOLERANCE) * denominator / 100)
        upper = int((percentage + _ROUNDING_TOLERANCE) * denominator / 100) + 1
        return range(max(lower, 0), min(upper, row.predicted, current.gold) + 1)

    def matches_row(counts: Counts) -> bool:
        printed = format_percentages(counts.totals)
        return (float(printed.precision), float(printed.recall)) == (precision, recall)

    correct_range = min(get_correct_range(precision, row.predicted), get_correct_range(recall, current.gold), key=len)
    candidates = filter(
        matches_row, (Counts.from_totals(correct, current.gold, row.predicted) for correct in correct_range)
    )
    if nearest := min(candidates, key=lambda counts: abs(counts.correct - current.correct), default=None):
        return nearest  # there are multiple candidates only above 10,000 entities
    correct = round(precision * row.predicted / 100)
    gold = round(100 * correct / recall) if recall else current.gold
    return Counts.from_totals(correct, gold + (gold == current.gold), row.predicted)
