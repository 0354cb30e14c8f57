"""Running a model over a dataset, as the Java class does."""

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import lru_cache, partial
from typing import Any

from conll_eval.annotations.java_data import get_sequence_names, is_sequence, unwrap_sequences
from conll_eval.compat.java_loops import predict_tags
from conll_eval.compat.protocols import Datum
from conll_eval.core.documents import format_memory_location
from conll_eval.core.tag_parser import TagParser
from conll_eval.core.tags import GOLD, PREDICTED, is_plain_tag
from conll_eval.errors import InputError, format_values, quote_value
from conll_eval.io.output import StrPath
from conll_eval.readers.registry import SQLITE_MAGIC
from conll_eval.readers.sentence_lists import convert_to_list
from conll_eval.schema.column_names import get_named_side, get_suggested_side, is_side_name, split_words
from conll_eval.schema.table_file import TableFile
lazy from conll_eval.readers import json_file, sqlite_file

_FEATURE_WORDS = frozenset({"chunk", "chunks", "pos"})


def predict_dataset(
    model: Any, dataset: Iterable[Datum] | StrPath, output_name: str, parser: TagParser
) -> Iterator[tuple[list[Any], list[Any]]]:
    """Return each datum's gold tags with those of `model`."""
    transform = getattr(model, "transform", model)
    if not callable(transform):
        raise TypeError(f"model must be callable or have a transform method, got {quote_value(model)}")
    data = _read_saved_data(dataset) if isinstance(dataset, (str, os.PathLike)) else dataset
    return predict_tags(transform, data, output_name, _DatumValidator(output_name, parser))


class _DatumValidator:
    """Extracts the tags from a datum or from a model's result, and validates them.

    It also detects a model that returns the gold under `output_name` and its predictions under another key. If the
    model returns the list that it was given, the error is immediate. An equal list is either a copy of the datum's
    or a correct prediction, so that error is deferred, and dropped once any output differs from the gold.
    """

    def __init__(self, output_name: str, parser: TagParser) -> None:
        self._has_written_output = False
        self._output_name = output_name
        self._parser = parser
        self._deferred_error: InputError | None = None

    def get_gold(self, datum: Any, index: int) -> list[Any]:
        """Return the gold tags of the datum at `index`."""
        try:
            value = datum[self._output_name]
        except LookupError, TypeError:
            raise self._build_missing_key_error(datum, GOLD, index) from None
        return _convert_to_tags(value, GOLD, index)

    def get_prediction(self, datum: Datum, result: Any, gold: list[Any], gold_copy: list[Any], index: int) -> list[Any]:
        """Return the tags in the model's `result`, for a datum that it received with `gold_copy`."""
        value = result
        if type(result) is dict or isinstance(result, Mapping):
            if self._output_name in result:
                value = result[self._output_name]
            elif not is_sequence(result):
                raise self._build_missing_key_error(result, PREDICTED, index)
        predicted = _convert_to_tags(value, PREDICTED, index)
        if predicted is gold_copy or not self._has_written_output:
            self._check_result(datum, result, gold, predicted, predicted is gold_copy, index)
        return predicted

    def validate_gold(self, tags: list[Any], index: int) -> None:
        """Raise `InputError` at the first invalid tag."""
        self._parser.resolve_sentence(tags, partial(format_memory_location, GOLD, index), GOLD)

    def validate_prediction(self, tags: list[Any], index: int) -> None:
        """Raise `InputError` at the first invalid tag."""
        self._parser.resolve_sentence(tags, partial(format_memory_location, PREDICTED, index), PREDICTED)

    def _build_missing_key_error(self, datum: Any, side: str, index: int) -> InputError:
        keys = (
            format_values(list(datum))
            if isinstance(datum, Mapping)
            else f"undefined, since it is not a mapping: {quote_value(datum)}"
        )
        message = f"the datum has no key {quote_value(self._output_name)}"
        return InputError(message, f"Its keys are {keys}", location=format_memory_location(side, index))

    def _check_result(
        self, datum: Datum, result: Any, gold: list[Any], predicted: list[Any], is_input_list: bool, index: int
    ) -> None:
        """Check the `result` of the model for one datum. `predicted` are the tags that would be scored."""
        if predicted != gold:
            self._has_written_output = True
            return
        if type(result) is not dict and not isinstance(result, Mapping):
            return
        for key, value in result.items():
            # An input feature is skipped. A preallocated prediction list may have been filled in place.
            is_input = key in datum and value is datum[key] and not _is_prediction_key(key)
            if is_input or key == self._output_name or not self._has_other_tags(key, value, gold):
                continue
            if key in datum and not _is_prediction_key(key) and _get_items(datum[key]) == _get_items(value):
                continue
            error = InputError(
                f"the model returned the gold tags unchanged under {quote_value(self._output_name)}, "
                f"and different tags under {quote_value(key)}",
                f"Return the predicted tags alone, or store them under {quote_value(self._output_name)}",
                location=format_memory_location(PREDICTED, index),
            )
            if is_input_list:
                raise error
            self._deferred_error = self._deferred_error or error

    def raise_deferred_error(self) -> None:
        """Raise the first deferred error, unless the model has written its output."""
        if self._deferred_error and not self._has_written_output:
            raise self._deferred_error

    def _has_other_tags(self, key: Hashable, value: object, gold: list[Any]) -> bool:
        """Return True if `value` looks like predictions that differ from `gold`."""
        items = _get_items(value)
        if not items or isinstance(items[0], float):
            return False
        if not all(isinstance(item, str) for item in items):
            return _is_prediction_key(key)  # ids or spans
        if items == gold or _is_prediction_key(key):
            return items != gold
        if not all(map(self._parser.is_tag, items)):
            return False
        if _is_feature_key(key) and not _is_feature_key(self._output_name):
            return False
        return any(item == "O" or item in gold or (len(item) > 2 and is_plain_tag(item)) for item in items)


def _get_items(value: Any) -> list[Any]:
    """Return the items of a list, tuple, array or Java sequence, and an empty list for any other value."""
    if type(value) is list:
        return value
    if hasattr(value, "tolist"):
        value = value.tolist() if getattr(value, "ndim", 1) == 1 else ()
    if isinstance(value, (list, tuple)):
        return list(value)
    return get_sequence_names(value) if is_sequence(value) else []


@lru_cache(maxsize=1024)
def _is_prediction_key(key: Hashable) -> bool:
    """Return True for a key such as "predicted" or "pred_tags", but not "pred_scores"."""
    return is_side_name(str(key)) and get_named_side(str(key)) == PREDICTED


def _is_feature_key(key: Hashable) -> bool:
    """Return True for a key such as "chunks" or "pos_tags", whose values are tags of another task."""
    return not _FEATURE_WORDS.isdisjoint(split_words(str(key))) and get_suggested_side(str(key)) != PREDICTED


def _convert_to_tags(value: Any, side: str, index: int) -> list[Any]:
    if type(value) is list:
        return value
    return get_sequence_names(value) if is_sequence(value) else convert_to_list(value, side, index)


def _read_saved_data(path: StrPath) -> Iterator[Datum]:
    """Yield the data that Java has saved as JSON Lines or SQLite, with each sequence as a list of names."""
    file = TableFile(path, None, None)
    module = sqlite_file if file.sample_text.startswith(SQLITE_MAGIC) else json_file
    return (unwrap_sequences(record.fields) for record in module.read_records(file))
