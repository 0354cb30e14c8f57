"""Detection of the columns other than annotations: tokens, and the ids of sentences, documents and records."""

from collections.abc import Collection
from itertools import groupby

from conll_eval.errors import InputError
from conll_eval.schema import column_names
from conll_eval.schema.sample import Column, Sample

_MIN_SENTENCE_LENGTH = 3  # the mean run length from which a generic id counts as a sentence id


def find_token_column(sample: Sample, tags: Collection[Column], candidates: Collection[Column]) -> Column | None:
    """Return the column that is named as the tokens, or else the first that contains neither tags nor positions."""
    columns = [column for column in sample.columns if column not in tags]
    named_columns = [column for column in columns if column_names.is_token_name(column.name)]
    if named_columns:  # next to "word", "text" is the complete sentence
        return min(named_columns, key=lambda column: column_names.split_words(column.name) == {"text"})
    if not sample.is_ordered:
        return None
    ids = find_sentence_ids(sample)
    words = [
        column
        for column in columns
        if column not in ids and not column.is_numeric and not _is_placeholder_column(column)
    ]
    # In a very short file the words may all look like tags, as "I" does.
    return min(words, key=lambda column: column in candidates, default=None)


def find_sentence_ids(sample: Sample) -> list[Column]:
    """Return the columns in which a change of value ends a sentence: sentence ids and document ids."""
    sentence_ids = [column for column in sample.columns if _is_sentence_id(column)]
    if not sentence_ids and sample.has_column_names:
        sentence_ids = [column for column in sample.columns if _is_repeated_index(column)]
    return sentence_ids + find_document_ids(sample)


def find_document_ids(sample: Sample) -> list[Column]:
    """Return the columns in which a change of value starts a document."""
    return [
        column for column in sample.columns if column_names.is_document_id_name(column.name) and _contains_ids(column)
    ]


def find_record_ids(sample: Sample) -> list[Column]:
    """Return the columns or keys that identify a record. "custom_id" takes precedence, and then "id"."""
    for name in ("custom_id", "id"):
        if columns := [column for column in sample.columns if column.name == name]:
            return columns
    return [column for column in sample.columns if column_names.is_record_id_name(column.name)]


def find_named_ids(sample: Sample, id_column: int | str | None) -> list[Column]:
    """Return the columns that `id_column` names. There may be none, since the option applies to both sides."""
    try:
        return [] if id_column is None else sample.find(id_column)
    except InputError:
        return []


def _is_sentence_id(column: Column) -> bool:
    return column_names.is_sentence_id_name(column.name) and _contains_ids(column)


def _contains_ids(column: Column) -> bool:
    """Return True if the values have digits or span several rows. A column named "sentence" may contain words."""
    have_digits = all(any(map(str.isdigit, value)) for value in column.counts if value)
    return have_digits or _compute_mean_run_length(column) >= 2


def _is_repeated_index(column: Column) -> bool:
    """Return True if `column` is an id that is constant over many rows, as after `explode` in pandas."""
    is_index = column_names.is_generic_id_name(column.name) or (column.key == 0 and not column.name)
    return (
        is_index
        and not column.is_constant
        and _compute_mean_run_length(column) >= _MIN_SENTENCE_LENGTH
        and _contains_ids(column)
    )


def _compute_mean_run_length(column: Column) -> float:
    """Return the mean number of consecutive rows with one value. An empty cell continues the previous value."""
    run_count = sum(1 for _ in groupby(value for value in column.values if value))
    return len(column.values) / max(run_count, 1)


def _is_placeholder_column(column: Column) -> bool:
    """Return True if every row has the same symbol, such as _ or |."""
    return column.is_constant and len(column.values) > 2 and not any(map(str.isalnum, column.values[0]))
