"""In-place replacement of values in a file's text, for the formats that `convert` writes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Final, final

from conll_eval.errors import InputError, quote_value

_CACHE_SIZE: Final = 10_000
_MAX_JOINED_LINES: Final = 100


@final
class Change:
    """The replacement of one tag."""

    def __init__(self, line: int, group: int, position: int, column: Any, old: str, new: str) -> None:
        self.line: Final = line
        self.group: Final = group  # as in `Document`; it distinguishes the records on one line
        self.position: Final = position  # in its sentence
        self.column: Final = column  # an index or a key
        self.old: Final = old
        self.new: Final = new


# From a row's first line, the lines after it, and its changes, to its new lines. It consumes only the row's lines.
type RowRewriter = Callable[[str, Iterator[str], Sequence[Change]], Sequence[str]]
type FieldRewriter = Callable[[list[str], Sequence[Change]], Mapping[int, str]]


def rewrite_lines(file: Any, changes: Iterable[Change], rewrite_row: RowRewriter) -> Iterator[str]:
    """Yield the text of a `TextFile` as it is stored, except for `changes`, which are in the order of their lines."""
    byte_order_mark, lines = file.read_stored_lines()
    yield byte_order_mark
    remaining_changes = iter(changes)
    change = next(remaining_changes, None)
    output: list[str] = []
    number = 0
    for line in lines:
        number += 1
        if change is None or change.line != number:
            output.append(line)
        else:
            row_changes = []
            while change is not None and change.line == number:
                row_changes.append(change)
                change = next(remaining_changes, None)
            new_lines = rewrite_row(line, lines, row_changes)
            output.extend(new_lines)
            number += len(new_lines) - 1
        if len(output) >= _MAX_JOINED_LINES:
            yield "".join(output)
            output = []
    yield "".join(output)


def build_row_rewriter(splitter: Any, get_new_fields: FieldRewriter) -> RowRewriter:
    """Return the function that rewrites a row of a table. `get_new_fields` gives its new values by index."""
    return partial(_rewrite_fields, splitter, get_new_fields)


def _rewrite_fields(
    splitter: Any, get_new_fields: FieldRewriter, line: str, next_lines: Iterator[str], changes: Sequence[Change]
) -> list[str]:
    lines, fields = splitter.read_row(line, next_lines)
    fields = [field.strip(" \t") for field in fields]
    rewritten = replace_in_order("".join(lines), fields, get_new_fields(fields, changes))
    return [rewritten] + [""] * (len(lines) - 1)  # so that later lines keep their numbers


@final
class ColumnRewriter:
    """Rewrites rows that have one token each. The text after the token repeats, so its result is cached."""

    def __init__(self, splitter: Any) -> None:
        self._separator: str = splitter.separator_character or "\0"
        self._rewrite_any_row = build_row_rewriter(splitter, _get_new_tags)
        self._tails: dict[str, str] = {}

    def rewrite_row(self, line: str, next_lines: Iterator[str], changes: Sequence[Change]) -> Sequence[str]:
        """Return the row's new lines."""
        index = line.find(self._separator)
        token, tail = line[:index], line[index:]
        key = tail
        for change in changes:
            key = f"{key}\n{change.column}\n{change.new}" if change.column and key else ""
        if index < 0 or not key or not token.isalnum() or '"' in tail:
            return self._rewrite_any_row(line, next_lines, changes)
        new_tail = self._tails.get(key)
        if new_tail is None:
            if len(self._tails) >= _CACHE_SIZE:
                self._tails.clear()
            new_tail = self._tails[key] = self._rewrite_any_row(f"w{tail}", iter(()), changes)[0].removeprefix("w")
        return [token + new_tail]


def _get_new_tags(fields: list[str], changes: Sequence[Change]) -> dict[int, str]:
    """Return the new cells. A probability after a tag stays."""
    return {change.column: fields[change.column].replace(change.old, change.new, 1) for change in changes}


def replace_in_order(text: str, values: Sequence[str], new_values: Mapping[int, str]) -> str:
    """Return `text`, which has `values` in this order, with those at the indices of `new_values` replaced."""
    fragments = []
    position = 0
    for index, value in enumerate(values[: max(new_values) + 1]):
        start, is_escaped = _find_value(text, value, position)
        end = start + len(value) + (value.count('"') if is_escaped else 0)
        new = new_values.get(index)
        if new is None:
            fragments.append(text[position:end])
        else:
            fragments += [text[position:start], new.replace('"', '""') if is_escaped else new]
        position = end
    return "".join(fragments) + text[position:]


def _find_value(text: str, value: str, start: int) -> tuple[int, bool]:
    """Return the next index of `value`, and whether its quotes are doubled there, as in CSV."""
    index = text.find(value, start)
    escaped_index = text.find(value.replace('"', '""'), start) if '"' in value else -1
    if escaped_index >= 0 and (index < 0 or escaped_index <= index):
        return escaped_index, True
    if index < 0:
        raise InputError(f"the value {quote_value(value)} cannot be rewritten in place")
    return index, False
