"""Sentences of tags, ids or logits in memory: lists, numpy arrays or torch tensors. Neither library is imported."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

from conll_eval.core.documents import Document, format_memory_location
from conll_eval.core.tag_parser import PADDING, TagParser
from conll_eval.core.tags import GOLD, PREDICTED, SIDES
from conll_eval.errors import InputError, format_values, quote_value
from conll_eval.readers.base import Reader
from conll_eval.readers.sentence_lists import check_side, convert_to_list, read_sentences, zip_sides

_ARRAY_BATCH_SIZE = 4000  # sentences


class TagListReader(Reader):
    """Each of `rows` has one sentence for each of `sides`."""

    def __init__(self, rows: Iterable[tuple[Any, ...]], sides: Sequence[str], parser: TagParser) -> None:
        super().__init__("", sides)
        self._rows = rows
        self._parser = parser

    def read_documents(self) -> Iterator[Document]:
        """Yield the documents of each sentence, which counts as one line."""
        return read_sentences(self._rows, self.sides, self._parser.vocabulary)


def open_tag_lists(sides: Mapping[str, Any], parser: TagParser) -> Reader:
    """Return a reader of sentences of tags or, if `parser` has `id_names`, of ids and logits."""
    if not parser.id_names:
        return TagListReader(_zip_rows(sides), list(sides), parser)
    on_cpu = {side: data.cpu() if hasattr(data, "cpu") else data for side, data in sides.items()}
    return TagListReader(_IdConverter(parser).convert(on_cpu), list(sides), parser)


def _zip_rows(sides: Mapping[str, Any]) -> Iterator[tuple[Any, ...]]:
    if len(sides) == 2:
        return zip_sides(sides[GOLD], sides[PREDICTED])
    ((side, sentences),) = sides.items()
    check_side(sentences, side)
    return zip(sentences)


class _IdConverter:
    """Converts arrays and logits to lists of ids."""

    def __init__(self, parser: TagParser) -> None:
        self._ids = sorted(id for id in parser.id_names if isinstance(id, int) and id != PADDING)
        self._ids_start_at_zero = self._ids == list(range(len(self._ids)))

    def convert(self, sides: Mapping[str, Any]) -> Iterator[tuple[Any, ...]]:
        """Yield the ids of each side of each sentence."""
        if tuple(sides) != SIDES or not self._are_matching_arrays(sides[GOLD], sides[PREDICTED]):
            yield from self._convert_rows(sides, 0)
            return
        for start in range(0, len(sides[GOLD]), _ARRAY_BATCH_SIZE):
            batch = {side: array[start : start + _ARRAY_BATCH_SIZE] for side, array in sides.items()}
            yield from self._convert_arrays(batch[GOLD], batch[PREDICTED]) or self._convert_rows(batch, start)

    def _convert_rows(self, sides: Mapping[str, Any], start: int) -> Iterator[tuple[Any, ...]]:
        for index, row in enumerate(_zip_rows(sides), start):
            *gold, output = (
                _convert_items(convert_to_list(sentence, side, index))
                for side, sentence in zip(sides, row, strict=True)
            )
            gold_ids = gold[0] if gold else [0] * len(output)
            if output and isinstance(output[0], (list, tuple)) and len(output) == len(gold_ids):
                output = [
                    PADDING if id == PADDING else self._find_argmax(logits, index, position)
                    for position, (id, logits) in enumerate(zip(gold_ids, output, strict=True))
                ]
            yield *gold, output

    def _find_argmax(self, logits: Any, index: int, position: int) -> Any:
        if not isinstance(logits, (list, tuple)):
            return logits
        logits = _convert_items(list(logits))
        location = format_memory_location(PREDICTED, index, position)
        if len(logits) != len(self._ids):
            raise InputError(
                f"there are {len(logits)} logits, but id2label has {len(self._ids)} tags", location=location
            )
        if not self._ids_start_at_zero:
            message = f"logits stand for the ids from 0, but id2label has the ids {format_values(self._ids, 4)}"
            raise InputError(message, "Pass the id2label of the model that computed them", location=location)
        if not all(isinstance(value, (int, float)) and value == value for value in logits):
            raise InputError(
                f"the logits are not all numbers: {quote_value(logits)}", "Check the model", location=location
            )
        return logits.index(max(logits))

    def _are_matching_arrays(self, gold: Any, predicted: Any) -> bool:
        """Return True if the sides are arrays of one library: ids, and ids or logits of the same shape."""
        if type(gold) is not type(predicted) or not hasattr(gold, "argmax") or getattr(gold, "ndim", 0) != 2:
            return False
        has_ids = tuple(predicted.shape) == tuple(gold.shape) and _has_integers(predicted)
        has_logits = tuple(predicted.shape) == (*gold.shape, len(self._ids))
        return _has_integers(gold) and (has_ids or has_logits) and self._ids_start_at_zero

    def _convert_arrays(self, gold: Any, predicted: Any) -> Iterator[tuple[Any, ...]] | None:
        """Return the rows without padding, or None if an id or a logit is invalid and an error must locate it."""
        is_scored = gold != PADDING
        gold_ids, predicted_ids = gold[is_scored], predicted[is_scored]
        if predicted_ids.ndim == 2:
            if (predicted_ids != predicted_ids).any():  # NaN
                return None
            predicted_ids = predicted_ids.argmax(-1)
        if any(((ids < 0) | (ids >= len(self._ids))).any() for ids in (gold_ids, predicted_ids)):
            return None
        golds, predictions = gold_ids.tolist(), predicted_ids.tolist()
        bounds = pairwise(accumulate(is_scored.sum(-1).tolist(), initial=0))
        return ((golds[start:end], predictions[start:end]) for start, end in bounds)


def _has_integers(array: Any) -> bool:
    return str(array.dtype).endswith(("int32", "int64"))


def _convert_items(values: list[Any]) -> list[Any]:
    """Return a list of numpy or torch values as Python values."""
    if values and hasattr(values[0], "tolist"):
        return [value.tolist() if hasattr(value, "tolist") else value for value in values]
    return values
