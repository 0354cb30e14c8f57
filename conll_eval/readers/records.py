"""Inputs in which each record is a whole sentence or document, whatever their syntax.

A format only has to yield its records. This reader finds the sides among their fields.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import batched, chain, islice
from typing import Any

from conll_eval.annotations.formats import INLINE_MARKUP, SPANS
from conll_eval.annotations.key_paths import VALUE_KEY
from conll_eval.core.documents import NAMES, Document
from conll_eval.core.irregularities import REWRITTEN, Irregularities
from conll_eval.core.tags import PREDICTED
from conll_eval.errors import InputError, format_values
from conll_eval.readers.base import ReadContext, Reader
from conll_eval.readers.record_documents import RecordConverter, RecordSide
from conll_eval.readers.record_fields import Record as Record
from conll_eval.readers.record_fields import RecordFields, may_have_versions
from conll_eval.readers.record_schema import SAMPLE_SIZE, RecordSchema, infer_schema
from conll_eval.schema.sample import Sample
lazy from conll_eval.io.rewriting import Change
lazy from conll_eval.readers.annotator_exports import resolve_versions
lazy from conll_eval.readers.responses import ResponseParser

type Rewriter = Callable[[Iterable[Change]], Iterator[str]]


def open_records(
    name: str,
    records: Iterator[Record],
    context: ReadContext,
    rewriter: Rewriter | None = None,
    table: Sample | None = None,
    notes: Sequence[str] = (),
) -> Reader:
    """Return a reader of `records`. `table` has their column names, if they are the rows of a table."""
    records = chain.from_iterable(_resolve_exports(name, records, context))
    first_batch = list(islice(records, SAMPLE_SIZE))
    if not first_batch:
        return Reader(name, context.sides)
    schema, records = infer_schema(name, first_batch, records, context, table)
    return RecordReader(name, records, schema, context, None if schema.flattener else rewriter, notes)


def _resolve_exports(name: str, records: Iterator[Record], context: ReadContext) -> Iterator[Iterable[Record]]:
    """Yield batches of `records`. From the first that may have an annotator on, the versions are resolved."""
    for batch in batched(records, SAMPLE_SIZE, strict=False):
        if may_have_versions(batch):
            yield resolve_versions(name, chain(batch, records), context)
            return
        yield batch


def build_record(line: int, value: Any, file: str = "") -> Record:
    """Return a record with the keys of an object, or with any other `value` under `VALUE_KEY`."""
    if type(value) is not dict:
        value = dict(value) if isinstance(value, Mapping) else {VALUE_KEY: value}
    return Record(line, value, file)


class RecordReader(Reader):
    """Reads each side of the records in the format that the schema has for it."""

    def __init__(
        self,
        name: str,
        records: Iterator[Record],
        schema: RecordSchema,
        context: ReadContext,
        rewriter: Rewriter | None,
        notes: Sequence[str],
    ) -> None:
        mapping = schema.mapping
        super().__init__(name, mapping.sides, mapping, notes)
        self._records = records
        self._rewriter = rewriter
        self._parser = context.parser
        self._response_parsers: list[ResponseParser] = []
        fields = RecordFields(name, mapping, schema.sample.cell_keys, context.options)
        sides = [self._build_side(side, schema, fields, context) for side in self.sides]
        self.has_tags = any(side.has_tags for side in sides)
        self.has_spans = not all(side.has_tags for side in sides)
        self.has_mentions = not all(parser.is_markup for parser in self._response_parsers)
        allow_missing = context.options.allow_missing and bool(context.sides)
        self._converter = RecordConverter(name, sides, fields, mapping, context.parser, allow_missing)

    def _build_side(self, side: str, schema: RecordSchema, fields: RecordFields, context: ReadContext) -> RecordSide:
        keys: list[object] = [column.key for column in schema.mapping.sides[side]]
        if schema.has_tags(side):
            return RecordSide(side, keys, True, None)
        format, *layer_formats = schema.formats[side]
        if layer_formats and any(format.name == INLINE_MARKUP or layer.name != format.name for layer in layer_formats):
            raise InputError("layers must all be spans, or all be names", "Name one column", location=self.name)
        if format.name == SPANS:
            return RecordSide(side, keys, False, None)
        assert format.name in (INLINE_MARKUP, NAMES)
        self._response_parsers.append(ResponseParser(side, keys, format, fields, context))
        return RecordSide(side, keys, False, self._response_parsers[-1])

    def read_documents(self) -> Iterator[Document]:
        """Yield the documents of each record."""
        return chain.from_iterable(self._converter.convert(self._records))

    def rewrite(self, changes: Iterable[Change]) -> Iterator[str]:
        """Yield the text with its tags replaced, if the format can be written."""
        return self._rewriter(changes) if self._rewriter else super().rewrite(changes)

    def check_complete_input(self, irregularities: Irregularities) -> None:
        """Reject responses whose markup was not recognized as such."""
        parsers = [parser for parser in self._response_parsers if parser.is_markup]
        for parser in parsers:
            parser.gold_labels.check_assumptions()
        if labels := sorted({name for parser in parsers for name in parser.html_elements} & self._parser.labels):
            message = f"the element {format_values(labels)} was treated as HTML, but the gold has such a label"
            raise InputError(
                message, "To read it as a label", location=self.name, rename={label: label for label in labels}
            )
        unmarked_sides = [parser.side for parser in parsers if not parser.has_seen_markup]
        if len(unmarked_sides) == 2 or (PREDICTED in unmarked_sides and irregularities.counts[REWRITTEN]):
            hint = 'Use <PER>Ada</PER>, <span class="PER">Ada</span>, [Ada](PER) or <START:PER> Ada <END>'
            location = irregularities.first_locations.get(REWRITTEN, self.name)
            raise InputError("none of these texts has supported inline markup", hint, location=location)
