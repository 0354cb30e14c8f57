"""The annotators of an agreement study: one input for each, a project directory, or an export that has several."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

from conll_eval.core.rereading import RereadError
from conll_eval.core.tag_parser import TagParser
from conll_eval.core.tags import GOLD, PREDICTED
from conll_eval.errors import InputError, format_values, quote_value
from conll_eval.io.streams import get_file_name, is_directory, is_file
from conll_eval.options import ReadingOptions, parse_options
from conll_eval.pipeline.inputs import Data, Input, are_files, make_data_rereadable, open_input
from conll_eval.readers.annotator_exports import ANNOTATOR_NAMES
from conll_eval.readers.base import ReadContext
from conll_eval.reports.short_names import shorten_file_names


class Annotator(NamedTuple):
    """One annotator's files or data. In an export, `column` selects the annotator."""

    name: str
    data: Data
    column: str | None = None

    def open(self, parser: TagParser, options: ReadingOptions) -> Input:
        """Return the annotations, which are read as a gold on either side of a pair."""
        if self.column is not None:
            options = options._replace(gold_column=self.column)
        # Only on the predicted side is a brat text without an .ann file a document that is absent, and not an error.
        is_brat = is_file(self.data) and is_directory(self.data) and any(Path(self.data).rglob("*.ann"))
        return open_input(self.data, ReadContext([PREDICTED if is_brat else GOLD], parser, options))


def find_annotators(inputs: Sequence[Data], options: Mapping[str, Any]) -> list[Annotator]:
    """Return two or more annotators, sorted by name."""
    if len(inputs) != 1:
        annotators = list(map(Annotator, _build_names(inputs), map(make_data_rereadable, inputs)))
    elif isinstance(inputs[0], Mapping):
        annotators = [Annotator(str(name), make_data_rereadable(data)) for name, data in inputs[0].items()]
    elif is_file(inputs[0]) and is_directory(inputs[0]):
        paths = [path for path in Path(inputs[0]).iterdir() if path.is_dir() and not path.name.startswith(".")]
        annotators = [Annotator(path.name, path) for path in paths]
    else:
        data = make_data_rereadable(inputs[0])
        annotators = [Annotator(name, data, name) for name in _list_export_annotators(data, options)]
    names = sorted(annotator.name for annotator in annotators)
    if len(names) < 2:
        message = f"agreement needs at least two annotators, and there is {format_values(names) if names else 'one'}"
        hint = "Pass one input for each, an export with several, or a directory with a subdirectory for each"
        raise InputError(message if inputs else "agreement needs at least two annotators", hint)
    if duplicates := [name for name in names if names.count(name) > 1]:
        raise InputError(f"the annotator {quote_value(duplicates[0])} is named twice", "Pass each once")
    return sorted(annotators, key=lambda annotator: annotator.name)


def _build_names(inputs: Sequence[Data]) -> list[str]:
    names = [
        get_file_name(data if is_file(data) else data[0]).rstrip("/\\") if are_files(data) else f"annotator {number}"
        for number, data in enumerate(inputs, 1)
    ]
    return shorten_file_names(names)


def _list_export_annotators(data: Data, keywords: Mapping[str, Any]) -> list[str]:
    parser, options = parse_options(keywords)
    try:
        open_input(data, ReadContext([GOLD], parser, options._replace(findings={ANNOTATOR_NAMES: ()})))
    except RereadError as error:
        if error.key == ANNOTATOR_NAMES:
            return list(cast(set[str], error.finding))
    return []
