"""The HTML list of mistakes, for the mistakes page and the dashboard. mistakes.js implements its filters."""

import html
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from conll_eval.analysis.mistake_finder import KINDS, get_ellipses, widen_bounds
from conll_eval.analysis.mistake_listing import (
    UNKNOWN_KIND,
    ListedEntity,
    ListedMistake,
    MistakeListing,
    count_mistakes,
)
from conll_eval.core.documents import format_location
from conll_eval.core.tags import PREDICTED
from conll_eval.errors import escape_invisible, format_count
from conll_eval.reports.elements import Table, format_confidence
from conll_eval.reports.pages import (
    detect_direction,
    escape_html,
    isolate_direction,
    isolate_path,
    isolate_plain_text,
    read_asset,
    render_document,
)
from conll_eval.reports.rendering import render_html_table
from conll_eval.reports.short_names import shorten_file_names

_INITIAL_ROW_COUNT = 1000  # browsers lay out larger tables slowly; a button or printing shows the rest
_MAX_LOCATION_WIDTH = 36  # characters
_MIN_CONTEXT_LENGTH = 20  # characters on each side of a mistake

_SUMMARY_TEMPLATE = """\
<div><h3>{title}</h3>
<div class="scroll tall" tabindex="0" role="group" aria-label="{title}">{table}</div></div>"""
_SUMMARY_DESCRIPTION = (
    "Each mistake counts once, under its gold label or, if it is spurious, its predicted label. "
    "The label filter below matches either side, so its count can be higher."
)
_VIEW_TEMPLATE = """\
<div class="mistakes" data-counts="{counts}" data-files="{files}" data-total="{total}"
 data-initial-row-count="{initial_row_count}">
<p class="muted">{description}</p>
<form>
<label>Kind <select name="kind"><option value="">all</option>{kinds}</select></label>
<label>Label <select name="label"><option value="">all</option>{labels}</select></label>
<label>Search <input type="search" name="text" dir="auto" placeholder="text, id or file:line"></label>
<output></output>
</form>
<p class="muted label-note" hidden></p>
<div class="scroll" tabindex="0" role="group" aria-label="List of mistakes">
<table style="--location-width: {location_width}ch">
<thead><tr><th scope="col">Kind
<th scope="col"><mark class="g">Gold</mark><th scope="col"><mark class="p">Predicted</mark>
<th scope="col">Sentence<th scope="col">Location
<tbody>
{rows}
</table>
<button type="button" class="button show-all" hidden></button>
</div>
</div>"""


def render_mistakes_page(
    listing: MistakeListing,
    headline: str,
    summary: Mapping[str, Table],
    footnotes: Sequence[str],
    selection: str | None,
) -> str:
    """Return an HTML document with the headline, summary tables and list. `selection` describes an applied filter."""
    title = "Mistakes"
    if len(listing.files) == 1 and listing.files[0]:
        title = f"Mistakes of {isolate_path(shorten_file_names(listing.files)[0], isolate_plain_text)}"
    body = [f"<header><h1>{escape_html(title)}</h1><p>{escape_html(headline)}</p></header>"]
    if summary:
        tables = [
            _SUMMARY_TEMPLATE.format(title=name, table=render_html_table(table)) for name, table in summary.items()
        ]
        body.append(f'<section><h2>Summary</h2><p class="muted">{_SUMMARY_DESCRIPTION}</p>')
        body.append(f'<div class="summary">{"".join(tables)}</div></section>')
        body.append(f"<section><h2>Details</h2>{render_mistakes_view(listing, selection=selection)}</section>")
    body += [f'<p class="muted">{escape_html(footnote)}</p>' for footnote in footnotes]
    return render_document(title, "\n".join(body), [read_asset("mistakes.css")], [read_asset("mistakes.js")])


def render_mistakes_view(
    listing: MistakeListing, max_text_bytes: int | None = None, selection: str | None = None
) -> str:
    """Return the filters and the table, for a page that has mistakes.css and mistakes.js.

    Sentences are truncated if they total more than `max_text_bytes`.
    """
    counts = count_mistakes(listing.rows) if listing.counts is None else listing.counts
    kinds = {count.kind for count in counts}
    if UNKNOWN_KIND in kinds:
        kinds |= {"label", "label+boundary"}
    labels = sorted(
        {escape_invisible(label) for count in counts for label in (count.gold, count.predicted) if label is not None}
    )
    cells = [
        [
            count.kind,
            count.gold and escape_invisible(count.gold),
            count.predicted and escape_invisible(count.predicted),
            count.mistake_count,
        ]
        for count in counts
    ]
    context_length = _compute_context_length(listing, max_text_bytes)
    renderer = _RowRenderer(listing, context_length)
    location_lengths = (max(len(renderer.format_location(row)), len(row.document_id or "") + 3) for row in listing.rows)
    return _VIEW_TEMPLATE.format(
        counts=html.escape(json.dumps(None if listing.counts is None else cells)),
        files=html.escape(json.dumps(list(zip(renderer.file_names, listing.files, strict=True)))),
        total=listing.total,
        initial_row_count=_INITIAL_ROW_COUNT,
        location_width=min(max(location_lengths, default=0) + 4, _MAX_LOCATION_WIDTH),
        description=_describe_listing(listing, is_truncated=context_length is not None, selection=selection),
        kinds="".join(_render_option(kind) for kind in KINDS if kind in kinds),
        labels="".join(map(_render_option, labels)),
        rows="\n".join(
            renderer.render_row(row, listing.confidences.get(index), is_deferred=index >= _INITIAL_ROW_COUNT)
            for index, row in enumerate(listing.rows)
        ),
    )


def _render_option(value: str) -> str:
    return f'<option value="{html.escape(value)}">{escape_html(value)}</option>'


def _describe_listing(listing: MistakeListing, is_truncated: bool, selection: str | None) -> str:
    """Describe which mistakes `listing` contains and which file they refer to."""
    sentences = [f"{escape_html(selection)}." if selection else f"All {format_count(listing.total, 'mistake')}."]
    if len(listing) < listing.total:
        sentences = [
            f"{len(listing):,} of {format_count(listing.total, 'mistake')} were stored, sampled at even intervals."
        ]
        if listing.counts is not None:
            has_all_kinds = all(count.kind != UNKNOWN_KIND for count in listing.counts)
            sentences.append(
                f"The filter counts cover all mistakes{'' if has_all_kinds else ' whose kind the run recorded'}."
            )
    for status, count in Counter(row.status for row in listing.rows if row.status).items():
        sentences.append(f"For {format_count(count, 'row')}, the document’s prediction is {escape_html(status)}.")
    if len(listing.files) == 1 and listing.files[0]:
        sentences.append(f"Line numbers refer to <code>{isolate_path(listing.files[0])}</code>.")
    if is_truncated:
        sentences.append("Sentences are truncated to limit the page size.")
    return " ".join(sentences)


def _compute_context_length(listing: MistakeListing, max_text_bytes: int | None) -> int | None:
    """Return the number of characters to keep on each side of a mistake, or None if no truncation is needed."""
    if max_text_bytes is None:
        return None
    texts = [listing.sentences[row.sentence] for row in listing.rows if row.sentence is not None]
    size = sum(len(escape_html(text).encode()) for text in texts)
    if size <= max_text_bytes:
        return None
    mean_length = sum(map(len, texts)) / len(texts)
    return max(int(mean_length * max_text_bytes / size / 2), _MIN_CONTEXT_LENGTH)


class _RowRenderer:
    """Renders table rows, omitting optional end tags."""

    def __init__(self, listing: MistakeListing, context_length: int | None) -> None:
        self._sentences = listing.sentences
        self._directions = list(map(detect_direction, listing.sentences))
        self.file_names = shorten_file_names(listing.files)
        self._context_length = context_length

    def render_row(self, mistake: ListedMistake, confidence: float | None, is_deferred: bool) -> str:
        sentence = None if mistake.sentence is None else self._sentences[mistake.sentence]
        gold, predicted = (_render_entity(entity, sentence) for entity in (mistake.gold, mistake.predicted))
        if confidence is not None:
            predicted += f'<div class="muted">confidence {format_confidence(confidence)}</div>'
        if mistake.status:
            predicted = f"<i>{escape_html(mistake.status)}</i>"
        start_tag = '<tr class="deferred">' if is_deferred else "<tr>"
        entity_cells = f"<td>{mistake.kind}<td>{gold}<td>{predicted}"
        location = isolate_path(self.format_location(mistake))
        if mistake.document_id:
            location += f"<div>id <span>{isolate_direction(mistake.document_id)}</span></div>"
        return f"{start_tag}{entity_cells}{self._render_sentence_cell(mistake)}<td>{location}"

    def format_location(self, mistake: ListedMistake) -> str:
        if mistake.file is None:
            return f"line {mistake.line}"
        return format_location(self.file_names[mistake.file], mistake.line, PREDICTED)

    def _render_sentence_cell(self, mistake: ListedMistake) -> str:
        """Return the sentence cell, with the gold span, the predicted span and their overlap highlighted."""
        if mistake.sentence is None:
            return "<td>"
        sentence = self._sentences[mistake.sentence]
        entities = {name: entity for name, entity in (("g", mistake.gold), ("p", mistake.predicted)) if entity}
        boundaries = sorted({offset for entity in entities.values() for offset in (entity.start, entity.end)})
        left, right = widen_bounds(sentence, boundaries[0], boundaries[-1], self._context_length or len(sentence))
        prefix, suffix = get_ellipses(len(sentence), left, right)
        before, after = prefix + sentence[left : boundaries[0]], sentence[boundaries[-1] : right] + suffix
        fragments = ['<td dir="rtl">' if self._directions[mistake.sentence] == "rtl" else "<td>", escape_html(before)]
        for start, end in pairwise(boundaries):
            classes = " ".join(name for name, entity in entities.items() if entity.start <= start < entity.end)
            text = escape_html(sentence[start:end])
            fragments.append(f'<mark class="{classes}">{text}</mark>' if classes else text)
        return "".join([*fragments, escape_html(after)])


def _render_entity(entity: ListedEntity | None, sentence: str | None) -> str:
    if entity is None:
        return "&ndash;"
    text = (
        f"{entity.start} to {entity.end}"
        if sentence is None
        else isolate_direction(sentence[entity.start : entity.end])
    )
    return f"{text} <b>{escape_html(escape_invisible(entity.label))}</b>"
