"""The main entry points, which compute `Scores` from sentences, ids, files and spans."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Unpack

from attrs import evolve

from conll_eval.core.accumulator import CountAccumulator
from conll_eval.core.settings import get_comparable_settings
from conll_eval.core.tag_parser import TagParser
from conll_eval.core.tags import GOLD, PREDICTED
from conll_eval.errors import CallError, InputError
from conll_eval.options import (
    DatasetOptions,
    FileOptions,
    Grouping,
    ReadingOptions,
    ScoringOptions,
    check_option_names,
    parse_options,
)
from conll_eval.pipeline.dataset import Dataset, read_dataset
from conll_eval.pipeline.inputs import Data, Files, Input, InputPair, are_files, make_data_rereadable
from conll_eval.scores import Scores, build_tag_scores
lazy from conll_eval.analysis.groups import compute_group_scores
lazy from conll_eval.readers.sentence_lists import materialize
lazy from conll_eval.readers.tag_lists import open_tag_lists


def score(
    gold: Iterable[Any],
    predicted: Iterable[Any],
    *,
    allow_missing: bool = False,
    by: Grouping | None = None,
    train: Data = None,
    beta: float | None = None,
    tokens: Iterable[Iterable[str]] | None = None,
    **options: Unpack[ScoringOptions],
) -> Scores:
    """Score sentences of tags or, with `id2label`, of ids or logits.

    Args:
        gold: The sentences, each an iterable of tags such as "B-PER". With `id2label`, lists or an array of ids.
        predicted: The predicted sentences, in the same format. With `id2label` they may also be logits.
        allow_missing: Whether to accept truncated predictions: missing tokens at the end of a sentence, or missing
            sentences at the end. The missing parts are scored as having no entities.
        by: Also computes `groups`: entities by their "length" in words, or by whether they were "seen" in `train`.
        train: For by="seen", the training set: a file, or records that each have `tokens` and tags.
        tokens: For by="seen", the tokens of each sentence.
        beta: Adds `f_beta` to every row: the F-score in which recall has `beta` times the weight of precision.
        **options: Any of the following.
            rules: How tags are decoded into entities: "lenient" (the default), "strict", "java" or "perl".
            scheme: The tagging scheme, such as "IOB2" or "IOBES". Strict rules validate against it, and "IO" allows
                unprefixed labels. By default it is inferred from the tags.
            match: The criterion for a correct entity: "exact" (the default), "bounds", "overlap" or "partial".
                If the input has words, also "text" (the default for names), "distinct" or "normalized".
                "tokens" counts tokens in place of entities, and "coverage" counts characters.
            labels: The only labels to score.
            rename: A mapping from labels to their replacements. The replacement "O" drops a label.
            outside: Tags to read as O.
            ignore: Gold tags whose tokens are skipped, such as "[SEP]".
            suffix: Whether tags end in their prefix, as in "PER-B".
            zero_division: The value of 0/0: 0 (the default), 1 or NaN.
            id2label: The tag of each id, as a mapping or a sequence. A gold id of -100 is not scored.

    Returns:
        The scores.

    Raises:
        InputError: If the sides differ in length, or a tag or an option is invalid.
    """
    parser, _ = parse_options(options, ScoringOptions)
    if tokens is not None:
        gold, predicted = materialize(gold), materialize(predicted)
        grouped_scores = score_spans(
            gold, predicted, by=by, train=train, tokens=tokens, allow_missing=allow_missing, **options
        )
        return evolve(
            score(gold, predicted, allow_missing=allow_missing, beta=beta, **options),
            by=by,
            groups=grouped_scores.groups,
        )
    return _compute_scores(open_tag_dataset(gold, predicted, parser, allow_missing), by, train, None, beta)


def score_file(
    path: Files,
    gold: Files | None = None,
    *,
    by: Grouping | None = None,
    train: Data = None,
    by_key: str | None = None,
    beta: float | None = None,
    **options: Unpack[FileOptions],
) -> Scores:
    """Score a file, a list of shards or a directory, with tags, spans, inline markup (marks) or mentions (names).

    Args:
        path: A path, "-" for standard input, a binary stream, or a list of those. It contains both sides, or only
            the predictions.
        gold: The file or files with the gold annotations. Omit it if `path` contains both sides.
        by: Also computes `groups`: by "length" in words, by whether an entity was "seen", by "file" or
            by "document".
        train: For by="seen", the training set. It is read with the same options as the gold.
        by_key: Also computes `groups`: by the value of this key, or key path, in the gold's records.
        beta: Adds `f_beta` to every row: the F-score in which recall has `beta` times the weight of precision.
        **options: Those of `score` (rules, scheme, match, labels, rename, outside, ignore, suffix, zero_division
            and id2label), and any of the following.
            encoding: The text encoding. Defaults to UTF-8.
            delimiter: The column separator. Defaults to tabs or spaces.
            gold_column, predicted_column: A 1-based column number (negative from the end), a column name or a JSON
                key. Several columns, as in "3,4", are layers whose entities are counted together.
            token_column: The column of the tokens, specified in the same way.
            token_check: If False, the tokens and the sentence ids may differ between the two files.
            input_format, gold_format: Overrides format detection. A file format: "columns", "json", "conllu",
                "brat", "parquet" or "spacy"; or an annotation format: "spans", "marks" or "names".
            allow_missing: Whether to accept predictions with missing documents or truncated sentences. The missing
                parts are scored as having no entities.
            id_column: The column or key with the ids that pair the documents. If only one side has it, that side's
                records are ordered by the number in their ids.
            gold_offsets, predicted_offsets: What a side's offsets count: "characters", "tokens", "utf16" or "utf8",
                followed by ",inclusive" if a span's end is its last position.
            span_keys: The keys of a span's start, end and label, as in "from,to,kind".
            min_confidence: Keeps only the predictions with at least this confidence. It is one number, or a mapping
                from labels to numbers.

    Returns:
        The scores.

    Raises:
        InputError: If a file cannot be read, is malformed, or has an ambiguous column mapping.
    """
    check_option_names(options, FileOptions.__annotations__)
    for value in (path, gold):
        if value is not None and not are_files(value):
            raise CallError("score_file takes a file, or a non-empty list of files", "For in-memory data, call score")
    return read_dataset(
        InputPair(path, gold),
        options,
        partial(_compute_scores, by=by, train=make_data_rereadable(train), by_key=by_key, beta=beta),
    )


def score_spans(
    gold: Iterable[Any],
    predicted: Iterable[Any],
    *,
    by: Grouping | None = None,
    train: Data = None,
    by_key: str | None = None,
    beta: float | None = None,
    **options: Unpack[DatasetOptions],
) -> Scores:
    """Score documents of spans, which may nest or overlap, or the output of a pipeline or a language model.

    Args:
        gold: The documents, in any of these formats: spaCy documents; lists of `Span`s, of (start, end, label)
            tuples, of spaCy spans, or of mappings as a transformers pipeline returns them; lists of tags; texts with
            inline markup; mentions without offsets, parsed or as a model response; or JSON-style records.
        predicted: The predicted documents, in any of those formats.
        by: Also computes `groups`: by "length" in words, by whether an entity was "seen", or by "document".
        train: For by="seen", the training set: a file, or documents with their text or tokens.
        by_key: Also computes `groups`: by the value of this key, or key path, in the gold's records.
        beta: Adds `f_beta` to every row: the F-score in which recall has `beta` times the weight of precision.
        **options: Those of `score` (rules, scheme, match, labels, rename, outside, ignore, suffix, zero_division
            and id2label), those of `score_file` (input_format, gold_format, allow_missing, token_check, gold_offsets,
            predicted_offsets, span_keys, min_confidence and, for records, gold_column, predicted_column, token_column
            and id_column; encoding and delimiter have no effect), and:
            texts: The text of each gold document, for character offsets.
            tokens: The tokens of each gold document, for tags or token offsets.
            offsets: The unit of the offsets, "tokens" or "characters", if it cannot be inferred.

    Returns:
        The scores. Their `sentences` counts the documents.

    Raises:
        InputError: If the sides have different documents, a span is invalid or inconsistent with its text, the
            unit of the offsets is ambiguous, or most responses cannot be parsed.
    """
    consume = partial(_compute_scores, by=by, train=make_data_rereadable(train), by_key=by_key, beta=beta)
    return read_dataset(InputPair(predicted, gold), options, consume, as_spans=True)


def open_tag_dataset(
    gold: Iterable[Any], predicted: Iterable[Any], parser: TagParser, allow_missing: bool = False
) -> Dataset:
    """Return the dataset of sentences of tags, ids or logits in memory."""
    sides = [{GOLD: gold}, {PREDICTED: predicted}] if allow_missing else [{GOLD: gold, PREDICTED: predicted}]
    inputs = [Input(open_tag_lists(side_data, parser)) for side_data in sides]
    return Dataset(inputs, parser, ReadingOptions(allow_missing=allow_missing))


def _compute_scores(dataset: Dataset, by: str | None, train: Data, by_key: str | None, beta: float | None) -> Scores:
    """Return the dataset's scores, with their groups if `by`, `train` or `by_key` is given."""
    has_groups = by is not None or train is not None or by_key is not None
    scores = compute_group_scores(dataset, by, train, by_key) if has_groups else dataset.compute_scores()
    return scores if beta is None else evolve(scores, beta=beta)


class Scorer:
    """Accumulates counts over sentences. It is picklable, so shards can be scored separately and then merged.

    Args:
        **options: rules, scheme, match, labels, rename, outside, ignore, suffix, zero_division and id2label, as
            in `score`.

    Raises:
        InputError: If an option is invalid.
    """

    def __init__(self, **options: Unpack[ScoringOptions]) -> None:
        parser, _ = parse_options(options, ScoringOptions)
        self.settings = parser.settings
        self.counts = CountAccumulator(self.settings)
        self._id_names = parser.id_names or None

    def add(self, gold: Iterable[Any], predicted: Iterable[Any]) -> Scorer:
        """Count a batch of sentences. If the call fails, the counts are unchanged.

        Args:
            gold: The sentences' gold tags or ids, as in `score`.
            predicted: Their predicted tags, ids or logits.

        Returns:
            This scorer.

        Raises:
            InputError: If the sides differ in length, or a tag is invalid.
        """
        self.counts.merge(open_tag_dataset(gold, predicted, self.build_parser(TagParser)).count())
        return self

    def merge(self, other: Scorer) -> Scorer:
        """Add another scorer's counts to this one.

        Args:
            other: A scorer with the same settings.

        Returns:
            This scorer.

        Raises:
            InputError: If the settings differ, or the scorers use different spellings of one label.
        """
        own_settings = get_comparable_settings(self.settings.to_dict())
        other_settings = get_comparable_settings(other.settings.to_dict())
        if differences := [
            f"{key} {own_settings[key]!r} and {other_settings[key]!r}"
            for key in own_settings
            if own_settings[key] != other_settings[key]
        ]:
            raise InputError(f"counts under different settings cannot be merged: {'; '.join(differences)}")
        parser = self.build_parser(TagParser)
        for label in other.counts.labels:
            parser.add_label(label)
        self.counts.merge(other.counts)
        return self

    def scores(self) -> Scores:
        """Compute the scores of all the added sentences.

        Returns:
            The scores.

        Raises:
            InputError: If no sentence has been added, or a label in the option `labels` has not occurred.
        """
        return build_tag_scores(self.counts)

    def build_parser[Parser: TagParser](self, parser_type: type[Parser]) -> Parser:
        """Return a new `parser_type` instance, initialized with the labels that have been counted."""
        parser = parser_type(self.settings, self._id_names)
        for label in self.counts.labels:
            parser.add_label(label)
        return parser
