"""Pairing by id: which field of each side's records has the ids, and what the number in an id says about the order."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from conll_eval.core.documents import Document
from conll_eval.errors import InputError, quote_value
from conll_eval.readers.record_fields import format_id
from conll_eval.schema import column_names

type Numbers = list[tuple[int, ...]]  # the integers in each id

_NUMBER_PATTERN = re.compile(r"\d{1,18}")
_MAX_ID_LENGTH = 200  # characters
_MIN_SEQUENCE_LENGTH = 3  # records, whose numbers are taken for ids although their key does not say so


def has_id_candidates(document: Document) -> bool:
    """Return True if `document` has an id, or a field that could be one."""
    return document.id is not None or any(map(_may_be_id, (document.fields or {}).values()))


def assign_shared_ids(golds: Sequence[Document], predictions: Sequence[Document]) -> None:
    """Set the ids of both sides from two fields whose values show that they are the same ids, if there are any.

    Numbers are equal by chance, as a row number and a shuffled id are. So they count only under one key on both
    sides, or under the key that `id_column` names.
    """
    is_named = golds[0].has_named_id or predictions[0].has_named_id
    gold_columns = [(key, ids, set(ids)) for key, ids in _find_unique_columns(golds)]
    for key, ids in _find_unique_columns(predictions):
        are_distinctive = is_named or not all(map(str.isdecimal, ids))
        for gold_key, gold_ids, gold_id_set in gold_columns:
            is_same_key = key == gold_key and column_names.is_id_name(key)
            if (are_distinctive or is_same_key) and 2 * len(gold_id_set.intersection(ids)) > len(ids):
                for document, id in zip([*golds, *predictions], gold_ids + ids, strict=True):
                    document.id = id
                return


def find_unordered_numbers(documents: Sequence[Document]) -> Iterator[tuple[str, Numbers]]:
    """Yield the key and the numbers of each field that numbers `documents` in another order than theirs."""
    for key, ids in _find_unique_columns(documents):
        if len({_NUMBER_PATTERN.sub("0", id) for id in ids}) == 1:
            numbers = list(map(_extract_numbers, ids))
            is_id = not key or column_names.is_id_name(key) or _is_sequence(numbers)
            if is_id and numbers != sorted(numbers):
                yield key or _find_key(documents[0]), numbers


def sort_by_number(documents: list[Document], side: str) -> Numbers:
    """Sort `documents` by the numbers in their ids, which must tell them apart, and return those numbers."""
    documents_by_number: dict[tuple[int, ...], Document] = {}
    for document in documents:
        number = _extract_numbers(document.id or "")
        if not number or documents_by_number.setdefault(number, document) is not document:
            message = f"the other side lacks the id {quote_value(document.id or '')}, which has no number of its own"
            raise InputError(message, "Give both sides the same ids", location=document.format_location(side))
    numbers = sorted(documents_by_number)
    documents[:] = [documents_by_number[number] for number in numbers]
    return numbers


def _find_unique_columns(documents: Sequence[Document]) -> Iterator[tuple[str, list[str]]]:
    """Yield the key and the values of each field that could be an id. The documents' own ids have the key ""."""
    columns: list[tuple[str, list[Any]]] = [("", [document.id for document in documents])]
    if not documents[0].has_named_id:
        keys = [key for key, value in (documents[0].fields or {}).items() if _may_be_id(value)]
        columns += [(_format_key(key), [(document.fields or {}).get(key) for document in documents]) for key in keys]
    for key, values in columns:
        if all(map(_may_be_id, values)) and len(set(ids := list(map(format_id, values)))) == len(ids):
            yield key, ids


def _find_key(document: Document) -> str:
    """Return the key of the document's own id, as `id_column` takes it."""
    keys = (key for key, value in (document.fields or {}).items() if format_id(value) == document.id)
    return _format_key(next(keys, "COLUMN"))


def _format_key(key: object) -> str:
    return str(key + 1 if isinstance(key, int) else key)


def _may_be_id(value: object) -> bool:
    if isinstance(value, str):
        return 0 < len(value) <= _MAX_ID_LENGTH and value.count(" ") < 3 and value[0] not in "[{<"
    return type(value) is int or (type(value) is float and value.is_integer())


def _extract_numbers(id: str) -> tuple[int, ...]:
    return tuple(map(int, _NUMBER_PATTERN.findall(id)))


def _is_sequence(numbers: Numbers) -> bool:
    """Return True if `numbers` are nearly consecutive when they are sorted."""
    if len(numbers) < _MIN_SEQUENCE_LENGTH:
        return False
    extent: int = max(max(column) - min(column) for column in zip(*numbers, strict=True))
    return 4 * (extent + 1) <= 5 * len(numbers)
