"""In-place replacement of tags in JSON text, which preserves whitespace, key order and escape sequences."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from conll_eval.annotations.key_paths import VALUE_KEY
from conll_eval.io.rewriting import Change, replace_in_order, rewrite_lines
from conll_eval.io.text_file import TextFile
from conll_eval.schema.cells import split_cell

_SEPARATOR_PATTERN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


def rewrite_json(file: TextFile, is_array: bool, changes: Iterable[Change]) -> Iterator[str]:
    """Yield the text of JSON Lines or of one array, with its tags replaced."""
    return _rewrite_array(file, changes) if is_array else rewrite_lines(file, changes, _rewrite_line)


def _rewrite_line(line: str, next_lines: Iterator[str], changes: Sequence[Change]) -> list[str]:
    return [_rewrite_record(line, changes)]


def _rewrite_array(file: TextFile, changes: Iterable[Change]) -> Iterator[str]:
    byte_order_mark, lines = file.read_stored_lines()
    text = byte_order_mark + "".join(lines)
    records = enumerate(_find_value_bounds(text, text.index("[") + 1))
    copied_end = 0
    for group, record_changes in groupby(changes, attrgetter("group")):
        start, end = next(bounds for number, bounds in records if number == group)
        yield text[copied_end:start] + _rewrite_record(text[start:end], record_changes)
        copied_end = end
    yield text[copied_end:]


def _rewrite_record(text: str, changes: Iterable[Change]) -> str:
    """Apply `changes` to `text`, which is one JSON value with optional surrounding whitespace."""
    new_tags: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for change in changes:
        new_tags[change.column][change.position] = change.new
    start = skip_pattern(_SEPARATOR_PATTERN, text, 0)
    members = _find_member_bounds(text, start) if text[start] == "{" else {VALUE_KEY: (start, len(text.rstrip()))}
    fragments = []
    copied_end = 0
    for key in sorted(new_tags, key=members.__getitem__):
        value_start, value_end = members[key]
        fragments += [text[copied_end:value_start], _rewrite_tags(text[value_start:value_end], new_tags[key])]
        copied_end = value_end
    return "".join(fragments) + text[copied_end:]


def skip_pattern(pattern: re.Pattern[str], text: str, offset: int) -> int:
    """Return the end of the match of `pattern` at `offset`, or `offset` if there is no match."""
    match = pattern.match(text, offset)
    return match.end() if match else offset


def _find_value_bounds(text: str, offset: int) -> Iterator[tuple[int, int]]:
    """Yield the start and end offsets of each value from `offset` to the end of the enclosing array, object or file."""
    while (start := skip_pattern(_SEPARATOR_PATTERN, text, offset)) < len(text) and text[start] not in "]}":
        _, offset = _DECODER.raw_decode(text, start)
        yield start, offset


def _find_member_bounds(text: str, object_start: int) -> dict[str, tuple[int, int]]:
    """Return the start and end offsets of each key's value in the object at `object_start`."""
    keys_and_values = _find_value_bounds(text, object_start + 1)
    return {json.loads(text[start:end]): next(keys_and_values) for start, end in keys_and_values}


def _rewrite_tags(json_text: str, new_tags: dict[int, str]) -> str:
    """Return `json_text`, a JSON array or string of tags, with the tag at each index in `new_tags` replaced."""
    if json_text.startswith('"'):
        cell = json.loads(json_text)
        return json.dumps(replace_in_order(cell, split_cell(cell), new_tags), ensure_ascii=json_text.isascii())
    fragments = []
    copied_end = 0
    for index, (start, end) in zip(range(max(new_tags) + 1), _find_value_bounds(json_text, 1), strict=False):
        if index in new_tags:
            fragments += [
                json_text[copied_end:start],
                json.dumps(new_tags[index], ensure_ascii=json_text[start:end].isascii()),
            ]
            copied_end = end
    return "".join(fragments) + json_text[copied_end:]
