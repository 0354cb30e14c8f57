"""Errors for invalid tags, with hints that lead to a correct score."""

lazy import re
lazy from collections.abc import Iterable

from conll_eval.core.tags import has_blank_edge, is_placeholder, is_special, is_unnamed_id, split_tag
from conll_eval.errors import InputError, quote_value

_SPECIAL_WORDS = ("UNK", "PAD", "MASK", "BOS", "EOS", "@@UNKNOWN@@", "@@PADDING@@")  # of a model's tag vocabulary
# Tags of the Penn Treebank and Universal Dependencies that are not also entity labels.
_PARTS_OF_SPEECH = {
    *("NN", "NNS", "NNP", "NNPS", "DT", "JJ", "RB", "PRP", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ"),
    *("NOUN", "PROPN", "VERB", "AUX", "ADJ", "ADP", "DET", "PRON", "PUNCT"),
}
_CLASSIFY_HINT = "If each token has a class, such as its part of speech, use conll-eval classify"


def describe_tag(text: object, side: str) -> str:
    """Return a description such as `gold tag "B-PER"`. `side` may be empty."""
    return f"{side} tag {quote_value(text)}".lstrip()


def build_tag_error(text: object, side: str, column: Iterable[object], suffix: bool) -> InputError:
    """Return the error for the invalid tag `text`. The hint depends on the other values in `column`."""
    if hasattr(text, "__index__") or _is_tag_id(text, column):
        message = f"{describe_tag(text, side)} is a number"
        return InputError(message, "To map the ids to tags", id2label="NAMES")
    if not isinstance(text, str):
        return InputError(f"{describe_tag(text, side)} is not a string")

    message = f"{describe_tag(text, side)} is not O or a prefix with a label"
    if text and has_blank_edge(text):
        return InputError(message, "Remove the space or invisible character at its start or end")
    if _has_parts_of_speech(column):
        hint = f"{_CLASSIFY_HINT}, conlleval -r or PerInstanceEvaluation"
        return InputError(message, f"{hint}. If another column has the entities, name it")
    if split_tag(text, not suffix):
        if suffix:
            return InputError(message, "Its prefix comes first, so omit the suffix option")
        return InputError(message, "To read tags that end in their prefix", suffix=True)
    if is_placeholder(text):
        return InputError(message, "To read it as O", outside=[text])
    if is_special(text) or text.upper() in _SPECIAL_WORDS:
        return InputError(message, "To skip such tokens, and to read such a prediction as O", ignore=[text])
    if is_unnamed_id(text):
        return InputError(message, "It is a placeholder for a tag id. Write the model's real tags, such as B-PER")
    if _is_unprefixed_label(text) and not any(map(_has_prefix_b_or_i, column)):
        return InputError(message, f"{_CLASSIFY_HINT}. To read each run of one label as an entity", scheme="IO")
    return InputError(message, "Correct it: the prefixes are B, I, E, S, L, U, M and W, as in B-PER")


def _has_parts_of_speech(column: Iterable[object]) -> bool:
    """Return True if `column` has parts of speech, and no entity tag."""
    texts = {text for text in column if isinstance(text, str)}
    return not _PARTS_OF_SPEECH.isdisjoint(map(str.upper, texts)) and not any(map(_has_prefix_b_or_i, texts))


def _is_tag_id(text: object, column: Iterable[object]) -> bool:
    """Return True if `text` is an integer and `column` has a nonzero integer. If it has only 0, that likely means O."""
    if not isinstance(text, str) or not text.isdecimal():
        return False
    return any(isinstance(other, str) and other.isdecimal() and other != "0" for other in column)


def _is_unprefixed_label(text: str) -> bool:
    """Return True if `text` is a label such as PER or person-artist/author, rather than a tag with a confidence."""
    starts_with_word = re.fullmatch(r"[^\W\d_]{2}[\w.$/:&+' -]*", text)
    ends_with_score = re.search(r"\d\.\d+$", text)
    return bool(starts_with_word) and not ends_with_score


def _has_prefix_b_or_i(text: object) -> bool:
    return isinstance(text, str) and text.startswith(("B-", "I-"))
