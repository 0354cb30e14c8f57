"""Reading of a text file with one text per line, or one text per JSON record."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from conll_eval.errors import InputError, format_values, quote_value
from conll_eval.io.streams import make_file_rereadable
from conll_eval.io.text_file import TextFile
from conll_eval.readers.json_file import SUFFIXES, read_records
from conll_eval.readers.record_fields import Record, format_id
from conll_eval.schema.column_names import is_record_id_name

_JSON_START_PATTERN = r'\s*(?:\{\s*"[^"\n]*"\s*:|\[\s*["{\[])'
_JSON_LINE_PATTERN = r'\s*(?:\{\s*"[^"\n]*"\s*:.*\}|\[\s*["{\[].*["}\]]\s*\]),?\s*'

NAMED_ID = ""  # the key in `Entry.ids` of the id that the option `id_column` selects

_is_id_key = lru_cache(1000)(is_record_id_name)


class Entry(NamedTuple):
    """One text of a file."""

    line: int
    text: str | None  # None for a JSON null
    ids: Mapping[str, str] = {}  # under keys such as "id" and "doc_id"


class Texts(NamedTuple):
    """All the texts of a file."""

    name: str
    entries: list[Entry]
    are_records: bool

    def count_segments(self) -> int:
        """Return the number of texts, excluding the trailing blank lines of a plain text file."""
        count = len(self.entries)
        while count and not self.are_records and not str(self.entries[count - 1].text).strip():
            count -= 1
        return count

    def format_location(self, entry: Entry) -> str:
        """Return the file and line of `entry`."""
        return f"{self.name}:{entry.line}"


def read_texts(file: TextFile, encoding: str | None, key: str | None, option: str, id_key: str | None) -> Texts:
    """Return the lines of `file`, or each record's value under `key`. `option` is the option that sets `key`."""
    file = TextFile(make_file_rereadable(file.file), encoding)
    if key is not None:
        entries = [_build_entry(record, str(key), id_key, file.name) for record in read_records(file)]
    elif _is_json(file):
        raise _build_missing_key_error(file, option)
    else:
        entries = [Entry(number, line) for number, line in enumerate(_read_lines(file), 1)]
    texts = Texts(file.name, entries, are_records=key is not None)
    _check_characters(texts, encoding)
    return texts


def _read_lines(file: TextFile) -> list[str]:
    """Return the lines, which end in LF or CRLF. As in sacrebleu, a lone CR is text, unless the file has no LF."""
    text = "".join(block.text for block in file.reopen(as_stored=True).read_blocks()).removeprefix("\ufeff")
    newline = "\n" if "\n" in text else "\r"
    return [line.removesuffix("\r") for line in text.removesuffix(newline).split(newline)] if text else []


def _build_entry(record: Record, key: str, id_key: str | None, name: str) -> Entry:
    location = f"{name}:{record.line}"
    if key not in record.fields:
        raise InputError(
            f"the record has no key {quote_value(key)}",
            f"Its keys are {format_values(list(record.fields))}",
            location=location,
        )
    text = record.fields[key]
    if isinstance(text, list):
        message = f"the value of {quote_value(key)} is a list, which could be words, sentences or several texts"
        hint = "Write one string, with \\n between its sentences. Use a separate file for each additional reference"
        raise InputError(message, hint, location=location)
    if not isinstance(text, str | None):
        raise InputError(
            f"the value of {quote_value(key)} is {quote_value(text)}, which is not text",
            "Write a JSON string",
            location=location,
        )
    if (id := record.fields.get(id_key)) is not None:
        return Entry(record.line, text, {NAMED_ID: format_id(id)})
    return Entry(record.line, text, dict(_extract_ids(record.fields, key)))


def _extract_ids(fields: Mapping[str, Any], text_key: str) -> Iterator[tuple[str, str]]:
    """Yield each id key in `fields` with its value as a string, so that 7, 7.0 and "7" are equal."""
    for key, value in fields.items():
        if key != text_key and value is not None and _is_id_key(key):
            yield key, format_id(value)


def _check_characters(texts: Texts, encoding: str | None) -> None:
    """Raise `InputError` for undecodable bytes or unpaired surrogates, which would change a text's score."""
    for entry in texts.entries:
        if not entry.text or entry.text.isascii() or not (surrogate := re.search("[\ud800-\udfff]", entry.text)):
            continue
        location = texts.format_location(entry)
        if re.search("[\udc80-\udcff]", entry.text):
            message = f"this line is not {encoding or 'UTF-8'} text"
            raise InputError(message, "If the files are from Windows", location=location, encoding="cp1252")
        message = f"the text contains the unpaired surrogate U+{ord(surrogate[0]):04X}"
        raise InputError(message, "Remove it or complete the pair", location=location)


def _is_json(file: TextFile) -> bool:
    """Return True if `file` has a JSON suffix, or if each of its leading lines is a JSON object or array."""
    if file.suffix in SUFFIXES:
        return True
    if not re.match(_JSON_START_PATTERN, file.sample_text):
        return False
    lines = file.sample_text.strip().split("\n", 20)[:20]
    return lines[0].strip() in ("[", "{") or all(
        re.fullmatch(_JSON_LINE_PATTERN, line) for line in lines if line.strip()
    )


def _build_missing_key_error(file: TextFile, option: str) -> InputError:
    """Return the error for a JSON file when `option` is not set. It lists the keys without recommending one."""
    first_record = next(read_records(file), None)
    if first_record is None:
        return InputError("this JSON file has no records", "Check the file path", location=file.name)
    hint_options: dict[str, Any] = {option: "KEY"}
    return InputError(
        "this is a JSON file, and no text key is specified",
        "To specify the key",
        location=f"{file.name}:{first_record.line}",
        details=[f"keys: {format_values(list(first_record.fields))}"],
        **hint_options,
    )
