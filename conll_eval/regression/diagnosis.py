"""The rules under which a scorer's answers are right."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

from conll_eval.core.accumulator import compute_label_counts
from conll_eval.core.counts import LabelCounts
from conll_eval.core.decoding import SpanDecoder, filter_well_formed
from conll_eval.core.matching import MatchCounter
from conll_eval.core.schemes import get_pattern_prefixes, infer_strict_scheme
from conll_eval.core.settings import RULES, Rules
from conll_eval.core.tag_parser import UNTYPED
from conll_eval.core.tags import GOLD, PREDICTED
from conll_eval.errors import InputError, format_count
from conll_eval.regression.golden_cases import Case, ScorerInput, get_label_counts
from conll_eval.regression.scorers import Answer

_BEHAVIORS: dict[Rules, str] = {
    "lenient": "it counts as conlleval.pl does, but keeps adjacent entities apart in every scheme",
    "strict": "it drops an ill-formed entity, such as one that opens with I-, which conlleval.pl counts",
    "java": "any I- continues an entity, even with another label, and every other prefix opens one",
    "perl": "it counts as conlleval.pl does, and so merges adjacent entities in IOBES, BILOU and BMES",
}


def diagnose_rules(answers: Mapping[Case, Answer], has_wrong_counts: bool) -> tuple[tuple[Rules, ...], list[str]]:
    """Return the rules that give all the counts in `answers`, and a sentence about them if there are any.

    A scorer with wrong counts often supports only B, I and O, so rules that explain those cases are also named.
    """
    answers = {case: answer for case, answer in answers.items() if not (case.arguments.raw or case.arguments.latex)}
    counted = {case: answer for case, answer in answers.items() if answer.has_counts}
    candidates = [rules for rules in RULES if (rules in ("strict", "java")) == has_wrong_counts]
    agreements = {
        rules: {case for case, answer in counted.items() if _agrees_under(rules, case, answer)} for rules in candidates
    }
    matching = tuple(rules for rules in candidates if counted and len(agreements[rules]) == len(counted))
    scope = f"In the {format_count(len(counted), 'case')} with counts, the" if len(counted) < len(answers) else "The"
    if not matching and has_wrong_counts:
        counted = {case: answer for case, answer in counted.items() if _has_only_b_and_i(case)}
        matching = tuple(rules for rules in candidates if agreements[rules] >= counted.keys())
        scope = "On tags with the prefixes B and I, the"
    if not matching or (has_wrong_counts and all(_agrees_under("lenient", *item) for item in counted.items())):
        return (), []
    if len(matching) > 1:
        names = " and ".join(f"rules={rules}" for rules in matching)
        return matching, [f"{scope} scorer behaves like {names}, which these cases do not distinguish."]
    return matching, [f"{scope} scorer behaves like rules={matching[0]}:", f"  {_BEHAVIORS[matching[0]]}."]


def _agrees_under(rules: Rules, case: ScorerInput, answer: Answer) -> bool:
    if rules in ("lenient", "perl"):
        variants = [get_label_counts(case.our_outcome if rules == "lenient" else case.perl_outcome)]
    elif rules == "java":
        variants = [_count_entities(case, "java", None, None)]
    else:  # our strict rules reject ill-formed gold; other scorers drop it or keep it, and most assume IOB2
        schemes = dict.fromkeys([("IOB2", "IOB2"), *_infer_strict_schemes(case)])
        variants = [
            _count_entities(case, rules, *pair) for gold, other in schemes for pair in ((gold, other), (None, other))
        ]
    return not all(map(answer.describe_difference, variants))


def _infer_strict_schemes(case: ScorerInput) -> list[tuple[str, str]]:
    """Return the schemes that our strict rules would apply to the two sides, if there are any."""
    with suppress(InputError):
        gold_scheme = infer_strict_scheme(_count_patterns(case, GOLD), GOLD)
        predicted_scheme = infer_strict_scheme(_count_patterns(case, PREDICTED), PREDICTED, gold_scheme)
        return [(gold_scheme, predicted_scheme), (gold_scheme, gold_scheme)]
    return []


def _count_patterns(case: ScorerInput, side: str) -> Counter[str]:
    return Counter(entity.pattern for example in case.examples for entity in getattr(example, side).entities)


def _has_only_b_and_i(case: ScorerInput) -> bool:
    has_labels = UNTYPED not in get_label_counts(case.our_outcome).labels
    return has_labels and get_pattern_prefixes(_count_patterns(case, GOLD) + _count_patterns(case, PREDICTED)) <= set(
        "BI"
    )


def _count_entities(case: ScorerInput, rules: Rules, *schemes: str | None) -> LabelCounts:
    """Return the counts under `rules`. A side that has one of `schemes` keeps only its well-formed entities."""
    counter, decoder = MatchCounter("exact"), SpanDecoder(rules)
    for example in case.examples:
        sides = [decoder.decode(document.tags or []) for document in (example.gold, example.predicted)]
        counter.add(
            *(filter_well_formed(side, scheme) if scheme else side for side, scheme in zip(sides, schemes, strict=True))
        )
    labels, micro = compute_label_counts(counter.get_counts())
    return LabelCounts({label or UNTYPED: row for label, row in labels.items()}, micro)
