"""Diagnosis of scorer disagreement: the scores of one input under all four rules, and the lines where they differ."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Unpack

from attrs import evolve, field, frozen

from conll_eval.analysis.rule_differences import Difference, find_differences, may_differ
from conll_eval.core.documents import format_location
from conll_eval.core.settings import RULES, TEXT_MATCHES, UNIT_MATCHES
from conll_eval.errors import InputError, format_count
from conll_eval.options import DatasetOptions
from conll_eval.pipeline.dataset import Dataset, open_dataset, retry_with_findings
from conll_eval.pipeline.inputs import Data, Files, InputPair, make_options_rereadable, make_rereadable, resolve_inputs
from conll_eval.reports.elements import Cell, Lines, Percent, ReportElement, Table
from conll_eval.reports.result import Result
from conll_eval.scores import Scores

_REFERENCE_TOOLS = {
    "lenient": "conll-eval, seqeval",
    "strict": 'seqeval mode="strict"',
    "java": "CoNLLEvaluation.java",
    "perl": "conlleval.pl",
    "exact": "CoNLL-2003",
    "text": "GoLLIE",
    "distinct": "InstructUIE",
    "normalized": "UniversalNER",
    "coverage": "redaction, by character",
    "tokens": "tagging, by token",
}
_MATCH_DESCRIPTIONS = (
    "text compares labels and words, and a name that is given twice needs two gold entities.",
    "distinct counts each name once in a document.",
    'normalized also disregards letter case, ASCII punctuation, and "a", "an" and "the".',
)


def explain(
    path: Files | None = None,
    gold_path: Files | None = None,
    *,
    gold: Data = None,
    predicted: Data = None,
    **options: Unpack[DatasetOptions],
) -> Explanation:
    """Score tags under each of the four rules, and find where the others differ from the lenient ones.

    Mentions, inline markup and spans are instead scored under each text-based match criterion.

    Args:
        path: A file with both sides or with the predictions, or a list of shards.
        gold_path: The file with the gold annotations. Omit it if `path` contains both sides.
        gold: An alternative to `gold_path`: the gold in any format that `score`, `score_spans` or `score_file` accepts.
        predicted: An alternative to `path`: the predictions in any of those formats.
        **options: scheme, match, labels, rename, outside, ignore, suffix, zero_division and id2label, as in
            `score`; encoding, delimiter, gold_column, predicted_column, token_column, token_check, input_format,
            gold_format, allow_missing, id_column, gold_offsets, predicted_offsets, span_keys and min_confidence, as
            in `score_file`; texts, tokens and offsets, as in `score_spans`. The
            option rules has no effect here.

    Returns:
        The four scores, and the differences.

    Raises:
        InputError: If the input cannot be scored under lenient rules, or is spans with no text.
    """
    data, keywords = make_rereadable(resolve_inputs(path, gold_path, gold, predicted)), make_options_rereadable(options)
    return retry_with_findings(partial(_explain, data, keywords))


def _explain(data: InputPair, options: DatasetOptions, findings: Any) -> Explanation:
    def open_with_overrides(**overrides: str) -> Dataset:
        return open_dataset(data, {**options, **overrides}, findings)

    dataset = open_with_overrides(rules="lenient")
    if not _has_comparable_tags(dataset):
        has_offsets = not any(source.first.has_mentions for source in dataset.inputs)
        matches = ["exact", *TEXT_MATCHES] if has_offsets else [*TEXT_MATCHES]
        if dataset.settings.match in UNIT_MATCHES:
            matches.append(dataset.settings.match)
        match_scores = {match: open_with_overrides(match=match).compute_scores() for match in matches}
        return Explanation({}, [], match_scores[matches[0]].notes, matches=match_scores)
    lenient = _read_as_tags(dataset)
    scores = lenient.compute_scores()
    results: dict[str, Scores | str] = {"lenient": scores}
    other_datasets: dict[str, Dataset] = {}
    # The tags on which Java's rules agree with the lenient ones are well-formed IOB2, so the strict rules agree too.
    equivalent_rules = RULES if "java" in scores.equivalent_rules else scores.equivalent_rules
    can_skip = not lenient.counts.has_nonstandard_tag and scores.settings.scheme in (None, "IOB2")
    for rules in RULES[1:]:
        if can_skip and rules in equivalent_rules:
            results[rules] = evolve(scores, settings=scores.settings._replace(rules=rules), equivalent_rules=())
            continue
        try:
            other_dataset = _read_as_tags(open_with_overrides(rules=rules))
            results[rules] = other_dataset.compute_scores()
            other_datasets[rules] = other_dataset
        except InputError as error:
            results[rules] = f"{error.headline}."
    differences = (
        find_differences(_read_as_tags(open_with_overrides(rules="lenient", match="exact")), other_datasets)
        if may_differ(lenient, other_datasets)
        else []
    )
    return Explanation(results, differences, [*lenient.irregularities.format_notes(), *lenient.get_notes()])


def _has_comparable_tags(dataset: Dataset) -> bool:
    """Return True if both sides are tags that pair sentence by sentence, as two directories with equal ids do."""
    id_lists = [list((source.member_ids or {}).values()) for source in dataset.inputs]
    are_tags = not any(source.first.has_spans for source in dataset.inputs)
    return are_tags and all(ids == id_lists[0] for ids in id_lists) and dataset.settings.match not in TEXT_MATCHES


def _read_as_tags(dataset: Dataset) -> Dataset:
    return Dataset(dataset.inputs, dataset.parser, dataset.options)


@frozen(repr=False)
class Explanation(Result):
    """The result of `explain`.

    Attributes:
        rules: The `Scores` under each of the rules, or the error message if they cannot be applied.
        differences: Each has a `file`, `line`, `side`, `rules` and `reason`.
        notes: Warnings about the input.
        limit: The maximum number of differences shown per rule set, or 0 for no limit. It does not apply to JSON.
        matches: For input other than tags, the `Scores` under each match criterion. `rules` is then empty.
    """

    rules: Mapping[str, Scores | str]
    differences: Sequence[Difference]
    notes: Sequence[str] = ()
    limit: int = 10
    matches: Mapping[str, Scores] = field(factory=dict)

    def to_dict(self) -> dict[str, Any]:
        """Return the scores or the error under each of the rules, and all the differences."""
        return {
            "rules": {
                name: {"error": result} if isinstance(result, str) else result.to_dict()
                for name, result in self.rules.items()
            },
            "differences": [difference._asdict() for difference in self.differences],
            **({"matches": {name: scores.to_dict() for name, scores in self.matches.items()}} if self.matches else {}),
        }

    def build_elements(self) -> list[ReportElement]:
        """Return the table of the four scores, followed by the error or the differences of each rule set."""
        kind = "match" if self.matches else "rules"
        rows = [_build_row(name, result) for name, result in (self.matches or self.rules).items()]
        header = [kind, "as in", "precision", "recall", "f1", "gold", "predicted", "correct"]
        table = Table(header, rows, text_column_count=2)
        if self.matches:
            return [table, Lines(_MATCH_DESCRIPTIONS)]
        descriptions = [
            Lines([f"{name} cannot apply: {result}"]) for name, result in self.rules.items() if isinstance(result, str)
        ]
        descriptions += filter(None, map(self._format_differences, RULES))
        return [table, *(descriptions or [Lines(["All four rules find the same entities."])])]

    def _format_differences(self, rules: str) -> Lines | None:
        differences = [difference for difference in self.differences if difference.rules == rules]
        if not differences:
            return None
        displayed = differences[: self.limit or None]
        lines = [f"{rules} differs from lenient in {format_count(len(differences), 'place')}:"]
        for difference in displayed:
            location = format_location(difference.file, difference.line, difference.side)
            lines.append(f"  {location}: {difference.side}: {difference.reason}")
        if len(displayed) < len(differences):
            lines.append(f"  ... and {len(differences) - len(displayed):,} more")
        return Lines(lines)


def _build_row(rules: str, result: Scores | str) -> list[Cell]:
    if isinstance(result, str):
        return [rules, _REFERENCE_TOOLS[rules], *[None] * 6]
    ratios = [Percent(result.precision), Percent(result.recall), Percent(result.f1)]
    return [rules, _REFERENCE_TOOLS[rules], *ratios, result.micro.gold, result.micro.predicted, result.micro.correct]
