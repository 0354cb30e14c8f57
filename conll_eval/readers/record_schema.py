"""The schema of a file of records. It is inferred from a sample, and checked on every later record."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import batched, chain
from typing import Any

from conll_eval.annotations.flattening import Flattener
from conll_eval.annotations.java_data import is_from_java
from conll_eval.core.documents import format_location
from conll_eval.core.rereading import RereadError
from conll_eval.core.tags import PREDICTED, SIDES
from conll_eval.errors import InputError
from conll_eval.readers import unsupported
from conll_eval.readers.base import ReadContext
from conll_eval.readers.record_fields import MARKUP_SHAPE, Record, get_shapes
from conll_eval.readers.record_sample import RecordSample
from conll_eval.schema import column_names
from conll_eval.schema.inference import infer_mapping
from conll_eval.schema.sample import Sample

SAMPLE_SIZE = 100  # records

type Batch = list[Record]
type Shapes = set[tuple[object, object]]


class RecordSchema:
    """The flattener, the sample and the column mapping inferred from batches of records."""

    def __init__(self, name: str, batches: Sequence[Batch], context: ReadContext, table: Sample | None) -> None:
        self._name = name
        self._side = (context.sides or SIDES)[0]
        fields = [record.fields for batch in batches for record in batch]
        self.flattener = Flattener(fields, context.options)
        self.sample = RecordSample(name, list(map(self.flatten_batch, batches)), context, table)
        if not self.sample.candidates and not any(map(context.options.get_column, context.sides or SIDES)):
            location = self.sample.sample.location
            raise (
                unsupported.build_no_annotations_error(location)
                if table
                else _build_layout_error(location, self._side if len(context.sides) == 1 else PREDICTED)
            )
        columns = self.sample.sample.replace(has_unreliable_names=is_from_java(fields))
        self.mapping = infer_mapping(columns, self.sample.candidates, context.sides, context.options)
        self.formats = self.sample.get_formats(self.mapping)

    def flatten_batch(self, batch: Batch) -> Batch:
        """Return the records without the nesting and the keys that are specific to their tool."""
        return list(map(self._flatten, batch)) if self.flattener else batch

    def _flatten(self, record: Record) -> Record:
        try:
            return Record(record.line, self.flattener.flatten(record.fields), record.file, record.lines, record.group)
        except InputError as error:
            raise error.with_location(format_location(record.file or self._name, record.line, self._side)) from None

    def has_tags(self, side: str) -> bool:
        """Return True if `side` contains tags. A side with only empty lists has the type of the other side."""
        return self.sample.has_tags(self.mapping) or self.sample.has_tags(self.mapping.select_side(side))

    def get_signature(self) -> object:
        """Return a value that is equal for two schemas if they parse every record identically."""
        mapping = self.mapping
        sides = {side: [column.key for column in columns] for side, columns in mapping.sides.items()}
        formats = [(format.name, format.syntax) for side_formats in self.formats.values() for format in side_formats]
        tag_flags = [self.has_tags(side) for side in sides]
        return sides, formats, tag_flags, [column.key for column in mapping.copies], self.flattener.get_signature()


def infer_schema(
    name: str, first_batch: Batch, records: Iterator[Record], context: ReadContext, table: Sample | None
) -> tuple[RecordSchema, Iterator[Record]]:
    """Return the schema, and all the records, flattened. The iterator raises `RereadError`."""
    finding_key = name, tuple(context.sides)
    batches = [first_batch, *context.options.findings.get(finding_key, ())]
    later_batches = map(list, batched(records, SAMPLE_SIZE, strict=False))
    sampled_keys = {_get_batch_key(batch) for batch in batches}
    known_shapes = set[object]().union(*map(get_shapes, batches))

    def infer_with_batch(batch: Batch, shapes: Shapes, annotation_keys: Sequence[Hashable]) -> RecordSchema | None:
        """Return the schema of the sample with `batch`, or None if `batch` has no new value shape."""
        # Markup is detected by its frequency under a key, so any batch with markup can change the result.
        has_markup = any(shape == MARKUP_SHAPE and _may_be_response(key, annotation_keys) for key, shape in shapes)
        if (shapes <= known_shapes and not has_markup) or _get_batch_key(batch) in sampled_keys:
            return None
        known_shapes.update(shapes)
        return RecordSchema(name, [*batches, batch], context, table)

    def build_reread_error(batch: Batch) -> RereadError:
        return RereadError(finding_key, batch, f"{batch[0].file or name}:{batch[0].line}")

    def check_batches(schema: RecordSchema) -> Iterator[Batch]:
        yield schema.flatten_batch(first_batch)
        signature = schema.get_signature()
        annotation_keys = [candidate.column.key for candidate in schema.sample.candidates if candidate.labels]
        for batch in later_batches:
            flat_batch = schema.flatten_batch(batch)
            shapes = get_shapes(batch if flat_batch is batch else batch + flat_batch)
            later_schema = infer_with_batch(batch, shapes, annotation_keys)
            if later_schema and later_schema.get_signature() != signature:
                raise build_reread_error(batch)
            yield flat_batch

    try:
        schema = RecordSchema(name, batches, context, table)
    except InputError:  # a later batch may have the key that the sample lacks
        for batch in later_batches:
            later_schema = None
            with suppress(InputError):
                later_schema = infer_with_batch(batch, get_shapes(batch), ())
            if later_schema:
                raise build_reread_error(batch) from None
        raise
    return schema, chain.from_iterable(check_batches(schema))


def _build_layout_error(location: str, side: str) -> InputError:
    message = "no key has tags such as B-PER and O, spans or a response, so this is a layout that is not supported"
    details = [
        'A record is {"id": "d1", "text": "Ada left", "spans": [{"start": 0, "end": 3, "label": "PER"}]}.',
        "If only the keys of a span differ, span_keys (--span-keys START,END,LABEL) names them.",
    ]
    option: dict[str, Any] = {f"{side}_column": "KEY.PATH"}
    return InputError(message, "If the entities are nested", location=location, details=details, **option)


def _get_batch_key(batch: Batch) -> tuple[str, int, str]:
    """Return a key that identifies `batch`. The records of a JSON array may all be on one line."""
    return batch[0].file, batch[0].line, repr(batch[0].fields)


def _may_be_response(key: object, annotation_keys: Sequence[Hashable]) -> bool:
    return (
        key not in annotation_keys
        and not column_names.is_token_name(str(key))
        and not column_names.is_prompt_name(str(key))
    )
