"""Inline markup: <PER>Ada</PER>, <span class="PER">Ada</span>, [Ada](PER) and <START:PER> Ada <END>.

A regular expression finds the markers, and `html.parser` parses only their attributes. On the complete text it would
lowercase labels, miss labels in non-Latin scripts, and drop the text after a stray "<".
"""

import html
import re
from functools import lru_cache
from html.parser import HTMLParser
from typing import Any, Final, final

from conll_eval.core.entities import UNCLOSED, UNOPENED, Entity

ELEMENTS: Final = "elements"
BRACKETS: Final = "brackets"  # and elements
OPENNLP: Final = "OpenNLP"
MAX_NESTING_DEPTH: Final = 100

_OPENNLP_MARKER: Final = r"<START(?::[^\s<>]+)?>|<END>"
_ELEMENT_MARKER: Final = r"</?[^\W\d][^<>]{0,500}>"  # which matches most of OpenNLP's too
_BRACKET_MARKER: Final = r"\[|\](?:\((?!www\.)[^\W\d][\w ./-]{0,100}\))?"
_OPENNLP_PATTERN: Final = re.compile(f"({_OPENNLP_MARKER})")
_ELEMENT_PATTERN: Final = re.compile(f"({_ELEMENT_MARKER})")
_BRACKET_PATTERN: Final = re.compile(f"({_ELEMENT_MARKER}|{_BRACKET_MARKER})")
_REFERENCE_PATTERN: Final = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|\w{1,32});")
_NON_TEXT_START_PATTERN: Final = re.compile(r"[<`](?:think|head>|script>|[!?`])")
_NON_TEXT_PATTERN: Final = re.compile(
    r"<(think|thinking|head|script)>.*?(?:</\1>|\Z)|<(?:!--|!doctype|!DOCTYPE|\?xml)[^<>]*>"
    r"|```(?:[a-z]*$|(?:html|xml)\b)?",
    re.DOTALL | re.MULTILINE,
)

# Elements that are not labels. In uppercase, only those of the first set count as HTML.
_STRUCTURAL_ELEMENTS = {"html", "body", "div", "p", "br", "span", "mark"}
_FORMATTING_ELEMENTS = {
    *("a", "b", "i", "u", "s", "em", "strong", "small", "sub", "sup", "font", "pre", "code", "blockquote", "hr", "img"),
    *("ul", "ol", "li", "table", "tbody", "tr", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6", "style", "section"),
    *("output", "input", "answer", "response", "result", "text", "sentence", "root", "doc", "document", "xml"),
}
_WORD_BREAK_ELEMENTS = {"p", "div", "li", "br"}
_LABELED_ELEMENTS = {"span", "mark", "entity", "ent", "e", "ne", "ner", "name", "tag", "enamex", "timex", "numex"}
_LABEL_ATTRIBUTES = ("data-entity", "data-label", "data-type", "label", "type", "entity", "category", "class")
_GENERIC_CLASSES = {"entity", "ent", "ne", "ner"}


@final
class ParsedMarkup:
    """A text without its markup, and the spans that the markup defined."""

    def __init__(self) -> None:
        self.text = ""
        self.spans: list[Entity] = []  # with their labels as written, and a `pattern` if they lack a tag
        self.is_well_formed = True  # every opening marker of a label is closed
        self.has_ambiguous_marker = False  # one that is markup only if its name is a label
        self.skipped_elements: set[str] = set()  # the elements that were treated as formatting

    def get_closed_spans(self) -> list[Entity]:
        """Return the spans that have both their markers."""
        return [span for span in self.spans if not span.pattern]

    def is_too_deep(self) -> bool:
        """Return True if the nesting depth of the spans exceeds the limit."""
        if len(self.spans) <= MAX_NESTING_DEPTH:
            return False
        ends = sorted([int(span.end) for span in self.spans])
        starts = sorted([int(span.start) for span in self.spans])[MAX_NESTING_DEPTH:]
        return any(start < end for start, end in zip(starts, ends, strict=False))


@final
class _Marker:
    """An opening marker, and later its element. The indices are those of the parser's fragments."""

    def __init__(self, label: str, start_index: int, is_certain: bool) -> None:
        self.label = label  # empty for an element that is not an entity
        self.start_index = start_index
        self.end_index = start_index
        self.is_certain = is_certain  # and not a token such as <unk>
        self.pattern = ""


def detect_syntax(text: str) -> str | None:
    """Return the markup syntax of `text`, or None if it has no marked-up entity."""
    if "<START" in text and parse_markup(text, OPENNLP).spans:
        return OPENNLP
    if "</" in text and parse_markup(text, ELEMENTS).get_closed_spans():
        return ELEMENTS
    return BRACKETS if "](" in text and parse_markup(text, BRACKETS).get_closed_spans() else None


def parse_markup(
    text: str, syntax: str, labels: Any = None, user_labels: set[str] | None = None, literal_text: str = ""
) -> ParsedMarkup:
    """Parse the inline markup of `text`. Anything that `literal_text` also has is text, and not markup.

    An unclosed element extends to the end of the text if it is in `labels`, and is otherwise text. So is a bracket with
    a label that could be a link's target. An element in `user_labels` is a label even if it is also an HTML element.
    """
    return _MarkupParser(syntax, labels, user_labels, literal_text).parse(text)


@final
class _MarkupParser:
    """Splits a text into fragments. Each marker is a separate fragment, which is cleared once it is matched."""

    def __init__(self, syntax: str, labels: Any, user_labels: set[str] | None, literal_text: str) -> None:
        self._syntax = syntax
        self._labels = labels
        self._user_labels = user_labels
        self._literal_text = literal_text
        self._fragments: list[str] = []
        self._open_markers: dict[str, list[_Marker]] = {}  # keyed by the closing marker
        self._elements: list[_Marker] = []
        self._closed_labels: set[str] = set()
        self._unopened: dict[str, _Marker] = {}  # the last closing tag of each name that has no opening one
        self._result = ParsedMarkup()

    def parse(self, text: str) -> ParsedMarkup:
        if _NON_TEXT_START_PATTERN.search(text):
            text = _NON_TEXT_PATTERN.sub(self._remove_non_text, text)
        pattern = (
            _OPENNLP_PATTERN if self._syntax == OPENNLP else _BRACKET_PATTERN if "](" in text else _ELEMENT_PATTERN
        )
        self._fragments = pattern.split(text)  # texts and markers alternate
        for index, source in enumerate(self._fragments):
            if index % 2:
                self._add_marker(source, index)
            elif "&" in source and self._syntax != OPENNLP:
                self._fragments[index] = _REFERENCE_PATTERN.sub(self._unescape, source)
        for markers in self._open_markers.values():
            for marker in markers:
                if marker.label and (marker.is_certain or self._is_label(marker.label)):
                    self._result.is_well_formed, marker.pattern = False, UNCLOSED
                    self._close(marker, len(self._fragments))
        if self._unopened:
            self._elements += self._unopened.values()
        offsets = [0]
        for fragment in self._fragments:
            offsets.append(offsets[-1] + len(fragment))
        self._result.text = "".join(self._fragments)
        for element in self._elements:
            start, end = offsets[element.start_index], offsets[element.end_index]
            if start < end:
                self._result.spans.append(Entity(element.label, start, end, element.pattern))
        return self._result

    def _remove_non_text(self, match: re.Match[str]) -> str:
        return match[0] if (f"<{match[1]}>" if match[1] else match[0]) in self._literal_text else ""

    def _unescape(self, match: re.Match[str]) -> str:
        return match[0] if match[0] in self._literal_text else html.unescape(match[0])

    def _is_label(self, name: str) -> bool:
        self._result.has_ambiguous_marker = True
        if self._labels is None:
            return False
        return name in self._closed_labels or name in self._labels

    def _add_marker(self, source: str, index: int) -> None:
        is_literal = len(source) > 1 and source in self._literal_text
        if source == "[":
            self._open("]", "", index, False)
        elif source.startswith("]"):
            marker, label = self._pop("]"), source[2:-1].strip()
            is_certain = self._syntax == BRACKETS and "." not in label and "/" not in label
            if marker and label and not is_literal and (is_certain or self._is_label(label)):
                marker.label = label
                self._close(marker, index)
        elif is_literal:
            return
        elif source == "<END>" and (self._syntax == OPENNLP or "END" in self._open_markers):
            if marker := self._pop("END"):
                self._close(marker, index)
        elif source == "<START>" or source.startswith("<START:"):
            self._open("END", source[7:-1] or "default", index, True)
        else:
            self._add_element(source, index)

    def _add_element(self, source: str, index: int) -> None:
        element = _parse_element(source)
        is_html = element.is_html and not (self._user_labels and element.name in self._user_labels)
        if not element.is_end:
            if is_html and not element.label:
                self._result.skipped_elements.add(element.name)
            self._open(element.key, element.label or ("" if is_html else element.name), index, bool(element.label))
        elif (marker := self._pop(element.key)) and marker.label:
            self._close(marker, index)
            return
        elif not is_html and not self._is_label(element.name) and self._labels is not None:
            marker = _Marker(element.name, 0, False)  # its opening tag was in the prompt
            marker.pattern, marker.end_index = UNOPENED, index
            self._unopened[element.name] = marker
        if is_html:
            self._fragments[index] = " " if element.key in _WORD_BREAK_ELEMENTS else ""

    def _open(self, closer: str, label: str, index: int, is_certain: bool) -> None:
        self._open_markers.setdefault(closer, []).append(_Marker(label, index, is_certain))

    def _pop(self, closer: str) -> _Marker | None:
        markers = self._open_markers.get(closer)
        return markers.pop() if markers else None

    def _close(self, marker: _Marker, index: int) -> None:
        marker.end_index = index
        self._fragments[marker.start_index] = ""
        if index < len(self._fragments):
            self._fragments[index] = ""
            self._closed_labels.add(marker.label)
        self._elements.append(marker)


@final
class _Element:
    """An opening or closing tag. `label` is the one in its attributes, or is empty."""

    def __init__(self, name: str, label: str, is_end: bool) -> None:
        self.name = name
        self.key = name.lower()
        self.label = label
        self.is_end = is_end
        self.is_html = self.key in _STRUCTURAL_ELEMENTS or name in _FORMATTING_ELEMENTS


@lru_cache(maxsize=1024)
def _parse_element(source: str) -> _Element:
    """Parse one tag. A name with no attributes may contain spaces."""
    content, is_end = source[1:-1].strip("/ "), source.startswith("</")
    if "=" not in content:
        return _Element(content, "", is_end)
    name = content.split()[0]
    if name.lower() not in _LABELED_ELEMENTS:
        return _Element(name, "", is_end)
    attributes: dict[str, str | None] = {}
    parser: Any = HTMLParser()
    parser.handle_starttag = lambda _, pairs: attributes.update(pairs)
    parser.feed(f"<{content}>")
    values = [attributes.get(key) or "" for key in _LABEL_ATTRIBUTES]
    value = next((value for value in values if value), "")
    words = [word for word in value.split() if word not in _GENERIC_CLASSES] or value.split()
    return _Element(name, " ".join(words), is_end)
