"""Conversion of a file's tags to another scheme, preserving all other content."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import batched
from typing import IO, Any, Unpack
lazy from tempfile import SpooledTemporaryFile

from conll_eval.analysis.shards import list_files
from conll_eval.analysis.tag_changes import TagChangeFinder, find_changes
from conll_eval.core.schemes import get_scheme_name
from conll_eval.core.settings import Scheme
from conll_eval.errors import CallError, InputError
from conll_eval.io.output import StrPath, compress_chunks, write_file
from conll_eval.io.rewriting import Change
from conll_eval.io.streams import File, is_directory, make_file_rereadable
from conll_eval.io.text_file import get_lossless_encoding
from conll_eval.options import FileOptions, parse_options
from conll_eval.pipeline.dataset import Dataset, retry_with_findings
from conll_eval.pipeline.inputs import Files, InputPair, are_files, open_inputs
from conll_eval.schema.mapping import ANY_SIDES

_BYTE_ORDER_MARK = "\ufeff"
_FRAGMENTS_PER_CHUNK = 50  # each has up to 100 lines
_MAX_SPOOL_MEMORY = 4_000_000  # bytes; a larger result is spooled to a temporary file
_CHUNK_SIZE = 1_000_000  # bytes


def convert(path: Files, to: Scheme, output: StrPath | None = None, **options: Unpack[FileOptions]) -> bytes:
    """Rewrite a file's entity tags in another scheme, which also repairs them. All other bytes are preserved.

    Args:
        path: A file with one side or both, or a list of shards, which are concatenated.
        to: The target scheme, such as "IOBES".
        output: A file to which the result is written atomically. It may be `path` itself. In an existing
            directory, each shard is written under its own name.
        **options: rules, scheme, labels, rename, outside, ignore and suffix, as in `score`; encoding, delimiter,
            gold_column, predicted_column, token_column and input_format, as in `score_file`. Entities that strict
            rules drop, or that `labels` excludes, become O. The options match, zero_division, token_check,
            gold_format, allow_missing, id_column, gold_offsets, predicted_offsets and span_keys have no effect here,
            and id2label and min_confidence are rejected.

    Returns:
        The uncompressed content of the converted file.

    Raises:
        InputError: If a tag is invalid, the scheme would merge two entities, or `output` cannot be written.
    """
    conversion = Conversion(path, to, options)
    with conversion.spool():
        if output is not None:
            conversion.write(output)
        return b"".join(conversion.read_chunks())


class Conversion:
    """The conversion of a file or its shards. The result is available inside `spool`."""

    def __init__(self, path: Files, to: str, options: Mapping[str, Any]) -> None:
        if not are_files(path) or any(map(is_directory, list_files(path))) or options.get("id2label") is not None:
            raise CallError("convert takes a file of tags, or its shards", "For in-memory tags, call decode and encode")
        self._shards = [_ShardConversion(file, to, options) for file in list_files(path)]

    @property
    def notes(self) -> list[str]:
        """Warnings about the input."""
        return [note for shard in self._shards for note in shard.notes]

    @contextmanager
    def spool(self) -> Iterator[None]:
        """Convert every shard before anything is written, so that an error leaves no partial output."""
        with SpooledTemporaryFile(_MAX_SPOOL_MEMORY) as self._spool:
            for shard in self._shards:
                retry_with_findings(partial(shard.write_output, self._spool, self._spool.tell()))
            yield

    def read_chunks(self) -> Iterator[bytes]:
        """Yield the shards as one file: with one byte order mark at most, and a sentence boundary between them."""
        for shard in self._shards:
            yield from self._read_range(shard.start if shard is self._shards[0] else shard.text_start, shard.end)
            if shard is not self._shards[-1]:
                yield shard.separator

    def write(self, output: StrPath) -> None:
        """Write the file `output` or, if that is a directory, each shard under its own name in it."""
        paths = [shard.file for shard in self._shards if isinstance(shard.file, (str, os.PathLike))]
        if not os.path.isdir(output):
            if len(self._shards) > 1 and os.path.realpath(output) in map(os.path.realpath, paths):
                message = "the output is one of the shards, and would contain all of them"
                raise InputError(message, "To convert each in place, pass their directory", location=os.fspath(output))
            write_file(output, compress_chunks(self.read_chunks(), output))
            return
        targets = [os.path.join(output, os.path.basename(path)) for path in paths]
        if len(set(targets)) < len(self._shards):
            message = "the output is a directory, which requires a distinct file name for each input"
            raise InputError(message, "Pass an output file", location=os.fspath(output))
        for shard, target in zip(self._shards, targets, strict=True):
            write_file(target, compress_chunks(self._read_range(shard.start, shard.end), target))

    def _read_range(self, start: int, end: int) -> Iterator[bytes]:
        self._spool.seek(start)
        for position in range(start, end, _CHUNK_SIZE):
            yield self._spool.read(min(_CHUNK_SIZE, end - position))


class _ShardConversion:
    """The conversion of one file, and the range of its bytes in the spool."""

    def __init__(self, path: File, to: str, options: Mapping[str, Any]) -> None:
        self.start = self.text_start = self.end = 0  # a byte order mark lies before `text_start`
        self.separator = b""  # what its last sentence lacks if another shard follows
        self.notes: list[str] = []
        self._scheme = get_scheme_name(to)
        self.file = make_file_rereadable(path)
        self._is_strict = options.get("rules") == "strict"  # here, strict rules also drop ill-formed gold entities
        self._options = {**options, "match": "exact", **({"rules": "lenient"} if self._is_strict else {})}

    def _open_dataset(self, findings: Any) -> Dataset:
        parser, options = parse_options(self._options, FileOptions)
        options = options._replace(findings=findings)
        return Dataset(open_inputs(InputPair(self.file), parser, options, ANY_SIDES), parser, options)

    def write_output(self, output: IO[bytes], start: int, findings: Any) -> None:
        """Write the converted file at the position `start` of `output`."""
        self.start = self.text_start = output.seek(start)
        output.truncate()
        dataset = self._open_dataset(findings)
        reader = dataset.inputs[0].first
        strict_schemes = {}
        if self._is_strict or not reader.sides:  # scheme inference needs every tag, and an empty file must raise
            first_pass = self._open_dataset(findings)
            for _ in first_pass.read_documents():
                pass
            strict_schemes = {side: first_pass.counts.infer_scheme(side, strict=True) for side in reader.sides}
        encoding = get_lossless_encoding(self.file, dataset.options.encoding)
        lines = reader.rewrite(self._find_changes(dataset, strict_schemes))
        ending = ""
        for text in map("".join, batched(lines, _FRAGMENTS_PER_CHUNK, strict=False)):
            if not ending and text.startswith(_BYTE_ORDER_MARK):
                self.text_start += len(_BYTE_ORDER_MARK.encode(encoding))
            ending = (ending + text)[-4:]
            try:
                data = text.encode(encoding, "surrogateescape")
            except UnicodeError:
                message = f"a renamed label cannot be encoded in {encoding}"
                raise InputError(message, "Choose a label that this encoding supports", location=reader.name) from None
            output.write(data)
        self.end, self.notes = output.tell(), dataset.get_notes()
        newline = "\r\n" if ending.endswith("\r\n") else "\n"
        required_count = 2 if reader.mapping and reader.mapping.sample.is_ordered else 1  # columns need a blank line
        present_count = ending.removeprefix(ending.rstrip("\r\n")).count("\n")
        self.separator = (newline * (required_count - present_count)).encode(encoding)

    def _find_changes(self, dataset: Dataset, strict_schemes: Mapping[str, str]) -> Iterator[Change]:
        """Return each change, in the order of the lines."""
        reader = dataset.inputs[0].first
        finders = [
            TagChangeFinder(
                side,
                [column.key for column in reader.mapping.sides[side]] if reader.mapping else [None],
                self._scheme,
                strict_schemes.get(side),
                dataset.settings,
            )
            for side in reader.sides
        ]
        return find_changes(dataset.read_documents(), finders)
