"""The template, assets and text escaping that the HTML pages share."""

import html
import re
from collections.abc import Callable, Sequence
from importlib.resources import files
from unicodedata import bidirectional

from conll_eval.errors import escape_invisible

_CONTROL_PATTERN = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_RIGHT_TO_LEFT_PATTERN = re.compile("[\u0590-\u08ff\ufb1d-\ufeff\U00010800-\U00010fff\U0001e800-\U0001efff]")

_PAGE_TEMPLATE = """\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<main>
{body}
</main>
{scripts}
</body>
</html>
"""


def render_document(title: str, body: str, styles: Sequence[str] = (), scripts: Sequence[str] = ()) -> str:
    """Return a self-contained HTML document. `styles` and `scripts` follow the shared style sheet and script."""
    all_scripts = [script.replace("</script", r"<\/script") for script in (read_asset("page.js"), *scripts)]
    return _PAGE_TEMPLATE.format(
        title=escape_html(title),
        style="\n".join([read_asset("page.css"), *styles]),
        body=body,
        scripts="\n".join(f"<script>{script}</script>" for script in all_scripts),
    )


def read_asset(name: str) -> str:
    """Return the text of a style sheet or script in assets/."""
    return (files("conll_eval.reports") / "assets" / name).read_text("utf-8")


def escape_html(text: str) -> str:
    """Escape `text` for use as element content."""
    if not text.isprintable():
        text = _CONTROL_PATTERN.sub(lambda control: escape_invisible(control[0]), text)
    return html.escape(text, quote=False)


def isolate_direction(text: str) -> str:
    """Return `text` as HTML whose writing direction is isolated from the surrounding text."""
    if text.isascii():
        return escape_html(text)
    return f'<bdi dir="{detect_direction(text)}">{escape_html(text)}</bdi>'


def isolate_plain_text(text: str) -> str:
    """Isolate the writing direction of `text` with Unicode controls, for a title or a chart label."""
    if not _RIGHT_TO_LEFT_PATTERN.search(text):
        return text
    start = "\N{RIGHT-TO-LEFT ISOLATE}" if detect_direction(text) == "rtl" else "\N{LEFT-TO-RIGHT ISOLATE}"
    return f"{start}{text}\N{POP DIRECTIONAL ISOLATE}"


def isolate_path(path: str, isolate: Callable[[str], str] = isolate_direction) -> str:
    """Apply `isolate` to each name in `path`, so that directories, extension and line number stay left to right."""
    return isolate(path) if path.isascii() else re.sub(r"[^/\\.:]+", lambda name: isolate(name[0]), path)


def detect_direction(text: str) -> str:
    """Return "rtl" or "ltr" by majority of words. Browsers use the first word, which may be a foreign name."""
    if not _RIGHT_TO_LEFT_PATTERN.search(text):
        return "ltr"
    words = [word for word in text.split() if not word.startswith(("@", "http"))]
    directions = [_detect_word_direction(word) for word in words]
    return "rtl" if directions.count("rtl") >= max(directions.count("ltr"), 1) else "ltr"


def _detect_word_direction(word: str) -> str | None:
    for bidi_class in map(bidirectional, word):
        if bidi_class in ("L", "R", "AL"):
            return "ltr" if bidi_class == "L" else "rtl"
    return None
