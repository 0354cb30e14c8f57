"""Comment detection, for every reader. A data row that is misread as a comment changes the score silently."""

from collections.abc import Collection, Sequence

lazy from conll_eval.core.tag_parser import TagParser
lazy from conll_eval.core.tags import is_plain_tag, is_special
lazy from conll_eval.io.splitting import Line
lazy from conll_eval.schema.candidates import is_clear_tag
lazy from conll_eval.schema.column_names import is_annotation_name
lazy from conll_eval.schema.sample import Column
lazy from conll_eval.schema.taggers import strip_probabilities


def is_comment_line(text: str) -> bool:
    """Return True if `text`, a line or its first field, has the comment prefix.

    This suffices for format detection. A token may also start with #, so readers of tags use `CommentRule`.
    """
    return text.startswith("#")


def is_comment(line: Line) -> bool:
    """Return `is_comment_line` for a line that is already split."""
    return is_comment_line(line.fields[0])


class CommentRule:
    """Distinguishes comments from data rows in a file of `width` columns that has tags in `tag_columns`."""

    def __init__(self, width: int, tag_columns: Collection[Column], parser: TagParser) -> None:
        self._width = width
        self._indices = [int(column.key) for column in tag_columns]
        self._sampled_values = {value for column in tag_columns for value in column.counts}
        self._sampled_labels = {value[2:] for value in self._sampled_values if is_plain_tag(value)} - {""}
        self._parser = parser

    def is_comment(self, fields: Sequence[str]) -> bool:
        """Return True if the line with these `fields` is a comment."""
        if not is_comment_line(fields[0]):
            return False
        if len(fields) != self._width:
            return not self._is_malformed_row(fields)
        cells = strip_probabilities([fields[index].strip(" \t") for index in self._indices])
        if all(map(is_plain_tag, cells)):
            return False
        if fields[0] == "#" and "=" in fields[2:3]:  # such as "# text = plan B O"
            return True
        return not any(self._is_tag_value(cell, fields[0]) for cell in cells) and not self._are_labels(cells, fields[0])

    def _are_labels(self, cells: Sequence[str], token: str) -> bool:
        """Return True if `cells` are labels that lack their prefix, so that the row is invalid and not a comment."""
        if " " in token or token.endswith(":") or any(map(is_annotation_name, cells)):
            return False
        is_hashtag = bool(token.strip("#"))
        return all(
            cell in self._sampled_labels or cell in self._parser.labels or (is_hashtag and cell.isupper())
            for cell in cells
        )

    def _is_tag_value(self, cell: str, token: str) -> bool:
        """Return True if `cell` is a tag, a special token such as [SEP], or an ignored value."""
        parser = self._parser
        is_citation = cell[:1] in "[<" and not any(map(str.isalpha, cell))  # such as GermEval's [2010-01-01]
        if (is_special(cell) and not is_citation) or parser.is_ignored(cell):
            return " " not in token or parser.is_ignored(cell)  # a comment may contain inline markup such as <PER>
        text = parser.get_tag_text(cell)
        if parser.settings.scheme != "IO" or token != "#":
            return parser.is_tag(text)
        # Under the IO scheme any word is a tag, even one in "# new document".
        is_known = cell in self._sampled_values or cell in parser.resolved_tags
        return is_known or is_clear_tag(text, parser) or (text.isupper() and parser.is_tag(text))

    def _is_malformed_row(self, fields: Sequence[str]) -> bool:
        """Return True if a line of the wrong width is still a data row, such as "#topic B-PER"."""
        if len(fields) < 2 or not is_plain_tag(fields[-1].strip(" ")):
            return False
        token, *other_fields = (field.strip(" ") for field in fields)
        is_metadata = token.endswith(":") or "=" in "".join(fields)
        if " " in token or is_metadata:
            return False
        is_hashtag = bool(token.strip("#"))
        has_only_tags = all(map(is_plain_tag, other_fields))
        if len(fields) < self._width:
            return is_hashtag or has_only_tags
        return is_hashtag and has_only_tags
