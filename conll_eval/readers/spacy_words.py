"""The text, the tokens and the missing annotation of spaCy's documents."""

from typing import Any, Final, final

from conll_eval.core.documents import TOKENS
from conll_eval.core.entities import Entity

_ATTRIBUTES: Final = ("ORTH", "SPACY")  # a token's string as a hash, and whether a space follows it


@final
class WordExtractor:
    """Reads documents as arrays, since `doc.text` builds an object for each token and takes ten times as long."""

    def __init__(self) -> None:
        self._strings: dict[object, str] = {}  # by their hash, which does not depend on the vocabulary
        self._last_array = b""
        self._last_words: tuple[str, list[str]] = "", []

    def extract(self, document: Any) -> tuple[str | None, list[str] | None]:
        """Return the text and the tokens of `document`, or None for both if it is not a document."""
        if not hasattr(document, "to_array"):
            return (document.text, [token.text for token in document]) if hasattr(document, "text") else (None, None)
        array = document.to_array(_ATTRIBUTES)
        data: bytes = array.tobytes()
        if data != self._last_array:  # as it is for the second side
            values: list[Any] = array.ravel().tolist()
            tokens, parts = [], []
            for index in range(0, len(values), 2):
                token = self._strings.get(values[index])
                if token is None:
                    token = self._strings[values[index]] = document.vocab.strings[values[index]]
                tokens.append(token)
                parts.append(token)
                if values[index + 1]:
                    parts.append(" ")
            self._last_array, self._last_words = data, ("".join(parts), tokens)
        return self._last_words


def find_unannotated_ranges(document: Any, unit: str | None) -> list[Entity]:
    """Return the tokens of a spaCy document whose entity annotation is missing, which is not the same as O."""
    if not hasattr(document, "has_annotation") or document.has_annotation("ENT_IOB", require_complete=True):
        return []
    tokens = [token for token in document if not token.ent_iob]
    if unit == TOKENS:
        return [Entity("", token.i, token.i + 1) for token in tokens]
    return [Entity("", token.idx, token.idx + len(token)) for token in tokens]
