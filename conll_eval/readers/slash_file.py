"""One sentence per line, with a slash and a tag after each word, as Stanford NER writes it: Ada/PERSON wrote/O."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, chain
from typing import Final

from conll_eval.core.documents import TOKENS, Document
from conll_eval.core.tags import PREDICTED, is_plain_tag
from conll_eval.errors import InputError, quote_value
from conll_eval.io.rewriting import Change, replace_in_order, rewrite_lines
from conll_eval.io.text_file import enumerate_lines
from conll_eval.readers.base import ReadContext, Reader
from conll_eval.readers.unsupported import check_single_side
from conll_eval.schema.table_file import TableFile

_SAMPLE_LENGTH: Final = 5000  # characters
_BATCH_SIZE: Final = 200  # sentences; the tags of a whole batch decide how an ambiguous one is parsed
_WORD: Final = re.compile(r"[^ \t\r\n]+")  # Stanford writes a no-break space inside a token
_TAGGED_WORD: Final = re.compile(r"(.+?)/([BIESUL]-[^/]++/(?![BIESUL]-)(?=[^/a-z]*+[a-z])[^/]++|[^/]++)")
_JOINED_WORDS: Final = re.compile(r"""./(?:O|[A-Z]{3,}|[BIESUL]-\w+)[.,;:!?'")]\w*/""")  # Ada/PERSON,/O
_NON_SEPARATORS: Final = bytes(code for code in range(256) if code not in b"/ \t")


def detect_format(file: TableFile, context: ReadContext) -> bool:
    """Return True if nearly all the leading words end in a slash and a tag, or in a label in capitals."""
    words = [word for line in _get_sample_lines(file) for word in line]
    tags = [word.rpartition("/")[2] for word in words if "/" in word[1:-1]]
    outside = context.parser.settings.outside
    has_tags = 3 * sum(is_plain_tag(tag) or tag in outside for tag in tags) >= len(tags)
    are_tags = has_tags or all(tag.isupper() for tag in tags)
    return context.options.delimiter is None and 5 * len(tags) > 4 * len(words) and are_tags


def open_reader(file: TableFile, context: ReadContext) -> Reader:
    """Return a reader of one side's tags."""
    check_single_side(file.name, context.sides, "a file of word/TAG lines")
    return SlashReader(file, context)


def _get_sample_lines(file: TableFile) -> list[list[str]]:
    lines = file.sample_text[:_SAMPLE_LENGTH].split("\n")
    return [_WORD.findall(line) for line in lines if not _is_comment(line)]


def _is_comment(line: str) -> bool:
    return line.startswith("#") and "/" not in line.partition(" ")[0]


class SlashReader(Reader):
    """Each line is a sentence. If each line has only one word, a blank line ends a sentence instead."""

    def __init__(self, file: TableFile, context: ReadContext) -> None:
        super().__init__(file.name, context.sides or [PREDICTED])
        self._file = file
        self._vocabulary = context.parser.vocabulary.sides[self.sides[0]]
        self._has_token_lines = all(len(words) < 2 for words in _get_sample_lines(file))

    def read_documents(self) -> Iterator[Document]:
        """Yield the document of each sentence."""
        return chain.from_iterable(batched(self._read_sentences(), _BATCH_SIZE, strict=False))

    def rewrite(self, changes: Iterable[Change]) -> Iterator[str]:
        """Yield the lines with their tags replaced."""
        return rewrite_lines(self._file, changes, self._rewrite_line)

    def _rewrite_line(self, line: str, next_lines: Iterator[str], changes: Sequence[Change]) -> list[str]:
        words = _WORD.findall(line)
        new_tags = {(0 if self._has_token_lines else change.position): change for change in changes}
        new_words = {index: words[index].removesuffix(change.old) + change.new for index, change in new_tags.items()}
        return [replace_in_order(line, words, new_words)]

    def _read_sentences(self) -> Iterator[Document]:
        fields: list[str] = []  # each token, and then its tag
        lines: list[int] = []
        group = 0
        for number, line in chain(enumerate_lines(self._file.read_blocks()), [(0, "")]):
            if _is_comment(line):
                continue
            is_marker = line.startswith("-DOCSTART-") and len(line.split()) == 1
            line_fields = [] if is_marker else self._split_line(line.strip(" \t"), number)
            if line_fields:
                fields += line_fields
                lines.append(number)
            if fields and not (self._has_token_lines and line_fields):
                document = Document(self.name, lines[0], group)
                document.unit, document.tags = TOKENS, self._vocabulary.get_tags(fields[1::2])
                document.set_tokens(fields[::2])
                document.token_lines = lines if self._has_token_lines else None
                yield document
                fields, lines = [], []
            group += is_marker

    def _split_line(self, line: str, number: int) -> list[str]:
        separators = line.encode("utf-8", "surrogatepass").translate(None, _NON_SEPARATORS)
        fields = line.replace("/", " ").split(" ")
        if separators + b" " != b"/ " * (len(fields) // 2) or not all(fields):
            fields = [field for word in _WORD.findall(line) for field in self._split_word(word, number)]
        if self._has_token_lines and len(fields) > 2:
            message = "this line has several words, but the earlier ones have one each"
            raise InputError(message, "Write one sentence per line", location=f"{self.name}:{number}")
        return fields

    def _split_word(self, word: str, number: int) -> tuple[str, str]:
        """Split at the last slash, unless that is inside a label such as B-person-artist/author."""
        match = _TAGGED_WORD.fullmatch(word)
        if match is None:
            hint = "Write each word as word/TAG"
            raise InputError(f"the word {quote_value(word)} has no tag", hint, location=f"{self.name}:{number}")
        if _JOINED_WORDS.search(word):
            message = f"{quote_value(word)} seems to be several tagged words with no space between them"
            hint = "Put a space after each tag, as Stanford NER does if preserveSpacing is false"
            raise InputError(message, hint, location=f"{self.name}:{number}")
        return match.group(1), match.group(2)
