"""Translation of conlleval's -d argument from a Perl regular expression to a Python one."""

lazy import re
lazy import warnings

from conll_eval.errors import InputError, quote_value

_BLANKS = r" \t"
_POSIX_CLASSES = {"[:space:]": r"\s", "[:blank:]": _BLANKS}
_TOKEN_PATTERN = r"(?s)\[:(?:space|blank):\]|\\x\{[0-9A-Fa-f]{1,6}\}|\\.|."


def parse_delimiter(text: str) -> str | re.Pattern[str]:
    """Compile the Perl pattern `text`. A common single-character delimiter is returned as a string, which is faster."""
    if text in ("\t", r"\t", " ", ",", ";", r"\|"):
        return "|" if text == r"\|" else text
    message = f"-d must be a regular expression that separates columns, got {quote_value(text)}"
    error = InputError(message, "To split at this literal text", delimiter=text or " ")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")  # Python warns about some patterns that mean something else in Perl
            pattern = re.compile(_translate_pattern(text), re.ASCII)
    except re.error, ValueError, OverflowError, Warning:
        raise error from None
    if pattern.fullmatch("") or pattern.fullmatch("O"):
        raise error
    return pattern


def _translate_pattern(pattern: str) -> str:
    """Replace Perl's whitespace classes and hexadecimal escapes in `pattern` with Python's."""
    tokens = []
    is_in_class = False
    for token in re.findall(_TOKEN_PATTERN, pattern):
        is_in_class = token == "[" or (is_in_class and token != "]")
        if token == r"\h":
            tokens.append(_BLANKS if is_in_class else f"[{_BLANKS}]")
        elif token.startswith(r"\x{"):
            tokens.append(rf"\U{int(token[3:-1], 16):08x}")
        else:
            tokens.append(_POSIX_CLASSES.get(token, token))
    return "".join(tokens)
