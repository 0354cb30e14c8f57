"""One record, and the extraction of its lists, its words and its id."""

from collections.abc import Iterable
from typing import Any, Final, final

from conll_eval.core.documents import CHARACTERS, format_location
from conll_eval.core.tags import is_plain_tag
from conll_eval.errors import InputError, format_values, quote_value
from conll_eval.schema import column_names, roles
from conll_eval.schema.cells import is_list, split_cell

MARKUP_SHAPE: Final = "markup"  # of a string that may hold inline markup or JSON
_OTHER_TEXT_KEYS: Final = ("sentence", "content", "document", "data", "full_text")


@final
class Record:
    """One sentence or document, as a file has it."""

    def __init__(
        self,
        line: int,
        fields: dict[Any, Any],
        file: str = "",
        lines: list[int] | None = None,
        group: int | None = None,
    ) -> None:
        self.line = line
        self.fields = fields  # by JSON key or column index; a list may also be a string, as in a cell
        self.file = file  # if the record has a file of its own, in a directory
        self.lines = lines  # if each of its tokens has a line of its own
        self.group = group  # the number of its document, if sentences share documents


def get_shapes(records: list[Record]) -> set[tuple[object, object]]:
    """Return each key with a coarse description of each kind of value that it has in `records`."""
    shapes: dict[object, set[object]] = {}
    for record in records:
        for key, value in record.fields.items():
            if key not in shapes:
                shapes[key] = set()
            shapes[key].add(_get_shape(value))
    return {(key, shape) for key, key_shapes in shapes.items() for shape in key_shapes}


def may_have_versions(records: Iterable[Record]) -> bool:
    """Return True if some record has a key of an export from Label Studio or Prodigy."""
    for record in records:
        fields = record.fields
        if "_annotator_id" in fields or "_session_id" in fields or "annotation_id" in fields:
            return True
        if "data" in fields and ("annotations" in fields or "predictions" in fields):
            return True
    return False


def _get_shape(value: object) -> object:
    if isinstance(value, str):
        has_markup = "{" in value or ("<" in value and ("</" in value or "<START" in value)) or "](" in value
        return MARKUP_SHAPE if has_markup else bool(value)
    if isinstance(value, list):
        if not value:
            return "empty list"
        first = value[0]
        if isinstance(first, str):
            return "tags" if is_plain_tag(first) else "strings"
        return tuple(first) if isinstance(first, dict) else "lists" if isinstance(first, (list, tuple)) else "numbers"
    if isinstance(value, dict):
        return tuple([(key, tuple(item) if isinstance(item, dict) else ()) for key, item in value.items() if item])
    return type(value)


@final
class RecordFields:
    """Extracts the values that a `ColumnMapping` names from each record. `cell_keys` have lists written as strings."""

    def __init__(self, name: str, mapping: Any, cell_keys: set[Any], options: Any) -> None:
        self._name = name
        self._side: str = next(iter(mapping.sides))
        self._cell_keys = cell_keys
        self._offsets: str | None = options.offsets
        self.titles: dict[object, str] = {column.key: column.title for column in mapping.sample.columns}
        self._has_token_option: bool = options.token_column is not None
        is_token_mapped: bool = mapping.sample.is_ordered or self._has_token_option
        self._token_keys: list[object] = [] if is_token_mapped else ["tokens", "words"]
        if mapping.token and (is_token_mapped or cell_keys):
            self._token_keys.append(mapping.token.key)
        self._text_keys = _find_text_keys(mapping)
        named_id_columns = roles.find_named_ids(mapping.sample, options.id_column)
        self.has_named_id = bool(named_id_columns)
        id_columns = named_id_columns or roles.find_record_ids(mapping.sample)
        self._id_keys: list[object] = [column.key for column in id_columns] or ["id"]
        self._ids_may_repeat = any(column_names.is_shared_id_name(column.name) for column in id_columns)
        self._id_counts: dict[str, int] = {}

    def get_value(self, record: Record, key: object) -> Any:
        """Return the value of `key`, which the record must have."""
        if key not in record.fields:
            hint = f"It has {format_values(list(record.fields))}"
            raise InputError(f"there is no key {quote_value(key)}", hint, location=self.format_location(record))
        return record.fields[key]

    def get_items(self, record: Record, key: object) -> list[Any]:
        """Return the list under `key`."""
        value = self.get_value(record, key)
        if isinstance(value, list):
            return value
        if isinstance(value, str) and (key in self._cell_keys or is_list(value)):
            return split_cell(value)
        raise self.build_value_error(record, key, "Make it a list")

    def count_tokens(self, record: Record) -> int | None:
        """Return the length of the record's list of tokens, or None if it has no such list."""
        key = self._find_token_key(record)
        return None if key is None or _is_prose(record.fields.get(key)) else len(self.get_items(record, key))

    def get_tokens(self, record: Record, tag_count: int | None = None) -> list[str] | None:
        """Return the record's tokens. A plain text serves as tokens only if it has `tag_count` words."""
        key = self._find_token_key(record)
        if key is None:
            return None
        if _is_prose(record.fields.get(key)):
            words: list[str] = record.fields[key].split()
            return words if len(words) == tag_count else None
        items = self.get_items(record, key)
        text = self._find_text(record) if items and type(items[0]) is dict else None
        return [item if isinstance(item, str) else _get_token_text(item, text) for item in items]

    def get_text(self, record: Record) -> str | None:
        """Return the text that the record's offsets refer to."""
        if not self._has_token_option:
            return self._find_text(record)
        value = record.fields.get(self._token_keys[0])
        return value if isinstance(value, str) and _is_prose(value) else None

    def get_unit(self, record: Record) -> str | None:
        """Return the unit of the record's offsets, if the user has named it or its tokens have offsets themselves."""
        tokens = record.fields.get("tokens")
        has_offsets = isinstance(tokens, list) and len(tokens) > 0 and type(tokens[0]) is dict and "start" in tokens[0]
        return CHARACTERS if has_offsets and self.get_text(record) is not None else self._offsets

    def get_id(self, record: Record) -> str | None:
        """Return the record's id. Where several sentences share one document's id, they are numbered."""
        id: str | None = None
        for key in self._id_keys:
            value = record.fields.get(key)
            if value is not None:
                id = format_id(value) if id is None else f"{id} {format_id(value)}"
        if id is None or not self._ids_may_repeat:
            return id
        count = self._id_counts[id] = self._id_counts.get(id, 0) + 1
        return id if count == 1 else f"{id} ({count})"

    def format_location(self, record: Record) -> str:
        """Return the record's file and line."""
        return format_location(record.file or self._name, record.line, self._side)

    def build_value_error(self, record: Record, key: object, hint: str) -> InputError:
        """Return the error for a value of `key` that has the wrong type or shape."""
        message = f"{self.titles[key]} has {quote_value(record.fields[key])}"
        return InputError(message, hint, location=self.format_location(record))

    def _find_token_key(self, record: Record) -> object:
        for key in self._token_keys:
            if self._has_token_option or record.fields.get(key) is not None:
                return key
        return None

    def _find_text(self, record: Record) -> str | None:
        """Return the record's text. Two candidates that differ are an error."""
        text: str | None = None
        for key in self._text_keys:
            value = record.fields.get(key)
            if isinstance(value, str):
                if text is not None and value != text:
                    titles = [
                        self.titles[text_key]
                        for text_key in self._text_keys
                        if isinstance(record.fields.get(text_key), str)
                    ]
                    message = f"{' or '.join(titles)} could be the text that the entities are in"
                    raise InputError(message, 'Name that key "text"', location=self.format_location(record))
                text = value
        return text


def has_error(fields: dict[Any, Any]) -> bool:
    """Return True if `fields` report that a request has failed, as in {"error": "timeout"} or {"status": "failed"}."""
    for key, value in fields.items():
        name = value if key == "status" else key
        if (
            value
            and isinstance(name, str)
            and (key == "status" or not name.isupper())
            and column_names.is_error_name(name)
        ):
            return True
    return False


def is_error_object(value: Any) -> bool:
    """Return True for a response such as {"error": "rate limit"}. In {"error": ["E404"]} the key is a label."""
    return isinstance(value, dict) and has_error(value) and not any(isinstance(item, list) for item in value.values())


def format_id(value: object) -> str:
    """Return an id as text, so that 7, 7.0 and "7" are equal."""
    text = str(value)
    return text.removesuffix(".0") if isinstance(value, float) else text


def _is_prose(value: object) -> bool:
    return isinstance(value, str) and not is_list(value)


def _find_text_keys(mapping: Any) -> list[object]:
    """Return the keys that could hold the text. The key "text" takes precedence over all others."""
    columns = {column.name: column for column in mapping.sample.columns if column not in mapping.selected_columns}
    if "text" in columns:
        return [columns["text"].key]
    return [columns[name].key for name in _OTHER_TEXT_KEYS if name in columns and columns[name].contains_prose]


def _get_token_text(token: Any, text: str | None) -> str:
    """Return the text of a token that is not a string. spaCy gives only its offsets."""
    if type(token) is not dict:
        return str(token)
    start, end = token.get("start"), token.get("end")
    if "text" not in token and text is not None and type(start) is int and type(end) is int:
        return text[start:end]
    return str(token.get("text", ""))
