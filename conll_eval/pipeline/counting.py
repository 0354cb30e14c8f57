"""The last step of the pipeline, which aligns and matches each paired example."""

from collections.abc import Iterator
from typing import final

from conll_eval.core.decoding import filter_well_formed
from conll_eval.core.documents import Example
from conll_eval.core.entities import Entity
from conll_eval.core.matching import MatchCounter, MatchCounts
from conll_eval.core.settings import UNIT_MATCHES
from conll_eval.pipeline.alignment import SpanAligner
from conll_eval.pipeline.tag_decoding import TagDecoder
from conll_eval.pipeline.units import split_into_units


@final
class ExampleCounter:
    """Aligns examples with `aligner`, and counts their matches: once, or under each of `strict_schemes`."""

    def __init__(self, aligner: TagDecoder | SpanAligner, match: str, strict_schemes: list[str]) -> None:
        self.example_count = 0
        self._aligner = aligner
        self._match = match
        self._counts_units = match in UNIT_MATCHES
        self._counter = MatchCounter(match)
        self._strict_counters = [(scheme, MatchCounter(match)) for scheme in strict_schemes]

    def process(self, examples: Iterator[Example]) -> Iterator[Example]:
        """Yield each example that is scored, after counting it."""
        for example in examples:
            if self._add(example):
                yield example

    def consume(self, examples: Iterator[Example]) -> None:
        """Count all the examples."""
        for example in examples:
            self._add(example)

    def get_matches(self) -> dict[str | None, MatchCounts]:
        """Return the counts, as `CountAccumulator.matches` holds them."""
        if not self._strict_counters:
            return {None: self._counter.get_counts()}
        return {scheme: counter.get_counts() for scheme, counter in self._strict_counters}

    def _add(self, example: Example) -> bool:
        aligner = self._aligner
        if isinstance(aligner, SpanAligner):
            aligner.align(example)
        elif not aligner.decode_example(example):
            return False
        self.example_count += 1
        if not self._strict_counters:
            self._count(self._counter, example, example.predicted.entities)
        for scheme, counter in self._strict_counters:
            self._count(counter, example, filter_well_formed(example.predicted.entities, scheme))
        return True

    def _count(self, counter: MatchCounter, example: Example, predicted: list[Entity]) -> None:
        if self._counts_units:
            example = split_into_units(example, predicted, self._match)
            predicted = example.predicted.entities
        counter.add(example.gold.entities, predicted)
