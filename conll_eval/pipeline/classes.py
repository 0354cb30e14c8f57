"""Reading and validation of classification labels, from one file or two."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from conll_eval.core.counts import Counts
from conll_eval.core.documents import Document
from conll_eval.core.settings import Settings
from conll_eval.core.tags import GOLD, PREDICTED, SIDES
from conll_eval.errors import InputError, format_count, format_values, quote_value
from conll_eval.io.streams import File
from conll_eval.options import ReadingOptions
from conll_eval.pipeline.pairing import build_rows, pair_rows
from conll_eval.readers.class_table import ClassTable, read_table
from conll_eval.schema import column_names, roles
from conll_eval.schema.candidates import find_class_candidates, normalize_class
from conll_eval.schema.inference import infer_mapping
from conll_eval.schema.mapping import ColumnMapping, build_disjoint_labels_error, check_mappings
from conll_eval.schema.sample import Column

_MAX_TRIVIAL_ITEM_COUNT = 3  # up to this count, labels that occur only once do not indicate an error


class Classes(NamedTuple):
    """Each item's true and predicted label."""

    gold: list[str]
    predicted: list[str]
    notes: list[str]
    texts: Sequence[str] = ()  # one per item, if the gold file has a text column


class _Side(NamedTuple):
    """The label column of one side, with its table and column mapping."""

    table: ClassTable
    mapping: ColumnMapping
    column: Column

    @property
    def labels(self) -> Sequence[str]:
        return self.column.values


def read_classes(path: File, gold_path: File | None, settings: Settings, options: ReadingOptions) -> Classes:
    """Read the predictions from `path`, and the gold from `gold_path` or, if that is None, also from `path`."""
    if gold_path is None:
        gold, predicted = _read_sides(path, SIDES, options)
        _check_shared_labels(gold, predicted, options)
    else:
        (gold,) = _read_sides(gold_path, [GOLD], options)
        (predicted,) = _read_sides(path, [PREDICTED], options)
        predicted = _pair_items(gold, predicted, options)
        _check_copies_and_mappings(gold, predicted)
    _check_first_row(gold, predicted)

    rename = dict(settings.rename)
    gold_labels = [rename.get(label, label) for label in gold.labels]
    predicted_labels = [rename.get(label, label) for label in predicted.labels]
    spellings: dict[str, str] = {}
    _check_labels(gold_labels, gold.table, spellings)
    _check_labels(predicted_labels, predicted.table, spellings)
    if unknown_labels := [label for label in settings.labels if label not in spellings.values()]:
        hint = f"Choose from {format_values(sorted(spellings.values()))}"
        raise InputError(
            f"no item has the label {format_values(unknown_labels)}", hint, location=predicted.table.sample.name
        )
    notes = [note for side in (gold, predicted) for note in (*side.table.notes, side.mapping.note) if note]
    return Classes(gold_labels, predicted_labels, list(dict.fromkeys(notes)), _find_texts(gold.mapping))


def _find_texts(mapping: ColumnMapping) -> Sequence[str]:
    """Return the item texts: the column with a text header, else the first prose column, else the token column."""
    if mapping.token and column_names.is_token_name(mapping.token.name):
        return mapping.token.values
    columns = [
        column
        for column in mapping.sample.columns
        if column not in mapping.selected_columns and not column_names.is_response_name(column.name)
    ]
    fallback_column = mapping.token if mapping.token in columns else None
    column = next((column for column in columns if column.contains_prose), fallback_column)
    return column.values if column and not column_names.is_id_name(column.name) else ()


def _read_sides(file: File, sides: Sequence[str], options: ReadingOptions) -> list[_Side]:
    table = read_table(file, sides, options)
    _check_repeated_header(table)
    candidates = find_class_candidates(table.sample)
    id_column = next(iter(roles.find_named_ids(table.sample, options.id_column)), None)
    if sum(candidate.column is not id_column for candidate in candidates) >= len(sides):
        table.sample.id_column = id_column
    mapping = infer_mapping(table.sample, candidates, sides, options)
    loaded_sides = []
    for side in sides:
        column, *layers = mapping.sides[side]
        if layers:
            raise InputError("classification does not support layers", f"Specify one {side} column")
        if column.key in table.errors:
            raise table.errors[column.key]
        loaded_sides.append(_Side(table, mapping, column))
    if len(sides) == 1 and options.get_column(sides[0]) is None:
        _check_multiword_labels(loaded_sides[0])
    return loaded_sides


def _check_repeated_header(table: ClassTable) -> None:
    """Raise `InputError` for a row that has the names of the columns, as concatenated files do."""
    columns = table.sample.columns
    names = sorted(column.name for column in columns)
    if not table.sample.is_ordered or not table.sample.has_column_names:
        return
    for row, label in enumerate(columns[-1].values):
        if label in names and sorted(column.values[row] for column in columns) == names:
            raise InputError("this row repeats the header", "Remove it", location=table.format_location(row))


def _check_multiword_labels(side: _Side) -> None:
    """Raise `InputError` for lines such as "book flight", of which only the last word would be read as the label."""
    if not side.table.splits_at_spaces or side.table.sample.has_column_names:
        return
    used_columns = (side.column, *side.mapping.copies)
    if any(candidate.column not in used_columns for candidate in side.mapping.candidates):
        message = "each line has several words, which may be one label or several columns"
        hint = "If they are columns, specify the label column. If each line is one label"
        raise InputError(message, hint, location=side.table.format_location(0), delimiter=r"\t")


def _check_shared_labels(gold: _Side, predicted: _Side, options: ReadingOptions) -> None:
    """Raise `InputError` if both sides are the same column, or are inferred columns with no label in common."""
    if gold.column is predicted.column:
        raise InputError(
            f"{gold.column.title} is specified for both sides",
            "Specify two different columns",
            location=gold.table.format_location(0),
        )
    if (
        options.gold_column is not None
        or len(gold.labels) <= _MAX_TRIVIAL_ITEM_COUNT
        or not gold.table.sample.is_ordered
    ):
        return
    selected = [
        candidate for candidate in gold.mapping.candidates if candidate.column in (gold.column, predicted.column)
    ]
    spellings = [set(map(normalize_class, side.column.counts)) for side in (gold, predicted)]
    if len(selected) == 2 and not set.intersection(*spellings) and not predicted.column.is_fractional:
        first, second = selected
        raise build_disjoint_labels_error(first, second, gold.table.sample.name)


def _pair_items(gold: _Side, predicted: _Side, options: ReadingOptions) -> _Side:
    """Return `predicted` with its rows in the gold's order."""
    names = gold.table.sample.name, predicted.table.sample.name
    if len(gold.labels) != len(predicted.labels):
        message = (
            f"this file has {format_count(len(predicted.labels), 'label')}, but {names[0]} has {len(gold.labels):,}"
        )
        raise InputError(message, "Write one row per item in both files", location=names[1])
    gold_ids, predicted_ids = _find_id_column(gold, options), _find_id_column(predicted, options)
    if not _are_comparable(gold, gold_ids, predicted, predicted_ids):
        gold_ids, predicted_ids = gold.table.sample.id_column, predicted.table.sample.id_column
        if not gold_ids and not predicted_ids:
            return predicted
    indices = pair_rows(_build_rows(gold, gold_ids), _build_rows(predicted, predicted_ids), bool(options.token_check))
    for column in predicted.table.sample.columns:
        column.values = [column.values[index] for index in indices]
    return predicted._replace(table=predicted.table._replace(lines=[predicted.table.lines[index] for index in indices]))


def _are_comparable(gold: _Side, gold_ids: Column | None, predicted: _Side, predicted_ids: Column | None) -> bool:
    """Return True if both sides have ids. One file may number its items, while the other has their texts."""
    if not gold_ids or not predicted_ids:
        return False
    if gold_ids.is_numeric == predicted_ids.is_numeric or not gold_ids.counts.keys().isdisjoint(predicted_ids.counts):
        return True
    side, column = (predicted, predicted_ids) if gold_ids.is_numeric else (gold, gold_ids)
    has_id_values = all(re.fullmatch(r"\S*\d\S*", value) for value in column.counts)
    is_id = column is side.table.sample.id_column or column_names.is_id_name(column.name)
    return is_id or (has_id_values and not column_names.is_token_name(column.name))


def _build_rows(side: _Side, ids: Column | None) -> list[Document]:
    lines = list(side.table.lines)
    values = list(ids.values) if ids else [None] * len(lines)
    return build_rows(side.table.sample.name, lines, values, ids is not None and ids is side.table.sample.id_column)


def _find_id_column(side: _Side, options: ReadingOptions) -> Column | None:
    """Return the column that identifies each item: an option's, else an id column, else the first column."""
    sample = side.mapping.sample
    if sample.id_column:
        return sample.id_column
    if options.token_column is not None:
        return side.mapping.token
    candidates = [candidate.column for candidate in side.mapping.candidates]
    columns = roles.find_record_ids(sample) or (sample.columns[:1] if sample.is_ordered else [])
    return next((column for column in columns if column is not side.column and column not in candidates), None)


def _check_copies_and_mappings(gold: _Side, predicted: _Side) -> None:
    """Verify the assumptions of both column mappings against the complete data."""
    for side in (gold, predicted):
        for copy in side.mapping.copies:
            if copy.values not in (gold.labels, side.labels):
                row = next(row for row, label in enumerate(copy.values) if label != gold.labels[row])
                raise side.mapping.build_copy_error(copy, side.table.format_location(row))
    correct_count = sum(map(str.__eq__, gold.labels, predicted.labels))
    check_mappings(
        gold.mapping, predicted.mapping, Counts.from_totals(correct_count, len(gold.labels), len(predicted.labels))
    )


def _check_first_row(gold: _Side, predicted: _Side) -> None:
    """Raise `InputError` if the labels of the first row occur in no other row, since it may be an unknown header."""
    if gold.table.has_header or predicted.table.has_header or len(gold.labels) <= _MAX_TRIVIAL_ITEM_COUNT:
        return
    first_labels = [gold.labels[0], predicted.labels[0]]
    is_single_file = gold.table is predicted.table
    is_numbered = any(column.is_sequential for column in predicted.mapping.sample.columns[:-1])
    if is_numbered or (is_single_file and len(set(first_labels)) == 1):
        return
    if set(first_labels).isdisjoint(gold.labels[1:]) and set(first_labels).isdisjoint(predicted.labels[1:]):
        message = f"this row may be a header, since no other row has {format_values(list(dict.fromkeys(first_labels)))}"
        hint = "Remove it if it is a header. Otherwise add a header row with the column name `label`"
        raise InputError(message, hint, location=predicted.table.format_location(0))


def _check_labels(labels: list[str], table: ClassTable, spellings: dict[str, str]) -> None:
    """Add `labels` to `spellings`. Raise `InputError` for an invalid label, or a variant spelling of a known one."""
    for label in dict.fromkeys(labels):
        known_label = spellings.setdefault(normalize_class(label), label)
        if known_label != label:
            message = f"the label {quote_value(label)} is another spelling of {quote_value(known_label)}"
            location = table.format_location(labels.index(label))
            raise InputError(message, "To score them as one label", location=location, rename={label: known_label})
        if not label or re.fullmatch(r"-?\d*\.\d*[1-9]\d*(e-\d+)?", label):
            raise InputError(
                f"{quote_value(label)} is not a class label",
                "Write one label per item, without scores or empty values",
                location=table.format_location(labels.index(label)),
            )
