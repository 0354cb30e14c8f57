"""Descriptions of what an input tests, as in "an entity that opens with I-"."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from conll_eval.compat.conlleval import Arguments
from conll_eval.core.documents import Example
from conll_eval.io.streams import open_bytes
from conll_eval.regression.golden_cases import ScorerInput

PLAIN_FEATURE = "well-formed IOB2"
NO_GOLD, NO_PREDICTION = "no gold entity", "no predicted entity"

_SAMPLE_SIZE = 100_000  # bytes
_FILE_FEATURES = {
    rb"(?m)^-DOCSTART-": "a -DOCSTART- row, which counts as a token",
    rb"(?m)^-X-": "sentences that end at -X-",
    rb"[^\n]\Z": "a last line without a newline",
    rb"(?m)^\S+ \S+ \S+ \S+": "extra columns before the tags",
    rb"\A(?:\S+ \S+\n|\n)+\Z": "tags with no tokens",
}
_ENTITY_FEATURES = {
    r"[LU]": "the prefixes L- and U- of BILOU",
    r"[MW]": "the prefixes M- and W- of BMES and BMEOW",
    r"S": "the prefix S-",
    r"^\+?E": "an entity that opens with E-",
    r"E": "the prefix E-",
    r"^\+?I": "an entity that opens with I-",
    r"\+": "adjacent entities of one label",
}


def describe_features(scorer_input: ScorerInput) -> list[str]:
    """Return what `scorer_input` tests. A feature precedes those that it implies, or that are more common."""
    features = list(_describe_arguments(scorer_input.arguments))
    if not scorer_input.examples:
        return [*features, "an input with no tokens"]
    with open_bytes(scorer_input.file) as stream:
        sample = stream.read(_SAMPLE_SIZE)
        sample += stream.readline()
    features += [description for pattern, description in _FILE_FEATURES.items() if re.search(pattern, sample)]
    features += () if scorer_input.arguments.raw else _describe_tags(scorer_input.examples)
    return features or [PLAIN_FEATURE]


def _describe_arguments(arguments: Arguments) -> Iterator[str]:
    if arguments.latex:
        yield "LaTeX output (-l)"
    if arguments.raw:
        yield "raw tags, each an entity of its own (-r)"
    if arguments.outside:
        yield "another tag for O (-o)"
    if arguments.delimiter:
        yield "another delimiter (-d)"


def _describe_tags(examples: Sequence[Example]) -> Iterator[str]:
    sides = [example.gold for example in examples], [example.predicted for example in examples]
    entities = [entity for documents in sides for document in documents for entity in document.entities]
    labels = {entity.label for entity in entities}
    if "" in labels:
        yield "tags with no label"
    if any(label and not is_plain_label(label) for label in labels):
        yield "labels with hyphens or other symbols"
    sentences = [[document.get_tag_texts() for document in documents] for documents in sides]
    if any(before[-1] != "O" and after[0][0] in "IE" for side in sentences for before, after in pairwise(side)):
        yield "an entity on each side of a sentence boundary"
    tag_pairs = {pair for side in sentences for tags in side for pair in pairwise(tags)}
    if any(previous != "O" and tag.startswith("I") and previous[2:] != tag[2:] for previous, tag in tag_pairs):
        yield "a label that changes at I-"
    patterns = {entity.pattern for entity in entities}
    for regex, description in _ENTITY_FEATURES.items():
        if any(re.search(regex, pattern) for pattern in patterns):
            yield description
    for documents, description in zip(sides, (NO_GOLD, NO_PREDICTION), strict=True):
        if not any(document.entities for document in documents):
            yield description


def is_plain_label(label: str) -> bool:
    """Return True if `label` has only ASCII letters and digits."""
    return label.isascii() and label.isalnum()
