"""The layout of a column file: where its rows start, their width, and which columns to read."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
lazy from copy import copy

from conll_eval.core.tags import SIDES, is_plain_tag
from conll_eval.errors import InputError, escape_invisible, quote_value
from conll_eval.io.splitting import Line, find_width, trim_fields
from conll_eval.schema import column_names, roles, taggers
from conll_eval.schema.candidates import find_tag_candidates, has_tags, is_clear_tag
from conll_eval.schema.comments import CommentRule, is_comment
from conll_eval.schema.inference import infer_mapping
from conll_eval.schema.mapping import ColumnMapping
from conll_eval.schema.sample import Column, Sample, build_columns, parse_column_choice
lazy from conll_eval.core.tag_parser import TagParser
lazy from conll_eval.readers.base import ReadContext
lazy from conll_eval.readers.unsupported import build_no_annotations_error
lazy from conll_eval.schema.header import TagValues, find_named_header, find_table, format_preamble_notes, is_rule
lazy from conll_eval.schema.table_file import TableFile


class Layout:
    """The row structure and the column mapping of a column file."""

    def __init__(
        self, typical_row: Line, preamble: Sequence[Line], mapping: ColumnMapping, context: ReadContext
    ) -> None:
        sample = mapping.sample
        self.width = len(sample.columns)
        self.typical_row = typical_row
        self.preamble = preamble  # titles, headers and comments above the first row
        self.mapping = mapping
        self._tag_columns = {*(candidate.column for candidate in mapping.candidates), *mapping.selected_columns}
        self.comment_rule = CommentRule(self.width, self._tag_columns, context.parser)

        id_columns = [*roles.find_sentence_ids(sample), *filter(None, [sample.id_column])]
        self.boundary_indices = sorted({int(column.key) for column in id_columns})  # a new value ends a sentence
        self.document_id_indices = [column.key for column in roles.find_document_ids(sample)]
        self.has_sentence_id = any(column_names.is_sentence_id_name(column.name) for column in id_columns)
        first_column = sample.columns[0]
        has_role = first_column in (*id_columns, *self._tag_columns, mapping.token) or context.options.as_conlleval
        self.has_word_ids = not has_role and _has_word_ids(first_column)

    def apply(self, source: TableFile, file: TableFile) -> Layout | None:
        """Return this layout of `source` for `file`, if that has the same preamble and then a similar row."""
        number = self.mapping.sample.line
        *preamble, text = file.sample_text.split("\n", number)[:number]
        *source_preamble, source_text = source.sample_text.split("\n", number)[:number]
        if file.suffix != source.suffix or file.splitter.delimiter != source.splitter.delimiter:
            return None
        if len(preamble) != number - 1 or list(map(_mask_value, preamble)) != list(map(_mask_value, source_preamble)):
            return None
        row = Line(number, file.splitter.split(text, number) if '"' not in text else [], text)
        if len(row.fields) != self.width or ("\t" in text) != ("\t" in source_text) or is_comment(row):
            return None
        if not all(is_plain_tag(row.fields[int(column.key)]) for column in self._tag_columns):
            return None
        layout = copy(self)
        layout.typical_row = row
        return layout

    @property
    def notes(self) -> list[str]:
        """The report's note on skipped titles and headers, if there are any."""
        return format_preamble_notes(self.mapping.sample.name, self.preamble) if self.preamble else []


def _mask_value(line: str) -> str:
    """Return `line` without its value, if it is a comment such as "# text = Ada wrote"."""
    key = line.partition("=")[0]
    return key if line.startswith("#") and "column" not in key.lower() else line


def _has_word_ids(column: Column) -> bool:
    """Return True if `column` numbers the words of each sentence from 1, as in CoNLL-U."""
    numbers = [int(value) for value in column.values if value.isdecimal() and len(value) < 10]
    step_count = sum(current in (1, previous + 1) for previous, current in pairwise([0, *numbers]))
    special_count = sum("-" in value or "." in value for value in column.values)
    return 4 * step_count >= 3 * (len(column.values) - special_count) > 0


def is_document_start(fields: Sequence[str]) -> bool:
    """Return True if the line is a -DOCSTART- marker."""
    return fields[0].strip(" ") == "-DOCSTART-"


def is_boundary(fields: Sequence[str]) -> bool:
    """Return True if the line is a marker that ends a sentence."""
    return fields[0] == "-X-" or is_document_start(fields)


def detect_layout(file: TableFile, context: ReadContext) -> Layout | None:
    """Return the layout of `file`, or None if it has no data rows."""
    lines = _select_lines(file, context)
    if len(context.sides) == 1 and not _has_token_column(lines, context):
        context = context._replace(options=context.options._replace(token_column=None))
    parser, options = context.parser, context.options
    has_column_option = any((*map(options.get_column, SIDES), options.token_column))
    header = find_named_header(file.name, lines, context.sides, options) if lines and has_column_option else None
    lines_after_header = [line for line in lines if not header or line.number > header.line.number]
    body = _find_likely_rows(lines_after_header, parser)
    if not body or _is_header_only(lines_after_header, parser):
        return None
    width, typical_row = find_width(body, _filter_comments(lines_after_header, body[0]))
    rows, probability_indices = _extract_cells(body, width, parser)
    sample = Sample(file.name, body[0].number, build_columns(rows))

    preamble: Sequence[Line] = ()
    starts_with_tag = _has_tag(body[0], parser)
    if header or body[0] is not lines[0] or not starts_with_tag:
        tag_columns = [] if header else [candidate.column for candidate in find_tag_candidates(sample, parser)]
        value_type = TagValues(tag_columns, width, parser)
        table = find_table(file, lines, width, value_type, header, body[0], is_default_certain=starts_with_tag)
        if table.first_line != body[0].number:
            body = [line for line in _filter_comments(lines, body[0]) if line.number >= table.first_line] or body
            rows, probability_indices = _extract_cells(body, width, parser)
        sample, preamble = table.build_sample(rows, value_type.indices), table.preamble

    sample.probability_indices = probability_indices
    is_ranked = taggers.parse_rank(lines[0].fields) is not None
    redundant_columns = taggers.find_redundant_columns(sample.columns, probability_indices, is_ranked)
    id_column = next(iter(roles.find_named_ids(sample, options.id_column)), None)
    if id_column and not has_tags(id_column, parser) and _spans_rows(int(id_column.key), body, width):
        sample.id_column = id_column
    return Layout(typical_row, preamble, _infer_tag_mapping(sample, redundant_columns, context), context)


def _has_token_column(lines: Sequence[Line], context: ReadContext) -> bool:
    """Return False if this file lacks `token_column` or has only tags there, so that it is meant for the other side."""
    if context.options.token_column is None:
        return True
    choice, *_ = parse_column_choice(context.options.token_column)
    if isinstance(choice, str):
        return any(choice in " ".join(line.fields) for line in lines if not _has_tag(line, context.parser))
    rows = [line.fields for line in lines if abs(choice) <= len(line.fields) and not is_comment(line)]
    cells = [row[choice - 1 if choice > 0 else choice] for row in rows]
    return bool(cells) and not all(map(is_plain_tag, cells[1:] or cells))


def _spans_rows(index: int, body: Sequence[Line], width: int) -> bool:
    """Return True unless the column at `index` changes between most adjacent rows, as tokens and their numbers do."""
    changes = [
        line.fields[index] not in ("", previous.fields[index])
        for previous, line in pairwise(line for line in body if len(line.fields) >= width)
        if line.number == previous.number + 1
    ]
    return 3 * sum(changes) <= 2 * len(changes)


def _infer_tag_mapping(sample: Sample, redundant_columns: Sequence[Column], context: ReadContext) -> ColumnMapping:
    """Return the column mapping. Raise `InputError` if the delimiter is wrong or no column contains tags."""
    candidates = [
        candidate
        for candidate in find_tag_candidates(sample, context.parser)
        if candidate.column not in redundant_columns
    ]
    token_index = context.token_indices.get(len(sample.columns))
    if not sample.has_column_names and any(
        has_tags(candidate.column, context.parser) and candidate.column.key != token_index for candidate in candidates
    ):
        candidates = [candidate for candidate in candidates if candidate.column.key != token_index]
    if len(sample.columns) == 1 or not any(has_tags(candidate.column, context.parser) for candidate in candidates):
        _check_delimiter(sample.columns[-1], context.parser, sample.location)
    if not candidates and not any(map(context.options.get_column, context.sides or SIDES)):
        raise build_no_annotations_error(sample.location)
    return infer_mapping(sample, candidates, context.sides, context.options)


def _select_lines(file: TableFile, context: ReadContext) -> list[Line]:
    """Return `file.head` without marker lines, split again at both spaces and tabs if the file mixes them."""
    if file.splitter.delimiter is None:
        rows = [line for line in file.head if not is_comment(line) and not is_boundary(line.fields)]
        if splitter := taggers.detect_mixed_separators(rows[1:] or rows):
            file.set_splitter(splitter)
    lines = [line for line in file.head if not _is_marker_line(line.fields)]
    if context.options.as_conlleval and all(map(is_comment, lines)):
        return [line for line in file.head if is_comment(line) or is_document_start(line.fields)]
    return lines


def _is_marker_line(fields: list[str]) -> bool:
    return fields[0].startswith(("-", " ", "@")) and (is_boundary(fields) or taggers.is_score_line(fields))


def _find_likely_rows(lines: Sequence[Line], parser: TagParser) -> list[Line]:
    """Return the lines from the first with a tag, or all if none has one. Comments are used only as a fallback."""
    non_comment_lines = [line for line in lines if not is_comment(line)]
    if not any(_has_tag(line, parser) for line in non_comment_lines):
        tagged_lines = [line for line in lines if _ends_in_tag(line, parser) and "=" not in line.fields]
        return tagged_lines or [line for line in non_comment_lines if not is_rule(line)]
    common_width = Counter(len(line.fields) for line in non_comment_lines[-20:]).most_common(1)[0][0]
    for index, line in enumerate(non_comment_lines):
        is_title = len(line.fields) != common_width and not _ends_in_tag(line, parser)
        if _has_tag(line, parser) and not is_title:
            return non_comment_lines[index:]
    return non_comment_lines


def _filter_comments(lines: Sequence[Line], first_row: Line) -> Sequence[Line]:
    """Return `lines` without comments, unless `first_row` also has the comment prefix."""
    return lines if is_comment(first_row) else [line for line in lines if not is_comment(line)]


def _has_tag(line: Line, parser: TagParser) -> bool:
    """Return True if `line` has a tag. Before the last column only plain tags count, since s_id is a column name."""
    if _ends_in_tag(line, parser):
        return True
    fields = (field.strip(" ") for field in line.fields)
    return any(is_plain_tag(field) and is_clear_tag(field, parser) for field in fields)


def _ends_in_tag(line: Line, parser: TagParser) -> bool:
    fields = line.fields if parser.is_tag("") else trim_fields(line.fields)
    (last_field,) = taggers.strip_probabilities([fields[-1].strip(" \t")])
    return last_field in parser.settings.ignore or is_clear_tag(last_field, parser)


def _extract_cells(body: Sequence[Line], width: int, parser: TagParser) -> tuple[list[Sequence[str]], list[int]]:
    """Return the rows of `width` fields without padding or probabilities, and the columns that had probabilities."""
    rows = [line.fields if len(line.fields) == width else trim_fields(line.fields, width) for line in body]
    rows = [row for row in rows if len(row) == width]
    if width > 1 and not parser.is_tag(""):
        rows = [row for row in rows if row[-1] or any(row[1:])] or rows  # drop rows that have only an index
    columns = [[value.strip(" \t") for value in values] for values in zip(*rows, strict=True)]
    accepts_any_tag = parser.is_tag("O/0.5") and parser.settings.scheme != "IO"  # as conlleval -r does
    probability_indices = (
        [] if accepts_any_tag else [index for index in range(width) if taggers.has_probabilities(columns[index])]
    )
    for index in probability_indices:
        columns[index] = taggers.strip_probabilities(columns[index])
    return list(zip(*columns, strict=True)), probability_indices


def _is_header_only(lines: Sequence[Line], parser: TagParser) -> bool:
    if any(_has_tag(line, parser) for line in lines):
        return False
    non_comment_lines = [line for line in lines if not is_comment(line) and not is_rule(line)]
    return len(non_comment_lines) == 1 and column_names.is_annotation_name(trim_fields(non_comment_lines[0].fields)[-1])


def _check_delimiter(column: Column, parser: TagParser, location: str) -> None:
    """Raise `InputError` if the values of `column` are quoted tags, or several fields with another delimiter."""
    value = column.values[min(1, len(column.values) - 1)]  # the first may be a column name
    if value.startswith('"') and is_plain_tag(value.strip('"')):
        message = f"the tag {escape_invisible(value[:60])} is in quotes"
        raise InputError(message, "Quoting is parsed only in files whose name ends in .csv", location=location)
    for delimiter in "\t ,;|":
        fields = [field.strip('" ') for field in value.split(delimiter)]
        if len(fields) > 1 and any(is_plain_tag(field) and parser.is_tag(field) for field in fields[1:]):
            escaped_delimiter = r"\t" if delimiter == "\t" else delimiter
            raise InputError(
                f"{quote_value(value)} is read as one column",
                "To split it",
                location=location,
                delimiter=escaped_delimiter,
            )
