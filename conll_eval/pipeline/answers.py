"""Which part of a response with inline markup is the answer, and which of its elements are entities."""

from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import Final, final

from conll_eval.core.assumed_set import AssumedSet
from conll_eval.core.documents import Document, have_same_characters
from conll_eval.core.entities import UNCLOSED, UNOPENED, Entity, sort_entities
from conll_eval.core.label_cache import LabelCache
from conll_eval.core.tags import PREDICTED
from conll_eval.core.token_bounds import skip_whitespace_backward
from conll_eval.errors import InputError
from conll_eval.pipeline.text_alignment import TextAlignment, find_alignments

MIN_SIMILARITY_RATIO: Final = 0.4  # the fraction of a text that a version of it must have
_MIN_REPEAT_RATIO: Final = 0.7
_MIN_WRAPPED_RATIO: Final = 0.9  # the fraction of the answer that is inside a wrapper element
_MIN_PROSE_WORD_COUNT: Final = 5
_MIN_PROSE_LENGTH: Final = 30  # characters
_REASONING_STEMS: Final = (
    "think",
    "thought",
    "reason",
    "scratch",
    "analy",
    "reflect",
    "plan",
    "draft",
    "expla",
    "note",
)


@final
class AnswerSelector:
    """Reduces each predicted response to the entities that count. `labels` are those of the whole gold."""

    def __init__(self, resolver: LabelCache, labels: AssumedSet, wrapper_names: AssumedSet) -> None:
        self._resolver = resolver
        self._labels = labels
        self._wrapper_names = wrapper_names

    def select(self, predicted: Document, gold_text: str | None) -> TextAlignment | None:
        """Replace the entities of `predicted`. Return the alignment of its answer, unless it has just `gold_text`."""
        predicted.response.parse_again(predicted, gold_text or "", self._labels)
        text, spans = predicted.text or "", predicted.entities
        answer = None
        if gold_text is None or have_same_characters(text, gold_text):
            entities = self._remove_wrappers(spans, text, len(text) - len(text.lstrip()), len(text.rstrip()))
        else:
            blocks = self._find_blocks(spans, spans, text)
            entities = [span for span in spans if span not in blocks] if blocks else spans
            versions = find_alignments(text, gold_text, entities)
            answer = select_version(versions, entities, list(blocks))
            entities = _remove_prose(spans, blocks, text, answer)
            entities = self._remove_wrappers(entities, text, answer.start, answer.end)
            if len(versions) > 1:
                entities = _remove_repeats(entities, text, answer, versions)
        predicted.entities = self._resolve_labels(entities, predicted)
        return answer

    def _find_blocks(self, candidates: list[Entity], spans: list[Entity], text: str) -> set[Entity]:
        """Return the `candidates` that could be wrappers or reasoning: they hold prose, and are not gold labels."""
        blocks: set[Entity] = set()
        starts: list[int] = []
        for span in candidates:
            if span.pattern == UNCLOSED or self._labels.has_seen(span.label):
                continue
            starts = starts or sorted([int(other.start) for other in spans])
            has_markup = bisect_left(starts, span.end) - bisect_left(starts, span.start) > 1
            is_likely = (
                has_markup or span.pattern == UNOPENED or _is_reasoning_name(span.label) or _is_prose(span, text)
            )
            if (is_likely or span.label in self._wrapper_names) and span.label not in self._labels:
                blocks.add(span)
        return blocks

    def _remove_wrappers(self, spans: list[Entity], text: str, start: int, end: int) -> list[Entity]:
        """Return `spans` without the wrapper elements around the answer, which extends from `start` to `end`."""
        min_size = _MIN_WRAPPED_RATIO * (end - start)
        candidates = [
            span
            for span in spans
            if span.pattern == UNOPENED or min(int(span.end), end) - max(int(span.start), start) >= min_size
        ]
        if not candidates:
            return spans
        wrappers = self._find_blocks(candidates, spans, text)
        for wrapper in wrappers:
            self._wrapper_names.add(wrapper.label)
        return [span for span in spans if span not in wrappers and span.pattern != UNOPENED]

    def _resolve_labels(self, entities: list[Entity], predicted: Document) -> list[Entity]:
        resolved = []
        for entity in entities:
            try:
                label = self._resolver.resolve(entity.label)
            except InputError as error:
                raise error.with_location(predicted.format_location(PREDICTED)) from None
            if label:
                resolved.append(entity if label == entity.label else Entity(label, entity.start, entity.end))
        return sort_entities(resolved)


def select_version(versions: list[TextAlignment], entities: list[Entity], blocks: list[Entity]) -> TextAlignment:
    """Return the marked-up version that aligns best. Among equal ones, it has the most entities and comes last."""
    if len(versions) == 1:
        return versions[0]
    starts = sorted([int(entity.start) for entity in entities if entity.pattern != UNCLOSED])
    enclosed, reasoning = _Ranges(blocks), _Ranges([block for block in blocks if _is_reasoning_name(block.label)])
    ranks = []
    for index, version in enumerate(versions):
        similarity = version.compute_similarity(of_original=True)
        count = bisect_right(starts, version.end - 1) - bisect_right(starts, version.start - 1)
        is_enclosed, is_reasoning = [ranges.overlaps(version.start, version.end) for ranges in (enclosed, reasoning)]
        is_related = similarity > MIN_SIMILARITY_RATIO
        ranks.append((is_related, not is_reasoning, count > 0, not is_enclosed, similarity, count, index))
    return versions[max(ranks)[-1]]


@final
class _Ranges:
    """The offsets that some spans cover."""

    def __init__(self, spans: list[Entity]) -> None:
        ordered = sorted(spans)
        self._starts = [int(span.start) for span in ordered]
        self._max_ends = list(accumulate([int(span.end) for span in ordered], max))

    def overlaps(self, start: int, end: int) -> bool:
        """Return True if some span overlaps the offsets from `start` to `end`."""
        count = bisect_left(self._starts, end)
        return count > 0 and self._max_ends[count - 1] > start


def _remove_prose(spans: list[Entity], blocks: set[Entity], text: str, answer: TextAlignment) -> list[Entity]:
    """Return `spans` without the blocks outside the answer, their content, and unclosed elements outside the answer."""
    reasoning = _Ranges([block for block in blocks if not _overlaps(block, answer)]) if blocks else None
    first_offset = skip_whitespace_backward(text, answer.start)
    entities = []
    for span in spans:
        if span.pattern == UNCLOSED:
            if first_offset <= span.start < answer.end:
                entities.append(span.move(span.start, min(span.end, answer.end)))
        elif reasoning is None or _overlaps(span, answer) or not reasoning.overlaps(span.start, span.end):
            entities.append(span)
    return entities


def _is_prose(span: Entity, text: str) -> bool:
    content = text[span.start : min(span.end, span.start + 2 * _MIN_PROSE_LENGTH)].strip()
    return len(content) >= _MIN_PROSE_LENGTH or len(content.split()) >= _MIN_PROSE_WORD_COUNT or "\n" in content


def _remove_repeats(
    entities: list[Entity], text: str, answer: TextAlignment, versions: list[TextAlignment]
) -> list[Entity]:
    """Return `entities` without those that another version of the answer repeats."""
    repeats = [version for version in versions if version.compute_similarity(of_original=True) > _MIN_REPEAT_RATIO]
    ends = [version.end for version in repeats]
    keys = {_get_repeat_key(entity, text, answer) for entity in entities if _overlaps(entity, answer)}
    retained = []
    for entity in entities:
        index = bisect_right(ends, entity.start)
        is_in_repeat = index < len(repeats) and _overlaps(entity, repeats[index]) and not _overlaps(entity, answer)
        if not is_in_repeat or _get_repeat_key(entity, text, repeats[index]) not in keys:
            retained.append(entity)
    return retained


def _get_repeat_key(entity: Entity, text: str, version: TextAlignment) -> tuple[str, object]:
    return entity.label, version.project((entity.start, entity.end), False) or text[entity.start : entity.end]


def _overlaps(span: Entity, version: TextAlignment) -> bool:
    return span.start < version.end and version.start < span.end


def _is_reasoning_name(name: str) -> bool:
    return name.lower().startswith(_REASONING_STEMS)
