"""The matches "coverage" and "tokens", which count characters or tokens in place of entities.

Each unit becomes an entity of its own, and those are then matched exactly. So every report works as it does for spans.
"""

from bisect import bisect_right
from typing import Final

from conll_eval.core.documents import CHARACTERS, TOKENS, Document, Example
from conll_eval.core.entities import Bounds, Entity
from conll_eval.core.tags import GOLD
from conll_eval.core.token_bounds import find_token_bounds, is_whitespace
from conll_eval.pipeline.alignment import build_missing_words_error
from conll_eval.pipeline.offsets import convert_to_characters

COVERAGE: Final = "coverage"


def split_into_units(example: Example, predicted_entities: list[Entity], match: str) -> Example:
    """Return a copy of the aligned `example` that has an entity for each character or token that counts."""
    result = Example(example.gold.copy(), example.predicted.copy())
    result.source_gold = example.source_gold
    gold, predicted = result.gold, result.predicted
    predicted.entities = predicted_entities
    gold.token_starts, predicted.token_starts = example.gold.token_starts, example.predicted.token_starts
    if not gold.entities and not predicted.entities:
        return result
    if match != COVERAGE and TOKENS in (gold.unit, predicted.unit):
        gold_units = _label_units(gold.entities)
        gold.entities = _sort_units(gold_units)
        predicted.entities = _cover_tokens(predicted.entities, gold_units, None)
        return result
    if not gold.has_words():
        gold.share_tokens(predicted)
    if not gold.has_words():
        raise build_missing_words_error(gold, GOLD, f"the match {match} counts the words, which are unknown")
    if gold.unit == TOKENS:
        predicted.share_tokens(gold)
        convert_to_characters(gold, None)
        convert_to_characters(predicted, None)
    text = max(gold.text or "", predicted.text or "", key=len)  # which has any hallucinated entity appended
    gold.unit = predicted.unit = CHARACTERS
    gold_units = _label_units(gold.entities)
    if match == COVERAGE:
        predicted.entities = _cover_characters(predicted.entities, gold_units, text)
        gold.entities = [unit for unit in _sort_units(gold_units) if not is_whitespace(ord(text[unit.start]))]
    else:
        tokens = _find_tokens(gold, text)
        gold_tokens = {
            index: gold_units[start].move(start, end)
            for index, (start, end) in enumerate(tokens)
            if start in gold_units
        }
        gold.entities = _sort_units(gold_tokens)
        predicted.entities = _cover_tokens(predicted.entities, gold_tokens, tokens)
    return result


def merge_units(units: list[Entity], text: str) -> list[Entity]:
    """Return the runs of sorted `units` that have one label, and are adjacent or have only whitespace between them.

    A run has the highest confidence of its units.
    """
    runs: list[Entity] = []
    last_indices: dict[str, int] = {}
    for unit in units:
        index = last_indices.get(unit.label, -1)
        if index >= 0 and (runs[index].end == unit.start or text[runs[index].end : unit.start].isspace()):
            runs[index] = runs[index].move(runs[index].start, unit.end)
            runs[index].confidence = max(runs[index].confidence, unit.confidence)
        else:
            last_indices[unit.label] = len(runs)
            runs.append(unit)
    return sorted(runs)


def _label_units(entities: list[Entity]) -> dict[int, Entity]:
    """Return a unit for each position in the gold's `entities`. Where they overlap, the shortest has the label."""
    units: dict[int, Entity] = {}
    for entity in sorted(entities, key=lambda entity: int(entity.end - entity.start)):
        for start, end in entity.get_fragments():
            for position in range(start, end):
                if position not in units:
                    units[position] = Entity(entity.label, position, position + 1)
    return units


def _sort_units(units: dict[int, Entity]) -> list[Entity]:
    return [units[position] for position in sorted(units)]


def _sort_by_confidence(entities: list[Entity]) -> list[Entity]:
    return sorted(entities, key=lambda entity: (-entity.confidence, int(entity.end - entity.start)))


def _cover_characters(predicted: list[Entity], gold_units: dict[int, Entity], text: str) -> list[Entity]:
    """Return a unit for each predicted character. Inside the gold, it has the gold's label."""
    units: dict[int, Entity] = {}
    for entity in _sort_by_confidence(predicted):
        for start, end in entity.get_fragments():
            for position in range(start, min(end, len(text))):
                if position not in units and not is_whitespace(ord(text[position])):
                    unit = units[position] = entity.move(position, position + 1)
                    unit.label = gold_units[position].label if position in gold_units else entity.label
    return _sort_units(units)


def _cover_tokens(predicted: list[Entity], gold_units: dict[int, Entity], tokens: list[Bounds] | None) -> list[Entity]:
    """Return a unit for each token and each label that is predicted in it. Without `tokens`, offsets count them.

    A token that has its gold label is found only once the predictions with that label cover all of it.
    """
    ends = [end for _, end in tokens or []]
    uncovered: dict[tuple[int, str], set[int]] = {}  # positions, by token index and label
    units = []
    for entity in _sort_by_confidence(predicted):
        for start, end in entity.get_fragments():
            index = start if tokens is None else bisect_right(ends, start)
            while index < (end if tokens is None else len(tokens)):
                token_start, token_end = (index, index + 1) if tokens is None else tokens[index]
                if token_start >= end:
                    break
                positions = uncovered.setdefault((index, entity.label), set(range(token_start, token_end)))
                if positions:
                    is_gold_label = index in gold_units and gold_units[index].label == entity.label
                    positions -= (
                        set(range(max(start, token_start), min(end, token_end))) if is_gold_label else positions
                    )
                    if not positions:
                        units.append(entity.move(token_start, token_end))
                index += 1
    return sorted(units)


def _find_tokens(gold: Document, text: str) -> list[Bounds]:
    """Return the gold's tokens in `text`, or else its words. Either are also split at the edges of gold entities."""
    own_tokens = gold.get_tokens()
    bounds = find_token_bounds(gold.text or "", own_tokens) if own_tokens else None
    edges = set(bounds.starts if bounds else [])
    for entity in gold.entities:
        for start, end in entity.get_fragments():
            edges.update((start, end))
    tokens: list[Bounds] = []
    start = -1
    for index in range(len(text) + 1):
        is_gap = index == len(text) or is_whitespace(ord(text[index]))
        if start >= 0 and (is_gap or index in edges):
            tokens.append((start, index))
            start = -1
        if start < 0 and not is_gap:
            start = index
    return tokens
