"""The table of the JSON layouts that tools, services and data sets write."""

from collections.abc import Mapping
from typing import NamedTuple

from conll_eval.annotations import converters
from conll_eval.annotations.converters import ConverterFinder
from conll_eval.annotations.java_data import find_java_converter
from conll_eval.annotations.span_layouts import SpanLayout


class Layout(NamedTuple):
    """One row of `LAYOUTS`. A flattened record has the scalars of the original, and the keys of `fields`."""

    name: str
    markers: tuple[str, ...] = ()  # key paths that some record has all of
    fields: Mapping[str, str | tuple[str, ...]] = frozendict()  # the path of each key, or paths to try in order
    span: SpanLayout | None = None  # which is detected by its own keys too, in any record
    find_converter: ConverterFinder | None = None  # for a shape that paths cannot describe; it sees the sample


def _build_chat_layout(prefix: str) -> Layout:
    """Return the row of OpenAI's chat completions under `prefix`. A second choice is a second candidate."""
    message_paths = ("tool_calls.*.function.arguments", "content.*.text", "content", "refusal")
    fields = {
        key: tuple(f"{prefix}choices.{index}.message.{path}" for path in message_paths)
        for index, key in enumerate(("output", "output_2"))
    }
    return Layout("OpenAI", (f"{prefix}choices.0.message",), fields, None, converters.find_response_converter)


def _build_messages_layout(prefix: str) -> Layout:
    """Return the row of Anthropic's messages under `prefix`."""
    fields = {"output": (f"{prefix}content.*.input", f"{prefix}content.*.text")}
    return Layout(
        "Anthropic", (f"{prefix}content.0.type", f"{prefix}role"), fields, None, converters.find_response_converter
    )


_TOKEN_TRIPLE = SpanLayout("0", "1", "2", "tokens,inclusive", score="4")  # DyGIE appends a logit and a probability

# The first row whose markers or converter fit the sample is used.
LAYOUTS = [
    *map(_build_chat_layout, ("response.body.", "response.", "")),
    *map(_build_messages_layout, ("result.message.", "response.", "")),
    Layout(
        "CoreNLP",
        ("sentences.0.entitymentions",),
        {"entities": "sentences.*.entitymentions.*", "tokens": "sentences.*.tokens.*"},
        SpanLayout("characterOffsetBegin", "characterOffsetEnd", "ner", "utf16", text="text"),
        converters.find_corenlp_converter,
    ),
    Layout(
        "Spark NLP",
        span=SpanLayout(
            "begin", "end", "metadata.entity", "utf16,inclusive", text="result", score="metadata.confidence"
        ),
        find_converter=converters.find_spark_converter,
    ),
    Layout(
        "AWS Comprehend", span=SpanLayout("BeginOffset", "EndOffset", "Type", "characters", text="Text", score="Score")
    ),
    Layout(  # a request chooses the unit, and the spans' texts show which
        "Azure Language",
        span=SpanLayout(
            "offset", "length", "category", "graphemes", text="text", score="confidenceScore", has_length=True
        ),
    ),
    Layout(
        "LangExtract",
        ("extractions", "text"),
        {"entities": "extractions"},
        SpanLayout(
            "char_interval.start_pos",
            "char_interval.end_pos",
            "extraction_class",
            "characters",
            unlocated_text="extraction_text",
        ),
    ),
    Layout("spaCy's training data", ("value.1.entities",), {"entities": "value.1.entities", "text": "value.0"}),
    Layout("GLiNER", ("tokenized_text", "ner"), {"ner": "ner", "tokens": "tokenized_text"}, _TOKEN_TRIPLE),
    Layout(
        "DyGIE",
        ("doc_key", "sentences.0.0"),
        {"tokens": "sentences.*.*", "id": "doc_key", "ner": "ner.*.*", "predicted_ner": "predicted_ner.*.*"},
        _TOKEN_TRIPLE,
    ),
    Layout(
        "presidio-research",
        ("full_text", "spans.0.start_position"),
        {"spans": "spans"},
        SpanLayout("start_position", "end_position", "entity_type", "characters", text="entity_value"),
    ),
    Layout("Java", find_converter=find_java_converter),
    Layout("Prodigy", find_converter=converters.find_prodigy_converter),
    Layout("CLUENER", find_converter=converters.find_cluener_converter),
    Layout("spaCy's span groups", find_converter=converters.find_span_group_converter),
    Layout("Flair", find_converter=converters.find_flair_converter),
    Layout("the datasets library", find_converter=converters.find_span_table_converter),
    Layout("token and tag pairs", find_converter=converters.find_tag_pair_converter),
    Layout("labels as keys", find_converter=converters.find_label_key_converter),
]

SPAN_LAYOUTS = [layout.span for layout in LAYOUTS if layout.span and not layout.span.is_positional]
