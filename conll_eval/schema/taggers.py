"""The output conventions of CRF++, Wapiti and CRFsuite."""

from collections.abc import Sequence
lazy import re

from conll_eval.core.tags import is_plain_tag
from conll_eval.io.splitting import Line, Splitter, trim_fields
from conll_eval.schema.sample import Column

_NUMBER_PATTERN = r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"
_PROBABILITY_PATTERN = r"[/:|](?:[01]?\.\d+|[01]|\d(?:\.\d+)?[eE]-\d+)$"  # after a tag, as in B-PER/0.93


def is_score_line(fields: Sequence[str]) -> bool:
    """Return True if the line is a CRFsuite sentence score."""
    name, *numbers = fields
    return (
        name in ("@score", "@probability")
        and bool(numbers)
        and all(re.fullmatch(_NUMBER_PATTERN, number) for number in numbers)
    )


def parse_rank(fields: Sequence[str]) -> int | None:
    """Return the rank in a line such as "# 1 0.21", which starts a sentence of an n-best list, or None."""
    if len(fields) == 3 and fields[0] == "#" and re.fullmatch(r"\d{1,6}", fields[1]):
        return int(fields[1]) if "." in fields[2] and re.fullmatch(_NUMBER_PATTERN, fields[2]) else None
    return None


def has_probabilities(values: Sequence[str]) -> bool:
    """Return True if most of the leading `values` end in a probability."""
    first_values = values[:20]
    text = "".join(first_values)
    if "." not in text or not _has_separator(text):
        return False
    return 2 * sum(bool(re.search(f".{_PROBABILITY_PATTERN}", value)) for value in first_values) > len(first_values)


def strip_probabilities(values: Sequence[str]) -> list[str]:
    """Return `values` without their probability suffixes."""
    text = "\n".join(values)
    if not _has_separator(text):
        return list(values)
    tags = re.sub(f"(?m){_PROBABILITY_PATTERN}", "", text).split("\n")
    return tags if len(tags) == len(values) else [re.sub(_PROBABILITY_PATTERN, "", value) for value in values]


def _has_separator(text: str) -> bool:
    """Return True if `text` has a character that can precede a probability. This avoids compiling the pattern."""
    return "/" in text or ":" in text or "|" in text


def find_redundant_columns(
    columns: Sequence[Column], probability_indices: Sequence[int], is_ranked: bool
) -> list[Column]:
    """Return the columns that resemble additional predictions but only carry probabilities.

    CRF++ -v2 adds a column for each tag, with that tag's probability. Wapiti -s, which ranks its sentences, repeats
    its tag with the probability.
    """
    if not probability_indices:
        return []
    first, *later = (columns[index] for index in probability_indices)
    redundant = [column for column in later if column.is_constant]
    first_index = columns.index(first)
    if is_ranked and first_index > 0 and _extract_labels(columns[first_index - 1]) == _extract_labels(first):
        redundant.append(first)
    return redundant


def _extract_labels(column: Column) -> list[str]:
    return [tag[2:] if is_plain_tag(tag) else tag for tag in column.values]


def detect_mixed_separators(rows: Sequence[Line]) -> Splitter | None:
    """Return a splitter for space-separated rows to which a tagger appended a tab and a tag, or None.

    Every such row has the same number of spaces, whereas tokens that contain a space are rare.
    """
    if not rows or not all("\t" in row.text and " " in row.text.strip(" \t") for row in rows[:5]):
        return None
    tab_rows = [trim_fields(row.fields) for row in rows]
    whitespace_rows = [re.split("[ \t]+", row.text.strip(" \t")) for row in rows]
    extra_field_counts = [
        len(whitespace_fields) - len(tab_fields)
        for tab_fields, whitespace_fields in zip(tab_rows, whitespace_rows, strict=True)
    ]
    if 10 * extra_field_counts.count(extra_field_counts[-1]) < 9 * len(rows) or extra_field_counts[-1] < 1:
        return None
    yields_more_tags = _count_tags(whitespace_rows) - _count_tags(tab_rows) >= len(rows) / 2
    has_features = len(tab_rows[-1]) == 2 and len(rows) >= 5 and min(extra_field_counts) == max(extra_field_counts)
    return Splitter(re.compile(r"[ \t]+")) if yields_more_tags or has_features else None


def _count_tags(rows: Sequence[Sequence[str]]) -> int:
    return sum(is_plain_tag(field.strip(" ")) and " " not in field.strip(" ") for row in rows for field in row)
