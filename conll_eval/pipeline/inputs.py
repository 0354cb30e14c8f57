"""From a caller's arguments, which are files or data in memory, to readers."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from conll_eval.core.documents import Document
from conll_eval.core.tag_parser import TagParser
from conll_eval.core.tags import GOLD, PREDICTED, SIDES, is_plain_tag
from conll_eval.errors import CallError, InputError
from conll_eval.io.streams import File, is_directory, is_file, make_file_rereadable
from conll_eval.options import ReadingOptions
from conll_eval.readers.base import ReadContext, Reader
lazy from conll_eval.readers.directory import open_directory
lazy from conll_eval.readers.memory import open_data
lazy from conll_eval.readers.registry import open_file
lazy from conll_eval.readers.sentence_lists import materialize

type Files = File | Sequence[File]  # several are shards, which are read one after the other
type Data = Any  # files or, in memory, sentences of tags, ids or logits, or documents of spans


class InputPair(NamedTuple):
    """The two sides as a caller has passed them. Without `gold`, the files in `predicted` hold both."""

    predicted: Data
    gold: Data = None


class Input:
    """The readers of one side, or of both: a single reader, the shards of a test set, or the files of a directory."""

    def __init__(
        self,
        first: Reader,
        later: Iterator[Reader] | None = None,
        member_ids: Mapping[str, str] | None = None,
        may_be_empty: bool = False,
    ) -> None:
        self.first = first
        self.member_ids = member_ids  # by file name, if this is a directory in which each file is one document
        self.has_shards = later is not None
        self.readers: list[Reader] = []  # that have been reached
        self._later = later or iter(())
        self._may_be_empty = may_be_empty

    @property
    def name(self) -> str:
        """The name of the input's only file, or "" if it has several or none."""
        return "" if self.has_shards else self.first.name

    def read_documents(self, max_segment_length: int = 0) -> Iterator[Document]:
        """Return the documents of each reader in turn. A later shard is opened only when it is reached."""
        return chain.from_iterable(self._start_readers(max_segment_length))

    def get_document_id(self, file: str, group: int) -> str | None:
        """Return the id of the sentences with this `group`, if `file` gives one."""
        return next((reader.get_document_id(group) for reader in reversed(self.readers) if reader.name == file), None)

    def get_notes(self, with_mapping: bool = True) -> list[str]:
        """Return the notes of the readers so far, and which columns the first has read."""
        notes = [note for reader in self.readers for note in reader.notes]
        mapping = self.first.mapping
        return [*notes, mapping.note] if with_mapping and mapping and mapping.note else notes

    def _start_readers(self, max_segment_length: int) -> Iterator[Iterator[Document]]:
        for reader in chain([self.first], self._later):
            self.readers.append(reader)
            reader.max_segment_length = max_segment_length
            documents = reader.read_documents()
            if (first := next(documents, None)) is None:
                if reader.name and not self._may_be_empty:
                    message = "there are no tokens or documents in this file"
                    raise InputError(message, "Check that it was written in full", location=reader.name)
                continue
            if reader.has_spans != self.first.has_spans:
                message = (
                    f"tags and spans cannot be mixed among the shards of one side, as here and in {self.first.name}"
                )
                raise InputError(message, "Write all of them in one format", location=reader.name)
            yield iter([first])
            yield documents


def are_files(value: object) -> bool:
    """Return True if `value` is a file or a list of files. A list of tags, or of responses, is not."""
    if not isinstance(value, (list, tuple)) or is_file(value):
        return is_file(value)
    if not value or not all(map(is_file, value)):
        return False
    first = value[0]
    if not isinstance(first, str) or os.path.exists(first):
        return True
    are_responses = any(isinstance(item, str) and re.search(r"[<\[{\n]", item) for item in value)
    return not is_plain_tag(first) and not are_responses


def resolve_inputs(
    path: Data, gold_path: Files | None, gold: Data, predicted: Data, is_path: Callable[[object], bool] = are_files
) -> InputPair:
    """Return the sides of a call that takes files by position, and anything as `gold=` and `predicted=`."""
    if gold_path is not None and not (is_path(path) and are_files(gold_path)):
        message = "data in memory cannot be passed by position, because `score` has the other order"
        raise CallError(message, "Name the two sides: gold=..., predicted=...")
    if (path is None) == (predicted is None) or (gold is not None and gold_path is not None):
        raise CallError("each side must be passed once", "Pass a file, or name the two sides: gold=..., predicted=...")
    return InputPair(path if predicted is None else predicted, gold if gold_path is None else gold_path)


def make_data_rereadable(data: Data) -> Data:
    """Return files or data in a form that can be read more than once."""
    if data is None or is_file(data):
        return data and make_file_rereadable(data)
    return list(map(make_file_rereadable, data)) if are_files(data) else materialize(data)


def make_rereadable(data: InputPair, in_memory: bool = False) -> InputPair:
    """Return both sides in a form that can be read more than once. With `in_memory`, no string is a path."""
    if not in_memory:
        _check_stdin_count(data)
    return InputPair(*map(materialize if in_memory else make_data_rereadable, data))


def make_options_rereadable(options: Mapping[str, Any]) -> Any:
    """Return `options` with `texts` and `tokens` in a form that can be read more than once."""
    return {**options, **{name: materialize(options[name]) for name in ("texts", "tokens") if name in options}}


def open_inputs(
    data: InputPair, parser: TagParser, options: ReadingOptions, sides: Sequence[str] = SIDES, in_memory: bool = False
) -> list[Input]:
    """Return one input with `sides`, or the gold's and the predictions'. With `in_memory`, no string is a path."""
    by_side = {GOLD: data.gold, PREDICTED: data.predicted}
    if in_memory:
        return list(map(Input, open_data(by_side, parser, options)))
    _check_stdin_count(data)
    if data.gold is None:
        if are_files(data.predicted):
            return [open_input(data.predicted, ReadContext(sides, parser, options))]
        if sides == SIDES:
            raise InputError("predictions in memory need their gold", "To give it", gold=[])
        del by_side[GOLD]
    if not any(map(are_files, by_side.values())):
        return list(map(Input, open_data(by_side, parser, options)))
    return [open_input(value, ReadContext([side], parser, options)) for side, value in by_side.items()]


def open_input(data: Data, context: ReadContext) -> Input:
    """Return the input for files with the sides of `context`, or for one side's data in memory."""
    if not are_files(data):
        (reader,) = open_data(dict.fromkeys(context.sides, data), context.parser, context.options)
        return Input(reader)
    first, *later = _list_files(data)
    if not later and is_directory(first):
        readers, member_ids = open_directory(str(first), context)
        return Input(next(readers), readers, member_ids)
    later_readers = (open_file(file, context) for file in later) if later else None
    return Input(open_file(first, context), later_readers, may_be_empty=context.options.as_conlleval)


def _list_files(files: Data) -> list[File]:
    return [files] if is_file(files) else list(files)


def _check_stdin_count(data: InputPair) -> None:
    if sum(file == "-" for side in data if are_files(side) for file in _list_files(side)) > 1:
        raise InputError("standard input is named twice, and can be read only once")
