"""Detection of candidates: the columns that contain tags, spans or classes, and so may be one of the sides."""

from collections import Counter
from collections.abc import Sequence
lazy import re
lazy from unicodedata import normalize

from conll_eval.core.tags import OUTSIDE, is_placeholder, is_plain_tag, is_special, is_unnamed_id, split_tag
from conll_eval.schema import column_names
from conll_eval.schema.sample import Candidate, Column, Sample
lazy from conll_eval.core.tag_parser import TagParser

_CLASS_SAMPLE_SIZE = 1000


def find_tag_candidates(sample: Sample, parser: TagParser) -> list[Candidate]:
    """Return the columns that contain tags or spans, in file order.

    A column with some invalid values is still a candidate. They raise an error later, which is safer than selecting
    another column.
    """
    resolved = {column: _resolve_tag_ids(column, parser) for column in sample.columns}
    clear = [column for column in resolved if column.has_spans or has_tags(resolved[column], parser)]
    non_tokens = [column for column in clear if not column_names.is_token_name(column.name)]
    if not sample.is_ordered or non_tokens:
        clear = non_tokens
    candidates = {column: _build_candidate(column, resolved[column], parser) for column in clear}
    for column in _find_weak_candidates(sample, list(candidates.values()), parser):
        candidates[column] = _build_candidate(column, resolved[column], parser)
    for column in _find_named_side_columns(sample, list(candidates)):
        candidates[column] = _build_candidate(column, resolved[column], parser)
    return [candidates[column] for column in sample.columns if column in candidates]


def find_class_candidates(sample: Sample) -> list[Candidate]:
    """Return the columns that may contain classes: all except ids, texts and scores."""
    eligible = [column for column in sample.columns if not _is_non_class_column(column)]
    candidates = [column for column in eligible if _is_class_column(column, eligible)]
    candidates += _find_named_side_columns(sample, candidates)
    candidates = candidates or eligible[-1:] or list(sample.columns[-1:])
    return [Candidate(column, column.counts, density=1) for column in sample.columns if column in candidates]


def normalize_class(label: str) -> str:
    """Normalize `label`, so that "Cat" equals "cat" and "cat.", and "1" equals "1.0"."""
    folded = normalize("NFKC", label).casefold().removesuffix(".")
    return re.sub(r"^(-?\d+)\.0+$", r"\1", folded) if folded.endswith("0") else folded


def has_tags(column: Column, parser: TagParser) -> bool:
    """Return True if `column` clearly contains tags: many are O, all are valid, or most are prefixed or O-like."""
    counts, size = column.counts, len(column.values)
    if not size:
        return False
    outside = sum(counts[text] for text in {"O", "o", *parser.settings.outside})
    if 3 * outside >= size:
        return True
    ignored = parser.settings.ignore
    if all(text in ignored or is_clear_tag(text, parser) for text in counts):
        return not counts.keys() <= set(ignored)
    if all(map(is_unnamed_id, counts)):
        return True
    prefixed_count = sum(count for text, count in counts.items() if _is_prefixed(text))
    if not prefixed_count:
        return False
    # The most common other value may be this file's spelling of O.
    others = Counter({text: count for text, count in counts.items() if text != "O" and not _is_prefixed(text)})
    outside_like_count = sum(count for text, count in others.most_common(1) if count > 1 or _is_tag_placeholder(text))
    return 2 * (prefixed_count + outside + outside_like_count) > size


def is_clear_tag(text: str, parser: TagParser) -> bool:
    """Return True if `text` has the syntax of a tag, and is not one only because the IO scheme accepts any word."""
    if parser.settings.scheme != "IO":
        is_letter = len(text) == 1 and text.islower() and text != "o"
        return not is_letter and parser.parse(text) is not None
    return text in parser.settings.outside or text in ("O", "o") or _is_prefixed(text)


def _is_prefixed(text: str) -> bool:
    """Return True if `text` is a label with a scheme prefix or suffix."""
    if len(text) < 3 or (text[1] not in "-_" and text[-2] not in "-_"):
        return False
    return bool(is_plain_tag(text) or split_tag(text) or (text[-1].isupper() and split_tag(text, suffix=True)))


def _is_tag_placeholder(text: str) -> bool:
    return is_placeholder(text) or is_special(text)


def _resolve_tag_ids(column: Column, parser: TagParser) -> Column:
    """Return `column` with its tag ids replaced by tags, if `id2label` covers them all."""
    if not parser.id_names or column.is_sequential or column_names.is_id_name(column.name):
        return column
    names = {text: parser.get_tag_text(text) for text in column.counts}
    if any(name == text and not parser.is_ignored(text) for text, name in names.items()):
        return column
    return Column(column.key, column.name, [names[text] for text in column.values if not parser.is_ignored(text)])


def _build_candidate(column: Column, resolved: Column, parser: TagParser) -> Candidate:
    if column.has_spans:
        return Candidate(column, column.counts, density=0)
    labels: Counter[str] = Counter()
    for text, count in resolved.counts.items():
        tag = parser.parse(text)
        if tag is None and not _is_tag_placeholder(text):
            labels[text] += count
        elif tag is not None and tag is not OUTSIDE:
            labels[tag.label] += count
    return Candidate(column, labels, density=labels.total() / max(len(resolved.values), 1))


def _find_weak_candidates(sample: Sample, clear: Sequence[Candidate], parser: TagParser) -> list[Column]:
    """Return the columns that are candidates only in context: unprefixed labels, ids, or mostly invalid tags."""
    clear_columns = [candidate.column for candidate in clear]
    others = [
        column
        for column in sample.columns
        if column not in clear_columns and not column.is_fractional and not column.is_sequential
    ]
    tokens = _guess_token_column(sample, others)
    if not clear:
        return _find_unprefixed_candidates(others, tokens, parser)

    others = [column for column in others if column is not tokens]
    labels = {label for candidate in clear for label in candidate.labels}
    tags = {text for column in clear_columns for text in column.counts if _is_prefixed(text)}
    candidates = [column for column in others if not tags.isdisjoint(column.counts) or column.is_mostly_in(labels)]

    # A single column of chunk tags is rarely the one to score, so a later column of labels must be a candidate too.
    *earlier, last = clear
    has_only_chunks = all(candidate.is_dense for candidate in clear) and not any(map(last.shares_label_with, earlier))
    if has_only_chunks or parser.settings.scheme == "IO":
        later = sample.columns[sample.columns.index(last.column) + 1 :]
        candidates += [column for column in later if column in others and _may_contain_labels(column)]
    return candidates


def _find_unprefixed_candidates(columns: list[Column], tokens: Column | None, parser: TagParser) -> list[Column]:
    """Return the columns that may contain unprefixed labels or ids, in a file where none clearly contains tags."""
    if generic := [column for column in columns if column_names.is_generic_name(column.name)]:
        return generic + [column for column in columns if column not in generic and _shares_values(column, generic)]
    if overlapping := [column for column in columns if _shares_values(column, columns)]:
        return overlapping
    accepts_any_label = parser.settings.scheme == "IO"
    if len(columns) == 1 and (accepts_any_label or _may_contain_labels(columns[0])):
        return columns
    return [column for column in columns if column is not tokens and (accepts_any_label or _may_contain_labels(column))]


def _guess_token_column(sample: Sample, columns: Sequence[Column]) -> Column | None:
    """Return the column that is named as the tokens, or else the one with the most distinct words."""
    named_columns = [column for column in columns if column_names.is_token_name(column.name)]
    if named_columns or not sample.is_ordered:
        return named_columns[0] if named_columns else None
    words = [column for column in columns if not column.is_numeric]
    return max(words, key=lambda column: len(column.counts), default=None)


def _may_contain_labels(column: Column) -> bool:
    """Return True if the values of `column` repeat as labels do, and are not a constant placeholder such as _."""
    if column.is_constant:
        return "0" in column.counts
    is_id = column_names.is_id_name(column.name) or column_names.is_sentence_id_name(column.name)
    return not is_id and (column.has_repeated_values or "O" in column.counts or "0" in column.counts)


def _shares_values(column: Column, others: Sequence[Column]) -> bool:
    """Return True if most values of `column` occur in one of `others`, or the reverse."""
    if all(map(is_placeholder, column.counts)) and "0" not in column.counts:
        return False
    return any(
        other is not column and (column.is_mostly_in(other.counts) or other.is_mostly_in(column.counts))
        for other in others
    )


def _find_named_side_columns(sample: Sample, candidates: Sequence[Column]) -> list[Column]:
    """Return the columns, whatever their values, that are named as a side that none of `candidates` is named as."""
    if sample.may_be_title:
        return []
    named = {column_names.get_named_side(column.name) for column in candidates}
    return [
        column
        for column in sample.columns
        if column not in candidates
        and column_names.is_side_name(column.name)
        and column_names.get_named_side(column.name) not in named
    ]


def _is_non_class_column(column: Column) -> bool:
    is_empty = not any(column.counts)
    is_id_or_text = column_names.is_id_name(column.name) or column_names.is_token_name(column.name)
    is_row_number = column.is_sequential and len(column.counts) == len(column.values)
    return is_empty or is_id_or_text or column.is_fractional or (is_row_number and not column.name)


def _is_class_column(column: Column, columns: Sequence[Column]) -> bool:
    """Return True if a value repeats, the name is generic such as "label", or another column has the same values."""
    if len(column.counts) < len(column.values) or column_names.is_generic_name(column.name):
        return True
    classes = set(map(normalize_class, column.values[:_CLASS_SAMPLE_SIZE]))
    others = (other.values[:_CLASS_SAMPLE_SIZE] for other in columns if other is not column)
    shared = (classes.intersection(map(normalize_class, values)) for values in others)
    return any(2 * len(values) > len(classes) for values in shared)
