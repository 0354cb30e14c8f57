"""Documents of spans in memory: lists of spans, or spaCy's documents."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from conll_eval.annotations.spans import SpanParser, is_spacy_span
from conll_eval.core.documents import CHARACTERS, TOKENS, Document
from conll_eval.core.entities import Entity
from conll_eval.core.tag_parser import TagParser
from conll_eval.core.tags import GOLD
from conll_eval.core.token_bounds import TokenBounds, UnitEvidence, find_token_bounds
from conll_eval.errors import InputError, format_values, quote_value
from conll_eval.readers.base import Reader
from conll_eval.readers.sentence_lists import build_list_error, is_list_like, is_table
from conll_eval.readers.spacy_words import WordExtractor, find_unannotated_ranges

type _Sides = list[tuple[str, list[list[Any]]]]  # each side's name, and its spans in each document
type _SpacyDocuments = dict[int, Any]  # by index, where a side's document is spaCy's or has spaCy's spans


class SpanListReader(Reader):
    """One side or both, each an iterable of documents. The sides are paired by position."""

    has_tags = False
    has_spans = True

    def __init__(self, sides: Mapping[str, Any], parser: TagParser, offsets: str | None) -> None:
        super().__init__("", sides)
        for side, documents in sides.items():
            if not is_list_like(documents):
                raise build_list_error(f"the {side} side", documents, "Pass one list of spans for each document")
        self._data = sides
        self._span_parser = SpanParser(parser.span_labels)
        self._offsets = offsets

    def read_documents(self) -> Iterator[Document]:
        """Return the documents, each of which counts as one line."""
        columns = {side: list(documents) for side, documents in self._data.items()}
        _check_same_length(columns)
        sides: _Sides = []
        spacy_documents: list[_SpacyDocuments] = []
        annotated_gold: list[Any] = []  # if its entities are in `doc.ents`, whose annotation may be missing
        for side, documents in columns.items():
            group = _find_span_group(
                [item for item in documents if type(item) is not list and hasattr(item, "spans")], side
            )
            span_lists, side_documents = _get_span_lists(documents, group, side)
            sides.append((side, span_lists))
            spacy_documents.append(side_documents)
            annotated_gold = documents if side == GOLD and group is None else annotated_gold
        if not any(spacy_documents):
            return self._span_parser.parse_documents(sides, None, self._offsets)
        unit = self._infer_spacy_unit(sides, spacy_documents)
        return _attach_spacy_words(
            self._span_parser.parse_documents(sides, unit, unit), spacy_documents, annotated_gold
        )

    def _infer_spacy_unit(self, sides: _Sides, spacy_documents: Sequence[_SpacyDocuments]) -> str:
        """Return the unit in which spaCy's spans are compared with the other side's."""
        any_side_documents = ChainMap(*spacy_documents)
        others = [
            (self._span_parser.parse_document(spans, side, index, None), any_side_documents[index])
            for side, span_lists in sides
            for index, spans in enumerate(span_lists)
            if spans and not is_spacy_span(spans[0]) and index in any_side_documents
        ]
        has_other_spans = any(
            spans and index not in documents
            for (_, span_lists), documents in zip(sides, spacy_documents, strict=True)
            for index, spans in enumerate(span_lists)
        )
        if not has_other_spans or any(document.unit for document, _ in others):
            return CHARACTERS  # which is right even where two pipelines tokenize the text differently
        return self._offsets or _infer_unit(
            [(document.entities, spacy_document) for document, spacy_document in others]
        )


def _attach_spacy_words(
    documents: Iterator[Document], spacy_documents: list[_SpacyDocuments], annotated_gold: list[Any]
) -> Iterator[Document]:
    """Yield `documents` with the text and tokens of their own spaCy document, or else of the other side's."""
    extractor = WordExtractor()
    for number, document in enumerate(documents):
        index, side_index = divmod(number, len(spacy_documents))
        own_document = spacy_documents[side_index].get(index)
        document.has_exact_offsets = own_document is not None
        document.text, tokens = extractor.extract(
            spacy_documents[side_index - 1].get(index) if own_document is None else own_document
        )
        document.set_tokens(tokens)
        if annotated_gold and not side_index:
            document.unannotated = find_unannotated_ranges(annotated_gold[index], document.unit)
        yield document


def _check_same_length(columns: Mapping[str, Sequence[Any]]) -> None:
    if len(set(map(len, columns.values()))) > 1:
        shorter = min(columns, key=lambda side: len(columns[side]))
        message, location = "the documents end here, but the other side has more", f"{shorter}[{len(columns[shorter])}]"
        if shorter == GOLD:
            raise InputError(message, "Give both sides the same documents", location=location)
        raise InputError(message, "To count the rest as having no entities", location=location, allow_missing=True)


def _infer_unit(documents: Sequence[tuple[list[Entity], Any]]) -> str:
    """Return the unit of plain offsets, if only one fits the spaCy documents on the other side."""
    evidence = UnitEvidence()
    for entities, document in documents:
        evidence.add(entities, len(document), _find_spacy_bounds(document))
    unit = evidence.infer_unit()
    if unit is None and evidence.out_of_range_count:
        message = "a span ends past the tokens of the other side's spaCy document"
        raise InputError(message, "If it counts characters", offsets=CHARACTERS)
    if unit is None and evidence.span_count:
        message = "the offsets beside spaCy's spans could count tokens or characters"
        raise InputError(message, 'To say which, as "tokens" or "characters"', offsets="UNIT")
    if unit != CHARACTERS and any(_depends_on_tokenizer(*span_list) for span_list in documents):
        message = "spaCy's tokens differ from those between the spaces, so token offsets could count either"
        raise InputError(message, "Pass the tokens that they count, as tokens=[...]")
    return unit or TOKENS


def _depends_on_tokenizer(entities: Iterable[Entity], document: Any) -> bool:
    """Return True if some entity covers other characters in spaCy's tokens than in those between the spaces."""
    text, _ = WordExtractor().extract(document)
    spacy_bounds = _find_spacy_bounds(document)
    space_bounds = find_token_bounds(text, text.split()) if text else None
    if spacy_bounds is None or space_bounds is None:
        return False
    in_range = (entity for entity in entities if entity.end <= len(space_bounds.ends))
    return any(spacy_bounds.convert(entity) != space_bounds.convert(entity) for entity in in_range)


def _get_span_lists(documents: Sequence[Any], group: str | None, side: str) -> tuple[list[list[Any]], _SpacyDocuments]:
    span_lists = []
    spacy_documents = {}
    for index, value in enumerate(documents):
        spans = value
        if type(value) is not list:
            entities = (
                None if is_spacy_span(value) else getattr(value, "ents", None)
            )  # spaCy builds them on each access
            if entities is not None:
                spans, spacy_documents[index] = value.spans.get(group, ()) if group else entities, value
            if type(spans) is not tuple and not _is_collection(spans):
                message = f"{quote_value(spans)} is not a list of spans"
                raise InputError(message, "Pass one list for each document", location=f"{side}[{index}]")
            spans = list(spans)
        if spans and index not in spacy_documents and type(spans[0]) is not dict and is_spacy_span(spans[0]):
            spacy_documents[index] = getattr(spans[0], "doc", value)
        span_lists.append(spans)
    return span_lists, spacy_documents


def _find_span_group(documents: Sequence[Any], side: str) -> str | None:
    """Return the key of `doc.spans` under which spaCy's documents have their entities, or None for `doc.ents`."""
    keys = sorted({key for document in documents for key, spans in document.spans.items() if len(spans)})
    if len(keys) == 1 and not any(document.ents for document in documents):
        return str(keys[0])
    if all(set(document.spans.get(key, ())) == set(document.ents) for document in documents for key in keys):
        return None
    message = f"the {side} documents have different spans in doc.ents and in doc.spans, under {format_values(keys)}"
    raise InputError(message, "Pass those that are to be scored, as in [doc.ents for doc in docs]")


def _is_collection(value: object) -> bool:
    """Return True if `value` could hold several spans. spaCy's groups support only indexing."""
    is_other_type = isinstance(value, (str, Mapping)) or hasattr(value, "start") or is_table(value)
    return not is_other_type and (isinstance(value, Iterable) or hasattr(value, "__getitem__"))


def _find_spacy_bounds(document: Any) -> TokenBounds | None:
    text, tokens = WordExtractor().extract(document)
    return None if text is None or tokens is None else find_token_bounds(text, tokens)
