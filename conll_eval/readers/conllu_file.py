"""CoNLL-U and CoNLL-U Plus with tags in the MISC column, as in name=B-PER. A word without the attribute has O."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from conll_eval.core.multiword_tokens import build_first_word, expand_tag
from conll_eval.core.settings import Settings
from conll_eval.core.tags import SIDES, is_plain_tag
from conll_eval.errors import InputError, format_count, quote_value
from conll_eval.io.text_file import TextFile, enumerate_lines
from conll_eval.readers.base import ReadContext, Reader
from conll_eval.schema import column_names
from conll_eval.schema.comments import is_comment, is_comment_line
from conll_eval.schema.table_file import TableFile
lazy from conll_eval.readers.records import Record, open_records

_STANDARD_COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
_DEFAULT_KEY = "name"
_MAX_WORD_COUNT = 100  # of one multiword token
_TAG_ATTRIBUTE_PATTERN = r"[\t|]([\w:]{1,40})=(O|[BIESUL]-[^|\t\n]+)(?![^|\t\n])"


class _Token(NamedTuple):
    line: int
    id: str  # such as 3, or 3-4 for a multiword token
    form: str
    attributes: dict[str, str]


def detect_format(file: TableFile, context: ReadContext) -> bool:
    """Return True if the rows have tags in MISC and not in a separate column, or are plain CoNLL-U with no tags."""
    columns = _get_columns(file)
    rows = [line.fields for line in file.head if len(line.fields) >= len(columns) and not is_comment(line)]
    tagged_count = sum(any(map(is_plain_tag, row[2:])) for row in rows)
    if 2 * tagged_count > len(rows) or not rows:
        return False
    if re.search(_TAG_ATTRIBUTE_PATTERN, file.sample_text):
        return True
    has_options = context.parser.id_names or any(map(context.options.get_column, context.sides or SIDES))
    has_attributes = all(len(row) == len(columns) and (row[-1] == "_" or "=" in row[-1]) for row in rows)
    has_tags = any(is_plain_tag(field) for row in rows for field in row[3:])
    return file.suffix == ".conllu" and has_attributes and not has_tags and not has_options


def open_reader(file: TableFile, context: ReadContext) -> Reader:
    """Return a reader of tags. Each attribute that contains tags becomes a candidate key."""
    return open_files(file.name, [file], context)


def open_files(name: str, files: Iterable[TableFile], context: ReadContext) -> Reader:
    """Return one reader of all `files`. They are read twice, since an attribute may first occur anywhere."""
    keys = _find_tag_keys(file.reopen() for file in files)
    notes = [] if keys else [f"{name}: no MISC attribute has a tag such as name=B-PER, so there are no entities"]
    records = (_read_records(file, keys or [_DEFAULT_KEY], context.parser.settings) for file in files)
    return open_records(name, chain.from_iterable(records), context, notes=notes)


def _get_columns(file: TableFile) -> list[str]:
    """Return the columns that the first line declares, if they include those that are read, or the standard ones."""
    declaration = re.match(r"# global\.columns *=(.*)", file.sample_text)
    columns = declaration[1].split() if declaration else []
    return columns if {"ID", "FORM", "MISC"} <= set(columns) else _STANDARD_COLUMNS


def _find_tag_keys(files: Iterable[TextFile]) -> list[str]:
    """Return the attributes that contain tags or, failing that, are named like it. Lemma=O and Gloss=E-mail do not."""
    key_counts: Counter[str] = Counter()
    tag_counts: Counter[str] = Counter()
    labeled_keys: set[str] = set()
    for block in chain.from_iterable(file.read_blocks() for file in files):
        key_counts.update(re.findall(r"[\t|]([\w:]{1,40})=", block.text))
        tags = re.findall(_TAG_ATTRIBUTE_PATTERN, block.text)
        tag_counts.update(key for key, _ in tags)
        labeled_keys.update(key for key, tag in tags if tag[0] in "BISU")
    named_keys = [key for key in key_counts if key == _DEFAULT_KEY or column_names.is_generic_name(key)]
    return [
        key
        for key in tag_counts
        if 2 * tag_counts[key] > key_counts[key]
        and (key in labeled_keys or key == _DEFAULT_KEY or column_names.is_annotation_name(key))
    ] or named_keys


def _read_records(file: TableFile, keys: Sequence[str], settings: Settings) -> Iterator[Record]:
    columns = _get_columns(file)
    id: str | None = None
    document = 0
    tokens: list[_Token] = []
    for number, line in chain(enumerate_lines(file.read_blocks()), [(0, "")]):
        if not line.strip() and tokens:
            words = _extract_words(tokens, settings, keys)
            fields = {key: [word.attributes.get(key, "O") for word in words] for key in keys}
            all_fields = {"sent_id": id, "tokens": [word.form for word in words], **fields}
            yield Record(words[0].line, all_fields, file.name, [word.line for word in words], document)
            id, tokens = None, []
        elif is_comment_line(line):
            name, _, value = line[1:].partition("=")
            id = value.strip() if name.strip() == "sent_id" else id
            document += name.strip().startswith("newdoc")
        elif line.strip() and (token := _parse_token(line, number, columns, file.name)):
            tokens.append(token)


def _extract_words(tokens: Sequence[_Token], settings: Settings, keys: Sequence[str]) -> list[_Token]:
    """Return the words. If only a multiword token has the tag, as Stanza writes it, its words share that tag."""
    words = list(tokens)
    for index in reversed([index for index, token in enumerate(tokens) if "-" in token.id]):
        token = tokens[index]
        first, last = map(int, token.id.split("-"))
        parts = words[index + 1 : index + 1 + min(last - first + 1, _MAX_WORD_COUNT)]
        if last <= first or len(parts) <= last - first or (parts[0].id, parts[-1].id) != (str(first), str(last)):
            continue  # the file omits its words
        for key in token.attributes.keys() & keys:
            if all(part.attributes.get(key, "O") == "O" for part in parts):
                for part, tag in zip(parts, expand_tag(token.attributes[key], len(parts), settings), strict=True):
                    part.attributes[key] = tag
        words[index : index + 2] = [parts[0]._replace(form=build_first_word(parts[0].form, token.form, len(parts)))]
    return words


def _parse_token(line: str, number: int, columns: list[str], name: str) -> _Token | None:
    """Parse a token line. Return None for an empty node such as 8.1, which is not part of the text."""
    fields = line.rstrip().split("\t")
    if len(fields) != len(columns) or not re.fullmatch(r"\d{1,9}(?:[-.]\d{1,9})?", id := fields[columns.index("ID")]):
        message = (
            f"this row has {format_count(len(fields), 'column')}, but CoNLL-U has an id and {len(columns) - 1} more"
        )
        raise InputError(message, "Put tabs between the columns", location=f"{name}:{number}")
    misc = fields[columns.index("MISC")]
    if is_plain_tag(misc) and "=" not in misc:
        message = f"the tag {quote_value(misc)} has no attribute name"
        raise InputError(message, f"Write it as {_DEFAULT_KEY}={misc[:60]}", location=f"{name}:{number}")
    pairs = (attribute.partition("=") for attribute in misc.split("|"))
    attributes = {key: value for key, _, value in pairs if value}
    return None if "." in id else _Token(number, id, fields[columns.index("FORM")], attributes)
