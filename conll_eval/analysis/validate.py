"""Validation of tag columns: the scheme, the entity counts and the ill-formed sequences of each."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import cycle
from operator import attrgetter
from typing import Any, NamedTuple, Unpack

from attrs import frozen

from conll_eval.analysis.shards import list_files
from conll_eval.core.documents import Document, format_location
from conll_eval.core.schemes import build_expected_prefixes, count_ill_formed, infer_scheme, is_well_formed
from conll_eval.core.tags import GOLD
from conll_eval.errors import format_count
from conll_eval.options import FileOptions, parse_options
from conll_eval.pipeline.dataset import Dataset, retry_with_findings
from conll_eval.pipeline.inputs import Data, Files, InputPair, are_files, make_rereadable, open_inputs, resolve_inputs
from conll_eval.reports.elements import Cell, ReportElement, Table
from conll_eval.reports.result import Result
from conll_eval.schema.mapping import ANY_SIDES

type _ColumnKey = tuple[str, int]  # a side, and the index of one of its layers


class IllFormedSequence(NamedTuple):
    """An ill-formed sequence."""

    line: int
    tags: str
    expected: str  # the prefixes that the scheme requires
    file: str = ""  # set if it is not the column's `file`, as in a directory


class ColumnReport(NamedTuple):
    """The result of `validate` for one tag column."""

    file: str  # empty for data in memory
    name: str
    side: str
    scheme: str
    entities: Mapping[str, int]  # the entity count per label
    faults: Sequence[IllFormedSequence]


def validate(
    path: Files | None = None,
    gold_path: Files | None = None,
    *,
    gold: Data = None,
    predicted: Data = None,
    **options: Unpack[FileOptions],
) -> Validation:
    """Detect the scheme of each tag column, count its entities, and list its ill-formed sequences.

    Args:
        path: A file with one side or both, or a list of such files. Each is validated on its own.
        gold_path: The file with the gold annotations, if it is separate. The two files are validated independently.
        gold: An alternative to `gold_path`, or the only input: the gold in any format of `score` or `score_file`.
        predicted: An alternative to `path`: the predictions in any of those formats.
        **options: scheme, labels, rename, outside, ignore, suffix and id2label, as in `score`; encoding, delimiter,
            gold_column, predicted_column, token_column, input_format and gold_format, as in `score_file`. The options
            rules, match, zero_division, token_check, allow_missing, id_column, gold_offsets, predicted_offsets and
            span_keys have no effect here, and min_confidence is rejected.

    Returns:
        The result, which is truthy if no sequence is ill-formed.

    Raises:
        InputError: If a tag is invalid, or the input is spans.
    """
    is_gold_only = path is None and predicted is None and gold is not None
    data = make_rereadable(InputPair(gold) if is_gold_only else resolve_inputs(path, gold_path, gold, predicted))
    keywords = {**options, "rules": "lenient", "match": "exact"}
    inputs = [data]
    if all(are_files(side) for side in data if side is not None):
        files, gold_files = list_files(data.predicted), list_files(data.gold)
        inputs = list(map(InputPair, files, gold_files))
        if len(files) != len(gold_files):
            inputs = list(map(InputPair, [*gold_files, *files]))
    results = [retry_with_findings(partial(_validate, pair, keywords)) for pair in inputs]
    return Validation(
        [column for result in results for column in result.columns],
        [note for result in results for note in result.notes],
    )


def _validate(data: InputPair, keywords: Mapping[str, Any], findings: Any) -> Validation:
    parser, options = parse_options(keywords, FileOptions)
    options = options._replace(findings=findings)

    def open_datasets() -> list[Dataset]:
        return [Dataset([source], parser, options) for source in open_inputs(data, parser, options, ANY_SIDES)]

    columns: list[ColumnReport] = []
    notes = []
    for index, dataset in enumerate(open_datasets()):
        label_counts: defaultdict[_ColumnKey, Counter[str]] = defaultdict(Counter)
        for key, layer in _read_layers(dataset):
            counts = label_counts[key]
            for entity in layer.entities:
                counts[entity.label] += 1
        schemes = _infer_schemes(dataset, columns)
        has_errors = any(count_ill_formed(dataset.counts.patterns[side], scheme) for side, scheme in schemes.items())
        # The schemes are known only after the first pass. A second pass keeps memory use constant.
        sequences = _find_ill_formed_sequences(open_datasets()[index], schemes) if has_errors else {}
        reader, is_second_input = dataset.inputs[0].first, bool(columns)
        for side, layer_index in label_counts if dataset.counts.token_count else ():
            name = f"{side} tags" if len(reader.sides) == 2 or (is_second_input and not reader.name) else "tags"
            if reader.mapping and reader.has_layers:
                name = f"{name} in {reader.mapping.sides[side][layer_index].title}"
            entities = dict(sorted(label_counts[side, layer_index].items()))
            ill_formed = sorted(sequences.get((side, layer_index), ()), key=attrgetter("file", "line"))
            columns.append(ColumnReport(reader.name, name, side, schemes[side], entities, ill_formed))
        notes += dataset.get_notes()
    return Validation(columns, notes)


def _read_layers(dataset: Dataset) -> Iterator[tuple[_ColumnKey, Document]]:
    """Yield each layer of each side of each sentence."""
    for document, side in zip(dataset.read_documents(), cycle(dataset.inputs[0].first.sides), strict=False):
        for index, layer in enumerate(document.get_layers()):
            yield (side, index), layer


def _infer_schemes(dataset: Dataset, previous_columns: Sequence[ColumnReport]) -> dict[str, str]:
    """Return the scheme of each side in `dataset`. The gold scheme is the tiebreaker for the predictions."""
    gold_scheme = next((column.scheme for column in previous_columns if column.side == GOLD and column.entities), None)
    schemes = {}
    for side in dataset.inputs[0].first.sides:
        patterns = dataset.counts.patterns[side]
        schemes[side] = dataset.settings.scheme or infer_scheme(patterns, gold_scheme)
        if side == GOLD and patterns:
            gold_scheme = schemes[side]
    return schemes


def _find_ill_formed_sequences(
    dataset: Dataset, schemes: Mapping[str, str]
) -> dict[_ColumnKey, list[IllFormedSequence]]:
    sequences = defaultdict(list)
    for key, layer in _read_layers(dataset):
        scheme = schemes[key[0]]
        for entity in layer.entities:
            if not is_well_formed(entity.pattern, scheme):
                tags = _abbreviate_tags([str(tag.value) for tag in (layer.tags or [])[entity.start : entity.end]])
                expected = _abbreviate_tags(build_expected_prefixes(entity.pattern, scheme, entity.end - entity.start))
                file = "" if layer.file == dataset.inputs[0].first.name else layer.file
                sequences[key].append(IllFormedSequence(layer.get_token_line(entity.start), tags, expected, file))
    return sequences


def _abbreviate_tags(items: Sequence[str]) -> str:
    return " ".join(items if len(items) <= 8 else [*items[:5], "...", *items[-2:]])


@frozen(repr=False)
class Validation(Result):
    """The result of `validate`. It is truthy if no sequence is ill-formed.

    Attributes:
        columns: For each tag column, its `file`, `name`, `scheme`, `entities` (the count per label) and `faults`
            (the ill-formed sequences).
        notes: Warnings about the input.
    """

    columns: Sequence[ColumnReport]
    notes: Sequence[str] = ()

    def __bool__(self) -> bool:
        return not any(column.faults for column in self.columns)

    def to_dict(self) -> dict[str, Any]:
        """Return the `valid` flag and the result for each column."""
        columns = [
            {
                "file": column.file,
                "column": column.name,
                "scheme": column.scheme,
                "entities": dict(column.entities),
                "ill_formed": [
                    {key: value for key, value in sequence._asdict().items() if key != "file" or value}
                    for sequence in column.faults
                ],
            }
            for column in self.columns
        ]
        return {"valid": bool(self), "columns": columns}

    def build_elements(self) -> list[ReportElement]:
        """Return a table of entities for each column, with its ill-formed sequences as footnotes."""
        return list(map(_build_column_table, self.columns))

    def build_data_table(self) -> Table:
        """Return a row for each ill-formed sequence, and one for each column that has none."""
        rows: list[list[Cell]] = []
        for column in self.columns:
            sequences: Sequence[Sequence[Cell]] = column.faults or [[None] * len(IllFormedSequence._fields)]
            rows += [[file or column.file, column.name, column.scheme, *cells] for *cells, file in sequences]
        return Table(["file", "column", "scheme", "line", "tags", "expected"], rows, text_column_count=3)


def _build_column_table(column: ColumnReport) -> Table:
    name = f"{column.file}, {column.name}" if column.file else column.name
    entities = format_count(sum(column.entities.values()), "entity", "entities")
    footnotes = [
        f"{format_location(sequence.file or column.file, sequence.line, column.side)}: {sequence.tags} is "
        f"ill-formed in {column.scheme}, which has {sequence.expected} here"
        for sequence in column.faults
    ]
    title = f"{name}: {column.scheme}, {entities}, {len(footnotes):,} ill-formed"
    return Table(["label", "entities"], list(column.entities.items()), title=title, footnotes=footnotes)
