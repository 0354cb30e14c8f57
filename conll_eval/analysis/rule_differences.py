"""The tokens at which other rules decode different entities than the lenient rules, each with the reason."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from conll_eval.core.decoding import SpanDecoder, is_plain_iob2
from conll_eval.core.documents import Document
from conll_eval.core.schemes import count_ill_formed, is_well_formed
from conll_eval.core.tags import SIDES
from conll_eval.pipeline.dataset import Dataset

_MAX_DISPLAYED_TAGS = 6


class Difference(NamedTuple):
    """A token at which `rules` decode different entities than the lenient rules."""

    file: str
    line: int
    side: str
    rules: str
    reason: str


def may_differ(lenient: Dataset, other_datasets: Mapping[str, Dataset]) -> bool:
    """Return False if the counted datasets are well-formed IOB2, on which all the rules agree."""
    is_iob2 = not any(count_ill_formed(patterns, "IOB2") for patterns in lenient.counts.patterns.values())
    return not is_iob2 or _has_misspelled_prefix(other_datasets) or lenient.settings.scheme not in (None, "IOB2")


def find_differences(lenient: Dataset, other_datasets: Mapping[str, Dataset]) -> list[Difference]:
    """Read `lenient`, and compare its entities with `other_datasets`, which were counted under other rules."""
    comparers = [_RuleComparer(other_datasets, side) for side in SIDES]
    differences = []
    for example in lenient.read_examples():
        indexed_differences = [
            (index, Difference(document.file, document.get_token_line(index), side, rules, reason))
            for side, document, comparer in zip(SIDES, (example.gold, example.predicted), comparers, strict=True)
            for layer in document.get_layers()
            for index, rules, reason in comparer.compare(layer)
        ]
        if indexed_differences:
            differences += [difference for _, difference in sorted(indexed_differences)]
    return differences


def _has_misspelled_prefix(datasets: Mapping[str, Dataset]) -> bool:
    return any(tag.prefix == "i" for dataset in datasets.values() for tag in dataset.parser.resolved_tags.values())


class _RuleComparer:
    """Compares the lenient entities of one side with those that the other rules decode from the same tags."""

    def __init__(self, other_datasets: Mapping[str, Dataset], side: str) -> None:
        self._side = side
        self._strict_scheme = (
            other_datasets["strict"].counts.infer_scheme(side, strict=True) if "strict" in other_datasets else None
        )
        self._decoders = [
            (dataset.parser, SpanDecoder(rules)) for rules, dataset in other_datasets.items() if rules != "strict"
        ]
        is_iob2 = self._strict_scheme in (None, "IOB2") and not _has_misspelled_prefix(other_datasets)
        self._can_skip_iob2 = is_iob2 and not any(
            dataset.settings.labels or dataset.settings.rename for dataset in other_datasets.values()
        )

    def compare(self, document: Document) -> Sequence[tuple[int, str, str]]:
        """Return each index at which some rules differ, with their name and the reason."""
        if self._can_skip_iob2 and is_plain_iob2(document.entities):
            return ()
        texts = document.get_tag_texts()
        return [*self._find_dropped_entities(document, texts), *self._find_moved_boundaries(document, texts)]

    def _find_dropped_entities(self, document: Document, texts: list[str]) -> Iterator[tuple[int, str, str]]:
        scheme = self._strict_scheme
        for entity in document.entities:
            if scheme and not is_well_formed(entity.pattern, scheme):
                displayed_tags = " ".join(texts[entity.start : min(entity.end, entity.start + _MAX_DISPLAYED_TAGS)])
                displayed_tags += " ..." if entity.end - entity.start > _MAX_DISPLAYED_TAGS else ""
                reason = f"{displayed_tags} is ill-formed in {scheme}, so strict drops it and lenient counts it."
                yield entity.start, "strict", reason

    def _find_moved_boundaries(self, document: Document, texts: list[str]) -> Iterator[tuple[int, str, str]]:
        lenient_starts = {entity.start for entity in document.entities}
        for parser, decoder in self._decoders:
            settings = parser.settings
            entities = decoder.decode(parser.resolve_sentence(texts, str, self._side))
            for index in lenient_starts ^ {
                entity.start for entity in entities if settings.includes_label(entity.label)
            }:
                reason = _format_reason(texts[index - 1], texts[index], settings.rules, index in lenient_starts)
                yield index, settings.rules, reason


@lru_cache(maxsize=4096)
def _format_reason(previous_tag: str, tag: str, rules: str, is_lenient_start: bool) -> str:
    if rules == "perl":
        reason = "opens a new entity, but conlleval.pl splits adjacent entities only at B B, I B, E E and E I"
    elif is_lenient_start:
        reason = "opens a new entity, but Java lets any I- tag continue the one before"
    else:
        reason = "continues the entity, but Java opens a new one at any tag that is not I-"
    return f"{tag} after {previous_tag} {reason}."
