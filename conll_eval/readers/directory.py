"""A directory with one document per file. A document's id is its relative path without the suffix."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from conll_eval.annotations import inline_markup
from conll_eval.annotations.key_paths import VALUE_KEY
from conll_eval.core.tags import GOLD, is_plain_tag
from conll_eval.errors import InputError
from conll_eval.io.streams import COMPRESSIONS, get_file_name, get_suffix
from conll_eval.io.text_file import TextFile, read_text_as_stored
from conll_eval.readers import json_file, registry
from conll_eval.readers.base import ReadContext, Reader
from conll_eval.readers.column_file import ColumnReader
from conll_eval.readers.records import Record, open_records
from conll_eval.readers.unsupported import reject_corpus_markup
from conll_eval.schema.comments import is_comment_line
from conll_eval.schema.table_file import TableFile

_UNDETECTED_SUFFIXES = (".ann", ".parquet", ".spacy")  # which alone specify the format
_FORMAT_SUFFIXES = (*_UNDETECTED_SUFFIXES, ".csv", ".tsv", ".conllu")  # never a response
_IGNORED_FILE_PATTERN = re.compile(r"(?i)\..*|.*\.conf|.*~|thumbs\.db|desktop\.ini")
_METADATA_FILE_PATTERN = re.compile(r"(?i)(?:readme|license)(?:\.md|\.rst)?")  # but license.txt may be a document
_SAMPLE_FILE_COUNT = 20
MAX_DOCUMENT_LENGTH = 20_000_000  # characters in one file


class Directory(NamedTuple):
    """The readers of a directory, and a mapping from each file's display name to its document id."""

    readers: Iterator[Reader]
    document_ids: Mapping[str, str]


def open_directory(directory: str | os.PathLike[str], context: ReadContext) -> Directory:
    """Return readers of the documents in `directory` and its subdirectories, in natural sort order."""
    paths = _find_documents(Path(directory), context)
    document_ids = {get_file_name(path): id for id, path in paths.items()}
    return Directory(_open_readers(get_file_name(directory), list(paths.values()), context), document_ids)


def _find_documents(directory: Path, context: ReadContext) -> dict[str, Path]:
    files: defaultdict[str, list[Path]] = defaultdict(list)
    for path, relative_path in _list_files(directory, "", ()):
        if path.name.endswith(".arrow") and (path.parent / "state.json").exists():
            message = "this data set was written by save_to_disk, whose Arrow files are not supported"
            hint = 'Write one split with its method to_parquet("test.parquet"), and pass that file'
            raise InputError(message, hint, location=get_file_name(directory))
        if not _METADATA_FILE_PATTERN.fullmatch(relative_path):
            stem, suffix = os.path.splitext(relative_path)
            files[os.path.splitext(stem)[0] if suffix in COMPRESSIONS else stem].append(path)
    if any(path.suffix == ".ann" for paths in files.values() for path in paths):
        files = _select_brat_files(files, is_gold=GOLD in context.sides)
    if not files:
        raise InputError(
            "this directory contains no documents", "Add one file per document", location=get_file_name(directory)
        )
    for first, *duplicates in files.values():
        if duplicates:
            for path in (first, *duplicates):  # i2b2 has NAME.con beside NAME.txt
                reject_corpus_markup(TextFile(path, context.options.encoding).sample_text, get_file_name(path))
            message = f"this file has the same document id as {get_file_name(first)}, since only their suffixes differ"
            raise InputError(message, "Keep one file per document", location=get_file_name(duplicates[0]))
    return {id: files[id][0] for id in sorted(files, key=_build_sort_key)}


def _list_files(directory: Path, prefix: str, ancestors: tuple[Path, ...]) -> Iterator[tuple[Path, str]]:
    """Yield each file, also behind links, with its relative path. `ancestors` are the resolved parents."""
    if directory.resolve() in ancestors:
        raise InputError(
            "this symbolic link points to its own ancestor directory", "Remove it", location=get_file_name(directory)
        )
    for path in sorted(directory.iterdir(), key=os.fspath):
        if _IGNORED_FILE_PATTERN.fullmatch(path.name):
            continue
        if path.info.is_dir():
            yield from _list_files(path, f"{prefix}{path.name}/", (*ancestors, directory.resolve()))
        elif path.info.is_file():
            yield path, prefix + path.name
        elif path.is_symlink():
            raise InputError("this symbolic link is broken", "Fix or remove it", location=get_file_name(path))


def _select_brat_files(files: Mapping[str, list[Path]], is_gold: bool) -> defaultdict[str, list[Path]]:
    """Return the .ann files. A .txt file without one is a missing prediction, or an error if `is_gold`."""
    annotation_files: defaultdict[str, list[Path]] = defaultdict(list)
    for id, paths in files.items():
        if annotations := [path for path in paths if path.suffix == ".ann"]:
            annotation_files[id] = annotations
        elif is_gold and paths[0].suffix == ".txt":
            hint = "Add an empty .ann file if the text has no entities, or move the text out of the directory"
            raise InputError("this text has no .ann file", hint, location=get_file_name(paths[0]))
    return annotation_files


def _build_sort_key(name: str) -> list[tuple[int, str]]:
    """Return a natural sort key, under which doc2 precedes doc10."""
    return [(len(segment) if segment.isdecimal() else 0, segment) for segment in re.split(r"(\d+)", name)]


class _Members:
    """The files of a directory. Each iteration opens them again, so that only one is in memory at a time."""

    def __init__(self, paths: list[Path], context: ReadContext) -> None:
        self._paths = paths
        self._options = context.options

    def __iter__(self) -> Iterator[TableFile]:
        for path in self._paths:
            file = TableFile(path, self._options.encoding, self._options.delimiter)
            file.max_length, file.is_member = MAX_DOCUMENT_LENGTH, True
            yield file


def _open_readers(name: str, paths: list[Path], context: ReadContext) -> Iterator[Reader]:
    """Return one reader for all `paths` if they are records with one schema, and otherwise one per file."""
    encoding = context.options.encoding
    largest_path = max(paths, key=os.path.getsize)
    sample_paths = [largest_path, *paths[:_SAMPLE_FILE_COUNT]]
    suffixes = set(map(get_suffix, paths))
    format = _find_shared_format(_Members(sample_paths, context), context) if len(suffixes) == 1 else None
    if format and format.joins_files:
        return iter([registry.import_reader_module(format).open_files(name, _Members(paths, context), context)])
    has_known_format = format or context.file_format or not suffixes.isdisjoint(_FORMAT_SUFFIXES)
    sample_texts = (TextFile(path, encoding).sample_text for path in paths[:_SAMPLE_FILE_COUNT])
    if has_known_format or (not context.expects_responses and any(map(_has_tag_rows, sample_texts))):
        return _open_each_file(paths, largest_path, context)

    def read_records() -> Iterator[Record]:
        return (_read_record(path, encoding) for path in paths)

    reader = open_records(name, read_records(), context)
    if reader.has_spans:
        return iter([reader])
    return (open_records(record.file, iter([record]), context) for record in read_records())


def _find_shared_format(files: _Members, context: ReadContext) -> registry.Format | None:
    """Return the format that an option specifies, or the first corpus format that one of `files` has."""
    for file in files:
        if context.file_format or file.suffix in _UNDETECTED_SUFFIXES:
            return registry.find_format(file, context)
        if context.expects_responses or file.suffix in json_file.SUFFIXES:
            return None
        with suppress(InputError):  # a response need not be a valid table
            if format := registry.find_corpus_format(file, context):
                return format
    return None


def _open_each_file(paths: list[Path], largest_path: Path, context: ReadContext) -> Iterator[Reader]:
    """Yield a reader per file. The largest has the best evidence of the layout, which most others then share."""
    (largest_file,) = _Members([largest_path], context)
    template = registry.open_table_file(largest_file, context)
    mapping = template.mapping
    if mapping and mapping.token and isinstance(mapping.token.key, int):  # in a short file, tokens can look like tags
        context = context._replace(token_indices={len(mapping.sample.columns): mapping.token.key})
    for file in _Members(paths, context):
        reader = template.open_similar(file) if isinstance(template, ColumnReader) else None
        yield reader or registry.open_table_file(file, context)


def _has_tag_rows(text: str) -> bool:
    lines = [line.split() for line in text.splitlines()[:100] if line.strip() and not is_comment_line(line)]
    tagged_lines = [fields for fields in lines if any(map(is_plain_tag, fields[1:] or fields))]
    is_single_prose_line = len(lines) == 1 and not is_plain_tag(lines[0][-1])  # such as "an X-ray shows"
    return 2 * len(tagged_lines) > len(lines) and not is_single_prose_line and not inline_markup.detect_syntax(text)


def _read_record(path: Path, encoding: str | None) -> Record:
    text = read_text_as_stored(path, encoding, MAX_DOCUMENT_LENGTH).removeprefix("\ufeff")
    reject_corpus_markup(text, get_file_name(path))
    if get_suffix(path) not in json_file.SUFFIXES:
        return Record(1, {VALUE_KEY: text}, get_file_name(path))
    return json_file.parse_single_record(text, get_file_name(path))
