"""From the responses in one side of a file's records to documents: inline markup, or mentions."""

from typing import Any, final

from conll_eval.annotations import inline_markup
from conll_eval.annotations.formats import INLINE_MARKUP
from conll_eval.annotations.mentions import extract_values, find_offset_key, select_mentions
from conll_eval.core.assumed_set import AssumedSet
from conll_eval.core.documents import CHARACTERS, NAMES, Document
from conll_eval.core.entities import NO_ENTITIES, Entity, MentionText, UncertainMention, sort_entities
from conll_eval.core.irregularities import MISSING, UNPARSED
from conll_eval.core.label_cache import LabelCache
from conll_eval.core.tags import GOLD
from conll_eval.errors import InputError, quote_value
from conll_eval.readers.record_fields import Record, RecordFields, is_error_object


@final
class MarkupResponse:
    """A predicted text as it is written. What is markup in it may depend on the gold, so the aligner finishes it."""

    def __init__(self, source: str, is_well_formed: bool, parser: ResponseParser) -> None:
        self._source = source
        self._is_well_formed = is_well_formed
        self._parser = parser

    def parse_again(self, document: Document, gold_text: str, labels: AssumedSet) -> None:
        """Parse the text again if it has unmatched tags, or if `gold_text` itself has something like markup."""
        if not self._is_well_formed or "<" in gold_text or "&" in gold_text or "]" in gold_text or "`" in gold_text:
            self._parser.parse_predicted_markup(self._source, document, gold_text, labels)


@final
class ResponseParser:
    """Parses the values under `keys`, which are in `format`."""

    def __init__(self, side: str, keys: list[object], format: Any, fields: RecordFields, context: Any) -> None:
        self.side = side
        self.is_markup: bool = format.name == INLINE_MARKUP
        self.has_seen_markup = False
        self.html_elements: set[str] = set()  # that were treated as formatting
        self._keys = keys
        self._syntax: str = format.syntax
        self._fields = fields
        self._labels: LabelCache = context.parser.span_labels
        self._ignores_offsets: bool = context.options.get_format(side) == NAMES
        settings = context.parser.settings
        self._named_labels: set[str] = {*settings.labels, *dict(settings.rename)}
        self.gold_labels = AssumedSet("\0gold markup", context.options.findings, self._named_labels)

    def parse(self, record: Record, document: Document) -> None:
        """Store the entities or mentions of `record` in `document`."""
        try:
            if self.is_markup:
                self._parse_markup(record, document)
            else:
                self._parse_mentions(record, document)
        except InputError as error:
            raise (error if error.location else error.with_location(self._fields.format_location(record))) from None

    def parse_predicted_markup(
        self, response: str, document: Document, gold_text: str, labels: AssumedSet | None
    ) -> None:
        """Store the text and the elements of `response`, with their names as they are written."""
        syntax = inline_markup.OPENNLP if "<START" in response else inline_markup.BRACKETS
        parsed = inline_markup.parse_markup(response, syntax, labels, self._named_labels, gold_text)
        self._store(parsed, document)
        document.response = MarkupResponse(response, parsed.is_well_formed and not parsed.has_ambiguous_marker, self)
        document.is_blank = not response.strip()
        if parsed.is_too_deep():
            document.status, document.entities = UNPARSED, NO_ENTITIES

    def _parse_markup(self, record: Record, document: Document) -> None:
        (key,) = self._keys
        response = self._fields.get_value(record, key)
        if not isinstance(response, str):
            raise self._fields.build_value_error(record, key, "Make it a text with inline markup")
        if self.side != GOLD:
            self.parse_predicted_markup(response, document, "", None)
            return
        syntax = self._syntax or inline_markup.detect_syntax(response) or inline_markup.ELEMENTS
        parsed = inline_markup.parse_markup(response, syntax, self.gold_labels, self._named_labels)
        if parsed.is_too_deep():
            message = f"more than {inline_markup.MAX_NESTING_DEPTH} elements are open at once here, which is the limit"
            raise InputError(message, "Check that each is closed")
        if not parsed.is_well_formed:
            raise InputError("an element in the gold is never closed", "Close it")
        self._store(parsed, document)
        entities = []
        for span in parsed.get_closed_spans():
            self.gold_labels.add(span.label)
            if label := self._labels.resolve(span.label):
                entities.append(Entity(label, span.start, span.end))
        document.entities = sort_entities(entities)

    def _store(self, parsed: inline_markup.ParsedMarkup, document: Document) -> None:
        self.html_elements |= parsed.skipped_elements
        self.has_seen_markup = self.has_seen_markup or bool(parsed.spans)
        document.unit, document.text, document.is_response = CHARACTERS, parsed.text, True
        document.entities = parsed.spans
        document.set_tokens(None)

    def _parse_mentions(self, record: Record, document: Document) -> None:
        document.unit = NAMES
        mentions: list[MentionText] = []
        uncertain_mentions: list[UncertainMention] = []
        for key in self._keys:
            value = self._fields.get_value(record, key)
            values = extract_values(value) if isinstance(value, str) else [value]
            parsed = select_mentions(values)
            if self.side != GOLD and len(values) == 1 and is_error_object(values[0]):
                document.status = MISSING
                return
            if parsed is None and not isinstance(value, str):
                raise self._fields.build_value_error(record, key, 'Write each name as {"text": ..., "label": ...}')
            if parsed is None:
                document.status, document.is_blank = UNPARSED, not value.strip()
                return
            if not self._ignores_offsets and (offset_key := find_offset_key(values)):
                raise self._build_offset_key_error(offset_key)
            for mention in parsed:
                if isinstance(mention, UncertainMention):
                    uncertain_mentions.append(mention)
                elif label := self._labels.resolve(mention.label):
                    mentions.append(
                        mention if label == mention.label else MentionText(label, mention.text, mention.confidence)
                    )
        document.mentions, document.uncertain_mentions = mentions, uncertain_mentions or None

    def _build_offset_key_error(self, key: str) -> InputError:
        message = f"the key {quote_value(key)} of an entity may hold offsets, which would be ignored"
        option: dict[str, Any] = {"gold_format" if self.side == GOLD else "input_format": NAMES}
        hint = (
            "If it does, name its keys with span_keys (--span-keys START,END,LABEL). If only the text is to be matched"
        )
        return InputError(message, hint, **option)
