"""From records to documents. Each side of a record holds tags, spans, inline markup or mentions."""

from collections.abc import Iterable, Iterator
from typing import Any, Final, final

from conll_eval.annotations.key_paths import EXCLUDED_KEY
from conll_eval.annotations.spans import SpanParser
from conll_eval.core.documents import TOKENS, Document
from conll_eval.core.irregularities import EXCLUDED, MISSING
from conll_eval.core.tags import GOLD, PREDICTED, Tag
from conll_eval.core.vocabulary import Vocabulary
from conll_eval.errors import InputError, format_count
from conll_eval.readers.record_fields import Record, RecordFields, has_error, is_error_object
from conll_eval.readers.tag_documents import TagDocumentBuilder

_BATCH_SIZE: Final = 200  # documents


@final
class RecordSide:
    """The keys of one side. `response_parser` is set if they hold inline markup or mentions."""

    def __init__(self, side: str, keys: list[object], has_tags: bool, response_parser: Any) -> None:
        self.side = side
        self.keys = keys
        self.has_tags = has_tags
        self.response_parser = response_parser


@final
class RecordConverter:
    """Makes a document of each of `sides` for every record. With `allow_missing`, predicted tags may end early."""

    def __init__(
        self, name: str, sides: list[RecordSide], fields: RecordFields, mapping: Any, parser: Any, allow_missing: bool
    ) -> None:
        self._name = name
        self._sides = sides
        self._fields = fields
        self._allow_missing = allow_missing
        self._copy_keys: list[object] = [column.key for column in mapping.copies]
        self._builder = TagDocumentBuilder(mapping)
        self._vocabulary: Vocabulary = parser.vocabulary
        self._span_parser = SpanParser(parser.span_labels)

    def convert(self, records: Iterable[Record]) -> Iterator[list[Document]]:
        """Yield batches of documents."""
        documents: list[Document] = []
        for index, record in enumerate(records):
            if self._add_documents(record, index, documents) and len(documents) >= _BATCH_SIZE:
                yield documents
                documents = []
        yield documents

    def _add_documents(self, record: Record, index: int, documents: list[Document]) -> bool:
        """Append the record's documents, unless it is a sentence of no tags. Return True if they were appended."""
        id = self._fields.get_id(record)
        new_documents: list[Document] = []
        has_tags = has_content = False
        for side in self._sides:
            document = Document(record.file or self._name, record.line, index if record.group is None else record.group)
            document.id, document.has_named_id, document.fields = id, self._fields.has_named_id, record.fields
            if side.has_tags:
                self._read_tags(record, side, document, new_documents[0].tags if new_documents else None)
                has_tags = True
            else:
                self._read_spans(record, side, document)
            has_content = has_content or bool(document.tags) or bool(document.entities) or bool(document.mentions)
            has_content = has_content or (document.status == MISSING and has_error(record.fields))
            new_documents.append(document)
        if has_tags and not has_content:
            return False
        documents.extend(new_documents)
        return True

    def _read_tags(self, record: Record, side: RecordSide, document: Document, gold_tags: list[Tag] | None) -> None:
        may_be_truncated = self._allow_missing and side.side == PREDICTED
        is_absent = record.fields.get(side.keys[0]) is None
        if side.side == PREDICTED and is_absent and (may_be_truncated or has_error(record.fields)):
            document.status, document.unit, document.tags = MISSING, TOKENS, []
            return
        length = self._fields.count_tokens(record)
        tag_count = len(self._fields.get_items(record, side.keys[0]))
        if length is None:
            length = tag_count if gold_tags is None else len(gold_tags)
        is_truncated = may_be_truncated and tag_count < length
        layers = [
            self._get_tags(record, key, side.side, tag_count if is_truncated else length, is_truncated)
            for key in side.keys
        ]
        copy_keys = self._copy_keys if side is self._sides[0] else []
        copies = [self._get_tags(record, key, GOLD, len(layers[0]), is_truncated) for key in copy_keys]
        tokens = self._fields.get_tokens(record, tag_count)
        document.set_tokens(tokens[:tag_count] if tokens and is_truncated else tokens)
        if record.lines:
            document.token_lines = record.lines
        self._builder.set_tags(document, layers, copies)
        if not tag_count and may_be_truncated:
            document.status = MISSING

    def _get_tags(self, record: Record, key: object, side: str, length: int, is_truncated: bool) -> list[Tag]:
        values = self._fields.get_items(record, key)
        if is_truncated:
            values = values[:length]
        if len(values) == length:
            return self._vocabulary.sides[side].get_tags(values)
        message = (
            f"{self._fields.titles[key]} has {format_count(len(values), 'tag')} for {format_count(length, 'token')}"
        )
        location = self._fields.format_location(record)
        if len(values) < length and side == PREDICTED and not self._allow_missing:
            hint = "Give each token one tag. If the model has truncated the sentence"
            raise InputError(message, hint, location=location, allow_missing=True)
        raise InputError(message, "Give each token one tag", location=location)

    def _read_spans(self, record: Record, side: RecordSide, document: Document) -> None:
        fields = self._fields
        document.text, document.unit = fields.get_text(record), fields.get_unit(record)
        document.set_tokens(fields.get_tokens(record))
        if EXCLUDED_KEY in record.fields:
            document.status = EXCLUDED
        elif side.side == PREDICTED and _is_missing(record, side.keys[0]):
            document.status = MISSING
        elif side.response_parser is not None:
            side.response_parser.parse(record, document)
        else:
            spans = fields.get_items(record, side.keys[0])
            for index in range(1, len(side.keys)):
                spans = spans + fields.get_items(record, side.keys[index])
            try:
                self._span_parser.parse(spans, document, side.side)
            except InputError as error:
                raise error.with_location(fields.format_location(record)) from None


def _is_missing(record: Record, key: object) -> bool:
    """Return True if the record has no prediction, or an error in place of one."""
    value = record.fields.get(key)
    return value is None or (is_error_object(value) if value else has_error(record.fields))
