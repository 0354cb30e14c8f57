"""Error analysis: a system's false positives and false negatives (mistakes), with summary tables."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Unpack

from attrs import field, frozen

from conll_eval.analysis.mistake_finder import KINDS, Mention, Mistake, MistakeFinder
from conll_eval.core.counts import Confusion
from conll_eval.core.documents import format_location
from conll_eval.core.settings import normalize_names
from conll_eval.core.tags import PREDICTED, SIDES
from conll_eval.errors import check_choice, format_count, quote_value
from conll_eval.options import DatasetOptions, MistakeKind
from conll_eval.pipeline.dataset import Dataset, read_dataset
from conll_eval.pipeline.inputs import Data, Files, resolve_inputs
from conll_eval.reports.elements import (
    Cell,
    HighlightedLine,
    Lines,
    ReportElement,
    Table,
    build_confusion_table,
    format_citation,
    format_confidence,
    format_percent,
)
from conll_eval.reports.result import Format, Result
from conll_eval.scores import Scores, require_labels

_NO_ENTITY = "(none)"
_MAX_MATRIX_LABEL_COUNT = 12  # above this count, the most frequent confusions are listed instead
_MAX_LISTED_CONFUSIONS = 20
_MAX_LISTED_TEXTS = 10
_MAX_TEXT_LENGTH = 60  # characters

_Highlight = Callable[[str, str, str, str], str]  # the signature of `HighlightedLine`


def mistakes(
    path: Files | None = None,
    gold_path: Files | None = None,
    *,
    gold: Data = None,
    predicted: Data = None,
    kind: MistakeKind | Iterable[MistakeKind] | None = None,
    label: str | Iterable[str] | None = None,
    **options: Unpack[DatasetOptions],
) -> Mistakes:
    """List the false positive and false negative entities.

    Args:
        path: A file with both sides or with the predictions, or a list of shards.
        gold_path: The file with the gold annotations. Omit it if `path` contains both sides.
        gold: An alternative to `gold_path`: the gold in any format that `score`, `score_spans` or `score_file` accepts.
        predicted: An alternative to `path`: the predictions in any of those formats.
        kind: The only kinds to list: "label", "boundary", "label+boundary", "missed" or "spurious".
        label: The only labels to list. A mistake is listed if its gold or its predicted label is among them.
        **options: rules, scheme, match, labels, rename, outside, ignore, suffix, zero_division and id2label, as in
            `score`; encoding, delimiter, gold_column, predicted_column, token_column, token_check, input_format,
            gold_format, allow_missing, id_column, gold_offsets, predicted_offsets, span_keys and min_confidence, as
            in `score_file`; texts, tokens and offsets, as in `score_spans`.
            Entities that get full credit under `match` are not listed. Under "coverage" and "tokens", a mistake is
            a run of adjacent characters or tokens.

    Returns:
        The mistakes, in the order of the input.

    Raises:
        InputError: If the input cannot be scored, or a kind or a label is unknown.
    """
    kinds, labels = normalize_names(kind) or KINDS, normalize_names(label)
    for name in kinds:
        check_choice("kind", name, KINDS)
    finder, scores = read_dataset(resolve_inputs(path, gold_path, gold, predicted), options, _find_mistakes)
    require_labels(labels, scores.labels)
    selected = [
        mistake
        for mistake in finder.mistakes
        if mistake.kind in kinds and (not labels or _has_any_label(mistake, labels))
    ]
    filters = {name: values for name, values in (("kind", normalize_names(kind)), ("label", labels)) if values}
    confusion = finder.compute_confusion(scores.labels)
    return Mistakes(selected, confusion, scores, filters=filters, unfiltered_count=len(finder.mistakes))


def _find_mistakes(dataset: Dataset) -> tuple[MistakeFinder, Scores]:
    finder = MistakeFinder(dataset.settings.match, dataset.inputs[0].get_document_id)
    for example in dataset.read_examples():
        finder.add(example)
    return finder, dataset.compute_scores()


def _has_any_label(mistake: Mistake, labels: Sequence[str]) -> bool:
    return any(mention and mention.label in labels for mention in (mistake.gold, mistake.predicted))


@frozen(repr=False)
class Mistakes(Result):
    """The result of `mistakes`. It supports `len` and iteration.

    Attributes:
        mistakes: The mistakes that match the filters. Each has a `kind`, a `gold` and a `predicted` entity or None,
            its `sentence`, its `document_id` or None, and the `status` "unparsed", "missing" or "" of its prediction.
            Its `confidence` is that of the predicted entity, or None.
        confusion: The count of each pair of gold and predicted labels, before filtering.
        scores: The scores, before filtering.
        limit: The maximum number of mistakes in a text report, or 0 for no limit. JSON, CSV and HTML ignore it.
        filters: The values of `kind` and `label`, if they were specified.
        unfiltered_count: The number of mistakes before filtering.
    """

    mistakes: Sequence[Mistake]
    confusion: Confusion
    scores: Scores
    limit: int = 0
    filters: Mapping[str, Sequence[str]] = field(factory=dict, hash=False)
    unfiltered_count: int = 0

    def __iter__(self) -> Iterator[Mistake]:
        return iter(self.mistakes)

    def __len__(self) -> int:
        return len(self.mistakes)

    @property
    def notes(self) -> Sequence[str]:
        """Warnings about the input."""
        return self.scores.notes

    def to_dict(self) -> dict[str, Any]:
        """Return the summary, every mistake and the settings."""
        summary = {
            "kinds": self._count_kinds(),
            "labels": self._count_kinds_by_label(),
            "confusion": self.confusion.to_list(),
            "texts": [
                {"text": text, "label": label, "count": count} for text, label, count in self._count_common_texts()
            ],
        }
        mistake_dicts = [mistake.to_dict() for mistake in self]
        return {"summary": summary, "mistakes": mistake_dicts, "settings": self.scores.settings.to_dict()}

    def build_elements(self) -> list[ReportElement]:
        """Return the summary's tables, and then each mistake in its sentence."""
        return self._build_elements(_join_uncolored)

    def render_colored(self) -> str:
        """Return the report for a terminal that has colors."""
        from conll_eval.reports.rendering import render_colored

        return render_colored(self._build_elements(HighlightedLine))

    def _build_elements(self, highlight: _Highlight) -> list[ReportElement]:
        displayed_mistakes = self.mistakes[: self.limit or None]
        elements: list[ReportElement] = [Lines([self._format_headline()]), *self._build_summary().values()]
        elements += [_format_mistake(mistake, highlight) for mistake in displayed_mistakes]
        if len(displayed_mistakes) < len(self):
            elements.append(
                Lines([f"... and {len(self) - len(displayed_mistakes):,} more. --limit 0 or --format html shows all."])
            )
        return elements

    def render(self, format: Format = "table") -> str:
        """Render the mistakes as text.

        Args:
            format: A format that every result supports. Here "html" is a standalone page with filters and a search box.

        Returns:
            The report.

        Raises:
            InputError: If `format` is unknown.
        """
        if format != "html":
            return Result.render(self, format)
        from conll_eval.analysis.mistake_listing import list_mistakes
        from conll_eval.analysis.mistakes_page import render_mistakes_page

        citation = format_citation(self.scores.settings.to_dict())
        selection = self._format_count() if self.filters else None
        listing = list_mistakes(self.mistakes)
        return render_mistakes_page(
            listing, self._format_headline(), self._build_summary(), [*self.notes, citation], selection
        )

    def build_data_table(self) -> Table:
        """Return a row for each mistake."""
        header = ["kind", "file", "line", *(f"{side}_{name}" for side in SIDES for name in Mention._fields)]

        def get_cells(mention: Mention | None) -> Sequence[Cell]:
            return mention or [None] * len(Mention._fields)

        rows: list[list[Cell]] = [
            [mistake.kind, mistake.file, mistake.line, *get_cells(mistake.gold), *get_cells(mistake.predicted)]
            for mistake in self
        ]
        if any(mistake.confidence is not None for mistake in self):
            header.append("predicted_confidence")
            rows = [[*row, mistake.confidence] for row, mistake in zip(rows, self, strict=True)]
        return Table(header, rows, text_column_count=2)

    def _format_headline(self) -> str:
        match = self.scores.settings.match
        match_suffix = f" under the match {match}" if match != "exact" else ""
        return f"{self._format_count()}{match_suffix}; micro F1 {format_percent(self.scores.f1)}"

    def _format_count(self) -> str:
        """Return "872 mistakes" or, with filters, "66 of 872 mistakes" and the filters."""
        if not self.filters:
            return format_count(len(self), "mistake")
        conditions = [f"{name} {' or '.join(map(quote_value, values))}" for name, values in self.filters.items()]
        return (
            f"{len(self):,} of {format_count(self.unfiltered_count, 'mistake')}, filtered by {' and '.join(conditions)}"
        )

    def _build_summary(self) -> dict[str, Table]:
        """Return the tables of the summary, keyed by title."""
        tables = {}
        if self.mistakes:
            tables["By label and kind"] = self._build_kind_table()
            tables["Confusion of labels"] = self._build_confusion_table()
        if texts := self._count_common_texts():
            rows: list[list[Cell]] = [[_truncate_text(text), label, count] for text, label, count in texts]
            tables["Texts"] = Table(["most often wrong", "label", "times"], rows, text_column_count=2)
        return tables

    def _count_kinds(self) -> dict[str, int]:
        counts = Counter(mistake.kind for mistake in self)
        return {kind: counts[kind] for kind in KINDS}

    def _count_kinds_by_label(self) -> dict[str, dict[str, int]]:
        counts = Counter([(mistake.subject.label, mistake.kind) for mistake in self.mistakes])
        return {label: {kind: counts[label, kind] for kind in KINDS} for label, _ in sorted(counts)}

    def _count_common_texts(self) -> list[tuple[str, str, int]]:
        subjects = (mistake.subject for mistake in self)
        counts = Counter((subject.text, subject.label) for subject in subjects if subject.text)
        return [(text, label, count) for (text, label), count in counts.most_common(_MAX_LISTED_TEXTS)]

    def _build_kind_table(self) -> Table:
        def build_row(name: str, counts: dict[str, int]) -> list[Cell]:
            return [name, *counts.values(), sum(counts.values())]

        rows = [build_row(label, counts) for label, counts in self._count_kinds_by_label().items()]
        return Table(["", *KINDS, "all"], rows, totals=[build_row("all", self._count_kinds())])

    def _build_confusion_table(self) -> Table:
        labels = list(self.scores.labels)
        if len(labels) <= _MAX_MATRIX_LABEL_COUNT:
            matrix = self.confusion.to_matrix([*labels, None])
            return build_confusion_table("gold \\ predicted", [*labels, _NO_ENTITY], matrix, zero=".")
        rows: list[list[Cell]] = [
            [gold or _NO_ENTITY, predicted or _NO_ENTITY, count]
            for (gold, predicted), count in self.confusion.most_common()
            if gold != predicted
        ]
        return Table(["gold", "predicted as", "times"], rows[:_MAX_LISTED_CONFUSIONS], text_column_count=2)


def _truncate_text(text: str) -> str:
    return text if len(text) <= _MAX_TEXT_LENGTH else f"{text[: _MAX_TEXT_LENGTH - 1]}…"


def _join_uncolored(before: str, highlighted_text: str, after: str, color: str) -> str:
    return before + highlighted_text + after


def _format_mistake(mistake: Mistake, highlight: _Highlight) -> Lines:
    """Return the location and kind of `mistake`, and its sentence once for each side with the entity highlighted."""
    kind = mistake.kind
    if mistake.confidence is not None:
        kind += f", confidence {format_confidence(mistake.confidence)}"
    lines = [highlight("", f"{format_location(mistake.file, mistake.line, PREDICTED)}: ", kind, "bold")]
    gold, predicted = mistake.split_context()
    for prefix, mention, context, color in (
        ("  gold       ", mistake.gold, gold, "blue"),
        ("  predicted  ", mistake.predicted, predicted, "orange"),
    ):
        if mention:
            text = context.text or f"{mention.start}:{mention.end}"
            lines.append(highlight(prefix + context.before, f"[{text}]{mention.label}", context.after, color))
        else:
            lines.append(prefix + (context.before or "-"))
    return Lines(lines)
