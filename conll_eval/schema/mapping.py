"""The result of column inference, its errors, and its validation against the final score."""

from collections.abc import Mapping, Sequence

from conll_eval.core.tags import GOLD, PREDICTED
from conll_eval.errors import InputError, format_values
from conll_eval.schema import column_names
from conll_eval.schema.sample import Candidate, Column, Sample
lazy from conll_eval.core.counts import Counts

ANY_SIDES = ()  # for `validate` and `convert`, which read whichever sides the file has

SIDE_NOUNS = {GOLD: "the gold", PREDICTED: "the predictions"}


class ColumnMapping:
    """The columns that contain the gold, the predictions and the tokens."""

    def __init__(
        self,
        sample: Sample,
        candidates: Sequence[Candidate],
        sides: Mapping[str, Sequence[Column]],
        token: Column | None,
        copies: Sequence[Column] = (),
        is_by_position: bool = False,
        named_ids: Sequence[Column] = (),
    ) -> None:
        self.sample = sample
        self.candidates = candidates
        self.sides = sides  # several columns for one side are layers
        self.token = token
        self.copies = copies  # conflicting candidates that are assumed to be copies, which the reader must verify
        self.is_by_position = is_by_position  # selected by rule 4; see `check_mappings`
        self.named_ids = named_ids  # selected by the option `id_column`

    @property
    def selected_columns(self) -> list[Column]:
        """The selected columns of all sides."""
        return [column for columns in self.sides.values() for column in columns]

    @property
    def note(self) -> str | None:
        """A note that lists the selected columns, or None if the file has no other candidates."""
        others = [
            candidate.column.title for candidate in self.candidates if candidate.column not in self.selected_columns
        ]
        if not others:
            return None
        titles = {side: " and ".join(column.title for column in columns) for side, columns in self.sides.items()}
        if len(titles) == 1:
            description = "".join(titles.values())
        else:
            description = " and ".join(f"{title} as {SIDE_NOUNS[side]}" for side, title in titles.items())
        return f"{self.sample.name}: read {description}, not {' or '.join(others[:5])}"

    def select_side(self, side: str) -> ColumnMapping:
        """Return the mapping restricted to `side`."""
        others = [column for name, columns in self.sides.items() if name != side for column in columns]
        candidates = [candidate for candidate in self.candidates if candidate.column not in others]
        return ColumnMapping(
            self.sample,
            candidates,
            {side: self.sides[side]},
            self.token,
            self.copies,
            self.is_by_position,
            self.named_ids,
        )

    def build_copy_error(self, column: Column, location: str) -> InputError:
        """Return the error for an assumed copy, `column`, that differs from the gold at `location`."""
        side, *_ = self.sides
        message = f"{column.title} is not a copy of the gold, so it is not clear which holds {SIDE_NOUNS[side]}"
        return build_ambiguity_error(message, location, self.candidates, list(self.sides))


def build_disjoint_labels_error(first: Candidate, second: Candidate, location: str) -> InputError:
    """Return the error for two selected candidates that share no label."""
    labels = " and ".join(format_values(sorted(candidate.labels), 4) for candidate in (first, second))
    message = f"{first.column.title} and {second.column.title} share no label: {labels}"
    hint = "If they are the gold and the predictions, name both columns. If the gold is in another file"
    return InputError(message, hint, location=location, gold="FILE")


def build_ambiguity_error(
    message: str, location: str, candidates: Sequence[Candidate], sides: Sequence[str]
) -> InputError:
    """Return an error that lists all `candidates` and names the column options for `sides`."""
    details = [candidate.describe() for candidate in candidates]
    options = {f"{side}_column": "COLUMN" for side in sides}
    return InputError(message, "To say which", location=location, details=details, **options)


def check_mappings(gold: ColumnMapping | None, predicted: ColumnMapping | None, micro: Counts) -> None:
    """Raise `InputError` for a score that may be due to a column selected only by its position."""
    if gold and predicted:
        _check_same_layer(gold, predicted)
    if micro.correct and not micro.incorrect and not micro.missed:
        _check_perfect_score(gold, predicted)
    elif not micro.correct and gold and predicted:
        _check_no_better_column(gold, GOLD, predicted)
        _check_no_better_column(predicted, PREDICTED, gold)


def _check_same_layer(gold: ColumnMapping, predicted: ColumnMapping) -> None:
    """Reject predictions that were selected by position, if they resemble another layer of the gold file more."""
    if not predicted.is_by_position or not predicted.copies or GOLD not in gold.sides:
        return
    (selected,) = predicted.sides[PREDICTED]

    def count_agreement(column: Column) -> int:
        return sum(value == other != "O" for value, other in zip(selected.values, column.values, strict=False))

    agreement = max(map(count_agreement, gold.sides[GOLD]))
    for candidate in _get_unselected(gold):
        is_same_column = candidate.column.key == selected.key
        # Beside a gold that has names, another column is more likely an earlier model's predictions.
        may_be_layer = is_same_column or not gold.sample.has_column_names
        if may_be_layer and count_agreement(candidate.column) >= agreement + (not is_same_column):
            message = f"{selected.title} may be another layer than the gold, which is {gold.sides[GOLD][0].title}"
            raise build_ambiguity_error(message, predicted.sample.name, predicted.candidates, [PREDICTED])


def _check_perfect_score(gold: ColumnMapping | None, predicted: ColumnMapping | None) -> None:
    """Reject predictions that equal the gold, if their file has another column that the gold file lacks."""
    if not predicted or not predicted.is_by_position:
        return
    (selected,) = predicted.sides[PREDICTED]
    gold_columns = gold.sample.columns if gold else []
    unselected = _get_unselected(predicted) if gold and len(gold.candidates) > 1 else []
    for column in (*_find_unexplained_columns(predicted, selected), *(candidate.column for candidate in unselected)):
        if not any(_have_equal_prefix(column.values, other.values) for other in gold_columns):
            message = f"{selected.title} is a copy of the gold, so the predictions may be in {column.title}"
            raise build_ambiguity_error(message, predicted.sample.name, predicted.candidates, [PREDICTED])


def _check_no_better_column(mapping: ColumnMapping, side: str, other_mapping: ColumnMapping) -> None:
    """Reject a column that shares no label with the other side, if an unselected candidate does."""
    others = [candidate for candidate in other_mapping.candidates if candidate not in _get_unselected(other_mapping)]
    related = [candidate for candidate in mapping.candidates if any(map(candidate.shares_label_with, others))]
    if mapping.is_by_position and related and all(candidate in _get_unselected(mapping) for candidate in related):
        (selected,) = mapping.sides[side]
        if any(candidate.labels for candidate in mapping.candidates if candidate.column is selected):
            message = f"{selected.title} has none of the other file's labels, so it may not hold {SIDE_NOUNS[side]}"
            raise build_ambiguity_error(message, mapping.sample.name, mapping.candidates, [side])


def _get_unselected(mapping: ColumnMapping) -> list[Candidate]:
    """Return the candidates that are neither selected nor assumed to be copies."""
    used = [*mapping.copies, *mapping.selected_columns]
    return [candidate for candidate in mapping.candidates if candidate.column not in used]


def _find_unexplained_columns(mapping: ColumnMapping, selected: Column) -> list[Column]:
    """Return the non-constant columns after `selected` that are not tokens, ids or scores."""
    columns = mapping.sample.columns
    later = columns[columns.index(selected) + 1 :] if mapping.sample.is_ordered else columns
    return [
        column
        for column in later
        if column not in (selected, mapping.token, *mapping.copies, *mapping.named_ids)
        and not _has_known_role(column)
        and (column.contains_prose or not column.is_scalar)  # one number or word is not a record's entities
    ]


def _has_known_role(column: Column) -> bool:
    has_known_name = any(
        test(column.name)
        for test in (
            column_names.is_id_name,
            column_names.is_token_name,
            column_names.is_sentence_id_name,
            column_names.is_prompt_name,
        )
    )
    return has_known_name or column.is_constant or column.is_fractional or column.is_sequential


def _have_equal_prefix(values: Sequence[str], other: Sequence[str]) -> bool:
    size = min(len(values), len(other))
    return size > 0 and list(values[:size]) == list(other[:size])
