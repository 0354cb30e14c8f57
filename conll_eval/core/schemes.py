"""Tagging schemes: the prefixes that each gives an entity, and the scheme that a column of tags follows.

A *prefix pattern* has all that decides in which schemes an entity is well formed: its prefixes, each middle one only
once, and `ADJACENT` at an edge where an entity of the same label is adjacent. B I I I E, directly before another
entity of its label, has the pattern "BIE+".
"""

from collections.abc import Iterable, Mapping
from typing import Final

from conll_eval.errors import InputError, quote_value

ADJACENT: Final = "+"

# The prefixes of an entity's only token, and of its first, middle and last token. These mark every boundary.
FULL_SCHEMES: Final = {
    "IOB2": "BBII",
    "IOE2": "EIIE",
    "IOBES": "SBIE",
    "BILOU": "UBIL",
    "BMES": "SBME",
    "BMEOW": "WBME",
}
SCHEMES: Final = FULL_SCHEMES | {"IOB1": "IIII", "IOE1": "IIII", "IO": "IIII"}
ALIASES: Final = {"BIO": "IOB2", "BIOES": "IOBES"}
# These mark a boundary only between adjacent entities of one label. Each maps to the full scheme with its prefixes.
BOUNDARY_ONLY: Final = {"IOB1": "IOB2", "IOE1": "IOE2"}

type PatternCounts = Mapping[str, int]  # the number of entities with each prefix pattern


def get_scheme_name(name: object) -> str:
    """Return the canonical name of a scheme that is given in any letter case or by an alias."""
    upper = str(name).upper()
    if upper not in SCHEMES and upper not in ALIASES:
        raise InputError(f"unknown scheme {quote_value(name)}", f"Choose from {', '.join([*SCHEMES, *ALIASES])}")
    return ALIASES.get(upper, upper)


def get_scheme_prefixes(scheme: str) -> set[str]:
    """Return the prefixes that `scheme` uses."""
    return set(SCHEMES[BOUNDARY_ONLY.get(scheme, scheme)])


def get_pattern_prefixes(patterns: Iterable[str]) -> set[str]:
    """Return the prefixes that occur in `patterns`."""
    return set("".join(patterns)) - {ADJACENT}


def build_prefixes(scheme: str, length: int, adjoins_previous: bool, adjoins_next: bool) -> str:
    """Return the prefixes of an entity of `length` tokens, which may be adjacent to entities of its label."""
    roles = SCHEMES[scheme]
    prefixes = roles[0] if length == 1 else roles[1] + roles[2] * (length - 2) + roles[3]
    if adjoins_previous and scheme == "IOB1":
        return "B" + prefixes[1:]
    if adjoins_next and scheme == "IOE1":
        return prefixes[:-1] + "E"
    return prefixes


def shorten_pattern(pattern: str) -> str:
    """Return `pattern` with each middle prefix only once."""
    prefixes = pattern.strip(ADJACENT)
    if len(prefixes) <= 3:
        return pattern
    return pattern.replace(prefixes, prefixes[0] + "".join(sorted(set(prefixes[1:-1]))) + prefixes[-1])


def build_expected_prefixes(pattern: str, scheme: str, length: int) -> str:
    """Return the prefixes that `scheme` gives an entity of `length` tokens with the neighbors of `pattern`."""
    return build_prefixes(scheme, length, pattern.startswith(ADJACENT), pattern.endswith(ADJACENT))


def is_well_formed(pattern: str, scheme: str) -> bool:
    """Return True if an entity with the prefix `pattern` is well formed in `scheme`."""
    prefixes = pattern.strip(ADJACENT)
    return prefixes == build_expected_prefixes(pattern, scheme, len(prefixes))


def count_ill_formed(patterns: PatternCounts, scheme: str) -> int:
    """Return the number of entities that are ill-formed in `scheme`."""
    return sum([count for pattern, count in patterns.items() if not is_well_formed(pattern, scheme)])


def infer_scheme(patterns: PatternCounts, gold_scheme: str | None = None) -> str:
    """Return the scheme that a column follows. For predictions, `gold_scheme` breaks a near tie."""
    full_scheme = _infer_full_scheme(patterns, gold_scheme)
    for boundary_only, counterpart in BOUNDARY_ONLY.items():
        if full_scheme == counterpart and _is_boundary_only(patterns, boundary_only, gold_scheme):
            return "IO" if get_pattern_prefixes(patterns) == {"I"} else boundary_only
    return full_scheme


def infer_strict_scheme(patterns: PatternCounts, side: str, gold_scheme: str | None = None) -> str:
    """Return the scheme for the strict rules, which use a boundary-only scheme only if the user names it."""
    scheme = _infer_full_scheme(patterns, gold_scheme)
    if scheme != gold_scheme and not _are_outliers(_count_invalid_prefixes(patterns, scheme), patterns, True):
        prefixes = ", ".join(sorted(get_pattern_prefixes(patterns)))
        message = f"the {side} tags use the prefixes {prefixes}, and no scheme has them all"
        raise InputError(message, "To name the scheme that they should follow", scheme="SCHEME")
    return scheme


def _infer_full_scheme(patterns: PatternCounts, gold_scheme: str | None) -> str:
    """Return the first scheme that has all the prefixes, unless only outliers exclude a scheme that fits better."""
    prefixes = get_pattern_prefixes(patterns)
    covering = next((name for name in FULL_SCHEMES if prefixes <= get_scheme_prefixes(name)), None)
    if covering and not count_ill_formed(patterns, covering):
        return covering
    best_fit = min(FULL_SCHEMES, key=lambda name: (count_ill_formed(patterns, name), name != covering))
    if covering is None or best_fit == gold_scheme:
        return best_fit
    invalid_count = _count_invalid_prefixes(patterns, best_fit)
    return best_fit if invalid_count and _are_outliers(invalid_count, patterns, covering != gold_scheme) else covering


def _count_invalid_prefixes(patterns: PatternCounts, scheme: str) -> int:
    """Return the number of entities with a prefix that `scheme` does not have."""
    allowed = set(SCHEMES[scheme] + ADJACENT)
    return sum([count for pattern, count in patterns.items() if not allowed.issuperset(pattern)])


def _are_outliers(count: int, patterns: PatternCounts, allow_single: bool) -> bool:
    """Return True if `count` is at most a tenth of the entities or, with `allow_single`, one among several."""
    entity_count = sum(patterns.values())
    return 10 * count <= entity_count or (allow_single and count == 1 and entity_count > 2)


def _is_boundary_only(patterns: PatternCounts, scheme: str, gold_scheme: str | None) -> bool:
    """Return True if IOB1 or IOE1 fits sufficiently better than the full scheme with the same prefixes."""
    full_error_count = count_ill_formed(patterns, BOUNDARY_ONLY[scheme])
    if not full_error_count:
        return False
    error_count = count_ill_formed(patterns, scheme)
    if gold_scheme in (scheme, "IO"):
        return error_count < full_error_count
    margin = 4 if gold_scheme == BOUNDARY_ONLY[scheme] else 0
    return 10 * error_count + margin < full_error_count
