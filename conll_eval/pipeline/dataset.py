"""The pipeline: read, pair, align, match. Every report gets its scores and its examples from a `Dataset`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, islice, tee
from operator import attrgetter
from typing import Any

from conll_eval.core.accumulator import CountAccumulator
from conll_eval.core.decoding import filter_well_formed
from conll_eval.core.documents import Document, Example
from conll_eval.core.irregularities import Irregularities
from conll_eval.core.rereading import RereadError
from conll_eval.core.schemes import FULL_SCHEMES
from conll_eval.core.settings import TEXT_MATCHES, UNIT_MATCHES
from conll_eval.core.tag_parser import TagParser
from conll_eval.core.tags import GOLD, PREDICTED, SIDES
from conll_eval.errors import InputError, quote_value
from conll_eval.options import ReadingOptions, parse_options
from conll_eval.pipeline.alignment import SpanAligner, attach_words
from conll_eval.pipeline.counting import ExampleCounter
from conll_eval.pipeline.inputs import Input, InputPair, make_options_rereadable, make_rereadable, open_inputs
from conll_eval.pipeline.offsets import infer_units
from conll_eval.pipeline.pairing import DocumentPairer, merge_sentences
from conll_eval.pipeline.tag_decoding import TagDecoder
from conll_eval.pipeline.units import split_into_units
lazy from conll_eval.pipeline.shared_documents import select_shared_documents
lazy from conll_eval.readers.sentence_lists import is_list_like
lazy from conll_eval.schema.mapping import check_mappings
lazy from conll_eval.scores import Scores, build_span_scores, build_tag_scores

MAX_SEGMENT_LENGTH = 10_000  # tokens of one sentence that are in memory at a time, if only its counts are needed


class Dataset:
    """One input with both sides, or one input for each. It is read once.

    With `has_only_tags`, sentences are paired and then decoded together, and tokens are counted. Otherwise any tags
    are decoded first, and all documents are aligned as spans. `match` is None if the user has not named one.
    """

    def __init__(
        self,
        inputs: Sequence[Input],
        parser: TagParser,
        options: ReadingOptions,
        has_only_tags: bool = True,
        match: str | None = None,
    ) -> None:
        self.inputs = inputs
        self.parser = parser
        self.options = options
        self.has_only_tags = has_only_tags
        self.pairs_only_shared = False  # a document that either of two inputs lacks is skipped
        self.settings = parser.settings
        if match is None and any(input.first.has_mentions for input in inputs):
            self.settings = self.settings._replace(match="text")
        for input in inputs:
            if has_only_tags and input.first.has_spans:
                message = "this has spans, and this report is about tags"
                raise InputError(message, "Use score or mistakes", location=input.first.name or "the data")
        if self.settings.ignore and not any(input.first.has_tags for input in inputs):
            message = "spans have no tokens to ignore"
            raise InputError(message, "To leave out a label", outside=list(self.settings.ignore))
        if self.settings.min_confidence and has_only_tags:
            raise InputError("min_confidence needs spans with a confidence, and these are tags", "Remove the option")
        self.irregularities = Irregularities()
        self.decoder = TagDecoder(parser, options, self.irregularities)
        self.counts = CountAccumulator(self.settings)  # complete once the input has been read
        self._infers_strict_scheme = self.settings.rules == "strict" and not self.settings.scheme
        self._example_count: int | None = None
        self._pairing_notes: list[str] = []
        self._aligner = (
            None if has_only_tags else SpanAligner(self.settings.match, options, parser, self.irregularities)
        )

    def read_examples(self) -> Iterator[Example]:
        """Yield each sentence or document with the entities, characters or tokens that count, in the gold's order."""
        match, examples = self.settings.match, self._read_entities()
        if match not in UNIT_MATCHES:
            return examples
        return (split_into_units(example, example.predicted.entities, match) for example in examples)

    def _read_entities(self) -> Iterator[Example]:
        counter = self._build_counter()
        examples = counter.process(self._read_pairs())
        if self._infers_strict_scheme and self.has_only_tags:  # the last tag may decide the scheme
            all_examples = list(examples)
            self._finish(counter)
            self._drop_ill_formed(all_examples)
            yield from all_examples
        else:
            yield from examples
            self._finish(counter)

    def read_documents(self) -> Iterator[Document]:
        """Yield the decoded documents of a single input, which may have only one side."""
        (input,) = self.inputs
        yield from self.decoder.decode_documents(input.read_documents(), input.first.sides)
        self._collect_tag_counts()

    def count(self) -> CountAccumulator:
        """Return the counts. The inputs are read now, unless `read_examples` has read them."""
        if self._example_count is None:
            counter = self._build_counter()
            counter.consume(self._read_pairs(self._can_segment()))
            self._finish(counter)
        return self.counts

    def compute_scores(self) -> Scores:
        """Return the scores. The inputs are read now, unless `read_examples` has read them."""
        counts = self.count()
        name = self.inputs[-1].first.name
        try:
            if not self.has_only_tags:
                scores = build_span_scores(counts, self._example_count or 0, self.get_notes())
            elif name and not counts.token_count:
                raise InputError("every token is ignored", "Check which tags are to be ignored")
            else:
                scores = build_tag_scores(
                    counts, self.get_notes(), any(input.first.has_layers for input in self.inputs)
                )
        except InputError as error:
            raise error.with_location(name) if name else error from None
        if len(self.inputs) == 2:
            check_mappings(self.inputs[0].first.mapping, self.inputs[1].first.mapping, scores.micro)
        return scores.with_irregularities(self.irregularities) if any(self.irregularities.counts.values()) else scores

    def get_notes(self) -> list[str]:
        """Return what the user may want to check about how the inputs were read."""
        notes = [note for input in self.inputs for note in input.get_notes()] + self._pairing_notes
        return list(dict.fromkeys([*notes, *(self._aligner.get_notes() if self._aligner else ())]))

    def _build_counter(self) -> ExampleCounter:
        schemes = list(FULL_SCHEMES) if self._infers_strict_scheme and self.has_only_tags else []
        return ExampleCounter(self._aligner or self.decoder, self.settings.match, schemes)

    def _can_segment(self) -> bool:
        """Return True if a long sentence can be counted in segments, which every input must cut alike."""
        if not self.has_only_tags or self.settings.match != "exact" or self.options.allow_missing:
            return False
        if self.pairs_only_shared:
            return False
        have_equal_segments = len(self.inputs) == 1 or all(
            input.first.can_segment and not input.has_shards for input in self.inputs
        )
        return have_equal_segments and not any(input.first.has_layers for input in self.inputs)

    def _read_pairs(self, in_segments: bool = False) -> Iterator[Example]:
        streams = [input.read_documents(MAX_SEGMENT_LENGTH if in_segments else 0) for input in self.inputs]
        golds, predictions = self._prepare_spans(streams, self._aligner) if self._aligner else (streams[0], streams[-1])
        has_span_table = any(input.first.is_sparse for input in self.inputs)  # whose reader has checked the option
        if self.options.id_column is not None and len(streams) == 2 and not has_span_table:
            golds, predictions = _require_named_ids(golds, predictions, self.options.id_column)
        options, name = self.options, self.inputs[1].name if len(streams) == 2 else ""
        sparse_sides = tuple(side for side, input in zip(SIDES, self.inputs, strict=False) if input.first.is_sparse)
        if self.pairs_only_shared:
            shared = select_shared_documents(list(golds), list(predictions), sparse_sides, self._pairing_notes)
            golds, predictions = map(iter, shared)
        pairer = DocumentPairer(
            bool(options.allow_missing),
            bool(options.token_check),
            self.has_only_tags,
            self.irregularities,
            name,
            sparse_sides,
        )
        return pairer.pair_adjacent(golds, predictions) if len(streams) == 1 else pairer.pair(golds, predictions)

    def _prepare_spans(self, streams: Sequence[Iterator[Document]], aligner: SpanAligner) -> list[Iterator[Document]]:
        """Return each side's documents with their tags decoded, their words attached and their units inferred."""
        for input in self.inputs:
            if (mapping := input.first.mapping) and mapping.copies and len(mapping.sides) == 1:
                raise mapping.build_copy_error(mapping.copies[0], mapping.sample.location)  # only tags could confirm it
        inputs = zip(streams, self.inputs, strict=True)
        streams = [self.decoder.decode_documents(stream, input.first.sides) for stream, input in inputs]
        if len(streams) == 1:
            streams = [islice(stream, index, None, 2) for index, stream in enumerate(tee(streams[0]))]
        if self._infers_strict_scheme:  # the last tag may decide the scheme
            golds, predictions = map(list, streams)
            self._collect_tag_counts()
            scheme = self.counts.infer_scheme(PREDICTED, strict=True)
            streams = [iter(golds), (_filter_entities(document, scheme) for document in predictions)]
        texts, tokens = _validate_words(self.options)
        sides = []
        for side, documents, input in zip(SIDES, streams, (self.inputs[0], self.inputs[-1]), strict=True):
            if input.member_ids is not None:
                documents = _merge_members(documents, input.member_ids, side)
            if texts is not None or tokens is not None:
                documents = attach_words(documents, side, texts, tokens)
            sides.append(infer_units(documents, aligner.get_verifier(side).convention))
        return sides

    def _drop_ill_formed(self, examples: Iterable[Example]) -> None:
        scheme = self.counts.infer_scheme(PREDICTED, strict=True)
        for example in examples:
            example.predicted = _filter_entities(example.predicted, scheme)

    def _collect_tag_counts(self) -> None:
        counts, decoder = self.counts, self.decoder
        counts.token_count, counts.sentence_count = decoder.token_count, decoder.sentence_count
        counts.wrong_token_count = decoder.wrong_token_count
        counts.patterns = {side: decoder.get_pattern_counts(side) for side in SIDES}
        counts.labels = set(self.parser.labels)
        counts.has_nonstandard_tag = not all(map(_is_standard_tag, map(str, self.parser.resolved_tags)))
        if self.settings.rules == "strict":
            try:
                gold_scheme = counts.infer_scheme(GOLD, strict=True)
            except InputError as error:
                raise error.with_location(self.inputs[0].first.name or "the gold") from None
            decoder.check_gold(gold_scheme)

    def _finish(self, counter: ExampleCounter) -> None:
        self._collect_tag_counts()
        self.counts.matches.update(counter.get_matches())
        self._example_count = counter.example_count
        if self._aligner:
            self._aligner.check_complete_input()
        for input in self.inputs:
            for reader in input.readers:
                reader.check_complete_input(self.irregularities)


def open_dataset(
    data: InputPair, keywords: Mapping[str, Any], findings: Any = frozendict(), as_spans: bool = False
) -> Dataset:
    """Return the dataset of `data` under the options in `keywords`. With `as_spans`, tags are scored as spans are."""
    parser, options = parse_options(keywords)
    options = options._replace(findings=findings)
    inputs = open_inputs(data, parser, options, in_memory=as_spans)
    return build_dataset(inputs, parser, options, keywords.get("match"), as_spans)


def build_dataset(
    inputs: Sequence[Input], parser: TagParser, options: ReadingOptions, match: str | None, as_spans: bool = False
) -> Dataset:
    """Return the dataset of open `inputs`, which counts tokens if they have only tags."""
    needs_words = options.texts is not None or options.tokens is not None or parser.settings.match in TEXT_MATCHES
    has_only_tags = not (as_spans or needs_words or any(input.first.has_spans or input.member_ids for input in inputs))
    return Dataset(inputs, parser, options, has_only_tags, match)


def read_dataset[Result](
    data: InputPair, keywords: Mapping[str, Any], consume: Callable[[Dataset], Result], as_spans: bool = False
) -> Result:
    """Return what `consume` makes of the dataset. It is called again after each `RereadError`."""
    data, keywords = make_rereadable(data, in_memory=as_spans), make_options_rereadable(keywords)
    return retry_with_findings(lambda findings: consume(open_dataset(data, keywords, findings, as_spans)))


def retry_with_findings[Result](read: Callable[[Any], Result]) -> Result:
    """Call `read` with the findings of the earlier passes, until a pass adds none."""
    findings: dict[Any, list[Any]] = {}
    while True:
        try:
            return read(findings)
        except RereadError as error:
            findings.setdefault(error.key, []).append(error.finding)


def _require_named_ids(
    golds: Iterator[Document], predictions: Iterator[Document], id_column: object
) -> tuple[Iterator[Document], Iterator[Document]]:
    """Return both sides unchanged, if at least one has the column that `id_column` names."""
    first_golds, first_predictions = list(islice(golds, 1)), list(islice(predictions, 1))
    if not any(document.has_named_id for document in first_golds + first_predictions):
        raise InputError(
            f"neither side has ids under {quote_value(id_column)}",
            "To name the key or column that has them",
            id_column="COLUMN",
        )
    return chain(first_golds, golds), chain(first_predictions, predictions)


def _is_standard_tag(text: str) -> bool:
    return text == "O" or (text.startswith(("B-", "I-")) and len(text) > 2)


def _filter_entities(document: Document, scheme: str) -> Document:
    """Return `document` without the entities whose tags are ill-formed in `scheme`."""
    if document.tags is None:
        return document
    filtered = document.copy()
    filtered.entities = filter_well_formed(document.entities, scheme)
    return filtered


def _validate_words(options: ReadingOptions) -> tuple[list[str] | None, list[Any] | None]:
    """Return the options `texts` and `tokens` as lists."""
    for name, items in (("texts", options.texts), ("tokens", options.tokens)):
        if items is not None and not is_list_like(items):
            raise InputError(f"{name} is {quote_value(items)}", "Pass a list with one item for each document")
    texts = None if options.texts is None else list(options.texts)
    tokens = None if options.tokens is None else list(options.tokens)
    if texts and not all(isinstance(text, str) for text in texts):
        raise InputError("an item of texts is not a string", "Pass one text for each document")
    if tokens and not all(map(is_list_like, tokens)):
        raise InputError("an item of tokens is not a list", "Pass one list of tokens for each document")
    return texts, tokens


def _merge_members(documents: Iterator[Document], member_ids: Mapping[str, str], side: str) -> Iterator[Document]:
    """Yield each file of a directory as one document, with its name as the id."""
    for number, (file, group) in enumerate(groupby(documents, attrgetter("file"))):
        first, *others = group
        if others and first.tags is None:
            message = "this is a second document, and in a directory each file is one"
            hint = "If the files are shards of a test set, name each"
            raise InputError(message, hint, location=others[0].format_location(side))
        document = merge_sentences([first, *others]) if others else first
        document.id, document.group, document.has_sentence_id = member_ids[file], number, False
        yield document
