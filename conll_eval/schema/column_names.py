"""Classification of column names and JSON keys by their words."""

from functools import lru_cache
lazy import re

from conll_eval.core.tags import GOLD, PREDICTED

# Words that name a side.
_SIDE_WORDS = {
    GOLD: {"gold", "golden", "true", "truth", "groundtruth", "gt", "actual", "reference", "ref", "expected"},
    PREDICTED: {"predicted", "prediction", "predictions", "predict", "pred", "preds", "guess", "guessed", "hyp", "hat"},
}
_RESPONSE_WORDS = {"output", "outputs", "reply", "response", "completion", "generated", "generation"}
_PROMPT_WORDS = {"prompt", "instruction", "instructions", "messages", "examples", "template"}
# Words that only suggest a side. A data set's "output" is its gold, and a "correct" column may contain yes and no.
_SIDE_HINT_WORDS = {
    GOLD: {"correct", "human", "manual", "annotation", "annotations", "annotated", "test"},
    PREDICTED: {"out", "model", "system", "sys", "hypothesis", "auto", *_RESPONSE_WORDS},
}
# Words for tags, spans or classes that specify no side.
_ANNOTATION_WORDS = {
    *("tag", "tags", "label", "labels", "class", "category", "target", "targets", "y"),
    *("ner", "ne", "bio", "iob", "entity", "entities", "ents", "span", "spans"),
}
_TOKEN_WORDS = {
    *("token", "tokens", "tok", "word", "words", "form", "text", "surface", "orth", "input"),
    *("char", "chars", "character", "wort", "mot", "palabra"),
}
_ID_WORDS = {"id", "ids", "idx", "index", "no", "nr", "num", "number", "guid", "uid", "uuid", "unnamed"}
_SENTENCE_WORDS = {"sentence", "sent", "sid", "s", "sequence", "seq", "utterance", "utt", "example", "sample", "tweet"}
_DOCUMENT_WORDS = {"doc", "document", "article"}
_ERROR_WORDS = {"error", "errors", "err", "errored", "exception", "traceback", "failure", "failed"}
_PROSE_WORDS = {"vs", "versus", "against", "with", "of", "the", "and", "for", "on", "to", "from", "is", "by"}

_KNOWN_WORDS = _ANNOTATION_WORDS.union(_TOKEN_WORDS, _ID_WORDS, _SENTENCE_WORDS, _DOCUMENT_WORDS, *_SIDE_WORDS.values())


@lru_cache(maxsize=1024)
def split_words(name: str) -> frozenset[str]:
    """Return the lowercase words of `name`, however they are joined: pred_tag, predTag or predtag."""
    compounds = re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name[:100]) if name else ()
    return frozenset(word for compound in compounds for word in _split_compound(compound.lower()))


def _split_compound(word: str) -> list[str]:
    if word not in _KNOWN_WORDS:
        for offset in range(1, len(word) - 1):
            if word[:offset] in _KNOWN_WORDS - {"s"} and word[offset:] in _KNOWN_WORDS:
                return [word[:offset], word[offset:]]
    return [word]


def get_named_side(name: str) -> str | None:
    """Return the side that a name such as y_true or pred_a specifies, or None."""
    sides = [side for side, words in _SIDE_WORDS.items() if words & split_words(name)]
    return sides[0] if len(sides) == 1 else None


def get_suggested_side(name: str) -> str | None:
    """Return the side that `name` specifies or suggests, or None. A generic name such as "label" suggests the gold."""
    if side := get_named_side(name):
        return side
    if _SIDE_HINT_WORDS[PREDICTED] & split_words(name):
        return PREDICTED
    if _SIDE_HINT_WORDS[GOLD] & split_words(name) or is_generic_name(name):
        return GOLD
    return None


def is_generic_name(name: str) -> bool:
    """Return True if `name` has only words for annotations, as "label" and "ner_tags" do."""
    return _has_only_words(name, _ANNOTATION_WORDS) and split_words(name) != {"y"}


def is_side_name(name: str) -> bool:
    """Return True if `name` specifies a side and nothing else, as "pred_tags" does and "pred_score" does not."""
    side = get_named_side(name)
    return side is not None and _has_only_words(name, _ANNOTATION_WORDS | _SIDE_WORDS[side])


def is_annotation_name(name: str) -> bool:
    """Return True if `name` has any word for annotations or for a side."""
    return bool(get_suggested_side(name) or _ANNOTATION_WORDS & split_words(name))


def is_token_name(name: str) -> bool:
    """Return True if `name` denotes tokens or text."""
    return _has_only_words(name, _TOKEN_WORDS)


def is_response_name(name: str) -> bool:
    """Return True if `name` denotes a model response, as "output" and "predicted" do."""
    has_response_word = bool(_RESPONSE_WORDS & split_words(name)) or split_words(name) == {"answer"}
    return (has_response_word and not _ID_WORDS & split_words(name)) or is_side_name(name)


def is_prompt_name(name: str) -> bool:
    """Return True if `name` denotes a prompt."""
    return bool(_PROMPT_WORDS & split_words(name))


def is_id_name(name: str) -> bool:
    """Return True if `name` denotes an id or a number of any kind, as "id" and "PassengerId" do."""
    return bool(_ID_WORDS & split_words(name)) and not is_annotation_name(name)


def is_generic_id_name(name: str) -> bool:
    """Return True if `name` denotes an id and does not say of what."""
    return _has_only_words(name, _ID_WORDS)


def is_sentence_id_name(name: str) -> bool:
    """Return True for a name such as "sentence_id" or "Sentence #"."""
    words = split_words(name)
    return bool(_SENTENCE_WORDS & words) and _has_only_words(name, _SENTENCE_WORDS | _ID_WORDS) and words != {"s"}


def is_document_id_name(name: str) -> bool:
    """Return True for a name such as "doc_id"."""
    return bool(_DOCUMENT_WORDS & split_words(name)) and _has_only_words(name, _DOCUMENT_WORDS | _ID_WORDS)


def is_record_id_name(name: str) -> bool:
    """Return True for a name such as "doc_id", "sent_id" or "guid". The key "sentence" alone contains text."""
    if split_words(name) in ({"id"}, {"guid"}, {"uid"}, {"uuid"}):
        return True
    return is_id_name(name) and (is_sentence_id_name(name) or is_document_id_name(name))


def is_shared_id_name(name: str) -> bool:
    """Return True for a name such as "doc_id", under which several records may have one value."""
    return name != "id" and is_record_id_name(name)


def is_error_name(name: str) -> bool:
    """Return True if `name` denotes an error, as "error_message" and "failed" do."""
    return bool(_ERROR_WORDS & split_words(name))


def is_prose(fields: list[str]) -> bool:
    """Return True if `fields` form a phrase, such as "Comparison with gold", and not a list of column names."""
    return any(field.lower().rstrip(".") in _PROSE_WORDS for field in fields)


def _has_only_words(name: str, allowed: set[str]) -> bool:
    words = split_words(name)
    return bool(words) and words <= allowed
