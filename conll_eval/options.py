"""The keyword options that the library functions share, and their parsing."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, SupportsIndex, TypedDict, get_args

from conll_eval.core.settings import TEXT_MATCHES, Match, Rules, Scheme, make_settings
from conll_eval.core.tag_parser import Id2Label, TagParser
from conll_eval.core.tags import GOLD
from conll_eval.errors import CallError, InputError, check_choice, quote_value

# A 1-based column number (negative from the end), a column name or a JSON key. A list or commas select layers.
ColumnChoice = int | str | Sequence[int | str]

type FileFormat = Literal[
    "columns", "json", "conllu", "brat", "parquet", "spacy", "span-table", "pubtator", "webanno", "conll-2012", "slash"
]
type InputFormat = FileFormat | Literal["spans", "marks", "names"]  # the last three specify the annotation format
type OffsetConvention = (
    Literal["characters", "tokens", "utf16", "utf8"]
    | Literal["characters,inclusive", "tokens,inclusive", "utf16,inclusive", "utf8,inclusive"]
    | Literal["graphemes", "graphemes,inclusive", "characters,lf", "utf16,lf", "utf8,lf"]
    | Literal["characters,inclusive,lf", "utf16,inclusive,lf", "utf8,inclusive,lf"]
)
type Grouping = Literal["length", "seen", "file", "document"]
type MistakeKind = Literal["label", "boundary", "label+boundary", "missed", "spurious"]
type TaskName = Literal["ner", "text", "classification"]
type MetricName = Literal["micro", "macro", "bleu", "rouge_1", "rouge_2", "rouge_l", "rouge_lsum", "bertscore"]
type ResamplingUnit = Literal["sentence", "document"]

FILE_FORMATS: tuple[str, ...] = get_args(FileFormat.__value__)
INPUT_FORMATS = (*FILE_FORMATS, "spans", "marks", "names")
GROUPINGS: tuple[str, ...] = get_args(Grouping.__value__)

_OPTION_TYPES: dict[str, tuple[str, Any]] = {
    **dict.fromkeys(("encoding", "delimiter", "gold_offsets", "predicted_offsets"), ("a string", str)),
    **dict.fromkeys(("token_column", "id_column"), ("a column number or name", (SupportsIndex, str))),
    **dict.fromkeys(("gold_column", "predicted_column"), ("a column or a list of columns", (SupportsIndex, Sequence))),
    "span_keys": ("a string or a list of keys", Sequence),
}


class LabelOptions(TypedDict, total=False):
    """The options that affect a score. They are documented in `score`."""

    rules: Rules
    scheme: Scheme | None
    match: Match
    labels: str | Iterable[str] | None
    rename: Mapping[str, str] | None
    outside: str | Iterable[str] | None
    ignore: str | Iterable[str] | None
    suffix: bool
    zero_division: float


class ScoringOptions(LabelOptions, total=False):
    """The options that affect a score, and the tag of each id."""

    id2label: Id2Label | None


class FileOptions(ScoringOptions, total=False):
    """The scoring options and the file layout options. They are documented in `score_file`."""

    encoding: str | None
    delimiter: str | None
    token_check: bool
    token_column: int | str | None
    gold_column: ColumnChoice | None
    predicted_column: ColumnChoice | None
    input_format: InputFormat | None
    gold_format: InputFormat | None
    allow_missing: bool
    id_column: int | str | None
    gold_offsets: OffsetConvention | None
    predicted_offsets: OffsetConvention | None
    span_keys: str | Sequence[str] | None
    min_confidence: float | Mapping[str, float] | None


class DatasetOptions(FileOptions, total=False):
    """The file options and the additional options of `score_spans`."""

    offsets: Literal["tokens", "characters"] | None
    texts: Iterable[str] | None
    tokens: Iterable[Iterable[str]] | None


class TaskOptions(DatasetOptions, total=False):
    """The options of every task. They are documented in `compare`, and each task accepts a subset."""

    tokenize: str | None
    rouge_tokenize: str | None
    lowercase: bool
    stem: bool
    model_name: str
    layer: int | None


class ReadingOptions(NamedTuple):
    """The options that describe the input layout. Unlike `Settings`, they do not affect the definition of a score."""

    encoding: str | None = None
    delimiter: str | re.Pattern[str] | None = None
    token_check: bool = True
    token_column: int | str | None = None
    gold_column: ColumnChoice | None = None
    predicted_column: ColumnChoice | None = None
    input_format: str | None = None
    gold_format: str | None = None
    allow_missing: bool = False
    id_column: int | str | None = None
    gold_offsets: str | None = None
    predicted_offsets: str | None = None
    span_keys: str | Sequence[str] | None = None
    offsets: str | None = None
    texts: Iterable[str] | None = None
    tokens: Iterable[Iterable[str]] | None = None
    findings: Mapping[Any, Sequence[Any]] = frozendict()  # from earlier passes over the input; see `RereadError`
    as_conlleval: bool = False  # the tags are in the last two columns, and -DOCSTART- is a token

    def get_column(self, side: str) -> ColumnChoice | None:
        """Return `gold_column` or `predicted_column`, depending on `side`."""
        return self.gold_column if side == GOLD else self.predicted_column

    def get_format(self, side: str) -> str | None:
        """Return `gold_format` or `input_format`, depending on `side`."""
        return self.gold_format if side == GOLD else self.input_format


def check_option_names(options: Mapping[str, Any], allowed: Collection[str]) -> None:
    """Raise `CallError` if a key of `options` is not in `allowed`."""
    for name in options:
        if name not in allowed:
            raise CallError(
                f"this function has no option {quote_value(name)}", f"Choose from {', '.join(sorted(allowed))}"
            )


def _check_option_value(name: str, value: Any) -> None:
    """Raise `InputError` if `value` is invalid for the option `name`, even if the input would not use that option."""
    if value is None:
        return
    if name in _OPTION_TYPES and not isinstance(value, _OPTION_TYPES[name][1]):
        raise InputError(f"{name} must be {_OPTION_TYPES[name][0]}, got {quote_value(value)}")
    if name in ("suffix", "token_check", "allow_missing") and value not in (True, False):
        raise InputError(f"{name} must be True or False, got {quote_value(value)}")
    if name == "offsets":
        check_choice("offsets", value, ("tokens", "characters"))
    if name in ("input_format", "gold_format"):
        check_choice("format", value, INPUT_FORMATS)
    if name == "encoding":
        try:
            "".encode(value)
        except LookupError, ValueError:
            raise InputError(f"unknown encoding {quote_value(value)}", "Use a name such as utf-16") from None


def parse_options(options: Mapping[str, Any], allowed: type = DatasetOptions) -> tuple[TagParser, ReadingOptions]:
    """Validate `options` against the TypedDict `allowed`, and return the tag parser and the reading options."""
    check_option_names(options, allowed.__annotations__)
    for name, value in options.items():
        _check_option_value(name, value)
    reading_options = {name: value for name, value in options.items() if name in ReadingOptions._fields}
    scoring_options = {name: value for name, value in options.items() if name not in reading_options}
    if allowed is ScoringOptions and scoring_options.get("match") in (*TEXT_MATCHES, "coverage"):
        raise InputError(
            f"match={scoring_options['match']!r} needs words, but the input has only tags",
            "Call score_spans with tokens=[...]",
        )
    id2label = scoring_options.pop("id2label", None)
    return TagParser(make_settings(**scoring_options), id2label), ReadingOptions(**reading_options)
