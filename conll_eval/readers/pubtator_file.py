"""PubTator: the lines ID|t|TITLE and ID|a|ABSTRACT of each document, and then one line for each annotation."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, Final

from conll_eval.errors import InputError, quote_value
from conll_eval.io.text_file import enumerate_lines
from conll_eval.readers.base import ReadContext, Reader
from conll_eval.readers.record_fields import Record
from conll_eval.readers.records import open_records
from conll_eval.schema.table_file import TableFile

_PASSAGE: Final = re.compile(r"([^\s|]+)\|([a-z])\|")
_OFFSET: Final = re.compile(r"[0-9]{1,18}")
_MENTION_FIELD_COUNT: Final = 5  # id, start, end, text and label; a concept and a score may follow


def detect_format(file: TableFile, context: ReadContext) -> bool:
    """Return True if the first line that is neither blank nor a comment is a title."""
    return re.match(r"(?:\s|#.*)*+[^\s|]+\|t\|(?!(?:O|[A-Z]-\S+)(?:\|.*)?\n)", file.sample_text) is not None


def open_reader(file: TableFile, context: ReadContext) -> Reader:
    """Return a reader of one side's documents."""
    return open_files(file.name, [file], context)


def open_files(name: str, files: Iterable[TableFile], context: ReadContext) -> Reader:
    """Return one reader of the documents in all `files`."""
    return open_records(name, chain.from_iterable(map(_read_records, files)), context)


def _read_records(file: TableFile) -> Iterator[Record]:
    name = file.name
    record: Record | None = None
    id = ""
    spans: list[dict[str, Any]] = []
    for number, line in enumerate_lines(file.read_blocks()):
        if not line or line.isspace() or line.startswith("#"):
            continue
        passage = _PASSAGE.match(line) if "|" in line else None
        fields = [passage.group(1)] if passage else line.split("\t")
        if record is None or fields[0] != id or (passage is not None and passage.group(2) == "t"):
            if record is not None:
                yield record
            id, spans = fields[0], []
            record = Record(number, {"id": id, "text": None, "entities": spans}, name)
        if passage:  # the offsets count one character between two passages
            text, passage_text = record.fields["text"], line[passage.end() :]
            record.fields["text"] = passage_text if text is None else f"{text} {passage_text}"
        elif not _is_relation(fields):
            spans.append(_parse_mention(fields, name, number))
    if record is not None:
        yield record


def _is_relation(fields: list[str]) -> bool:
    """Return True if `fields` are an id, the type of a relation, and its concepts."""
    return len(fields) > 2 and fields[1][:1].isalpha()


def _parse_mention(fields: list[str], name: str, number: int) -> dict[str, Any]:
    if len(fields) < _MENTION_FIELD_COUNT or not _OFFSET.fullmatch(fields[1]) or not _OFFSET.fullmatch(fields[2]):
        message = f"{quote_value(' '.join(fields))} is not a title, an abstract, a mention or a relation"
        hint = "A mention has an id, a start, an end, its text and a label, with tabs between them"
        raise InputError(message, hint, location=f"{name}:{number}")
    return {"start_char": int(fields[1]), "end_char": int(fields[2]), "text": fields[3], "label": fields[4].strip()}
