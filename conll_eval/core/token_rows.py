"""Tokens that stay in a column file's encoded text until a consumer needs them."""

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

_NEWLINE: Final = 10


def encode_text(text: str) -> bytes:
    """Return `text` as UTF-8, which compiled code indexes faster than a string. Surrogates are preserved."""
    return text.encode("utf-8", "surrogatepass")


def decode_text(data: bytes) -> str:
    """Return the text that `encode_text` has encoded."""
    return data.decode("utf-8", "surrogatepass")


@final
class RowLayout:
    """Rows that end in a newline, and have `width` fields with the ASCII character `separator` between them."""

    def __init__(self, separator: i64, width: i64, token_index: i64) -> None:
        self.separator: Final = separator
        self.width: Final = width
        self.token_index: Final = token_index  # -1 if no field is the token


@final
@mypyc_attr(acyclic=True)
class TokenRows:
    """The tokens of the consecutive rows in `data[start:end]`."""

    def __init__(self, data: bytes, start: i64, end: i64, layout: RowLayout) -> None:
        self._data: Final = data
        self._start: Final = start
        self._end: Final = end
        self._layout: Final = layout

    def extract_tokens(self) -> list[str]:
        """Return the token of each row."""
        data, separator = self._data, self._layout.separator
        text = decode_text(data[self._start : self._end])
        is_ascii = len(text) == self._end - self._start
        tokens = []
        index = self._start
        while index < self._end:
            start = index = _skip_past(data, index, separator, self._layout.token_index)
            while not _ends_field(data[index], separator):
                index += 1
            tokens.append(
                text[start - self._start : index - self._start] if is_ascii else decode_text(data[start:index])
            )
            index = _skip_past(data, index, _NEWLINE, 1)
        return tokens

    def has_same_tokens(self, other: TokenRows) -> bool:
        """Return True if both have the same tokens, without extracting them."""
        data, other_data = self._data, other._data
        separator, other_separator = self._layout.separator, other._layout.separator
        index, other_index = self._start, other._start
        is_same_layout = separator == other_separator and self._layout.token_index == other._layout.token_index
        if is_same_layout and data[index : self._end] == other_data[other_index : other._end]:
            return True
        while index < self._end and other_index < other._end:
            index = _skip_past(data, index, separator, self._layout.token_index)
            other_index = _skip_past(other_data, other_index, other_separator, other._layout.token_index)
            while not _ends_field(data[index], separator):
                if data[index] != other_data[other_index] or data[index] == other_separator:
                    return False
                index += 1
                other_index += 1
            if not _ends_field(other_data[other_index], other_separator):
                return False
            index = _skip_past(data, index, _NEWLINE, 1)
            other_index = _skip_past(other_data, other_index, _NEWLINE, 1)
        return index == self._end and other_index == other._end


def _ends_field(code: i64, separator: i64) -> bool:
    return code == separator or code == _NEWLINE  # noqa: SIM109 (native integers)


def _skip_past(data: bytes, index: i64, code: i64, count: i64) -> i64:
    """Return the index after `count` further occurrences of the byte `code`."""
    while count:
        while data[index] != code:
            index += 1
        index += 1
        count -= 1
    return index
