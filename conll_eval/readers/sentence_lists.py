"""From sentences of tags in memory, in any iterables, to documents."""

from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import zip_longest
from typing import Any, Final

from conll_eval.core.documents import TOKENS, Document, format_memory_location
from conll_eval.core.tags import GOLD, PREDICTED, Tag, get_other_side
from conll_eval.core.vocabulary import Vocabulary
from conll_eval.errors import InputError, format_count, quote_value

_LOOKAHEAD_SIZE: Final = 2000  # documents after a new tag, whose tags decide how it is parsed if it is ambiguous
_MISSING: Final = object()  # stands for a sentence that only the other side has
_LIST_HINT: Final = 'Pass a list of sentences, each a list of tags: [["B-PER", "O"], ["O"]]'


def is_list_like(value: object) -> bool:
    """Return True if `value` yields its items in order. A string yields characters, and a mapping or a table keys."""
    if type(value) is list:
        return True
    return isinstance(value, Iterable) and not isinstance(value, (str, bytes, Mapping, Set)) and not is_table(value)


def is_table(value: object) -> bool:
    """Return True if `value` is a data frame, of pandas or another library."""
    return hasattr(type(value), "columns")


def materialize(data: Any) -> Any:
    """Return sentences or documents in a form that can be iterated over more than once."""
    if hasattr(data, "shape") or not is_list_like(data):
        return data
    if type(data) is list and _has_only_builtin_items(data):
        return data
    return [list(item) if type(item) is list or isinstance(item, Iterator) else item for item in data]


def _has_only_builtin_items(items: list[Any]) -> bool:
    return all(isinstance(item, list) or isinstance(item, dict) or isinstance(item, str) for item in items)  # noqa: SIM101


def build_list_error(name: str, value: object, hint: str) -> InputError:
    """Return the error for the argument `name`, whose `value` is not list-like."""
    if is_table(value):
        return InputError(f"{name} is a whole table", "Pass one of its columns")
    return InputError(f"{name} is {quote_value(value)}", hint)


def check_side(sentences: object, side: str) -> None:
    """Reject a side that is not a list of sentences."""
    if not is_list_like(sentences):
        error = build_list_error(f"the {side} side", sentences, _LIST_HINT)
        raise error.with_location(format_memory_location(side, 0, 0))


def convert_to_list(sentence: Any, side: str, index: int) -> list[Any]:
    """Return the tags, ids or logits of the sentence at `index` as a list."""
    if type(sentence) is list:
        return sentence
    location = format_memory_location(side, index)
    if sentence is _MISSING:
        message = f"there is none, but the {get_other_side(side)} side has more sentences"
        raise InputError(message, "Give both sides the same sentences", location=location)
    values = sentence.tolist() if hasattr(sentence, "tolist") else sentence
    if not is_list_like(values):
        raise InputError(f"{quote_value(values)} is not a list of tags", _LIST_HINT, location=location)
    return list(values)


def zip_sides(gold: Any, predicted: Any) -> Iterator[Any]:
    """Return each gold sentence with the predicted one. `convert_to_list` rejects the filler for a missing one."""
    check_side(gold, GOLD)
    check_side(predicted, PREDICTED)
    return zip_longest(gold, predicted, fillvalue=_MISSING)


def check_lengths(gold: list[Any], predicted: list[Any], index: int) -> None:
    """Reject the sentence at `index` if its two sides differ in length."""
    if len(gold) != len(predicted):
        message = f"it has {format_count(len(predicted), 'tag')}, but the gold has {len(gold)}"
        location = format_memory_location(PREDICTED, index, min(len(gold), len(predicted)))
        raise InputError(message, "Give each token one tag on each side", location=location)


def read_sentences(
    rows: Iterable[tuple[Any, ...]], sides: tuple[str, ...], vocabulary: Vocabulary
) -> Iterator[Document]:
    """Yield the documents of `rows`. Each has one sentence for each of `sides`, and is read immediately."""
    first_side = sides[0]
    first_vocabulary, predicted_vocabulary = vocabulary.sides[first_side], vocabulary.sides[PREDICTED]
    pending: list[Document] = []
    index = 0
    for row in rows:
        values = convert_to_list(row[0], first_side, index)
        if len(sides) == 1:
            pending.append(_build_document(first_vocabulary.get_tags(values), index))
        else:
            predicted_values = convert_to_list(row[1], PREDICTED, index)
            check_lengths(values, predicted_values, index)
            tags, predicted_tags = first_vocabulary.get_tag_pair(predicted_vocabulary, values, predicted_values)
            pending.append(_build_document(tags, index))
            pending.append(pending[-1] if predicted_tags is tags else _build_document(predicted_tags, index))
        index += 1  # noqa: SIM113 (a native integer)
        if not vocabulary.unresolved_count or len(pending) >= _LOOKAHEAD_SIZE:
            for document in pending:  # noqa: UP028 (`yield from` is not compiled to a native loop)
                yield document
            pending.clear()
    yield from pending


def _build_document(tags: list[Tag], index: int) -> Document:
    document = Document("", index + 1, index)
    document.unit, document.tags = TOKENS, tags
    return document
