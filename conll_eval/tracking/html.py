"""Rendering of the dashboard: the template in page/, and the trend chart."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from typing import Any

import altair
import jinja2
import vl_convert
from markupsafe import Markup

from conll_eval.analysis.comparison import format_p_value
from conll_eval.analysis.mistakes_page import render_mistakes_view
from conll_eval.analysis.tasks.base import MIN_ITEM_COUNT
from conll_eval.errors import escape_invisible, format_count
from conll_eval.reports.elements import format_citation, format_number, format_percent, format_points
from conll_eval.reports.pages import (
    escape_html,
    isolate_direction,
    isolate_path,
    isolate_plain_text,
    read_asset,
    render_document,
)
from conll_eval.reports.short_names import abbreviate_names
from conll_eval.tracking.grouping import group_runs
from conll_eval.tracking.overview import (
    SHADE_COUNT,
    Overview,
    build_confusion_matrix,
    build_group_titles,
    describe_unusable_predictions,
)
from conll_eval.tracking.runs import Run
from conll_eval.version import VERSION

_MAX_CONTEXT_BYTE_COUNT = 3_500_000  # bytes of mistake context, summed over all groups
_BLUE = "#0b62a4"
_GRAY = "#4b5563"
_MAX_ERROR_BAR_COUNT = 40  # with more runs, the intervals are drawn as one band
_MAX_AXIS_LABEL_COUNT = 10  # the latest run is always labeled
_MAX_AXIS_LABEL_LENGTH = 24  # characters


def render_page(runs: Sequence[Run]) -> str:
    """Return the HTML for `runs`, as loaded by `load_summary`."""
    groups = group_runs(runs)
    titles = build_group_titles(groups)
    overviews = [Overview(group, titles) for group in groups]
    mistake_count = sum(len(overview.latest.mistakes) for overview in overviews)

    def render_mistakes(run: Run) -> Markup:
        return Markup(render_mistakes_view(run.mistakes, _MAX_CONTEXT_BYTE_COUNT * len(run.mistakes) // mistake_count))

    template = _create_environment().from_string(_read_page_file("dashboard.html"))
    body = template.render(
        groups=overviews,
        build_trend_chart=_build_trend_chart,
        build_confusion_matrix=build_confusion_matrix,
        render_mistakes=render_mistakes,
        shade_count=SHADE_COUNT,
        min_item_count=MIN_ITEM_COUNT,
        package_version=VERSION,
    )
    library = [_bundle_chart_library()] if any(len(group.runs) > 1 for group in groups) else []
    title = f"{isolate_plain_text(overviews[0].latest.system.name)} · model history"
    styles = [read_asset("mistakes.css"), _read_page_file("dashboard.css")]
    return render_document(title, body, styles, [*library, _read_page_file("dashboard.js"), read_asset("mistakes.js")])


def _read_page_file(name: str) -> str:
    return (files("conll_eval.tracking") / "page" / name).read_text("utf-8")


def _create_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "percent": format_percent,
        "points": format_points,
        "number": format_number,
        "plural": format_count,
        "citation": lambda settings: escape_invisible(format_citation(settings)),
        "p_value": format_p_value,
        "isolated": cache(lambda text: Markup(isolate_direction(text))),
        "escaped": lambda text: Markup(escape_html(text)),
        "path": lambda path: Markup(isolate_path(path)),
        "breakable": lambda markup: markup.replace("_", Markup("_<wbr>")),
        "plain_isolated": isolate_plain_text,
        "unusable_predictions": describe_unusable_predictions,
        "utc": _format_utc,
    }
    return environment


def _format_utc(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M}"


def _build_trend_chart(group: Overview) -> dict[str, Any]:
    """Return the chart of the scores of `group` as a Vega-Lite specification."""
    title = group.latest.system.title
    values = []
    for index, run in enumerate(group.runs):
        values.append({"number": index, "name": isolate_plain_text(run.system.name), "score": run.system.score})
        if group.is_testable and run.interval:
            values[-1]["low"], values[-1]["high"] = run.interval

    tooltips = {"score": title, "low": "95% from", "high": "to"} if group.is_testable else {"score": title}
    abbreviated_names = abbreviate_names([run.system.name for run in group.runs], _MAX_AXIS_LABEL_LENGTH)
    names = altair.param("names", value=list(map(isolate_plain_text, abbreviated_names)))
    axis = altair.Axis(
        values=list(range(len(values) - 1, -1, -math.ceil(len(values) / _MAX_AXIS_LABEL_COUNT))),
        labelExpr="names[datum.value]",
        labelAngle=-35,
        labelLimit=0,
        labelOverlap=False,
        ticks=False,
        labelPadding=8,
    )
    base = altair.Chart({"values": values}).encode(
        x=altair.X("number:O", title=None, axis=axis),
        tooltip=[
            altair.Tooltip("name:N", title="Version"),
            *(altair.Tooltip(f"{field}:Q", title=name, format=".2%") for field, name in tooltips.items()),
        ],
    )

    def encode_y(field: str) -> altair.Y:
        scale = altair.Scale(zero=False, padding=12)
        return altair.Y(f"{field}:Q", scale=scale, axis=altair.Axis(format=".1~%", tickCount=5), title=title)

    has_few_runs = len(values) <= _MAX_ERROR_BAR_COUNT
    layers = [
        base.mark_line(color=_BLUE, point={"color": _BLUE, "size": 70 if has_few_runs else 12}).encode(
            y=encode_y("score")
        )
    ]
    if group.is_testable:
        bars = base.mark_rule(color=_BLUE, opacity=0.3, strokeWidth=6)
        intervals = bars if has_few_runs else base.mark_area(color=_BLUE, opacity=0.2)
        layers.insert(0, intervals.encode(y=encode_y("low"), y2="high:Q"))
    chart = altair.layer(*layers).add_params(names).properties(width="container", height=260, background="transparent")
    chart = chart.configure_view(stroke=None)
    specification: dict[str, Any] = chart.configure_axis(
        labelFontSize=12, titleFontSize=12, labelColor=_GRAY, titleColor=_GRAY, gridColor="#e8ebef", domain=False
    ).to_dict()
    del specification["$schema"]  # see `_bundle_chart_library`
    return specification


def _bundle_chart_library() -> str:
    """Return the JavaScript that draws the charts, to embed in the page.

    It is the newest Vega-Lite that vl-convert has. The chart uses only what versions 5 and 6 have in common, so
    altair and vl-convert may target different versions.
    """
    return vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
