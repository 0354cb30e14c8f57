"""Hashes that identify a gold test set. Stored runs contain them, so their definitions must never change."""

import hashlib
import heapq
import json
import zlib
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from conll_eval.core.documents import remove_whitespace

_SKETCH_SIZE = 256


class Fingerprint:
    """The incremental SHA-256 of a JSON array of gold items."""

    def __init__(self, items: Iterable[object] = ()) -> None:
        self._hash = hashlib.sha256(b"[")
        self._separator = ""
        self.add(list(items))

    def add(self, items: Sequence[object]) -> None:
        """Append `items` to the array."""
        if items:
            self._hash.update((self._separator + json.dumps(items, check_circular=False)[1:-1]).encode())
            self._separator = ", "

    def hexdigest(self) -> str:
        """Return the hexadecimal digest of the array."""
        final_hash = self._hash.copy()
        final_hash.update(b"]")
        return final_hash.hexdigest()


class TextHash:
    """The incremental SHA-256 of a test set's text, ignoring whitespace and Unicode normalization."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()
        self._has_text = False

    def add(self, texts: Iterable[str]) -> None:
        """Append texts or tokens."""
        content = _encode_normalized("".join(texts))
        self._hash.update(content)
        self._has_text |= bool(content)

    def hexdigest(self) -> str | None:
        """Return the hexadecimal digest, or None if no text was added."""
        return self._hash.hexdigest() if self._has_text else None


def build_sketch(mentions: Iterable[str]) -> list[int]:
    """Return the bottom-k sketch of `mentions`: their `_SKETCH_SIZE` smallest CRC-32 checksums."""
    checksums = {zlib.crc32(_encode_normalized(mention)) for mention in mentions if mention}
    return heapq.nsmallest(_SKETCH_SIZE, checksums)


def excludes_any_mention(sketch: Sequence[int], mentions: Iterable[str]) -> bool:
    """Return True if `sketch` proves that one of `mentions` is not in the sketched set."""
    if not sketch:
        return False
    missing = set(build_sketch(mentions)).difference(sketch)
    return any(len(sketch) < _SKETCH_SIZE or checksum < max(sketch) for checksum in missing)


def _encode_normalized(text: str) -> bytes:
    return normalize("NFC", remove_whitespace(text)).encode("utf-8", "surrogatepass")
