"""brat's standoff format: the entities of one document in NAME.ann, and its text in NAME.txt."""

import os
import re
from collections.abc import Iterator

from conll_eval.core.documents import CHARACTERS, Document
from conll_eval.core.entities import Bounds, Entity, SpanText, build_entity, sort_entities
from conll_eval.core.tags import PREDICTED
from conll_eval.errors import InputError, quote_value
from conll_eval.io.text_file import enumerate_lines, read_text_as_stored
from conll_eval.readers.base import ReadContext, Reader
from conll_eval.readers.unsupported import check_single_side
from conll_eval.schema.table_file import TableFile

_OFFSETS = r"\d{1,15} \d{1,15}"
_ENTITY = re.compile(rf"(?P<id>T\S*)\s+(?P<label>\S+) (?P<offsets>{_OFFSETS}(?:; ?{_OFFSETS})*)(?:\s(?P<text>.*))?")
_EVENT = re.compile(r"E\S*\s+\S+:(?P<trigger>T\S*)")
_OTHER_ANNOTATION = re.compile(r"[REAMN#*]\S*\s")  # relations, events, attributes, normalizations and notes


def open_reader(file: TableFile, context: ReadContext) -> Reader:
    """Return a reader of one side's document."""
    check_single_side(file.name, context.sides, "a brat file")
    return BratReader(file, context)


class BratReader(Reader):
    """Without a NAME.txt, the offsets refer to the other side's text."""

    has_tags = False
    has_spans = True

    def __init__(self, file: TableFile, context: ReadContext) -> None:
        super().__init__(file.name, context.sides or [PREDICTED])
        self._file = file
        self._context = context

    def read_documents(self) -> Iterator[Document]:
        """Yield the one document. An event trigger is an entity only if `labels` names it."""
        document = Document(self.name, 1)
        document.unit, document.text, document.span_texts = CHARACTERS, self._read_text(), []
        lines = list(enumerate_lines(self._file.read_blocks()))
        triggers = {event["trigger"] for _, line in lines if (event := _EVENT.match(line))}
        entities = []
        for number, line in lines:
            if not line.strip() or _OTHER_ANNOTATION.match(line):
                continue
            try:
                match = _match_entity(line)
                if match["id"] in triggers and not self._context.parser.settings.labels:
                    document.excluded_spans = document.excluded_spans or []
                    document.excluded_spans.append("event trigger")
                    continue
                entity, span_text = self._parse_entity(match, document.text)
            except InputError as error:
                raise error.with_location(f"{self.name}:{number}") from None
            if entity.label:
                entities.append(entity)
            document.span_texts.append(SpanText(entity, (span_text or "").strip(), number))
        document.entities = sort_entities(entities)
        yield document

    def _read_text(self) -> str | None:
        """Return the text as it is stored, since brat counts a byte-order mark and both characters of a CRLF."""
        if not isinstance(self._file.file, (str, os.PathLike)):
            return None
        path = os.path.splitext(self._file.file)[0] + ".txt"
        has_text = path != os.fspath(self._file.file) and os.path.isfile(path)
        return read_text_as_stored(path, self._context.options.encoding) if has_text else None

    def _parse_entity(self, match: re.Match[str], text: str | None) -> tuple[Entity, str | None]:
        offsets = list(map(int, re.findall(r"\d+", match["offsets"])))
        fragments = sorted(zip(offsets[::2], offsets[1::2], strict=True))
        if any(start >= end for start, end in fragments):
            raise InputError(f"the offsets {match['offsets']} do not enclose anything", "Correct them")
        label = self._context.parser.resolve_label(match["label"])
        is_sorted = offsets == sorted(offsets)  # otherwise its text is not that of the sorted fragments either
        span_text = match["text"] if is_sorted else None
        if span_text and (tab := span_text.find("\t", sum(end - start + 1 for start, end in fragments) - 1)) > 0:
            span_text = span_text[:tab]  # brat ignores further fields
        return build_entity(label, _merge_fragments(fragments, text)), span_text


def _match_entity(line: str) -> re.Match[str]:
    match = _ENTITY.fullmatch(line)
    if not match:
        raise InputError(f"{quote_value(line)} is not an annotation", "An entity is written as T1<tab>PER 0 3<tab>Ada")
    return match


def _merge_fragments(fragments: list[Bounds], text: str | None) -> list[Bounds]:
    """Merge the fragments that have only whitespace between them, since brat splits an entity at each newline."""
    merged = fragments[:1]
    for start, end in fragments[1:]:
        last_start, last_end = merged[-1]
        if start <= last_end or (text is not None and text[last_end:start].isspace()):
            merged[-1] = last_start, max(last_end, end)
        else:
            merged.append((start, end))
    return merged
