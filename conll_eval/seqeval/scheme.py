"""The names of `seqeval.scheme`. Here the scheme classes are string constants."""

from functools import partial
from typing import Any, Final

from attrs import frozen

from conll_eval.core import entities
from conll_eval.core.decoding import SpanDecoder, filter_well_formed
from conll_eval.core.documents import format_memory_location
from conll_eval.core.schemes import get_scheme_name, get_scheme_prefixes
from conll_eval.core.settings import make_settings
from conll_eval.errors import InputError, restrict_hints
from conll_eval.readers.sentence_lists import convert_to_list
from conll_eval.seqeval.counting import Sentences, SeqevalTagParser, check_prefixes

IOB1: Final = "IOB1"
IOB2: Final = "IOB2"
IOE1: Final = "IOE1"
IOE2: Final = "IOE2"
IOBES: Final = "IOBES"
BILOU: Final = "BILOU"


@frozen(repr=False)
class Entity:
    """An entity in one of several sentences. Its `tag` is its label, and its `end` is exclusive."""

    sent_id: int | None
    start: int
    end: int
    tag: str

    def to_tuple(self) -> tuple[int | None, str, int, int]:
        """Return the sentence index, the label, the start and the end."""
        return self.sent_id, self.tag, self.start, self.end

    def __repr__(self) -> str:
        return "({}, {}, {}, {})".format(*self.to_tuple())


class Entities:
    """The entities that are well formed in a scheme.

    Args:
        sequences: Sentences of tags.
        scheme: The tagging scheme, such as `IOB2`.
        suffix: Whether tags end in their prefix.
        delimiter: The separator between a prefix and its label.

    Attributes:
        entities: For each sentence, a list of `Entity`.

    Raises:
        InputError: If a tag is invalid, or has a prefix that is not in `scheme`.
    """

    def __init__(self, sequences: Sentences, scheme: Any, suffix: bool = False, delimiter: str = "-") -> None:
        name = get_scheme_name(getattr(scheme, "__name__", scheme))
        parser = SeqevalTagParser(make_settings(rules="strict", scheme=name, suffix=suffix))
        sentences = [filter_well_formed(sentence, name) for sentence in _decode_sentences(sequences, parser, delimiter)]
        check_prefixes(_get_prefixes(parser), name)
        self.entities = [
            [Entity(index, entity.start, entity.end, entity.label) for entity in sentence]
            for index, sentence in enumerate(sentences)
        ]

    def filter(self, tag_name: str) -> set[Entity]:
        """Return the entities whose label is `tag_name`."""
        return {entity for sentence in self.entities for entity in sentence if entity.tag == tag_name}

    @property
    def unique_tags(self) -> set[str]:
        """The labels that occur."""
        return {entity.tag for sentence in self.entities for entity in sentence}


def auto_detect(sequences: Sentences, suffix: bool = False, delimiter: str = "-") -> str:
    """Detect the scheme from the tag prefixes in `sequences`.

    Args:
        sequences: Sentences of tags.
        suffix: Whether tags end in their prefix.
        delimiter: The separator between a prefix and its label.

    Returns:
        `IOB2`, `IOE2`, `IOBES` or `BILOU`.

    Raises:
        InputError: If a tag is invalid, no scheme has all the prefixes, or the only prefixes are I and O.
    """
    parser = SeqevalTagParser(make_settings(suffix=suffix))
    _decode_sentences(sequences, parser, delimiter)
    prefixes = _get_prefixes(parser)
    schemes = [name for name in (IOB2, IOE2, IOBES, BILOU) if prefixes <= get_scheme_prefixes(name)]
    if not schemes or prefixes <= {"I"}:
        message = f"cannot detect a scheme from the prefixes {', '.join(sorted({'O', *prefixes}))}"
        raise InputError(message, "Specify the scheme explicitly")
    return schemes[0]


def _get_prefixes(parser: SeqevalTagParser) -> set[str]:
    return {tag.prefix for tag in parser.resolved_tags.values()} - {"O"}


def _decode_sentences(sequences: Sentences, parser: SeqevalTagParser, delimiter: str) -> list[list[entities.Entity]]:
    decoder, sentences = SpanDecoder("lenient"), []
    with restrict_hints("suffix"):
        for index, sentence in enumerate(sequences):
            texts = convert_to_list(sentence, "given", index)
            if delimiter != "-":
                texts = [
                    "-".join(tag.rsplit(delimiter, 1) if parser.settings.suffix else tag.split(delimiter, 1))
                    for tag in texts
                ]
            sentences.append(
                decoder.decode(parser.resolve_sentence(texts, partial(format_memory_location, "given", index)))
            )
    return sentences
