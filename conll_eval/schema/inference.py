"""Column inference. These four rules apply to every format and every command.

1. An option selects the column.
2. Otherwise its name or JSON key does. If one side is named and one conflicting candidate remains, that is the other.
3. Otherwise, in a file with both sides, they are the last two candidates. Earlier conflicting ones must copy the gold.
4. Otherwise, in a file with one side, it is the last candidate, if no other conflicts with it.

Any two candidates conflict, unless one is a feature column such as chunk tags. An ambiguous file is rejected.
"""

from collections.abc import Sequence

from conll_eval.core.tags import GOLD, PREDICTED, SIDES, get_other_side
from conll_eval.errors import InputError
from conll_eval.schema import column_names, roles
from conll_eval.schema.mapping import (
    ANY_SIDES,
    SIDE_NOUNS,
    ColumnMapping,
    build_ambiguity_error,
    build_disjoint_labels_error,
)
from conll_eval.schema.sample import Candidate, Column, Sample
lazy from conll_eval.options import ReadingOptions

_MIN_ROWS_FOR_DENSITY = 20  # to distinguish chunk tags from dense entities


def infer_mapping(
    sample: Sample, candidates: Sequence[Candidate], sides: Sequence[str], options: ReadingOptions
) -> ColumnMapping:
    """Apply the four rules to a file that contains `sides`."""
    return _ColumnSelector(sample, candidates, options).infer(sides)


class _ColumnSelector:
    def __init__(self, sample: Sample, candidates: Sequence[Candidate], options: ReadingOptions) -> None:
        self.sample = sample
        self.options = options
        self.token_columns = sample.find(options.token_column) if options.token_column is not None else []
        other_columns = [*self.token_columns, sample.id_column]
        self.candidates = [candidate for candidate in candidates if candidate.column not in other_columns]
        self.selected: dict[str, list[Column]] = {}
        self.copies: list[Column] = []
        self.is_by_position = False

    def infer(self, sides: Sequence[str]) -> ColumnMapping:
        for side in sides or SIDES:
            choice = self.options.get_column(side)
            if choice is not None:
                self.selected[side] = self.sample.find(choice)

        if sides == ANY_SIDES:
            self._select_available_sides()
        elif len(sides) == 1:
            self._select_one_side(sides[0])
        elif self.options.as_conlleval and self.sample.is_ordered:
            self._select_like_conlleval()
        else:
            self._select_both_sides()

        selected: dict[str, list[Column]] = {side: self.selected[side] for side in SIDES if side in self.selected}
        token = self.token_columns[0] if self.token_columns else self._find_token()
        named_ids = roles.find_named_ids(self.sample, self.options.id_column)
        return ColumnMapping(self.sample, self.candidates, selected, token, self.copies, self.is_by_position, named_ids)

    # Column names.

    def _get_named_side(self, candidate: Candidate) -> str | None:
        return None if self.sample.may_be_title else column_names.get_named_side(candidate.column.name)

    def _get_unselected(self) -> list[Candidate]:
        """Return the candidates that are not selected yet."""
        selected = [column for columns in self.selected.values() for column in columns]
        return [candidate for candidate in self.candidates if candidate.column not in selected]

    def _select_by_name(self, side: str) -> None:
        """Apply the first half of rule 2."""
        named = [candidate.column for candidate in self._get_unselected() if self._get_named_side(candidate) == side]
        if side in self.selected or not named:
            return
        if len(named) > 1:
            raise self._build_ambiguity_error([side])
        self.selected[side] = named

    # Conflicting candidates.

    def _is_named(self, candidate: Candidate) -> bool:
        """Return True if the column name specifies a side, or is a generic name such as "label"."""
        return bool(self._get_named_side(candidate)) or column_names.is_generic_name(candidate.column.name)

    def _is_feature_column(self, candidate: Candidate, other: Candidate) -> bool:
        """Return True if `candidate` is a dense feature column (chunk or POS tags) sharing no label with `other`."""
        if not candidate.is_dense or candidate.shares_label_with(other) or self._get_named_side(candidate):
            return False
        if self._is_named(candidate) != self._is_named(other):
            return self._is_named(other) and candidate.density >= other.density
        if not self.sample.is_ordered:
            return not other.is_dense
        is_earlier = self.sample.columns.index(candidate.column) < self.sample.columns.index(other.column)
        return is_earlier and candidate.density >= other.density

    def _find_conflicting(self, candidates: Sequence[Candidate], others: Sequence[Candidate]) -> list[Candidate]:
        """Return the `candidates` that conflict with all `others`."""
        has_other_columns = len(self.candidates) < len(self.sample.columns)
        if not has_other_columns and self.sample.is_ordered and len(self.sample.columns[0].values) == 1:
            return list(candidates)  # a single row of tags may be a sentence

        def conflicts_with_all(candidate: Candidate, others: Sequence[Candidate]) -> bool:
            return not any(self._is_feature_column(candidate, other) for other in others if other is not candidate)

        named = [candidate for candidate in others if self._is_named(candidate)]
        remaining = [candidate for candidate in others if conflicts_with_all(candidate, named)]
        return [
            candidate
            for candidate in candidates
            if conflicts_with_all(candidate, named) and conflicts_with_all(candidate, remaining)
        ]

    # A file with both sides.

    def _select_both_sides(self) -> None:
        for side in SIDES:
            self._select_by_name(side)
        if len(self.selected) == 1:
            self._select_remaining_side()
        elif not self.selected:
            self._select_last_two()

    def _select_remaining_side(self) -> None:
        """Apply the second half of rule 2."""
        ((named_side, named_columns),) = self.selected.items()
        side = get_other_side(named_side)
        named = [candidate for candidate in self.candidates if candidate.column in named_columns]
        unnamed = [candidate for candidate in self._get_unselected() if not self._get_named_side(candidate)]
        remaining = self._find_conflicting(unnamed, named) or unnamed
        if not remaining:
            raise self._build_ambiguity_error([side]) if self._get_unselected() else self._build_missing_side_error()
        if len(remaining) > 1:
            raise self._build_ambiguity_error([side])
        self.selected[side] = [remaining[0].column]
        if named and self.options.gold_column is None:
            self._check_related(*sorted([named[0], remaining[0]], key=self.candidates.index))

    def _select_last_two(self) -> None:
        """Apply rule 3."""
        if len(self.candidates) < 2:
            raise self._build_missing_side_error()
        conflicting = self._find_conflicting(self.candidates, self.candidates)
        if len(conflicting) < 2:
            conflicting = self.candidates
        *earlier, gold, predicted = conflicting
        are_copies = not gold.column.has_spans and all(
            candidate.column.values == gold.column.values for candidate in earlier
        )
        if earlier and (self.sample.has_column_names or not are_copies):
            raise self._build_ambiguity_error(SIDES)
        self._check_related(gold, predicted)
        order = self._assign_sides(gold, predicted)
        if order is None:
            raise self._build_ambiguity_error(SIDES)
        if earlier and order[GOLD] != [gold.column]:
            raise self._build_ambiguity_error(SIDES)
        self.selected = order
        self.copies = [candidate.column for candidate in earlier]

    def _assign_sides(self, first: Candidate, second: Candidate) -> dict[str, list[Column]] | None:
        """Assign two candidates to the sides, in file order unless their names say otherwise. None means ambiguous."""
        if self.sample.has_unreliable_names:
            return None
        file_order = {GOLD: [first.column], PREDICTED: [second.column]}
        first_hint = column_names.get_suggested_side(first.column.name)
        second_hint = column_names.get_suggested_side(second.column.name)
        if (first_hint, second_hint) == (PREDICTED, GOLD) and not self.sample.may_be_title:
            return {GOLD: [second.column], PREDICTED: [first.column]}
        if first_hint != second_hint:
            return None if first_hint == PREDICTED or second_hint == GOLD else file_order
        if not self.sample.is_ordered or self.sample.suggests_reversed_order:
            return None
        only_first_has_probability = self.sample.has_probability(first.column) > self.sample.has_probability(
            second.column
        )
        return None if only_first_has_probability else file_order

    def _check_related(self, first: Candidate, second: Candidate) -> None:
        """Reject two columns of different annotation layers, such as the chunks and the entities of CoNLL-2003."""
        have_multiple_labels = len(first.labels) > 1 and len(second.labels) > 1
        if first.shares_label_with(second) or not have_multiple_labels or not self.sample.is_ordered:
            return
        has_features = len(self.sample.columns) > 3
        has_chunks = first.is_dense != second.is_dense and len(first.column.values) >= _MIN_ROWS_FOR_DENSITY
        if has_features or has_chunks:
            raise build_disjoint_labels_error(first, second, self.sample.name)

    def _select_like_conlleval(self) -> None:
        """Select the last two columns as conlleval.pl does, unless a header names both sides."""
        named = {
            side: [candidate.column for candidate in self.candidates if self._get_named_side(candidate) == side]
            for side in SIDES
        }
        generic = [
            candidate.column for candidate in self.candidates if column_names.is_generic_name(candidate.column.name)
        ]
        self.selected = {GOLD: named[GOLD] or generic, PREDICTED: named[PREDICTED]}
        if all(len(columns) == 1 for columns in self.selected.values()):
            return
        if len(self.candidates) < 2:
            raise self._build_missing_side_error()
        *_, gold, predicted = self.sample.columns
        self.selected = {GOLD: [gold], PREDICTED: [predicted]}
        if [candidate.column for candidate in self.candidates[-2:]] != [gold, predicted]:
            message = "conlleval reads the last two columns, and they do not both contain tags"
            raise InputError(message, "Use conll-eval score, which finds the tags", location=self.sample.location)

    # A file with one side.

    def _select_one_side(self, side: str) -> None:
        """Apply rules 2 and 4."""
        self._select_by_name(side)
        if side in self.selected:
            return
        named = [candidate for candidate in self.candidates if self._get_named_side(candidate)]
        unnamed = [candidate for candidate in self.candidates if not self._get_named_side(candidate)]
        conflicting = self._find_conflicting(unnamed, self.candidates)
        if not conflicting:
            raise self._build_ambiguity_error([side])
        *earlier, last = conflicting
        may_copy_gold = side == PREDICTED and not named
        may_copy_last = all(candidate.column.values == last.column.values for candidate in earlier)
        if earlier and (last.column.has_spans or not (may_copy_gold or may_copy_last)):
            raise self._build_ambiguity_error([side])
        self.selected[side] = [last.column]
        self.copies = [candidate.column for candidate in earlier]
        self.is_by_position = True

    # A file for `validate` or `convert`.

    def _select_available_sides(self) -> None:
        """Keep the columns that options select. Without options, select the one or two that contain entities."""
        if len(self.selected) == 2 and self.selected[GOLD] == self.selected[PREDICTED]:
            del self.selected[GOLD]
        if self.selected:
            return
        conflicting = self._find_conflicting(self.candidates, self.candidates)
        if len(conflicting) == 1:
            self.selected = {self._get_named_side(conflicting[0]) or PREDICTED: [conflicting[0].column]}
        elif len(conflicting) == 2:  # both are read, so their order affects only the report
            first, second = conflicting
            if first.is_dense != second.is_dense:
                self._check_related(first, second)
            is_reversed = self._get_named_side(first) == PREDICTED or self._get_named_side(second) == GOLD
            gold, predicted = (second, first) if is_reversed else (first, second)
            self.selected = {GOLD: [gold.column], PREDICTED: [predicted.column]}
        else:
            self._select_both_sides()

    def _find_token(self) -> Column | None:
        selected = [column for columns in self.selected.values() for column in columns]
        conflicting = self._find_conflicting(self.candidates, self.candidates)
        tags = [*selected, *self.copies, *(candidate.column for candidate in conflicting)]
        tags += [self.sample.id_column] if self.sample.id_column else []
        return roles.find_token_column(self.sample, tags, [candidate.column for candidate in self.candidates])

    # Errors.

    def _build_ambiguity_error(self, sides: Sequence[str]) -> InputError:
        nouns = " and which ".join(SIDE_NOUNS[side] for side in sides)
        noun = "column" if self.sample.is_ordered else "key"
        return build_ambiguity_error(
            f"it is not clear which {noun} holds {nouns}", self.sample.location, self.candidates, sides
        )

    def _build_missing_side_error(self) -> InputError:
        selected = [column for columns in self.selected.values() for column in columns]
        titles = " and ".join(
            column.title for column in selected or [candidate.column for candidate in self.candidates]
        )
        description = titles if len(self.sample.columns) > 1 else "one side"
        message = f"scoring needs the gold and the predictions, and there is only {description}"
        return InputError(message, "If the gold is in another file", location=self.sample.location, gold="FILE")
