"""The leading records of a file, transposed into columns for column inference."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from conll_eval.annotations.formats import AMBIGUOUS, INLINE_MARKUP, SPANS, AnnotationFormat, detect_annotation_format
from conll_eval.annotations.key_paths import EXCLUDED_KEY, VALUE_KEY
from conll_eval.core.documents import NAMES
from conll_eval.core.tags import GOLD
from conll_eval.errors import InputError
from conll_eval.readers.base import ReadContext
from conll_eval.readers.record_fields import Record
from conll_eval.schema import column_names
from conll_eval.schema.candidates import find_tag_candidates
from conll_eval.schema.cells import contains_tag_lists, split_cell
from conll_eval.schema.mapping import ColumnMapping
from conll_eval.schema.sample import Candidate, Column, Key, Sample

_FORMAT_NAMES = (SPANS, INLINE_MARKUP, NAMES)
_NON_SPAN_KEYS = (
    "relations",
    "comments",
    "cats",
    "sents",
    "links",
    "attributes",
    "warnings",
    "errors",
)  # lists that are often empty


class RecordSample:
    """Has the `sample`, its `candidates`, and the `cell_keys` of the fields that are lists serialized as strings."""

    def __init__(
        self, name: str, batches: Sequence[Sequence[Record]], context: ReadContext, table: Sample | None
    ) -> None:
        self._context = context
        self.cell_keys: set[Key] = set()
        self._formats: dict[Key, AnnotationFormat] = {}
        records = [record for batch in batches for record in batch]
        keys = dict.fromkeys(key for record in records for key in record.fields if key != EXCLUDED_KEY)
        columns = []
        for key in keys:
            column_name = table.columns[key].name if table else str(key)
            columns.append(self._build_column(key, column_name, self._select_values(key, column_name, batches)))
        columns = self._convert_empty_lists(columns)
        self.sample = table.replace(columns=columns) if table else Sample(name, records[0].line, columns, False)
        self.candidates = self._find_candidates()

    def _select_values(self, key: Key, column_name: str, batches: Sequence[Sequence[Record]]) -> list[Any]:
        """Return the values of `key`, from only the batches in which it clearly contains entities if there are any."""
        values = [[record.fields[key] for record in batch if record.fields.get(key) is not None] for batch in batches]
        if len(values) > 1:
            values = [
                items for items in values if (format := self._detect_format(column_name, items)) and format.is_clear
            ] or values
        return [value for items in values for value in items]

    def _build_column(self, key: Key, column_name: str, values: list[Any]) -> Column:
        format = self._detect_format(column_name, values)
        are_strings = bool(values) and all(isinstance(value, str) for value in values)
        if are_strings and not (format and format.is_clear) and contains_tag_lists(values, self._context.parser):
            self.cell_keys.add(key)
            values = list(map(split_cell, values))
            format = self._detect_format(column_name, values)
        if format:
            self._formats[key] = format
        if format and format.is_clear:
            return Column(key, column_name, format.labels, has_spans=True)
        if not any(isinstance(value, list) for value in values):
            column = Column(key, column_name, [str(value) for value in values if not isinstance(value, dict)])
            column.is_scalar = True
            return column
        items = [item for value in values if isinstance(value, list) for item in value]
        is_nested = bool(items) and isinstance(items[0], (dict, list, tuple))
        return Column(key, column_name, [""] if is_nested else list(map(str, items)))

    def _detect_format(self, column_name: str, values: Sequence[Any]) -> AnnotationFormat | None:
        """Return the format of a field. If an option specifies a response format, any text field may be a response."""
        format = detect_annotation_format("output" if column_name == VALUE_KEY else column_name, values)
        is_other_text = column_names.is_id_name(column_name) or column_names.is_prompt_name(column_name)
        has_texts = any(isinstance(value, str) for value in values)
        if not format and self._context.expects_responses and has_texts and not is_other_text:
            return AnnotationFormat(INLINE_MARKUP, [], is_clear=False)
        return format

    def _convert_empty_lists(self, columns: list[Column]) -> list[Column]:
        """Treat fields whose sampled lists are all empty as spans, unless the file contains tags."""
        has_spans = any(column.has_spans for column in columns)
        lists = [column for column in columns if column.values and not column.is_scalar]
        has_lists = not all(column_names.is_token_name(column.name) for column in lists)

        def may_contain_spans(column: Column) -> bool:
            if column.values or column.is_scalar or column.name.lower() in _NON_SPAN_KEYS:
                return False
            is_named = column_names.is_generic_name(column.name) or column_names.is_side_name(column.name)
            is_likely = column.key == VALUE_KEY or column_names.get_suggested_side(column.name) is not None
            return has_spans or is_named or (is_likely and not has_lists)

        def build_span_column(column: Column) -> Column:
            return Column(column.key, column.name, [], has_spans=True)

        return [build_span_column(column) if may_contain_spans(column) else column for column in columns]

    def _find_candidates(self) -> list[Candidate]:
        """Return the fields that clearly contain entities and, if those are too few, the possible responses."""
        candidates = {
            candidate.column.key: candidate
            for candidate in find_tag_candidates(self.sample, self._context.parser)
            if not candidate.column.is_scalar or column_names.is_side_name(candidate.column.name)
        }
        ambiguous = [
            column for column in self.sample.columns if column.key in self._formats and column.key not in candidates
        ]
        for _, columns in groupby(sorted(ambiguous, key=self._rank_response_column), key=self._rank_response_column):
            if len(candidates) < max(len(self._context.sides), 1):
                candidates |= {
                    column.key: Candidate(column, Counter(self._formats[column.key].labels), 0) for column in columns
                }
        return [candidates[column.key] for column in self.sample.columns if column.key in candidates]

    def _rank_response_column(self, column: Column) -> tuple[bool, bool]:
        """Return a sort key for possible responses. Fields without entities, or named as the input, come last."""
        return not self._formats[column.key].labels, column_names.is_token_name(column.name)

    def get_formats(self, mapping: ColumnMapping) -> dict[str, list[AnnotationFormat]]:
        """Return the format of each column in `mapping`: as an option specifies it, or else as detected."""
        return {
            side: [self._resolve_format(column, side) for column in columns] for side, columns in mapping.sides.items()
        }

    def _resolve_format(self, column: Column, side: str) -> AnnotationFormat:
        format = self._formats.get(column.key, AnnotationFormat(SPANS, []))
        format_name = self._context.options.get_format(side)
        if format_name in _FORMAT_NAMES:
            return format._replace(name=str(format_name))
        if format.name == AMBIGUOUS:
            message = f"{column.title} has inline markup in some records, and mention lists in others"
            option: dict[str, Any] = {"gold_format" if side == GOLD else "input_format": "FORMAT"}
            raise InputError(
                message,
                "To read all as inline markup (marks) or as mention lists (names)",
                location=self.sample.location,
                **option,
            )
        return format

    def has_tags(self, mapping: ColumnMapping) -> bool:
        """Return True if the columns in `mapping` contain tags. A column of empty lists contains none."""
        return any(column.values for column in mapping.selected_columns) and not self.has_non_tag_format(mapping)

    def has_non_tag_format(self, mapping: ColumnMapping) -> bool:
        """Return True if the columns in `mapping` contain spans, inline markup or mentions, or an option says so."""
        is_named = any(self._context.options.get_format(side) in _FORMAT_NAMES for side in mapping.sides)
        return is_named or any(column.key in self._formats for column in mapping.selected_columns)
