"""Reduction of a failing case to a minimal input on which the scorer still fails in the same way."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from conll_eval.errors import InputError
from conll_eval.regression.features import NO_GOLD, NO_PREDICTION, PLAIN_FEATURE, describe_features, is_plain_label
from conll_eval.regression.golden_cases import ScorerInput, get_label_counts
from conll_eval.regression.scorers import Answer, CheckedScorer

_MAX_ATTEMPT_COUNT = 200  # candidate inputs for each failing case

type _Row = tuple[str, ...]  # a token's gold and predicted tag, or () between sentences


class Counterexample(NamedTuple):
    """A minimal failing input.

    Attributes:
        gold: The gold tags of each sentence.
        predicted: The predicted tags of each sentence.
        difference: The expected counts and the scorer's, or the scorer's error.
        text: The content of a file that reproduces the failure.
        arguments: The flags that it requires.
    """

    gold: list[list[str]]
    predicted: list[list[str]]
    difference: str
    text: str
    arguments: Sequence[str]


class _Finding(NamedTuple):
    failure_kind: str
    fragment: str  # the tags in the case from which `example` was simplified
    example: ScorerInput
    answer: Answer
    accepts_miscount: bool = True
    feature: str = PLAIN_FEATURE


class Shrinker:
    """Shrinks the failures of one scorer. A run may take seconds, so cases that contain an earlier finding share it."""

    def __init__(self, scorer: CheckedScorer) -> None:
        self._scorer = scorer
        self._answers: dict[tuple[bytes, tuple[str, ...]], Answer] = {}
        self._findings: list[_Finding] = []
        self._remaining_attempt_count = 0

    def shrink(self, case: ScorerInput, answer: Answer) -> tuple[str, Counterexample]:
        """Return the feature of `case` that the scorer gets wrong, and a minimal input with that feature."""
        kind, features, case_tags = _get_failure_kind(answer), describe_features(case), _format_rows(case)
        reusable = (
            finding
            for finding in self._findings
            if finding.failure_kind == kind
            and finding.fragment in case_tags
            and finding.example.argv in ([], case.argv)
            and finding.feature in (*features, PLAIN_FEATURE)
        )
        finding = next(reusable, None) or self._find_example(case, answer)
        example = finding.example
        difference = finding.answer.describe_difference(get_label_counts(example.our_outcome))
        gold = [sentence.gold.get_tag_texts() for sentence in example.examples]
        predicted = [sentence.predicted.get_tag_texts() for sentence in example.examples]
        text = b"".join(example.read_lines()).decode("utf-8", "surrogateescape")
        return finding.feature, Counterexample(gold, predicted, difference, text, example.argv)

    def _find_example(self, case: ScorerInput, answer: Answer) -> _Finding:
        self._remaining_attempt_count = _MAX_ATTEMPT_COUNT
        finding = _Finding(_get_failure_kind(answer), "", case, answer)
        lines = case.read_lines()
        for units in (_split_sentences, _split_lines):
            finding = self._remove_units(finding, units(lines))
            lines = finding.example.read_lines()
        finding = finding._replace(fragment=_format_rows(finding.example))
        finding = self._simplify(finding)
        if finding.example.our_outcome.script_differs:
            # It may have one part that differs from the script's answer, and one that differs from the correct one.
            finding = self._simplify(finding._replace(accepts_miscount=False))
        self._findings.append(finding._replace(feature=self._select_feature(finding)))
        return self._findings[-1]

    def _select_feature(self, finding: _Finding) -> str:
        """Return the example's most specific feature. An empty side is one only if a further entity repairs it."""
        feature = describe_features(finding.example)[0]
        extended = _write_rows([*_get_rows(finding.example), (), ("B-PER", "B-PER")])
        is_incidental = feature in (NO_GOLD, NO_PREDICTION) and self._reproduce(finding, extended, [])
        return PLAIN_FEATURE if is_incidental else feature

    def _simplify(self, finding: _Finding) -> _Finding:
        """Remove the flags, tokens and other columns of the case, and then each feature of its tags, if possible."""
        rows = _get_rows(finding.example)
        candidates = iter([rows] if rows else [])
        while (candidate := next(candidates, None)) is not None and self._remaining_attempt_count > 0:
            if simpler := self._reproduce(finding, _write_rows(candidate), []):
                finding, candidates = simpler, _simplify_tags(candidate)
        return finding

    def _remove_units(self, finding: _Finding, units: list[list[bytes]]) -> _Finding:
        """Remove runs of `units`, each half as long as the last, until no single unit can be removed."""
        size = len(units)
        while len(units) > 1 and self._remaining_attempt_count > 0:
            size, previous_count = max((min(size, len(units)) + 1) // 2, 1), len(units)
            for start in reversed(range(0, len(units), size)):
                remaining = units[:start] + units[start + size :]
                lines = [line for unit in remaining for line in unit]
                if smaller := lines and self._reproduce(finding, lines, finding.example.argv):
                    finding, units = smaller, remaining
                if self._remaining_attempt_count <= 0:
                    break
            if size == 1 and len(units) == previous_count:
                break
        return finding

    def _reproduce(self, finding: _Finding, lines: Sequence[bytes], argv: Sequence[str]) -> _Finding | None:
        """Return `finding` with this input, if it is valid and the scorer fails on it in the same way."""
        self._remaining_attempt_count -= 1
        candidate, key = ScorerInput.from_lines(lines, argv), (b"".join(lines), tuple(argv))
        try:
            outcome = candidate.our_outcome
            accepted = (
                [outcome, candidate.perl_outcome] if outcome.script_differs and finding.accepts_miscount else [outcome]
            )
            if not candidate.examples and finding.example.examples:
                return None
        except InputError:
            return None
        if key not in self._answers:
            self._answers[key] = self._scorer.run(candidate)
        answer = self._answers[key]
        differs = all(answer.describe_difference(get_label_counts(outcome)) for outcome in accepted)
        is_same_failure = differs and _get_failure_kind(answer) == finding.failure_kind
        return finding._replace(example=candidate, answer=answer) if is_same_failure else None


def _get_failure_kind(answer: Answer) -> str:
    """Return "" for wrong counts, and otherwise the exit status and the type of the exception."""
    return " ".join(re.findall(r"^it \w+|status -?\d+|\w+(?:Error|Exception)\b", answer.error))


def _split_sentences(lines: Sequence[bytes]) -> list[list[bytes]]:
    sentences: list[list[bytes]] = [[]]
    for line in lines:
        if sentences[-1] and not sentences[-1][-1].strip():
            sentences.append([])
        sentences[-1].append(line)
    return sentences


def _split_lines(lines: Sequence[bytes]) -> list[list[bytes]]:
    return [[line] for line in lines]


def _get_rows(scorer_input: ScorerInput) -> list[_Row]:
    rows: list[_Row] = []
    for example in scorer_input.examples:
        rows += [*zip(example.gold.get_tag_texts(), example.predicted.get_tag_texts(), strict=True), ()]
    return rows[:-1]


def _format_rows(scorer_input: ScorerInput) -> str:
    return "\n" + "".join(f"{' '.join(row)}\n" for row in _get_rows(scorer_input))


def _write_rows(rows: Sequence[_Row]) -> list[bytes]:
    return [f"{' '.join(('word', *row) if row else ())}\n".encode("utf-8", "surrogateescape") for row in rows]


def _simplify_tags(rows: Sequence[_Row]) -> Iterator[list[_Row]]:
    """Yield variants of `rows` with fewer features: with a plain label, or with B- or O in place of a tag."""
    labels = dict.fromkeys(tag[2:] for row in rows for tag in row if tag != "O")
    plain_label = next(name for name in ("PER", "LOC", *map(str, range(1, len(labels) + 2))) if name not in labels)
    for label in labels:
        if not is_plain_label(label):
            yield [
                tuple(f"{tag[0]}-{plain_label}" if tag != "O" and tag[2:] == label else tag for tag in row)
                for row in rows
            ]
    for index, row in enumerate(rows):
        if len(rows) > 1:
            yield [*rows[:index], *rows[index + 1 :]]
        options = [dict.fromkeys(["O", f"B{tag[1:]}", tag] if tag != "O" else [tag]) for tag in row]
        for variant in product(*options):
            if variant != row:
                yield [*rows[:index], variant, *rows[index + 1 :]]
