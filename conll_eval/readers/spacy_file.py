"""spaCy's .spacy files, which contain a `DocBin`."""

import zlib
from typing import Any

from conll_eval.annotations.key_paths import UNANNOTATED_KEY
from conll_eval.core.documents import CHARACTERS
from conll_eval.errors import InputError, require_extra
from conll_eval.io.streams import read_bytes
from conll_eval.readers.base import ReadContext, Reader
from conll_eval.readers.records import Record, open_records
from conll_eval.readers.spacy_words import find_unannotated_ranges
from conll_eval.schema.table_file import TableFile

with require_extra("spacy"):
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab


def open_reader(file: TableFile, context: ReadContext) -> Reader:
    """Return a reader of spans. Each document counts as one line."""
    data = read_bytes(file.file)
    try:
        documents = list(DocBin().from_bytes(data).get_docs(Vocab()))
    except ValueError, LookupError, TypeError, AssertionError, zlib.error:
        raise InputError(
            "this .spacy file is truncated or corrupt", "Write it again with DocBin", location=file.name
        ) from None
    groups = list(map(_get_span_groups, documents))
    keys = list(dict.fromkeys(key for group in groups for key, spans in group.items() if len(spans))) or ["ents"]
    records = (
        Record(number, {"text": document.text, **{key: _serialize_spans(document, key, group) for key in keys}})
        for number, (document, group) in enumerate(zip(documents, groups, strict=True), 1)
    )
    return open_records(file.name, records, context)


def _get_span_groups(document: Any) -> dict[str, Any]:
    return {"ents": document.ents, **{f"spans.{name}": spans for name, spans in document.spans.items()}}


def _serialize_spans(document: Any, key: str, groups: dict[str, Any]) -> list[dict[str, Any]]:
    spans = [
        {"start_char": span.start_char, "end_char": span.end_char, "label": span.label_} for span in groups.get(key, ())
    ]
    ranges = find_unannotated_ranges(document, CHARACTERS) if key == "ents" else []
    return spans + [{UNANNOTATED_KEY: (missing.start, missing.end)} for missing in ranges]
