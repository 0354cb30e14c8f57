"""The role of each column in a table with one span per row."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

from conll_eval.core.tags import SIDES, is_plain_tag
from conll_eval.errors import InputError, format_values, quote_value
from conll_eval.io.splitting import Line, create_csv_splitter, trim_fields
from conll_eval.readers.base import ReadContext
from conll_eval.schema import column_names
from conll_eval.schema.comments import is_comment
from conll_eval.schema.sample import parse_column_choice
from conll_eval.schema.table_file import TableFile

_MAX_TITLE_LINE_COUNT = 10
_MIN_ROWS_FOR_UNIQUE_IDS = 5  # from which an id that never repeats may number the spans
_INTEGER_PATTERN = r" *[0-9]{1,18}(?:\.0+)? *"

# Words in column names.
_START_WORDS = {"start", "begin", "beg", "from"}
_END_WORDS = {"end", "stop", "to"}
_SPAN_WORDS = {"span", "entity", "ent", "mention", "annotation", "ann", "ne", "ner"}
_LABEL_WORDS = {"label", "type", "class", "category", "tag", "group"}
_SPAN_TEXT_WORDS = {"text", "word", "words", "string", "surface", "form", "phrase", "term", "extraction"}
_DOCUMENT_TEXT_WORDS = {"text", "sentence", "context", "content", "document", "full"}
_DOCUMENT_WORDS = {
    *("doc", "document", "docid", "file", "filename", "fileid", "article", "pmid", "note", "report", "record"),
    *("text", "abstract", "sentence", "sent", "tweet", "example", "sample", "task"),
}
_ID_WORDS = {"id", "name", "idx", "index", "no", "nr", "num", "number"}
_SCORE_WORDS = {"score", "confidence", "conf", "probability", "prob"}


def find_offset_header(file: TableFile, context: ReadContext) -> tuple[Line, int, int] | None:
    """Return the header and the indices of the two offset columns, or None if this is not a table of spans."""
    _detect_delimiter(file, context)
    for position, line in enumerate(file.head[:_MAX_TITLE_LINE_COUNT]):
        for start, end in _find_offset_pairs(_get_names(line), context):
            rows = [row.fields for row in file.head[position + 1 :] if len(row.fields) > max(start, end)]
            offsets = [row[start] for row in rows if row[start].strip()]
            has_offsets = 2 * sum(cell.strip()[0].isdecimal() for cell in offsets) > len(offsets)
            is_empty = not offsets and not file.splitter.splits_at_spaces(line) and len(line.fields) > 2
            text_indices = [index for index, name in enumerate(_get_names(line)) if column_names.is_token_name(name)]
            cells = [
                [cell for index, cell in enumerate(row) if index not in text_indices] for row in rows
            ]  # a text may be "O"
            if (has_offsets or is_empty) and (context.file_format or not _has_tags(cells, context)):
                return line, start, end
    return None


def has_unnamed_offsets(file: TableFile, context: ReadContext) -> bool:
    """Return True if `file` is a table of spans whose header, if it has one, does not name the offsets."""
    lines = [line for line in file.head if not is_comment(line)]
    rows = [line.fields for line in lines[1:] or lines]
    if not rows or _has_tags(rows, context):
        return False
    if (keys := _parse_span_keys(context)) and all(isinstance(key, int) for key in keys):
        return _are_offsets(rows, int(keys[0]) - 1, int(keys[1]) - 1)
    has_options = context.parser.id_names or any(map(context.options.get_column, context.sides or SIDES))
    if has_options or file.splitter.splits_at_spaces(lines[-1]) or len(rows[0]) < 4:
        return False
    return any(_are_offsets(rows, *pair) for pair in pairwise(range(len(rows[0]))))


def _detect_delimiter(file: TableFile, context: ReadContext) -> None:
    """Split `file` as CSV whatever its suffix, if its header names the offsets that way. Cells of text need quotes."""
    if context.options.delimiter is None and file.suffix != ".csv":
        for line in file.head[:_MAX_TITLE_LINE_COUNT]:
            for delimiter in "\t,;":
                names = [name.strip('" ') for name in line.text.split(delimiter)]
                if _find_offset_pairs(names, context) and not _has_tags(
                    [row.text.split(delimiter) for row in file.head], context
                ):
                    file.set_splitter(create_csv_splitter(file.name, delimiter, file.sample_text))
                    return


def _are_offsets(rows: Sequence[Sequence[str]], start: int, end: int) -> bool:
    cells = [(row[start], row[end]) for row in rows if 0 <= min(start, end) <= max(start, end) < len(row)]
    pairs = [pair for pair in cells if all(re.fullmatch(_INTEGER_PATTERN, cell) for cell in pair)]
    return 10 * sum(float(first) < float(second) for first, second in pairs) > 9 * len(rows)


def _has_tags(rows: Sequence[Sequence[str]], context: ReadContext) -> bool:
    """Return True if a column has tags, as in a table of tokens with their offsets."""
    outside = {"O", *context.parser.settings.outside}
    return any(
        3 * sum(cell in outside for cell in cells) >= len(cells)
        or 2 * sum(cell.startswith(("B-", "I-")) and is_plain_tag(cell) for cell in cells) > len(cells) > 2
        or all(cell.startswith(("B-", "I-")) for cell in cells[1:] or cells)
        for cells in zip(*rows, strict=False)
    )


def _get_names(line: Line) -> list[str]:
    return [field.strip().lstrip("# ") for field in trim_fields(line.fields)]


def _parse_span_keys(context: ReadContext) -> list[int | str]:
    keys = context.options.span_keys
    return parse_column_choice(keys) if keys else []


def _find_offset_pairs(names: Sequence[str], context: ReadContext) -> list[tuple[int, int]]:
    """Return the indices of each start and end whose names differ only in that word, or that `span_keys` names."""
    keys = _parse_span_keys(context)
    if len(keys) == 3 and all(key in names for key in keys):
        return [(names.index(str(keys[0])), names.index(str(keys[1])))]
    lowercase_names = [name.lower() for name in names]
    if "off0" in lowercase_names and "off1" in lowercase_names:
        return [(lowercase_names.index("off0"), lowercase_names.index("off1"))]
    words = list(map(column_names.split_words, names[:100]))
    starts = {name - _START_WORDS: index for index, name in enumerate(words) if name & _START_WORDS}
    ends = {name - _END_WORDS: index for index, name in enumerate(words) if name & _END_WORDS}
    return [(starts[rest], ends[rest]) for rest in starts if rest in ends and starts[rest] != ends[rest]]


class SpanColumns:
    """The indices of a table's columns. `labels` has one for each record key, and `options` select among those."""

    def __init__(self, file: TableFile, context: ReadContext) -> None:
        self._location = file.name
        keys = _parse_span_keys(context)
        header = find_offset_header(file, context)
        has_numbered_keys = len(keys) == 3 and all(isinstance(key, int) for key in keys)
        lines = [line for line in file.head if not is_comment(line) or (header and line is header[0])]
        if not lines or not (header or has_numbered_keys):
            raise self._build_keys_error("this seems to be a table of spans, but no header names their start and end")
        first = header[0] if header else lines[0]
        self.names = _get_names(first)
        self.width = len(self.names) if header else len(first.fields)
        has_header = header is not None or not any(re.fullmatch(_INTEGER_PATTERN, name) for name in self.names)
        self.names = self.names if has_header else [""] * self.width
        self.first_line = first.number + has_header
        self._rows = [line.fields for line in lines if line.number > first.number and len(line.fields) >= self.width]
        self._unused = dict(enumerate(map(column_names.split_words, self.names)))

        label_indices = []
        if keys and all(self._find(key) is not None for key in keys) and len(keys) == 3:
            self.start_index, self.end_index, *label_indices = map(self._take, keys)
        elif len(_find_offset_pairs(self.names, context)) != 1:
            raise self._build_keys_error("it is not clear which columns hold the offsets")
        else:
            self.start_index, self.end_index = (
                self._take(index + 1) for index in _find_offset_pairs(self.names, context)[0]
            )
        has_unit = "char" in column_names.split_words(self.names[self.start_index])
        self.offset_keys = ("start_char", "end_char") if has_unit else ("start", "end")

        id_choice = context.options.id_column
        self.id_indices = [self._take(id_choice)] if id_choice and self._find(id_choice) in self._unused else []
        self.options: dict[str, Any] = {}
        self.labels = self._find_labels(label_indices, context)
        self.score_index = next(iter(self._take_named(_SCORE_WORDS, _SPAN_WORDS)), None)
        self.document_text_index, self.span_text_index = self._find_texts()
        self.id_indices = [] if file.is_member else self.id_indices or self._find_ids()

    def _find(self, choice: int | str) -> int | None:
        (item, *_) = parse_column_choice(choice, self.names)
        if isinstance(item, int):
            return range(self.width)[item - 1 if item > 0 else item] if 0 < abs(item) <= self.width else None
        return self.names.index(item) if item in self.names else None

    def _take(self, choice: int | str) -> int:
        """Return the index of the column that `choice` names or numbers, and exclude it from other roles."""
        index = self._find(choice)
        if index is None:
            hint = f"The columns are {format_values(self.names)}"
            raise InputError(f"there is no column {quote_value(choice)}", hint, location=self._location)
        self._unused.pop(index, None)
        return index

    def _find_named(self, required: Collection[str], optional: Collection[str] = ()) -> list[int]:
        """Return the unused columns whose names have a `required` word, and otherwise only `optional` ones."""
        allowed = {*required, *optional}
        return [index for index, words in self._unused.items() if words <= allowed and not words.isdisjoint(required)]

    def _take_named(self, required: Collection[str], optional: Collection[str] = ()) -> list[int]:
        return [self._take(index + 1) for index in self._find_named(required, optional)]

    def _find_labels(self, indices: list[int], context: ReadContext) -> dict[str, int]:
        selected = {
            f"{side}_column": list(map(self._take, parse_column_choice(choice, self.names)))
            for side in context.sides or SIDES
            if (choice := context.options.get_column(side)) is not None
        }
        if not indices and len(selected) < max(len(context.sides), 1):
            sides = [index for index in self._unused if column_names.get_named_side(self.names[index])]
            indices = [
                self._take(index + 1)
                for index in sides
                if self._unused[index].isdisjoint(_SCORE_WORDS | {"text", "id"})
            ]
            indices += self._take_named(_LABEL_WORDS, _SPAN_WORDS)
            indices = indices or self._take_named({"entity", "ner", "ne"})
        indices = list(dict.fromkeys([*indices, *(index for layers in selected.values() for index in layers)]))
        if not indices:
            raise self._build_keys_error("it is not clear which column holds the labels")
        if len(indices) == 1 and len(context.sides) < 2:  # this key is known to hold spans even if there are none
            self.options = dict.fromkeys(selected)
            return {"entities": indices[0]}
        keys = {index: self.names[index] or f"column {index + 1}" for index in indices}
        if len({*keys.values(), "id", "text"}) < len(keys) + 2:
            raise self._build_keys_error("the label columns need distinct names")
        self.options = {option: [keys[index] for index in layers] for option, layers in selected.items()}
        return {key: index for index, key in keys.items()}

    def _find_texts(self) -> tuple[int | None, int | None]:
        """Return the columns with the text of the document and of the span. A column named "text" may be either."""
        names = self._find_named(_DOCUMENT_TEXT_WORDS)
        documents = [self._take(index + 1) for index in names if self._has_document_text(index)]
        spans = self._take_named(_SPAN_TEXT_WORDS | {"span", "mention", "entity"}, _SPAN_WORDS)
        spans = [
            index for index in spans if not any(re.fullmatch(r"\W*\d+\W+\d+\W*", row[index]) for row in self._rows[:1])
        ]
        return documents[0] if len(documents) == 1 else None, spans[0] if len(spans) == 1 else None

    def _has_document_text(self, index: int) -> bool:
        """Return True if the cells are texts that reach the end of their span, and some are longer than the span."""
        rows = [row for row in self._rows if _are_offsets([row], self.start_index, self.end_index)]
        bounds = [(float(row[self.start_index]), float(row[self.end_index]), len(row[index])) for row in rows]
        is_id = all(re.fullmatch(r"[\w./-]*\d[\w./-]*", row[index], re.ASCII) for row in rows)
        are_long_enough = 10 * sum(length >= end for _, end, length in bounds) > 9 * len(rows)
        return are_long_enough and any(length > end - start + 1 for start, end, length in bounds) and not is_id

    def _has_ids(self, index: int) -> bool:
        """Return False for a column such as "note" or "sentence" that has free text."""
        is_certain = not self._unused[index].isdisjoint({*_ID_WORDS, "doc", "docid", "file", "filename", "fileid"})
        return is_certain or all(re.fullmatch(r"\S*\d\S*", row[index].strip()) for row in self._rows)

    def _find_ids(self) -> list[int]:
        """Return the columns that together identify a document. Beside those, a plain "id" numbers the spans."""
        if indices := [index for index in self._find_named(_DOCUMENT_WORDS, _ID_WORDS) if self._has_ids(index)]:
            return indices
        indices = [
            index
            for index, words in self._unused.items()
            if column_names.is_id_name(self.names[index]) and words.isdisjoint({*_SPAN_WORDS, "concept", "unnamed"})
        ]
        if len(indices) == 1:
            are_unique = len({row[indices[0]] for row in self._rows}) == len(self._rows) >= _MIN_ROWS_FOR_UNIQUE_IDS
            if not are_unique or not any(self.names[index] for index in self._unused.keys() - indices):
                return indices
        message = "it is not clear which column holds the document id of each span"
        raise InputError(message, "To say which", location=self._location, id_column="COLUMN")

    def _build_keys_error(self, message: str) -> InputError:
        hint = "To give the names or numbers of the columns"
        return InputError(message, hint, location=self._location, span_keys="START,END,LABEL")
