"""The public span type, with its conversion from and to tags."""

from collections.abc import Iterable
from operator import index

from attrs import frozen

from conll_eval.core.decoding import SpanDecoder, encode_entities, filter_well_formed
from conll_eval.core.entities import Entity, sort_entities
from conll_eval.core.schemes import get_scheme_name, infer_strict_scheme
from conll_eval.core.settings import Rules, Scheme, make_settings
from conll_eval.core.tag_parser import UNTYPED, TagParser
from conll_eval.errors import InputError, quote_value, restrict_hints


@frozen(order=True)
class Span:
    """An entity: a label and a half-open range of indices.

    Args:
        label: The entity type, such as "PER".
        start: The 0-based index of the first token or character.
        end: The exclusive end index.
    """

    label: str
    start: int
    end: int


def decode(tags: Iterable[str], rules: Rules = "lenient", scheme: Scheme | None = None) -> list[Span]:
    """Find the entities in one sentence's tags.

    Args:
        tags: One tag per token, such as `["B-PER", "I-PER", "O"]`.
        rules: "lenient", "strict", "java" or "perl".
        scheme: The scheme that strict rules validate against, or "IO" to allow unprefixed labels. By default it is
            inferred from `tags`.

    Returns:
        The entities, in order.

    Raises:
        InputError: If a tag is invalid, or `rules` or `scheme` is unknown.
    """
    if isinstance(tags, str):
        raise InputError(f"tags must be a list, got the string {quote_value(tags)}", "Pass one tag per token")
    settings = make_settings(rules=rules, scheme=scheme)
    with restrict_hints("rules", "scheme"):
        resolved_tags = TagParser(settings).resolve_sentence(list(tags), "position {}".format)
    decoder = SpanDecoder(rules)
    entities = decoder.decode(resolved_tags)
    if rules == "strict":
        strict_scheme = settings.scheme or infer_strict_scheme(decoder.get_pattern_counts(), "given")
        entities = filter_well_formed(entities, strict_scheme)
    return [Span(entity.label, entity.start, entity.end) for entity in entities]


def encode(spans: Iterable[Span], length: int, scheme: Scheme) -> list[str]:
    """Encode `spans` as the tags of a sentence.

    Args:
        spans: The entities, in any order.
        length: The number of tokens.
        scheme: The tagging scheme, such as "IOB2" or "IOBES".

    Returns:
        One tag per token.

    Raises:
        InputError: If spans overlap or are out of range, or if `scheme` cannot separate two adjacent spans.
    """
    entities = sort_entities([Entity(span.label, index(span.start), index(span.end)) for span in spans])
    return encode_entities(entities, index(length), get_scheme_name(scheme), UNTYPED)
