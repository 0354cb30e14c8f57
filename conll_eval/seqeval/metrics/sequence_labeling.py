"""The functions of `seqeval.metrics.sequence_labeling`, with seqeval's signatures."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import Any, Literal, Protocol, Unpack, cast, overload

from conll_eval.core.decoding import SpanDecoder
from conll_eval.core.documents import format_memory_location
from conll_eval.core.entities import Entity
from conll_eval.core.settings import make_settings, normalize_names
from conll_eval.core.tags import GOLD, OUTSIDE, PREDICTED, PREFIXES, Tag
from conll_eval.errors import InputError, restrict_hints
from conll_eval.readers.sentence_lists import check_lengths, check_side, convert_to_list, zip_sides
from conll_eval.seqeval.counting import (
    IgnoredTags,
    Mode,
    SchemeChoice,
    Sentences,
    SeqevalOptions,
    SeqevalTagParser,
    ZeroDivision,
    count_labels,
)
from conll_eval.seqeval.measures import ALL_MEASURES, Array, Measures, compute_measures, to_array, warn_if_undefined

type Averaging = Literal["micro", "macro", "weighted"]
type ReportDict = dict[str, dict[str, float]]

_REPORT_COLUMNS = ("precision", "recall", "f1-score", "support")


class _SupportOptions(SeqevalOptions, total=False):
    warn_for: Collection[str]
    beta: float


class _ScoreFunction(Protocol):
    @overload
    def __call__(
        self, y_true: Sentences, y_pred: Sentences, *, average: Averaging = ..., **options: Unpack[SeqevalOptions]
    ) -> float: ...
    @overload
    def __call__(
        self, y_true: Sentences, y_pred: Sentences, *, average: None, **options: Unpack[SeqevalOptions]
    ) -> Array: ...


@overload
def precision_recall_fscore_support(
    y_true: Sentences, y_pred: Sentences, *, average: None = None, **options: Unpack[_SupportOptions]
) -> tuple[Array, Array, Array, Array]: ...
@overload
def precision_recall_fscore_support(
    y_true: Sentences, y_pred: Sentences, *, average: Averaging, **options: Unpack[_SupportOptions]
) -> tuple[float, float, float, float]: ...
def precision_recall_fscore_support(
    y_true: Sentences,
    y_pred: Sentences,
    *,
    average: Averaging | None = None,
    warn_for: Collection[str] = ALL_MEASURES,
    beta: float = 1.0,
    sample_weight: Iterable[float] | None = None,
    zero_division: ZeroDivision = "warn",
    suffix: bool = False,
    mode: Mode = None,
    scheme: SchemeChoice = None,
    ignore: IgnoredTags = None,
) -> tuple[Any, ...]:
    """Compute precision, recall, F-score and the number of gold entities.

    Args:
        y_true: The sentences' gold tags.
        y_pred: Their predicted tags.
        average: "micro", "macro", "weighted", or None for per-label scores.
        warn_for: The measures whose 0/0 gives a warning.
        beta: The weight of recall in the F-score.
        sample_weight: A weight for each sentence.
        zero_division: The value of 0/0: 0, 1, or "warn" for 0 with a warning.
        suffix: Whether tags end in their prefix.
        mode: "strict" drops predictions that are ill-formed.
        scheme: The scheme that strict mode validates against. Defaults to the scheme of `y_true`.
        ignore: Gold tags whose tokens are skipped, such as "[SEP]".

    Returns:
        Four numbers or, with no average, four arrays in the order of the sorted labels.

    Raises:
        InputError: If the sides differ in length, or a tag or an argument is invalid.
    """
    if not beta >= 0:
        raise InputError(f"beta must be non-negative, got {beta}")
    rows = count_labels(y_true, y_pred, suffix, mode, scheme, sample_weight, ignore).values()
    if zero_division == "warn":
        warn_if_undefined(rows, average, warn_for, stacklevel=2)
    results = compute_measures(rows, average, beta, zero_division)
    return tuple(results if average else map(to_array, results))


def _create_score_function(name: str, measure: str) -> _ScoreFunction:
    """Create one of the three functions that differ only in which measure they return."""

    def compute_score(
        y_true: Sentences,
        y_pred: Sentences,
        *,
        average: Averaging | None = "micro",
        suffix: bool = False,
        mode: Mode = None,
        sample_weight: Iterable[float] | None = None,
        zero_division: ZeroDivision = "warn",
        scheme: SchemeChoice = None,
        ignore: IgnoredTags = None,
    ) -> Any:
        """Compute the MEASURE of the entities.

        Args:
            y_true: The sentences' gold tags.
            y_pred: Their predicted tags.
            average: "micro", "macro", "weighted", or None for per-label scores.
            suffix: Whether tags end in their prefix.
            mode: "strict" drops predictions that are ill-formed.
            sample_weight: A weight for each sentence.
            zero_division: The value of 0/0: 0, 1, or "warn" for 0 with a warning.
            scheme: The scheme that strict mode validates against. Defaults to the scheme of `y_true`.
            ignore: Gold tags whose tokens are skipped, such as "[SEP]".

        Returns:
            A number or, with no average, an array in the order of the sorted labels.

        Raises:
            InputError: If the sides differ in length, or a tag or an argument is invalid.
        """
        rows = count_labels(y_true, y_pred, suffix, mode, scheme, sample_weight, ignore).values()
        if zero_division == "warn":
            warn_if_undefined(rows, average, [measure], stacklevel=2)
        result = getattr(compute_measures(rows, average, 1.0, zero_division), measure.replace("-", "_"))
        return result if average else to_array(result)

    compute_score.__name__ = compute_score.__qualname__ = name
    compute_score.__doc__ = (compute_score.__doc__ or "").replace("MEASURE", measure)
    return cast(_ScoreFunction, compute_score)


precision_score = _create_score_function("precision_score", "precision")
recall_score = _create_score_function("recall_score", "recall")
f1_score = _create_score_function("f1_score", "f-score")


@overload
def classification_report(
    y_true: Sentences,
    y_pred: Sentences,
    digits: int = 2,
    *,
    output_dict: Literal[False] = False,
    **options: Unpack[SeqevalOptions],
) -> str: ...
@overload
def classification_report(
    y_true: Sentences,
    y_pred: Sentences,
    digits: int = 2,
    *,
    output_dict: Literal[True],
    **options: Unpack[SeqevalOptions],
) -> ReportDict: ...
@overload
def classification_report(
    y_true: Sentences,
    y_pred: Sentences,
    digits: int = 2,
    suffix: bool = False,
    output_dict: bool = False,
    mode: Mode = None,
    sample_weight: Iterable[float] | None = None,
    zero_division: ZeroDivision = "warn",
    scheme: SchemeChoice = None,
    ignore: IgnoredTags = None,
) -> str | ReportDict: ...
def classification_report(
    y_true: Sentences,
    y_pred: Sentences,
    digits: int = 2,
    suffix: bool = False,
    output_dict: bool = False,
    mode: Mode = None,
    sample_weight: Iterable[float] | None = None,
    zero_division: ZeroDivision = "warn",
    scheme: SchemeChoice = None,
    ignore: IgnoredTags = None,
) -> str | ReportDict:
    """Build seqeval's report, with a row for each label and for each average.

    Args:
        y_true: The sentences' gold tags.
        y_pred: Their predicted tags.
        digits: The number of decimal places in the text report.
        suffix: Whether tags end in their prefix.
        output_dict: Whether to return a dict instead of text.
        mode: "strict" drops predictions that are ill-formed.
        sample_weight: A weight for each sentence.
        zero_division: The value of 0/0: 0, 1, or "warn" for 0 with a warning.
        scheme: The scheme that strict mode validates against. Defaults to the scheme of `y_true`.
        ignore: Gold tags whose tokens are skipped, such as "[SEP]".

    Returns:
        The text, or a dict from each row's name to its precision, recall, f1-score and support.

    Raises:
        InputError: If the sides differ in length, or a tag or an argument is invalid.
    """
    labels = count_labels(y_true, y_pred, suffix, mode, scheme, sample_weight, ignore)
    if zero_division == "warn":
        warn_if_undefined(labels.values(), None, ALL_MEASURES, stacklevel=2)
    label_measures = zip(*compute_measures(labels.values(), None, 1.0, zero_division), strict=True)
    label_rows = {label: Measures(*values) for label, values in zip(labels, label_measures, strict=True)}
    average_rows = {
        f"{average} avg": compute_measures(labels.values(), average, 1.0, zero_division)
        for average in ("micro", "macro", "weighted")
    }
    if output_dict:
        return {name: dict(zip(_REPORT_COLUMNS, row, strict=True)) for name, row in (label_rows | average_rows).items()}
    return _format_report(label_rows, average_rows, digits)


def _format_report(label_rows: Mapping[str, Measures], average_rows: Mapping[str, Measures], digits: int) -> str:
    width = max(digits, *map(len, [*label_rows, *average_rows]))

    def format_line(name: str, cells: Iterable[object]) -> str:
        return f"{name:>{width}} " + "".join(f" {cell:>9}" for cell in cells) + "\n"

    def format_row(name: str, row: Measures) -> str:
        ratios = [f"{value:.{digits}f}" for value in (row.precision, row.recall, row.f_score)]
        return format_line(name, [*ratios, row.support])

    blocks = ["".join(format_row(name, row) for name, row in rows.items()) for rows in (label_rows, average_rows)]
    return "\n".join([format_line("", _REPORT_COLUMNS), *blocks])


def accuracy_score(y_true: Iterable[Any], y_pred: Iterable[Any], *, ignore: IgnoredTags = None) -> float:
    """Compute the fraction of tokens whose gold and predicted tags are equal.

    Args:
        y_true: The gold tags, in sentences or in one flat list.
        y_pred: The predicted tags, in the same shape.
        ignore: Gold tags whose tokens are skipped, such as "[SEP]".

    Returns:
        The accuracy, from 0 to 1.

    Raises:
        InputError: If the sides differ in length, or are empty.
    """
    pairs = _count_tag_pairs(y_true, y_pred, ignore)
    if not pairs:
        raise InputError("there are no gold and no predicted tags to score", "Pass at least one tag")
    return sum(count for (gold, predicted), count in pairs.items() if gold == predicted) / pairs.total()


def performance_measure(y_true: Iterable[Any], y_pred: Iterable[Any], *, ignore: IgnoredTags = None) -> dict[str, int]:
    """Count tokens as true and false positives and negatives. A wrong tag other than O is a false positive only.

    Args:
        y_true: The gold tags, in sentences or in one flat list.
        y_pred: The predicted tags, in the same shape.
        ignore: Gold tags whose tokens are skipped, such as "[SEP]".

    Returns:
        The counts under "TP", "FP", "FN" and "TN".

    Raises:
        InputError: If the sides differ in length.
    """
    counts = dict.fromkeys(("TP", "FP", "FN", "TN"), 0)
    for (gold, predicted), count in _count_tag_pairs(y_true, y_pred, ignore).items():
        correctness = "T" if gold == predicted else "F"
        polarity = "N" if predicted == "O" else "P"
        counts[correctness + polarity] += count
    return counts


def get_entities(seq: Iterable[Any], suffix: bool = False) -> list[tuple[str, int, int]]:
    """Find the entities in tags.

    Args:
        seq: One flat list of tags, or sentences. Sentences are concatenated, with an O after each.
        suffix: Whether tags end in their prefix.

    Returns:
        Each entity's label, start index and inclusive end index.

    Raises:
        InputError: If a tag is invalid.
    """
    parser = SeqevalTagParser(make_settings(suffix=suffix))
    tags = []
    with restrict_hints("suffix"):
        for index, sentence in enumerate(_normalize_sentences(seq, GOLD)):
            tags += parser.resolve_sentence(
                [*convert_to_list(sentence, GOLD, index), "O"], partial(format_memory_location, GOLD, index)
            )
    return [(entity.label, entity.start, entity.end - 1) for entity in SpanDecoder("lenient").decode(tags)]


def start_of_chunk(prev_tag: str, tag: str, prev_type: str, type_: str) -> bool:
    """Return True if an entity begins at the second of two tags, each given as its prefix and its label."""
    return any(entity.start == 1 for entity in _decode_two_tags(prev_tag, tag, prev_type, type_))


def end_of_chunk(prev_tag: str, tag: str, prev_type: str, type_: str) -> bool:
    """Return True if an entity ends with the first of two tags, each given as its prefix and its label."""
    return any(entity.end == 1 for entity in _decode_two_tags(prev_tag, tag, prev_type, type_))


def _decode_two_tags(first_prefix: str, prefix: str, first_label: str, label: str) -> list[Entity]:
    tags = [
        OUTSIDE
        if letter in ("O", ".")
        else Tag(letter).assign(letter if len(letter) == 1 and letter in PREFIXES else "S", str(name), str(name))
        for letter, name in ((first_prefix, first_label), (prefix, label))
    ]
    return SpanDecoder("lenient").decode(tags)


def _normalize_sentences(tags: Iterable[Any], side: str) -> list[Any]:
    """Return a list of sentences unchanged, and a flat list of tags as one sentence."""
    check_side(tags, side)
    items = convert_to_list(tags, side, 0)
    is_nested = bool(items) and not isinstance(items[0], str) and hasattr(items[0], "__len__")
    return items if is_nested else [items]


def _count_tag_pairs(y_true: Iterable[Any], y_pred: Iterable[Any], ignore: IgnoredTags) -> Counter[tuple[Any, Any]]:
    """Return the count of each (gold, predicted) tag pair. As in seqeval, tags are compared without normalization."""
    pairs: Counter[tuple[Any, Any]] = Counter()
    for index, (gold, predicted) in enumerate(
        zip_sides(_normalize_sentences(y_true, GOLD), _normalize_sentences(y_pred, PREDICTED))
    ):
        gold, predicted = convert_to_list(gold, GOLD, index), convert_to_list(predicted, PREDICTED, index)
        check_lengths(gold, predicted, index)
        pairs.update(zip(gold, predicted, strict=True))
    ignored_tags = normalize_names(ignore)
    return Counter({(gold, predicted): count for (gold, predicted), count in pairs.items() if gold not in ignored_tags})
