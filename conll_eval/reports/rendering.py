"""Renders report elements in each format. Text from the input is escaped in all of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import groupby
lazy import csv
lazy import html
lazy import io
lazy import re
lazy from unicodedata import category, east_asian_width

from conll_eval.errors import escape_invisible
from conll_eval.reports.elements import (
    Caption,
    Cell,
    HighlightedLine,
    Lines,
    Percent,
    Points,
    ReportElement,
    Spread,
    Table,
    format_number,
    format_percent,
    format_points,
)

_ANSI_COLORS = {"bold": "\x1b[1m", "blue": "\x1b[1;36m", "orange": "\x1b[1;33m"}  # the closest basic ANSI colors
_ANSI_RESET = "\x1b[0m"


def render_elements(elements: Sequence[ReportElement], format: str) -> str:
    """Render `elements` as "table", "markdown", "latex" or "html"."""
    return _RENDERERS[format].render_all(elements)


def render_colored(elements: Sequence[ReportElement]) -> str:
    """Render `elements` in the "table" format, with ANSI colors."""
    return _ColoredTextRenderer().render_all(elements)


def render_html_table(table: Table) -> str:
    """Render `table` as HTML."""
    return _HtmlRenderer().render_table(table)


def render_csv(table: Table) -> str:
    """Render `table` as CSV. Text that a spreadsheet would evaluate as a formula is prefixed with an apostrophe."""

    def escape_formula(cell: Cell) -> Cell:
        if isinstance(cell, str):
            return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
        return float(cell) if isinstance(cell, (Percent, Points)) else cell

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(map(escape_formula, row) for row in (table.header, *table.rows, *table.totals))
    return text.getvalue()


def _format_cell(cell: Cell) -> str:
    """Format `cell` for display."""
    if isinstance(cell, str):
        return escape_invisible(cell)
    if isinstance(cell, Percent):
        return format_percent(cell)
    if isinstance(cell, Points):
        return format_points(cell)
    if isinstance(cell, Spread):
        return f"{format_percent(cell.mean)} ± {format_percent(cell.sd)}"
    return "" if cell is None else format_number(cell)


def _group_lines(lines: Sequence[str]) -> Iterator[tuple[bool, list[str]]]:
    """Yield (is_list, texts) for each list of consecutive indented lines, and for each other non-empty line."""
    for is_list, group in groupby(lines, key=lambda line: line.startswith(" ")):
        texts = [escape_invisible(line.strip(" ")) for line in group]
        if is_list:
            yield True, texts
        else:
            yield from ((False, [text]) for text in texts if text)


class _MarkupRenderer(ABC):
    """The base class for Markdown, LaTeX and HTML."""

    def render_all(self, elements: Sequence[ReportElement]) -> str:
        return "\n".join(map(self.render_element, elements))

    def render_element(self, element: ReportElement) -> str:
        if isinstance(element, Lines):
            return self.render_lines(element.lines)
        if isinstance(element, Caption):
            return self.render_caption(element)
        fragments = [
            self.render_lines([element.title]),
            self.render_table(element),
            self.render_lines(element.footnotes),
        ]
        return "\n".join(fragment for fragment in fragments if fragment)

    def render_lines(self, lines: Sequence[str]) -> str:
        groups = _group_lines(lines)
        return "\n".join(
            self.render_list(texts) if is_list else self.render_paragraph(*texts) for is_list, texts in groups
        )

    def format_cells(self, row: Sequence[Cell]) -> list[str]:
        return [self.escape(_format_cell(cell)) for cell in row]

    @abstractmethod
    def escape(self, text: str) -> str: ...

    @abstractmethod
    def render_table(self, table: Table) -> str: ...

    @abstractmethod
    def render_paragraph(self, text: str) -> str: ...

    @abstractmethod
    def render_list(self, texts: Sequence[str]) -> str: ...

    def render_caption(self, caption: Caption) -> str:
        return self.render_paragraph(escape_invisible(caption.citation_text))


class _TextRenderer:
    """Plain text with aligned columns."""

    def render_all(self, elements: Sequence[ReportElement]) -> str:
        lines = []
        for element in elements:
            lines += self._render_element(element)
            lines.append("")
        return "\n".join(lines)

    def _render_element(self, element: ReportElement) -> list[str]:
        if isinstance(element, Lines):
            return list(map(escape_invisible, element.lines))
        if isinstance(element, Caption):
            return [escape_invisible(element.text)]
        if element.title:
            indented = [f"  {line}" for line in self._align_rows(element.rows, element)]
            return [escape_invisible(element.title), *indented, *map(escape_invisible, element.footnotes)]
        return self._align_rows([element.header, *element.rows], element)

    def _align_rows(self, rows: Sequence[Sequence[Cell]], table: Table) -> list[str]:
        texts = [list(map(_format_cell, row)) for row in (*rows, *table.totals)]
        widths = [max(map(_get_display_width, column)) for column in zip(*texts, strict=True)]
        lines = []
        for row in texts:
            cells = []
            for index, (cell, width) in enumerate(zip(row, widths, strict=True)):
                padding = " " * (width - _get_display_width(cell))
                cells.append(cell + padding if index < table.text_column_count else padding + cell)
            lines.append("  ".join(cells).rstrip())
        if table.totals:
            lines.insert(len(rows), "  ".join("-" * width for width in widths))
        return lines


class _ColoredTextRenderer(_TextRenderer):
    """Plain text with bold headers and colored highlights."""

    def _render_element(self, element: ReportElement) -> list[str]:
        if isinstance(element, Lines):
            return list(map(self._colorize_line, element.lines))
        first, *rest = super()._render_element(element)
        return [_ANSI_COLORS["bold"] + first + _ANSI_RESET if isinstance(element, Table) else first, *rest]

    def _colorize_line(self, line: str) -> str:
        if not isinstance(line, HighlightedLine):
            return escape_invisible(line)
        return (
            escape_invisible(line.before)
            + _ANSI_COLORS[line.color]
            + escape_invisible(line.highlight)
            + _ANSI_RESET
            + escape_invisible(line.after)
        )


def _get_display_width(text: str) -> int:
    """Return the width in terminal cells: two for a wide character, and none for a combining one."""
    if text.isascii():
        return len(text)

    def get_char_width(char: str) -> int:
        is_hangul_vowel_or_final = "\u1160" <= char <= "\u11ff"
        if category(char) in ("Mn", "Me") or is_hangul_vowel_or_final:
            return 0
        return 2 if east_asian_width(char) in "WF" else 1

    return sum(map(get_char_width, text))


class _MarkdownRenderer(_MarkupRenderer):
    def escape(self, text: str) -> str:
        # An underscore between letters or digits is never emphasis.
        text = re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

    def render_table(self, table: Table) -> str:
        rule = [":--" if index < table.text_column_count else "--:" for index in range(len(table.header))]
        rows = [self.format_cells(table.header), rule, *map(self.format_cells, (*table.rows, *table.totals))]
        return "".join(f"| {' | '.join(row)} |\n" for row in rows)

    def render_paragraph(self, text: str) -> str:
        # At the start of a line, these would open a heading or a list.
        return re.sub(r"^(\d*)([-+#=.)])(?=[-+#= ]|$)", r"\1\\\2", self.escape(text)) + "\n"

    def render_list(self, texts: Sequence[str]) -> str:
        return "".join(f"- {self.render_paragraph(text)}" for text in texts)


class _LatexRenderer(_MarkupRenderer):
    _ESCAPES = str.maketrans(
        {
            **{character: "\\" + character for character in "&%$#_{}"},
            "\\": r"\textbackslash{}",
            "~": r"\textasciitilde{}",
            "^": r"\textasciicircum{}",
            "<": r"\textless{}",
            ">": r"\textgreater{}",
            "|": r"\textbar{}",
            "±": r"$\pm$",
            "[": "{[}",  # after a row break or an item, LaTeX would parse these two as arguments
            "*": "{*}",
        }
    )

    def render_all(self, elements: Sequence[ReportElement]) -> str:
        return super().render_all(elements).replace("\n\n% ", "\n% ")  # keep the caption comment next to its table

    def escape(self, text: str) -> str:
        return text.translate(self._ESCAPES)

    def render_table(self, table: Table) -> str:
        alignment = "l" * table.text_column_count + "r" * (len(table.header) - table.text_column_count)
        lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\hline"]
        for rows in filter(None, ([table.header], table.rows, table.totals)):
            lines += [" & ".join(self.format_cells(row)) + r" \\" for row in rows]
            lines.append(r"\hline")
        return "\n".join([*lines, r"\end{tabular}"]) + "\n"

    def render_paragraph(self, text: str) -> str:
        return self.escape(text) + "\n"

    def render_list(self, texts: Sequence[str]) -> str:
        items = "".join(rf"\item {self.render_paragraph(text)}" for text in texts)
        return f"\\begin{{itemize}}\n{items}\\end{{itemize}}\n"

    def render_caption(self, caption: Caption) -> str:
        return f"% {escape_invisible(caption.citation_text)}\n"


class _HtmlRenderer(_MarkupRenderer):
    def render_all(self, elements: Sequence[ReportElement]) -> str:
        # Limit the height of a notebook cell.
        return f'<div style="max-height: 40em; overflow: auto">{super().render_all(elements)}</div>'

    def escape(self, text: str) -> str:
        return html.escape(text)

    def render_table(self, table: Table) -> str:
        def render_row(cells: Sequence[Cell], tag: str) -> str:
            html_cells = []
            for index, cell in enumerate(self.format_cells(cells)):
                style = ' class="text"' if 0 < index < table.text_column_count else ""
                html_cells.append(f"<{tag}{style}>{cell}</{tag}>")
            return f"<tr>{''.join(html_cells)}</tr>"

        header = render_row(table.header, "th").replace(
            "<th></th>", "<td></td>"
        )  # the empty corner cell is not a header
        body = "".join(render_row(cells, "td") for cells in (*table.rows, *table.totals))
        return f"<table><thead>{header}</thead><tbody>{body}</tbody></table>"

    def render_paragraph(self, text: str) -> str:
        return f"<p>{self.escape(text)}</p>"

    def render_list(self, texts: Sequence[str]) -> str:
        return "<ul>" + "".join(f"<li>{self.escape(text)}</li>" for text in texts) + "</ul>"

    def render_caption(self, caption: Caption) -> str:
        return self.render_paragraph(escape_invisible(caption.text))


_RENDERERS: frozendict[str, _TextRenderer | _MarkupRenderer] = frozendict(
    table=_TextRenderer(), markdown=_MarkdownRenderer(), latex=_LatexRenderer(), html=_HtmlRenderer()
)
