"""A list in one cell: space-separated values, or a list literal as Python, numpy or JSON write it."""

import re
from collections.abc import Sequence
from typing import Any

from conll_eval.core.tags import is_plain_tag, is_special
lazy from conll_eval.core.tag_parser import TagParser
lazy from conll_eval.schema.candidates import has_tags, is_clear_tag
lazy from conll_eval.schema.literals import parse_literal
lazy from conll_eval.schema.sample import Column

_STRING_PATTERN = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
_LIST_SYNTAX_PATTERN = r"(?:[\s,()\[\]]|np\.str_)*"


def is_list(cell: str) -> bool:
    """Return True if `cell` is a list literal. "[CLS] O [SEP]" is not."""
    cell = cell.strip()
    return cell.endswith(("]", ")")) and re.match(r"""[\[(]\s*(?:[\]'"(\[{\d-]|np\.)""", cell) is not None


def split_cell(cell: str) -> list[Any]:
    """Return the items in `cell`. A malformed list is returned as a single item, which is an invalid tag."""
    if items := _split_simple_list(cell):
        return items
    if not is_list(cell):
        items = cell.split()
        has_commas = "," in cell and all(is_plain_tag(item.strip()) for item in cell.split(","))
        return [item.strip() for item in cell.split(",")] if has_commas else items
    if re.fullmatch(_LIST_SYNTAX_PATTERN, re.sub(_STRING_PATTERN, "", cell)):
        return [_unquote_string(string) for string in re.findall(_STRING_PATTERN, cell)]
    if re.fullmatch(r"[-\d\s,\[\]]*", cell) and cell.count("[") == 1:
        return re.findall(r"-?\d+", cell)
    return _parse_list(cell.strip())


def _split_simple_list(cell: str) -> list[str] | None:
    """Return the items of a Python `repr` of strings without escapes, which needs no parser, or else None."""
    if not cell.startswith("['") or not cell.endswith("']") or "\\" in cell or "\n" in cell:
        return None
    items = cell[2:-2].split("', '")
    return items if cell.count("'") == 2 * len(items) else None


def contains_tag_lists(cells: Sequence[str], parser: TagParser) -> bool:
    """Return True if each of `cells` contains the tags, tag ids or spans of a sentence."""
    non_empty = [cell for cell in cells if cell.strip()]
    sentences = [items for items in map(split_cell, non_empty) if items]
    are_lists = 2 * sum(map(is_list, non_empty)) > len(non_empty)
    if are_lists and any(isinstance(items[0], (dict, list, tuple)) for items in sentences):
        return True
    if not are_lists and 3 * sum(len(items) > 1 for items in sentences) < len(sentences):
        return False
    sentences = [[str(parser.get_tag_text(item)) for item in items] for items in sentences]
    if are_lists and sentences and all(re.fullmatch(r"-?\d+", item) for items in sentences for item in items):
        return True
    return are_tag_lists(sentences, parser)


def are_tag_lists(sentences: Sequence[Sequence[str]], parser: TagParser) -> bool:
    """Return True if the lists consist of tags. A [word, tag] pair does not, although half of it is tags."""
    sentences = [[item for item in items if not is_special(item)] for items in sentences]
    sentences = [items for items in sentences if items]
    if not has_tags(Column(0, "", [item for items in sentences for item in items]), parser):
        return False
    # An unprefixed label, unlike a word, occurs at several indices of a list.
    non_initial = {item for items in sentences for item in items[1:]}
    non_final = {item for items in sentences for item in items[:-1]}
    initial_tag_count = sum(is_clear_tag(items[0], parser) or items[0] in non_initial for items in sentences)
    final_tag_count = sum(is_clear_tag(items[-1], parser) or items[-1] in non_final for items in sentences)
    return 2 * min(initial_tag_count, final_tag_count) > len(sentences)


def _unquote_string(string: str) -> str:
    if "\\" not in string:
        return string[1:-1]
    (text,) = _parse_list(f"[{string}]")
    return str(text)


def _parse_list(text: str) -> list[Any]:
    """Return the items of a Python or JSON list literal, or `[text]` if it is invalid."""
    items = parse_literal(text)
    return list(items) if isinstance(items, (list, tuple)) else [text]
