"""The settings that determine a score."""

from typing import Any, Literal, NamedTuple, get_args
lazy import math
lazy from collections.abc import Iterable, Mapping

from conll_eval.errors import InputError, check_choice, quote_value
from conll_eval.version import VERSION
lazy from conll_eval.core.schemes import get_scheme_name

type Rules = Literal["lenient", "strict", "java", "perl"]
type Match = Literal["exact", "bounds", "overlap", "partial", "text", "distinct", "normalized", "coverage", "tokens"]
type Scheme = Literal["IOB1", "IOB2", "IOE1", "IOE2", "IOBES", "BILOU", "BMES", "BMEOW", "IO", "BIO", "BIOES"]

RULES: tuple[Rules, ...] = get_args(Rules.__value__)
MATCHES: tuple[Match, ...] = get_args(Match.__value__)
INEXACT_MATCHES = ("bounds", "overlap", "partial")
TEXT_MATCHES = ("text", "distinct", "normalized")  # match by label and text, ignoring offsets
UNIT_MATCHES = ("coverage", "tokens")  # count characters or tokens, and not entities
EVERY_LABEL = ""  # the key of a `min_confidence` that is one number


def normalize_names(names: str | Iterable[str] | None) -> tuple[str, ...]:
    """Return a name, an iterable of names or None as a sorted tuple without duplicates."""
    if names is None:
        return ()
    if isinstance(names, str):
        return (names,)
    if not isinstance(names, Iterable):
        raise InputError(f"expected a name or a list of names, got {quote_value(names)}")
    return tuple(sorted(set(map(str, names))))


def _normalize_rename(rename: Any) -> tuple[tuple[str, str], ...]:
    """Return a mapping, or a list of pairs as in `Settings.rename`, as sorted pairs."""
    pairs = rename.items() if hasattr(rename, "items") else rename or ()
    pairs = list(pairs) if isinstance(pairs, Iterable) else [pairs]
    if not all(map(_is_label_pair, pairs)):
        message = f"rename must map labels to labels, got {quote_value(rename)}"
        raise InputError(message, 'Pass a mapping of strings, such as {"PERSON": "PER"}')
    return tuple(sorted(dict(pairs).items()))


def _is_label_pair(pair: object) -> bool:
    return isinstance(pair, (tuple, list)) and len(pair) == 2 and all(isinstance(label, str) for label in pair)


def _normalize_zero_division(value: float) -> float:
    is_nan = value != value
    if value not in (0, 1) and not is_nan:
        raise InputError(f"zero_division must be 0, 1 or NaN, got {quote_value(value)}")
    return math.nan if is_nan else float(value)  # a single NaN object, so that equal settings compare equal


def _normalize_min_confidence(value: Any) -> tuple[tuple[str, float], ...]:
    """Return a number, or a mapping from labels to numbers, as sorted pairs."""
    pairs = dict(value) if isinstance(value, Mapping) else {} if value is None else {EVERY_LABEL: value}
    for threshold in pairs.values():
        if isinstance(threshold, bool) or not hasattr(threshold, "__float__") or not math.isfinite(threshold):
            message = f"min_confidence must be a number, or map labels to numbers, got {quote_value(value)}"
            raise InputError(message, 'Pass 0.9, or {"PER": 0.98, "ORG": 0.95}')
    return tuple(sorted((str(label), float(threshold)) for label, threshold in pairs.items()))


class Settings(NamedTuple):
    """How tags are decoded and entities are counted. `score` documents the fields; `make_settings` validates them."""

    rules: str
    scheme: str | None
    match: str
    labels: tuple[str, ...]
    rename: tuple[tuple[str, str], ...]
    outside: tuple[str, ...]
    ignore: tuple[str, ...]
    suffix: bool
    zero_division: float
    min_confidence: tuple[tuple[str, float], ...] = ()

    def includes_label(self, label: str) -> bool:
        """Return True if `label` is scored."""
        return not self.labels or label in self.labels

    def to_dict(self) -> dict[str, Any]:
        """Return the settings and the package version as JSON-serializable data."""
        thresholds = dict(self.min_confidence)
        return {
            "rules": self.rules,
            "scheme": self.scheme,
            "match": self.match,
            "labels": list(self.labels) or None,
            "rename": dict(self.rename),
            "outside": list(self.outside),
            "ignore": list(self.ignore),
            "suffix": self.suffix,
            "zero_division": None if math.isnan(self.zero_division) else self.zero_division,
            **({"min_confidence": thresholds.get(EVERY_LABEL, thresholds)} if thresholds else {}),
            "version": VERSION,
        }


def make_settings(
    *,
    rules: str = "lenient",
    scheme: str | None = None,
    match: str = "exact",
    labels: str | Iterable[str] | None = None,
    rename: Mapping[str, str] | None = None,
    outside: str | Iterable[str] | None = None,
    ignore: str | Iterable[str] | None = None,
    suffix: bool = False,
    zero_division: float = 0.0,
    min_confidence: float | Mapping[str, float] | None = None,
) -> Settings:
    """Validate and normalize the scoring options."""
    check_choice("rules", rules, RULES)
    check_choice("match", match, MATCHES)
    return Settings(
        rules=rules,
        scheme=None if scheme is None else get_scheme_name(scheme),
        match=match,
        labels=normalize_names(labels),
        rename=_normalize_rename(rename),
        outside=normalize_names(outside),
        ignore=normalize_names(ignore),
        suffix=bool(suffix),
        zero_division=_normalize_zero_division(zero_division),
        min_confidence=_normalize_min_confidence(min_confidence),
    )


def get_comparable_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the serialized settings that two comparable scores must share. A threshold is part of the system."""
    return {key: value for key, value in settings.items() if key not in ("version", "suffix", "min_confidence")}
