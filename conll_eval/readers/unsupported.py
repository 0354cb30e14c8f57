"""Detection of unsupported formats. The error names the format and lists the supported ones."""

from collections.abc import Mapping, Sequence
lazy import re

from conll_eval.core.tags import is_plain_tag
from conll_eval.errors import InputError
from conll_eval.schema.comments import is_comment_line
lazy from conll_eval.io.text_file import TextFile

SUPPORTED_FORMATS_HINT = (
    "Supported formats are columns with one token per line, CSV, one sentence of tags or of word/TAG per line, tables "
    "with one span per row, CoNLL-U, CoNLL-2012, PubTator, WebAnno TSV 3, inline markup, JSON Lines and JSON arrays, "
    "each also compressed as .gz, .bz2 or .xz; files named .ann, .parquet or .spacy; Java's SQLite; and directories"
)

# Magic numbers, decoded as UTF-8 with surrogate escapes.
_COMPRESSION_SUFFIXES = {"\x1f\udc8b": ".gz", "BZh91AY": ".bz2", "\udcfd7zXZ": ".xz"}
_BINARY_FORMATS = {
    "PK\3\4": "a zip archive or a workbook",
    "PAR1\x15": "a Parquet file without the suffix .parquet",
    "ARROW1": "an Arrow file",
    "SQLite format 3": "an SQLite database",
    "%PDF-": "a PDF",
}
_PREFIX_LENGTH = 5000  # characters
_MARKUP_STARTS = ("<", "{", "[", 'c="', 'm="')  # which avoid compiling the patterns for other files
# Corpus formats in which elements for the header or the annotations would be mistaken for entities.
_PROLOG = r"\s*(?:<[?!][^<>]*>\s*)*"
_CORPUS_MARKUP_PATTERNS = {
    "BioC": (
        rf"{_PROLOG}<collection\b[^<>]*>\s*<(?:source|date|key|infon|document)\b"
        rf"|{_PROLOG}<document>\s*<id>(?s:.*)<passage>"
        r'|\s*[\[{](?s:.*)[^\\]"infons"\s*:'
    ),
    "i2b2": (
        rf"{_PROLOG}(?:<\w+>\s*)?(?:<TEXT>\s*<!\[CDATA\[|<RECORD ID=|<deIdi2b2>)"
        r'|\s*[cm]=".*" \d+:\d+ \d+:\d+\|\|'
    ),
    "MUC-style SGML": (
        rf"{_PROLOG}(?:<\w+>\s*)?<DOC\b"
        r"(?: +(?i:docno|docid|id)=|(?s:.*)<(?:DOCNO|DOCID|DD|HL|HEADLINE|TEXT|TXT|BODY)>)"
    ),
}
_TEXT_FORMAT_PATTERNS = {
    "brat with a suffix other than .ann": r"T\d+\t\S+ \d+ \d+",
    "XML or HTML": r"(?i)\s*<(?:\?xml|!doctype|html)",
}


def reject_binary_file(file: TextFile) -> None:
    """Raise `InputError` if `file` is compressed or binary."""
    prefix = file.sample_text[:1000]
    for magic, suffix in _COMPRESSION_SUFFIXES.items():
        if prefix.startswith(magic):
            raise InputError(
                "this file is compressed", f"Decompress it, or add the suffix {suffix}", location=file.name
            )
    description = next(
        (description for magic, description in _BINARY_FORMATS.items() if prefix.startswith(magic)), None
    )
    if (
        not description
        and "\0" in prefix
        and 20 * sum(char < "\t" or "\x0e" <= char < " " for char in prefix) > len(prefix)
    ):
        description = "a binary file"
    if description:
        raise InputError(f"this is {description}, which is not supported", SUPPORTED_FORMATS_HINT, location=file.name)


def reject_unsupported_format(file: TextFile) -> None:
    """Raise `InputError` if `file` is in a known but unsupported text format, unless its lines have tags."""
    prefix = file.sample_text[:_PREFIX_LENGTH]
    if not prefix.lstrip().startswith((*_MARKUP_STARTS, "T")):
        return
    lines = [line.split() for line in prefix.splitlines()[:60] if line.strip() and not is_comment_line(line)]
    if 3 * sum(len(fields) < 30 and any(map(is_plain_tag, fields)) for fields in lines) <= len(lines):
        reject_corpus_markup(prefix, file.name)
        _reject_matching_format(prefix, _TEXT_FORMAT_PATTERNS, file.name)


def reject_corpus_markup(text: str, name: str) -> None:
    """Raise `InputError` if `text`, which starts the file `name`, is BioC, i2b2 or MUC-style SGML."""
    if text[:100].lstrip().startswith(_MARKUP_STARTS):
        _reject_matching_format(text[:_PREFIX_LENGTH], _CORPUS_MARKUP_PATTERNS, name)


def _reject_matching_format(text: str, patterns: Mapping[str, str], name: str) -> None:
    for format_name, pattern in patterns.items():
        if re.match(pattern, text):
            message = f"this looks like {format_name}, which is not supported"
            raise InputError(message, SUPPORTED_FORMATS_HINT, location=name)


def check_single_side(name: str, sides: Sequence[str], description: str) -> None:
    """Raise `InputError` if the file `name`, whose format holds only one side, is expected to have both `sides`."""
    if len(sides) > 1:
        message = f"{description} holds only one side"
        raise InputError(message, "If the gold is in another file", location=f"{name}:1", gold="FILE")


def build_no_annotations_error(location: str) -> InputError:
    """Return the error for a file in which no column or key contains annotations."""
    message = "no column or key contains tags such as B-PER and O, so this may be a format that is not supported"
    return InputError(message, SUPPORTED_FORMATS_HINT, location=location)
