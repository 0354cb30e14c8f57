"""Shards of classification and text input. Each is read with its own gold, and their items are concatenated."""

from collections.abc import Iterator, Sequence
from typing import Any

from conll_eval.core.settings import Settings
from conll_eval.errors import InputError, format_count
from conll_eval.io.streams import File, is_file
from conll_eval.options import ReadingOptions
from conll_eval.pipeline.inputs import Files
from conll_eval.scores import require_labels
lazy from conll_eval.pipeline.classes import Classes, read_classes
lazy from conll_eval.schema.candidates import normalize_class
lazy from conll_eval.text.files import read_segments
lazy from conll_eval.text.segments import Segment


def list_files(files: Any) -> list[File]:
    """Return a file, a list of shards or None as a list."""
    return [] if files is None else [files] if is_file(files) else list(files)


def read_class_shards(
    shards: Sequence[File], gold: Sequence[File], settings: Settings, options: ReadingOptions
) -> Classes:
    """Return the labels of all `shards`. `gold` is empty, or has one file for each shard."""
    pairs = list(_pair_shards(shards, [gold] if gold else []))
    if len(pairs) == 1:
        return read_classes(shards[0], gold[0] if gold else None, settings, options)
    all_labels = settings._replace(labels=())  # a selected label need not occur in every shard
    parts = [read_classes(shard, files[0] if files else None, all_labels, options) for shard, files in pairs]
    classes = Classes(*([item for values in field for item in values] for field in zip(*parts, strict=True)))
    spellings: dict[str, str] = {}
    for label in dict.fromkeys([*classes.gold, *classes.predicted]):
        if (first := spellings.setdefault(normalize_class(label), label)) != label:
            message = "the shards spell one label in two ways"
            raise InputError(message, "To score them as one label", rename={label: first})
    require_labels(settings.labels, spellings.values())
    return classes


def read_text_shards(shards: Sequence[File], references: Sequence[Files], **options: Any) -> list[Segment]:
    """Return the segments of all `shards`.

    Each of `references` is a list with one file for each shard. A flat list of files is one reference's shards or,
    for a single shard, several references.
    """
    reference_shards = list(map(list_files, references))
    if len(shards) > 1 and references and all(len(files) == 1 for files in reference_shards):
        reference_shards = [[file for (file,) in reference_shards]]
    pairs = _pair_shards(shards, reference_shards)
    return [segment for shard, files in pairs for segment in read_segments(shard, files, **options)]


def _pair_shards(shards: Sequence[File], golds: Sequence[Sequence[File]]) -> Iterator[tuple[File, list[File]]]:
    """Yield each shard with its file from each of `golds`."""
    for files in golds:
        if len(files) != len(shards):
            message = f"the predictions have {format_count(len(shards), 'shard')}, and the gold has {len(files):,}"
            raise InputError(message, "Pass one gold file for each shard, in the same order")
    for shard, *files in zip(shards, *golds, strict=True):
        yield shard, files
