"""The result of scoring. All metrics and reports are derived from its counts."""

import re
from collections.abc import Collection, Iterable, Mapping
from numbers import Real
from typing import Any, Literal

from attrs import evolve, field, frozen

from conll_eval.core.accumulator import CountAccumulator
from conll_eval.core.counts import Average, Counts, compute_average, compute_average_f_beta, to_json_number
from conll_eval.core.irregularities import EXCLUDED_SPANS, Irregularities
from conll_eval.core.matching import DOCUMENTS_WITH_MISSED
from conll_eval.core.settings import Settings
from conll_eval.errors import InputError, format_count, format_values, quote_value
from conll_eval.reports.elements import Percent, ReportElement, Table, build_caption, build_label_table
from conll_eval.reports.result import Format, Result

COMPATIBILITY_FORMATS = ("conlleval", "java")


def _check_beta(scores: object, attribute: object, beta: Any) -> None:
    if beta is not None and not (
        isinstance(beta, Real) and not isinstance(beta, bool) and 1e-100 < float(beta) < 1e100
    ):
        raise InputError(f"beta must be a positive number, got {quote_value(beta)}")


@frozen(repr=False)
class Scores(Result):
    """Counts for each label and overall, with ratios from 0 to 1.

    Attributes:
        labels: The `Counts` of each label, in sorted order.
        micro: The `Counts` of all labels together.
        tokens: The number of scored tokens, or 0 for spans.
        sentences: The number of scored sentences or, for spans, documents.
        wrong_tokens: The number of tokens whose gold and predicted tags differ, or None for spans and layers.
        settings: The options that affect the score.
        notes: Warnings about the input.
        irregular: The number of documents that were "rewritten", "unparsed", "missing", "cut_short" and "left_out".
            If any span is not scored, "spans_left_out" has their number. It is empty if all of these are 0.
        by: The grouping of `groups`, or None.
        groups: The `Counts` of each group. They sum to `micro`.
        equivalent_rules: Other rules that are guaranteed to give these counts. `gate` uses them to compare with a log.
        beta: If it is set, each row of a report also has `f_beta`.
        documents_with_missed: Under the match "coverage", the number of documents with an uncovered gold character.
    """

    labels: Mapping[str, Counts] = field(hash=False)
    micro: Counts
    tokens: int
    sentences: int
    wrong_tokens: int | None
    settings: Settings
    notes: tuple[str, ...] = field(default=(), eq=False)
    irregular: Mapping[str, int] = field(factory=dict, eq=False)
    by: str | None = None
    groups: Mapping[str, Counts] = field(factory=dict, hash=False)
    equivalent_rules: tuple[str, ...] = field(default=(), eq=False)
    beta: float | None = field(default=None, validator=_check_beta)
    documents_with_missed: int | None = None

    def with_irregularities(self, irregularities: Irregularities) -> Scores:
        """Return these scores with the counts of irregular documents, and a note on each kind."""
        return evolve(self, irregular=irregularities.counts, notes=(*irregularities.format_notes(), *self.notes))

    @property
    def precision(self) -> float:
        """The micro precision."""
        return self.micro.precision

    @property
    def recall(self) -> float:
        """The micro recall."""
        return self.micro.recall

    @property
    def f1(self) -> float:
        """The micro F1, which is the score that papers report."""
        return self.micro.f1

    @property
    def macro(self) -> Average:
        """The unweighted mean of each ratio over the labels."""
        return compute_average(self.labels.values(), weighted=False, undefined=self.settings.zero_division)

    @property
    def weighted(self) -> Average:
        """The mean of each ratio over the labels, weighted by their gold counts."""
        return compute_average(self.labels.values(), weighted=True, undefined=self.settings.zero_division)

    @property
    def token_accuracy(self) -> float | None:
        """The fraction of tokens whose gold and predicted tags are equal, or None for spans and layers."""
        return None if self.wrong_tokens is None else (self.tokens - self.wrong_tokens) / self.tokens

    @property
    def entity_accuracy(self) -> float:
        """The fraction of all entities, on either side, that are correct."""
        return self.micro.accuracy

    def to_dict(self) -> dict[str, Any]:
        """Return the scores as JSON-serializable data, with the keys of `conll-eval score --format json`."""
        result: dict[str, Any] = {
            "labels": {label: counts.to_dict() for label, counts in self.labels.items()},
            "micro": self.micro.to_dict(),
            "macro": self.macro.to_dict(),
            "weighted": self.weighted.to_dict(),
            **(
                {"by": self.by, "groups": {name: row.to_dict() for name, row in self.groups.items()}} if self.by else {}
            ),
            "tokens": self.tokens,
            "sentences": self.sentences,
            "token_accuracy": self.token_accuracy,
            "entity_accuracy": to_json_number(self.entity_accuracy),
            **({"irregular": dict(self.irregular)} if self.irregular else {}),
            **({} if self.documents_with_missed is None else {"documents_with_missed": self.documents_with_missed}),
            "settings": self.settings.to_dict(),
        }
        if self.beta is not None:
            result["beta"] = float(self.beta)
            for rows, counts in ((result["labels"], self.labels), (result.get("groups", {}), self.groups)):
                for name, row in rows.items():
                    row["f_beta"] = to_json_number(counts[name].compute_f_beta(self.beta))
            for name, value in self._compute_f_beta_averages(self.beta).items():
                result[name]["f_beta"] = to_json_number(value)
        return result

    def _compute_f_beta_averages(self, beta: float) -> dict[str, float]:
        rows, undefined = self.labels.values(), self.settings.zero_division
        return {
            "micro": self.micro.compute_f_beta(beta),
            "macro": compute_average_f_beta(rows, beta, False, undefined),
            "weighted": compute_average_f_beta(rows, beta, True, undefined),
        }

    def _add_f_beta(self, table: Table, counts: Mapping[str, Counts]) -> Table:
        """Return `table`, whose rows have `counts`, with a column for F-beta after F1 if `beta` is set."""
        if (beta := self.beta) is None:
            return table
        averages, index = self._compute_f_beta_averages(beta), table.header.index("f1", 1) + 1
        return table._replace(
            header=[*table.header[:index], "f_beta", *table.header[index:]],
            rows=[
                [*row[:index], Percent(counts[str(row[0])].compute_f_beta(beta)), *row[index:]] for row in table.rows
            ],
            totals=[[*row[:index], Percent(averages[str(row[0])]), *row[index:]] for row in table.totals],
        )

    def to_flat_dict(self, prefix: str = "") -> dict[str, float]:
        """Return the ratios as built-in floats, under keys that experiment trackers such as MLflow accept.

        Args:
            prefix: A prefix for each key, such as "test_".

        Returns:
            `precision`, `recall` and `f1`; each also as in `macro_f1`, `weighted_f1` and `f1_PER`; and, for tags,
            `token_accuracy`. A special character in a label is replaced by its hexadecimal code point, as in
            `f1_C_2b_` for "C+".
        """
        metrics = {} if self.token_accuracy is None else {"token_accuracy": self.token_accuracy}
        for measure in Average._fields:
            metrics[measure] = getattr(self.micro, measure)
            metrics[f"macro_{measure}"] = getattr(self.macro, measure)
            metrics[f"weighted_{measure}"] = getattr(self.weighted, measure)
            metrics |= {
                f"{measure}_{_escape_label(label)}": getattr(row, measure) for label, row in self.labels.items()
            }
        if self.beta is not None:
            averages = self._compute_f_beta_averages(self.beta)
            metrics |= {f"{name}_f_beta".removeprefix("micro_"): value for name, value in averages.items()}
        return {prefix + key: float(value) for key, value in metrics.items()}

    def build_elements(self) -> list[ReportElement]:
        """Return the table of labels, any table of groups, and the caption."""
        size = format_count(self.sentences, "document")
        if self.tokens:
            size = f"{format_count(self.tokens, 'token')} in {format_count(self.sentences, 'sentence')}"
        if irregular := [_describe_irregularity(kind, count) for kind, count in self.irregular.items() if count]:
            size += f" ({', '.join(irregular)})"
        table = build_label_table(self.labels, {"micro": self.micro, "macro": self.macro, "weighted": self.weighted})
        if self.documents_with_missed is not None:
            size += f", {self.documents_with_missed:,} with missed characters"
        caption = build_caption(size, self.settings.to_dict() | {"beta": self.beta and f"{self.beta:g}"})
        return [self._add_f_beta(table, self.labels), *([self.build_data_table()] if self.by else []), caption]

    def build_data_table(self) -> Table:
        """Return the table of groups if `by` is set, and otherwise the table of labels."""
        if not self.by:
            return Result.build_data_table(self)
        return self._add_f_beta(build_label_table(self.groups, {"micro": self.micro}, self.by), self.groups)

    def render(self, format: Format | Literal["conlleval", "java"] = "table") -> str:
        """Render the scores as text.

        Args:
            format: A format that every result supports, or "conlleval" or "java" for the report of that tool.

        Returns:
            The report.

        Raises:
            InputError: If `format` is unknown, or is "conlleval" or "java" and cannot represent these scores.
        """
        if format != "conlleval" and format != "java":
            return Result.render(self, format)
        from conll_eval.reports import conlleval, java

        if self.by or self.beta:
            raise InputError(f"the {format} report does not support groups or beta", "To print them", format="table")
        if self.settings.match != "exact":
            message = f"the {format} report requires exact matches, got match={self.settings.match!r}"
            raise InputError(message, "To print these scores", format="table")
        if format == "java":
            return java.format_report(self.labels, empty_is_perfect=self.settings.rules == "java")
        if self.wrong_tokens is None:
            message = "the conlleval report requires a token accuracy, which is undefined for spans and layers"
            raise InputError(message, "To print the other scores", format="table")
        return conlleval.format_report(
            {label: row.totals for label, row in self.labels.items()}, self.tokens, self.wrong_tokens
        )


def _describe_irregularity(kind: str, count: int) -> str:
    return (
        f"{format_count(count, 'span')} left out" if kind == EXCLUDED_SPANS else f"{count:,} {kind.replace('_', ' ')}"
    )


def _escape_label(label: str) -> str:
    return re.sub(r"[^\w -]", lambda match: f"_{ord(match[0]):x}_", label)


def build_tag_scores(counts: CountAccumulator, notes: Iterable[str] = (), has_layers: bool = False) -> Scores:
    """Return the scores of sentences with tags on both sides."""
    if not counts.token_count:
        raise InputError("there are no gold and no predicted tags to score", "Provide at least one sentence")
    scores = _build_scores(counts, counts.token_count, counts.sentence_count, notes)
    if has_layers:
        return scores
    return evolve(scores, wrong_tokens=counts.wrong_token_count, equivalent_rules=counts.find_equivalent_rules())


def build_span_scores(counts: CountAccumulator, document_count: int, notes: Iterable[str]) -> Scores:
    """Return the scores of documents that were aligned as spans."""
    if not document_count:
        raise InputError("there are no gold and no predicted documents to score", "Provide at least one document")
    return _build_scores(counts, 0, document_count, notes)


def _build_scores(counts: CountAccumulator, token_count: int, sentence_count: int, notes: Iterable[str]) -> Scores:
    require_labels(counts.settings.labels, counts.labels)
    require_labels([label for label, _ in counts.settings.min_confidence if label], counts.labels)
    labels, micro = counts.compute_counts()
    all_notes = [*notes, *counts.describe_repairs()]
    if unknown_labels := [label for label, row in labels.items() if not row.gold]:
        count = format_count(len(unknown_labels), "label")
        all_notes.append(f"{count} found only in the predictions: {format_values(unknown_labels)}")
    scores = Scores(labels, micro, token_count, sentence_count, None, counts.settings, tuple(all_notes))
    if counts.settings.match != "coverage":
        return scores
    return evolve(scores, documents_with_missed=counts.get_matches()[DOCUMENTS_WITH_MISSED])


def require_labels(selected_labels: Iterable[str], observed_labels: Collection[str]) -> None:
    """Raise `InputError` if one of `selected_labels` is not in `observed_labels`, since it is probably misspelled."""
    if unknown_labels := [label for label in selected_labels if label not in observed_labels]:
        message = f"no entity has the label {format_values(unknown_labels)}"
        raise InputError(message, f"Choose from {format_values(sorted(observed_labels))}")
