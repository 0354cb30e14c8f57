"""Counting token by token as conlleval.pl does, for `conlleval --rules perl`.

The script accepts any text as a tag. With brackets, dots or words such as X, its counts are those of no set of
entities, so decoding cannot give them.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Final, final

from conll_eval.core.decoding import PERL_BOUNDARIES
from conll_eval.core.documents import Document
from conll_eval.core.matching import MatchCounts
from conll_eval.core.tags import OUTSIDE, Tag

# Pairs of prefixes between which an entity ends or starts, even if the label stays the same.
_ENDS: Final = PERL_BOUNDARIES | {"BO", "IO", "EO"}
_STARTS: Final = PERL_BOUNDARIES | {"OB", "OI", "OE"}


@final
class _PerlTag:
    def __init__(self, text: str) -> None:
        self.prefix, _, label = text.partition("-")
        self.label = "" if label == "0" else label  # "0" is false in Perl
        self.is_outside = self.prefix in ("O", ".")
        self.is_bracket = self.prefix in ("[", "]")
        self.letter = self.prefix if len(self.prefix) == 1 else "?"


_OUTSIDE_TAG: Final = _PerlTag("O")


def _ends_entity(last: _PerlTag, tag: _PerlTag) -> bool:
    return last.letter + tag.letter in _ENDS or last.is_bracket or (last.label != tag.label and not last.is_outside)


def _starts_entity(last: _PerlTag, tag: _PerlTag) -> bool:
    return last.letter + tag.letter in _STARTS or tag.is_bracket or (last.label != tag.label and not tag.is_outside)


@final
class PerlCounter:
    """Follows both sides at once. A match is open from where both start an entity until they diverge or both end it."""

    def __init__(self, outside: tuple[str, ...]) -> None:
        self.token_count = 0
        self.wrong_token_count = 0
        self.matches: MatchCounts = Counter()
        self._tags: dict[object, _PerlTag] = dict.fromkeys(outside, _OUTSIDE_TAG)
        self._last_gold = _OUTSIDE_TAG
        self._last_predicted = _OUTSIDE_TAG
        self._is_matching = False

    def count(self, documents: Iterator[Document]) -> None:
        """Count the unresolved tags of `documents`, which alternate between the gold and the predictions."""
        for gold in documents:
            for gold_tag, predicted_tag in zip(gold.tags or [], next(documents).tags or [], strict=True):
                if not gold_tag.is_ignored:
                    self.token_count += 1
                    self._add(self._get_tag(gold_tag), self._get_tag(predicted_tag))
            if not gold.is_partial:
                self._add(_OUTSIDE_TAG, _OUTSIDE_TAG)
        self.matches[self._last_gold.label, "correct"] += int(self._is_matching)

    def _get_tag(self, tag: Tag) -> _PerlTag:
        if tag is OUTSIDE or tag.is_ignored:
            return _OUTSIDE_TAG
        if tag.value not in self._tags:
            self._tags[tag.value] = _PerlTag(str(tag.value))
        return self._tags[tag.value]

    def _add(self, gold: _PerlTag, predicted: _PerlTag) -> None:
        last_gold, last_predicted = self._last_gold, self._last_predicted
        if gold is predicted is last_gold is last_predicted is _OUTSIDE_TAG:
            return
        gold_ends, predicted_ends = _ends_entity(last_gold, gold), _ends_entity(last_predicted, predicted)
        if self._is_matching and gold_ends and predicted_ends and last_gold.label == last_predicted.label:
            self.matches[last_gold.label, "correct"] += 1
            self._is_matching = False
        elif gold_ends != predicted_ends or gold.label != predicted.label:
            self._is_matching = False
        gold_starts = _starts_entity(last_gold, gold)
        if gold_starts:
            self.matches[gold.label, "gold"] += 1
        if _starts_entity(last_predicted, predicted):
            self.matches[predicted.label, "predicted"] += 1
            self._is_matching = self._is_matching or (gold_starts and gold.label == predicted.label)
        self.wrong_token_count += int(gold.prefix != predicted.prefix or gold.label != predicted.label)
        self._last_gold, self._last_predicted = gold, predicted
