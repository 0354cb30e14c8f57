"""The counts of a dataset, in a form that pickles and merges before the tagging schemes are known."""

from collections import Counter, defaultdict

from conll_eval.core.matching import ALL_LABELS, DOCUMENTS_WITH_MISSED, MatchCounts
from conll_eval.core.ratios import Totals
from conll_eval.core.schemes import count_ill_formed, get_pattern_prefixes, infer_scheme, infer_strict_scheme
from conll_eval.core.settings import Settings
from conll_eval.core.tags import GOLD, PREDICTED, SIDES
from conll_eval.errors import format_count
lazy from conll_eval.core.counts import Counts, LabelCounts, sum_counts


class CountAccumulator:
    """Plain data, so that a compiled and an interpreted build can exchange it."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.token_count = 0
        self.sentence_count = 0
        self.wrong_token_count = 0
        self.labels: set[str] = set()  # including those that `settings.labels` excludes
        self.has_nonstandard_tag = False  # one that is not spelled O, B-LABEL or I-LABEL
        self.patterns: dict[str, Counter[str]] = {side: Counter() for side in SIDES}
        # The key is None, except under the strict rules with no named scheme. The last tag can then decide the
        # scheme, so the predictions are counted under each candidate.
        self.matches: defaultdict[str | None, MatchCounts] = defaultdict(Counter)

    def merge(self, other: CountAccumulator) -> None:
        """Add the counts of `other`."""
        self.token_count += other.token_count
        self.sentence_count += other.sentence_count
        self.wrong_token_count += other.wrong_token_count
        self.labels |= other.labels
        self.has_nonstandard_tag |= other.has_nonstandard_tag
        for side, patterns in other.patterns.items():
            self.patterns[side].update(patterns)
        for scheme, counts in other.matches.items():
            self.matches[scheme].update(counts)

    def infer_scheme(self, side: str, strict: bool = False) -> str:
        """Return the scheme that the settings name, or else the one that the tags of `side` follow."""
        if self.settings.scheme:
            return self.settings.scheme
        gold_scheme = self.infer_scheme(GOLD, strict) if side == PREDICTED and self.patterns[GOLD] else None
        patterns = self.patterns[side]
        return infer_strict_scheme(patterns, side, gold_scheme) if strict else infer_scheme(patterns, gold_scheme)

    def infer_strict_scheme(self) -> str | None:
        """Return the scheme in which a prediction must be well formed, or None if the rules are not strict."""
        return self.infer_scheme(PREDICTED, strict=True) if self.settings.rules == "strict" else None

    def get_matches(self, strict_scheme: str | None = None) -> MatchCounts:
        """Return the match counts. `strict_scheme` overrides the scheme that the strict rules would infer."""
        return self.matches[None if None in self.matches else strict_scheme or self.infer_strict_scheme()]

    def compute_counts(self, strict_scheme: str | None = None) -> LabelCounts:
        """Return the counts of each label, and the micro counts."""
        return compute_label_counts(self.get_matches(strict_scheme), self.settings.zero_division)

    def find_equivalent_rules(self) -> tuple[str, ...]:
        """Return those of "java" and "perl" that are certain to find the same entities as the lenient rules did."""
        if self.settings.rules != "lenient" or self.settings.rename:  # renaming can preserve a lenient boundary
            return ()
        patterns = self.patterns[GOLD] + self.patterns[PREDICTED]
        if not self.has_nonstandard_tag and not count_ill_formed(patterns, "IOB2"):
            return ("java", "perl")
        prefixes = get_pattern_prefixes(patterns)
        return ("perl",) if prefixes <= {"B", "I"} or prefixes <= {"I", "E"} else ()

    def describe_repairs(self) -> list[str]:
        """Return a note for each side on which the rules repaired or dropped ill-formed sequences."""
        verb = {"lenient": "repaired", "strict": "dropped"}.get(self.settings.rules)
        notes = []
        for side in SIDES if verb else ():
            scheme = self.infer_scheme(side, strict=self.settings.rules == "strict")
            if count := count_ill_formed(self.patterns[side], scheme):
                notes.append(f"{verb} {format_count(count, f'ill-formed {side} sequence')} (as {scheme})")
        return notes


def compute_totals(matches: MatchCounts) -> dict[str, Totals]:
    """Return the totals of each label that has an entity, in sorted order. `correct` is an int where it can be."""
    totals = {}
    for label in sorted({key[0] for key, count in matches.items() if count and key != DOCUMENTS_WITH_MISSED}):
        correct, partial = matches[label, "correct"], matches[label, "partial"]
        credit = correct + partial / 2 if partial else correct
        totals[label] = Totals(credit, matches[label, "gold"], matches[label, "predicted"])
    return totals


def compute_label_counts(matches: MatchCounts, zero_division: float = 0.0) -> LabelCounts:
    """Return the counts of each label, and the micro counts."""
    rows = {label: Counts.from_totals(*totals, zero_division) for label, totals in compute_totals(matches).items()}
    across_labels = rows.pop(ALL_LABELS, None)
    return LabelCounts(rows, across_labels or sum_counts(rows.values(), zero_division))
