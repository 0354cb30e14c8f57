"""The part of the alignment step that reads a response beside its gold, and rejects responses that are mostly noise."""

from importlib import import_module
from typing import Any, Final, final

from conll_eval.core.assumed_set import AssumedSet
from conll_eval.core.documents import NAMES, Document
from conll_eval.core.irregularities import MISSING, UNPARSED
from conll_eval.core.label_cache import LabelCache
from conll_eval.core.tags import GOLD, PREDICTED
from conll_eval.errors import InputError
from conll_eval.pipeline.answers import AnswerSelector
from conll_eval.pipeline.mention_matching import count_mentions_in_text
from conll_eval.pipeline.text_alignment import TextAlignment

_MAX_CHANCE_COUNT: Final = 4  # documents in which all mentions may plausibly be hallucinated


@final
class ResponseResolver:
    """Resolves what only the gold's text and labels can decide, and counts the responses that are unparsed."""

    def __init__(self, parser: Any, options: Any, irregularities: Any) -> None:
        self._resolver: LabelCache = parser.span_labels
        self._irregularities = irregularities
        named_labels = [*parser.settings.labels, *dict(parser.settings.rename)]
        self._labels = AssumedSet("\0gold labels", options.findings, named_labels)
        self._wrapper_names = AssumedSet("\0wrapper names", options.findings)
        self._selector = AnswerSelector(self._resolver, self._labels, self._wrapper_names)
        self._nonempty_count = 0  # of predictions
        self._unparsed_locations: list[str] = []  # of the non-empty ones
        self._mention_document_count = 0  # of predictions with mentions and a text to search
        self._unrelated_locations: list[str] = []  # of those whose text has none of their mentions

    def resolve(self, gold: Document, predicted: Document) -> TextAlignment | None:
        """Give both documents their final entities or mentions. Return the alignment of a rewritten answer."""
        self._resolve_mentions(gold, GOLD, predicted)
        if gold.status:
            raise InputError(
                "the gold's entities cannot be parsed here", "Correct them", location=gold.format_location(GOLD)
            )
        if not predicted.status and not predicted.is_response and predicted.unit != NAMES:
            self._nonempty_count += 1
            return None
        for entity in gold.entities:
            self._labels.add(entity.label)
        for mention in gold.mentions or []:
            self._labels.add(mention.label)
        self._resolve_mentions(predicted, PREDICTED, gold)
        answer = None
        if predicted.response is not None and not predicted.status:
            answer = self._selector.select(predicted, gold.get_full_text() if gold.has_words() else None)
        is_empty = predicted.is_blank or (predicted.unit == NAMES and not predicted.mentions and not predicted.status)
        self._nonempty_count += int(predicted.status != MISSING and not is_empty)
        if predicted.status == UNPARSED:
            self.add_unparsed(predicted)
        elif predicted.mentions and gold.has_words():
            self._mention_document_count += 1
            if not count_mentions_in_text(predicted.mentions, gold.get_full_text()):
                self._unrelated_locations.append(predicted.format_location(PREDICTED))
        return answer

    def add_unparsed(self, predicted: Document) -> None:
        """Count a response that cannot be parsed, or is about another text."""
        predicted.status = UNPARSED
        self._irregularities.add(UNPARSED, predicted.format_location(PREDICTED))
        if not predicted.is_blank:
            self._unparsed_locations.append(predicted.format_location(PREDICTED))

    def check_complete_input(self) -> None:
        """Reject predictions of which most were not about the gold's documents."""
        self._labels.check_assumptions()
        self._wrapper_names.check_assumptions()
        if 2 * len(self._unparsed_locations) > self._nonempty_count:
            fraction = f"{len(self._unparsed_locations):,} of {self._nonempty_count:,}"
            message = f"{fraction} non-empty responses cannot be parsed, or are about another text"
            hint = "Check that they are for this test set, in its order, and in a supported format"
            raise InputError(message, hint, location=self._unparsed_locations[0])
        count, total = len(self._unrelated_locations), self._mention_document_count
        if count > _MAX_CHANCE_COUNT and 2 * count > total:
            message = f"in {count:,} of {total:,} documents, none of the names is in the gold's text"
            hint = "Check that they are for this test set, and in its order"
            raise InputError(message, hint, location=self._unrelated_locations[0])

    def _resolve_mentions(self, document: Document, side: str, other: Document) -> None:
        if document.uncertain_mentions:
            text = (other.get_full_text() if side == PREDICTED else "") or document.text or other.get_full_text()
            # mypyc would compile a `lazy import` as an eager one.
            module = import_module("conll_eval.pipeline.mention_resolution")
            module.resolve_mentions(document, side, text, self._labels, self._resolver)
