"""The rules of docs/scoring.md, implemented for clarity as an oracle. This module must not import conll_eval.

Tags are `O`, or an upper-case prefix, a hyphen and a label.
"""

from itertools import pairwise
from typing import NamedTuple

# The prefixes of a one-token entity, and of the first, middle and last tokens of a longer one.
PREFIXES = {
    "IO": "IIII",
    "IOB1": "IIII",
    "IOE1": "IIII",
    "IOB2": "BBII",
    "IOE2": "EIIE",
    "IOBES": "SBIE",
    "BILOU": "UBIL",
    "BMES": "SBME",
    "BMEOW": "WBME",
}


class Entity(NamedTuple):
    """A labeled range of positions, with an exclusive `end`."""

    label: str
    start: int
    end: int


def is_continuation(previous_tag, tag, rules):
    """Return True if `tag` extends the entity that contains `previous_tag`."""
    if "O" in (previous_tag, tag):
        return False
    if rules == "java":
        return tag.startswith("I-")
    if previous_tag[2:] != tag[2:]:
        return False
    if rules == "perl":
        return previous_tag[0] + tag[0] not in ("BB", "IB", "EE", "EI")
    return previous_tag[0] not in "ELSUW" and tag[0] not in "BSUW"


def decode_tags(tags, rules="lenient", scheme=None):
    """Return the entities of one sentence. Strict `rules` require `scheme`."""
    entities = []
    for index, (previous_tag, tag) in enumerate(pairwise(["O", *tags])):
        if is_continuation(previous_tag, tag, rules):
            entities[-1] = entities[-1]._replace(end=index + 1)
        elif tag != "O":
            entities.append(Entity(tag[2:], index, index + 1))
    if rules != "strict":
        return entities
    well_formed_tags = encode_entities(entities, len(tags), scheme)
    return [
        Entity(label, start, end) for label, start, end in entities if tags[start:end] == well_formed_tags[start:end]
    ]


def encode_entities(entities, token_count, scheme):
    """Return the tags of non-overlapping `entities` in `scheme`."""
    single, first, middle, last = PREFIXES[scheme]
    tags = ["O"] * token_count
    for label, start, end in entities:
        prefixes = [single] if end - start == 1 else [first, *middle * (end - start - 2), last]
        if scheme == "IOB1" and any((other.label, other.end) == (label, start) for other in entities):
            prefixes[0] = "B"
        if scheme == "IOE1" and any((other.label, other.start) == (label, end) for other in entities):
            prefixes[-1] = "E"
        tags[start:end] = [f"{prefix}-{label}" for prefix in prefixes]
    return tags


def has_equal_bounds(first, second):
    return (first.start, first.end) == (second.start, second.end)


def has_overlap(first, second):
    return first.start < second.end and second.start < first.end


def find_maximum_matching(gold, predicted, is_pair):
    """Return a longest list of one-to-one (gold, predicted) pairs that satisfy `is_pair`, by exhaustive search."""
    if not gold:
        return []
    entity, *remaining = gold
    matchings = [
        [(entity, candidate), *find_maximum_matching(remaining, predicted - {candidate}, is_pair)]
        for candidate in predicted
        if is_pair(entity, candidate)
    ]
    # If `entity` has a candidate, some maximum matching includes `entity`, so skipping it gains nothing.
    return max(matchings, key=len) if matchings else find_maximum_matching(remaining, predicted, is_pair)


def count_correct(gold, predicted, match):
    """Return the credit for one sentence, given its sets of `gold` and `predicted` entities."""
    if match == "exact":
        return len(gold & predicted)
    if match == "overlap":
        return len(find_maximum_matching(gold, predicted, lambda a, b: a.label == b.label and has_overlap(a, b)))
    pairs = find_maximum_matching(gold, predicted, has_equal_bounds)
    if match == "bounds":
        return len(pairs)
    assert match == "partial", match
    unmatched_gold, unmatched_predicted = gold - {a for a, _ in pairs}, predicted - {b for _, b in pairs}
    return len(pairs) + len(find_maximum_matching(unmatched_gold, unmatched_predicted, has_overlap)) / 2


def count_micro(gold, predicted, match="exact"):
    """Return [correct, incorrect, missed]. `gold` and `predicted` have a list of entities per sentence."""
    gold, predicted = list(map(set, gold)), list(map(set, predicted))
    correct = sum(count_correct(*pair, match) for pair in zip(gold, predicted, strict=True))
    return [correct, sum(map(len, predicted)) - correct, sum(map(len, gold)) - correct]


def count_by_label(gold, predicted, match="exact"):
    """Return `count_micro` for each label, computed on the entities of that label only."""
    entities_by_label = {}
    for side_index, sentences in enumerate((gold, predicted)):
        for sentence_index, entities in enumerate(sentences):
            for entity in entities:
                if entity.label not in entities_by_label:
                    entities_by_label[entity.label] = [[] for _ in gold], [[] for _ in predicted]
                entities_by_label[entity.label][side_index][sentence_index].append(entity)
    return {label: count_micro(*sides, match) for label, sides in entities_by_label.items()}
