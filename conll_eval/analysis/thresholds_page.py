"""The page of thresholds. Its charts are inline SVG that needs no style sheet or script, so a notebook shows them."""

import html
import math
from collections.abc import Sequence
from typing import NamedTuple

from conll_eval.analysis.curves import Curve, OperatingPoint
from conll_eval.errors import escape_invisible, format_count
from conll_eval.reports.elements import Cell, Percent, ReportElement, Table, format_percent
from conll_eval.reports.pages import escape_html, isolate_direction, read_asset, render_document
from conll_eval.reports.rendering import render_elements, render_html_table

MAX_LABEL_PANEL_COUNT = 30
_MAX_CURVE_POINT_COUNT = 200
_MAX_TABLE_ROW_COUNT = 8

# The plot area, in the units of the chart's viewBox.
_LEFT, _TOP, _WIDTH, _HEIGHT = 46, 12, 260, 220
_BLUE, _ORANGE = "var(--blue, #2f7fc1)", "var(--orange, #d2691e)"

_CHART_TEMPLATE = """\
<figure style="margin: 0; flex: 0 1 340px"><svg viewBox="0 0 320 274" style="width: 100%" role="img"
 aria-label="{description}" font-size="11" font-family="system-ui, sans-serif" fill="currentColor" text-anchor="middle">
{axes}<text x="176" y="268">{x_title}</text><text transform="translate(11 122) rotate(-90)">precision (%)</text>
{marks}</svg><figcaption class="muted">{description}</figcaption></figure>"""
_PANEL_TEMPLATE = """\
<section class="panel" data-key="{key}"><h2>{name}</h2>
<div style="display: flex; flex-wrap: wrap; gap: 12px 28px; align-items: start">{content}</div></section>"""
_SCROLL_TEMPLATE = '<div class="scroll" tabindex="0" role="group" aria-label="{name}">{table}</div>'


class Panel(NamedTuple):
    """One row of the report. The first panel of a list is that of all labels."""

    name: str
    curve: Curve
    point: OperatingPoint


def render_thresholds_page(elements: Sequence[ReportElement], panels: Sequence[Panel], notes: Sequence[str]) -> str:
    """Return an HTML document with the report's `elements` and the charts of `panels`."""
    summary = [
        _SCROLL_TEMPLATE.format(name="Selected thresholds", table=render_html_table(element))
        if isinstance(element, Table)
        else render_elements([element], "html")
        for element in elements
    ]
    options = "".join(
        f'<option value="{key}">{escape_html(escape_invisible(panel.name))}</option>'
        for key, panel in _select_panels(panels).items()
    )
    body = [
        "<header><h1>Confidence thresholds</h1>",
        "<p>A prediction is kept if its confidence is at least the threshold.</p></header>",
        f'<section class="selection">{"".join(summary)}</section>',
        f'<form><label>Curves <select name="curve"><option value="">all</option>{options}</select></label></form>',
        render_panels(panels, with_tables=True),
        *(f'<p class="muted">{escape_html(note)}</p>' for note in notes),
    ]
    styles, scripts = [read_asset("thresholds.css")], [read_asset("thresholds.js")]
    return render_document("Confidence thresholds", "\n".join(body), styles, scripts)


def render_panels(panels: Sequence[Panel], with_tables: bool = False) -> str:
    """Return the precision-recall curve and the reliability diagram of each panel that has predictions."""
    fragments = []
    selected = _select_panels(panels)
    for key, panel in selected.items():
        content = _render_curve(panel) + _render_reliability(panel.curve)
        if with_tables:
            table = render_html_table(_build_point_table(panel.curve))
            content += _SCROLL_TEMPLATE.format(name=f"Points of {key}", table=table)
        name = "All labels (micro)" if panel is panels[0] else isolate_direction(escape_invisible(panel.name))
        fragments.append(_PANEL_TEMPLATE.format(key=key, name=name, content=content))
    if omitted_count := sum(bool(panel.curve) for panel in panels) - len(selected):
        fragments.append(f"<p>The curves of {format_count(omitted_count, 'less frequent label')} are omitted.</p>")
    return "\n".join(fragments)


def _select_panels(panels: Sequence[Panel]) -> dict[str, Panel]:
    """Return the first panel and those of the most frequent labels, by their HTML-escaped keys in the URL."""
    label_panels = sorted((panel for panel in panels[1:] if panel.curve), key=lambda panel: -panel.curve.gold)
    selected = {"micro": panels[0]} if panels[0].curve else {}
    for panel in sorted(label_panels[:MAX_LABEL_PANEL_COUNT], key=lambda panel: panel.name):
        selected[f"label:{html.escape(escape_invisible(panel.name))}"] = panel
    return selected


def _sample_indices(curve: Curve, max_count: int) -> list[int]:
    """Return evenly spaced indices of `curve`, including its last."""
    return sorted({math.ceil(len(curve) * step / max_count) - 1 for step in range(1, max_count + 1)})


def _build_point_table(curve: Curve) -> Table:
    rows: list[list[Cell]] = []
    for index in _sample_indices(curve, _MAX_TABLE_ROW_COUNT):
        counts = curve[index].counts
        ratios = map(Percent, (counts.precision, counts.recall, counts.f1))
        rows.append([curve.format_threshold(curve.thresholds[index]), *ratios])
    return Table(["threshold", "precision", "recall", "f1"], rows)


def _render_curve(panel: Panel) -> str:
    curve, (threshold, counts) = panel.curve, panel.point
    indices = {0, *_sample_indices(curve, _MAX_CURVE_POINT_COUNT)}
    description, marker = "Precision-recall curve. No threshold reaches the required precision.", ""
    if threshold is not None:
        indices.add(curve.thresholds.index(threshold))
        scores = f"precision {format_percent(counts.precision)}, recall {format_percent(counts.recall)}"
        label = f"threshold {curve.format_threshold(threshold)}: {scores}"
        description = f"Precision-recall curve. The dot is the {label}."
        marker = _render_circle(counts.recall, counts.precision, 5, _ORANGE, label)
    rows = [curve[index].counts for index in sorted(indices)]
    line = _render_line([(row.recall, row.precision) for row in rows], f"stroke: {_BLUE}; stroke-width: 2")
    return _render_chart(description, "recall (%)", 100, line + marker)


def _render_reliability(curve: Curve) -> str:
    bins = curve.compute_reliability()
    if not bins:
        return '<p class="muted">There is no reliability diagram, because a confidence is outside 0 to 1.</p>'
    marks = [_render_line([(0, 0), (1, 1)], "stroke: currentColor; stroke-dasharray: 4; opacity: 0.6")]
    total = curve.predicted[-1]
    for confidence, precision, size in bins:
        label = (
            f"{format_count(size, 'prediction')}: confidence {confidence:.3f}, precision {format_percent(precision)}"
        )
        marks.append(_render_circle(confidence, precision, 2.5 + 8 * math.sqrt(size / total), _BLUE, label))
    mean_confidence = sum(bin.mean_confidence * bin.predicted for bin in bins) / total
    description = (
        f"Reliability diagram. The mean confidence is {mean_confidence:.3f} at a precision of "
        f"{format_percent(curve[-1].counts.precision)}. A larger dot has more predictions, and one below the diagonal "
        "is overconfident."
    )
    return _render_chart(description, "confidence", 1, "".join(marks))


def _render_chart(description: str, x_title: str, x_maximum: int, marks: str) -> str:
    axes = []
    for ratio in (0, 0.2, 0.4, 0.6, 0.8, 1):
        x, y = _project(ratio, ratio)
        axes += [
            f'<path d="M{x} {_TOP}v{_HEIGHT}M{_LEFT} {y}h{_WIDTH}" stroke="currentColor" opacity="0.15"/>',
            f'<text x="{x}" y="{_TOP + _HEIGHT + 18}">{ratio * x_maximum:g}</text>',
            f'<text x="{_LEFT - 8}" y="{y + 4}" text-anchor="end">{100 * ratio:g}</text>',
        ]
    return _CHART_TEMPLATE.format(description=description, axes="".join(axes), x_title=x_title, marks=marks)


def _render_line(points: Sequence[tuple[float, float]], style: str) -> str:
    coordinates = " ".join("{},{}".format(*_project(*point)) for point in points)
    return f'<polyline points="{coordinates}" fill="none" stroke-linejoin="round" style="{style}"/>'


def _render_circle(x_ratio: float, y_ratio: float, radius: float, color: str, title: str) -> str:
    x, y = _project(x_ratio, y_ratio)
    return f'<circle cx="{x}" cy="{y}" r="{radius:.1f}" style="fill: {color}"><title>{title}</title></circle>'


def _project(x_ratio: float, y_ratio: float) -> tuple[float, float]:
    """Return the chart coordinates of two ratios. A recall of NaN, for a label with no gold, is drawn at 0."""
    x_ratio = 0 if math.isnan(x_ratio) else x_ratio
    return round(_LEFT + _WIDTH * x_ratio, 1), round(_TOP + _HEIGHT * (1 - y_ratio), 1)
