"""A random corpus gives the same counts in every format that has offsets."""

import html
import json
import shutil

import pytest
from helpers import generate_entities, get_label_counts, write_file, write_json_lines
from hypothesis import given, settings
from hypothesis import strategies as st
from reference_decoder import Entity, count_by_label, encode_entities

from conll_eval import InputError, score_file

WORDS = ["Ada", "a", "the", "New", "York", ".", "'s", "R&D", "São", "北京", "😀", "(", "x-1", "O", "#"]
LABELS = ["PER", "LOC", "A", "creative-work"]


class Sentence:
    """Tokens, and a text in which `gaps` precede them."""

    def __init__(self, tokens, gaps):
        self.tokens, self.text, self.starts = tokens, "", []
        for token, gap in zip(tokens, gaps, strict=True):
            self.text += gap
            self.starts.append(len(self.text))
            self.text += token

    def get_offsets(self, spans):
        return [
            (span.label, self.starts[span.start], self.starts[span.end - 1] + len(self.tokens[span.end - 1]))
            for span in spans
        ]

    def encode_tags(self, spans):
        return encode_entities(spans, len(self.tokens), "IOB2")

    def format_markup(self, spans, template, escape=str):
        fragments, offset = [], 0
        for label, start, end in self.get_offsets(spans):
            fragments += [
                escape(self.text[offset:start]),
                template.format(label=label, text=escape(self.text[start:end])),
            ]
            offset = end
        return "".join(fragments) + escape(self.text[offset:])


def build_json_writer(build_record):
    def write_documents(name, documents):
        return write_file(
            f"{name}.jsonl", "".join(json.dumps(build_record(*document)) + "\n" for document in documents)
        )

    return write_documents


def build_offset_writer(key, build_span):
    def build_record(sentence, spans):
        values = [
            build_span(label, start, end, sentence.text[start:end]) for label, start, end in sentence.get_offsets(spans)
        ]
        return {"text": sentence.text, key: values}

    return build_json_writer(build_record)


def build_markup_writer(template, wrapper="{}", escape=str):
    return build_json_writer(
        lambda sentence, spans: {"output": wrapper.format(sentence.format_markup(spans, template, escape))}
    )


def write_label_studio(name, documents):
    def build_task(sentence, spans):
        values = [{"start": start, "end": end, "labels": [label]} for label, start, end in sentence.get_offsets(spans)]
        return {"data": {"text": sentence.text}, "annotations": [{"result": [{"value": value} for value in values]}]}

    return write_file(f"{name}.json", json.dumps([build_task(*document) for document in documents]))


def write_conllu(name, documents):
    def format_rows(sentence, spans):
        pairs = enumerate(zip(sentence.tokens, sentence.encode_tags(spans), strict=True), 1)
        return "".join(f"{number}\t{token}\t_\t_\t_\t_\t0\t_\t_\tname={tag}\n" for number, (token, tag) in pairs) + "\n"

    return write_file(f"{name}.conllu", "".join(format_rows(*document) for document in documents))


def write_brat(name, documents):
    shutil.rmtree(name, ignore_errors=True)
    for number, (sentence, spans) in enumerate(documents):
        write_file(f"{name}/{number}.txt", sentence.text)
        lines = (
            f"T{start}\t{label} {start} {end}\t{sentence.text[start:end]}\n"
            for label, start, end in sentence.get_offsets(spans)
        )
        write_file(f"{name}/{number}.ann", "".join(lines))
    return name


def write_columns(name, documents):
    def format_rows(sentence, spans):
        return "".join(
            f"{token}\t{tag}\n" for token, tag in zip(sentence.tokens, sentence.encode_tags(spans), strict=True)
        )

    return write_file(f"{name}.tsv", "token\ttag\n" + "\n".join(format_rows(*document) for document in documents))


def write_span_table(name, documents):
    rows = ["doc_id\tstart\tend\tlabel\ttext\n"]
    for number, (sentence, spans) in enumerate(documents):
        offsets = sentence.get_offsets(spans) or [("", "", "")]
        rows += [f"{number}\t{start}\t{end}\t{label}\t{sentence.text}\n" for label, start, end in offsets]
    return write_file(f"{name}.tsv", "".join(rows))


def write_pubtator(name, documents):
    lines = []
    for number, (sentence, spans) in enumerate(documents):
        lines += [f"{number}|t|{sentence.text}\n{number}|a|\n"]
        for label, start, end in sentence.get_offsets(spans):
            lines.append(f"{number}\t{start}\t{end}\t{sentence.text[start:end]}\t{label}\tD1\n")
    return write_file(f"{name}.txt", "".join(lines))


def write_webanno(name, documents):
    lines, prefix = ["#FORMAT=WebAnno TSV 3.3\n#T_SP=custom.Entity|value\n\n"], ""
    for number, (sentence, spans) in enumerate(documents, 1):
        lines.append(f"\n#Text={sentence.text.lstrip()}\n")
        for index, (token, start) in enumerate(zip(sentence.tokens, sentence.starts, strict=True)):
            offset, length = (len(text.encode("utf-16-le")) // 2 for text in (prefix + sentence.text[:start], token))
            values = [f"{span.label}[{number}{span.start}]" for span in spans if span.start <= index < span.end]
            lines.append(f"{number}-{index + 1}\t{offset}-{offset + length}\t{token}\t{''.join(values) or '_'}\t\n")
        prefix += sentence.text + "\n"
    return write_file(f"{name}.tsv", "".join(lines))


def write_conll_2012(name, documents):
    lines = ["#begin document (a); part 000\n"]
    for sentence, spans in documents:
        for index, token in enumerate(sentence.tokens):
            opening = "".join(f"({span.label}" for span in spans if span.start == index)
            closing = "".join(")" for span in spans if span.end == index + 1)
            cell = opening + closing if opening and closing else f"{opening}*{closing}"
            lines.append(f"a 0 {index} {token} NN * - - - - {cell} -\n")
        lines.append("\n")
    return write_file(f"{name}.txt", "".join(lines) + "#end document\n")


def write_slash(name, documents):
    lines = (zip(sentence.tokens, sentence.encode_tags(spans), strict=True) for sentence, spans in documents)
    return write_file(f"{name}.txt", "".join(" ".join(map("/".join, pairs)) + "\n" for pairs in lines))


def list_utf16_spans(sentence, spans):
    """Return the label, the offsets in UTF-16 code units and the text of each span."""

    def measure(offset):
        return len(sentence.text[:offset].encode("utf-16-le")) // 2

    offsets = sentence.get_offsets(spans)
    return [(label, measure(start), measure(end), sentence.text[start:end]) for label, start, end in offsets]


def build_utf16_writer(build_span, wrap=lambda values: {"entities": values}):
    return build_json_writer(
        lambda sentence, spans: {
            "text": sentence.text,
            **wrap([build_span(*row) for row in list_utf16_spans(sentence, spans)]),
        }
    )


def build_cluener_record(sentence, spans):
    groups = {}
    for label, start, end in sentence.get_offsets(spans):
        groups.setdefault(label, {}).setdefault(sentence.text[start:end], []).append([start, end - 1])
    return {"text": sentence.text, "label": groups}


def list_inclusive_triples(spans):
    return [[span.start, span.end - 1, span.label] for span in spans]


def write_dygie(name, documents):
    records = (
        {"doc_key": f"k{index}", "sentences": [sentence.tokens], "ner": [list_inclusive_triples(spans)]}
        for index, (sentence, spans) in enumerate(documents)
    )
    return write_json_lines(f"{name}.jsonl", records)


def write_wrapped_records(name, documents):
    records = [
        {"text": sentence.text, "spans": [[start, end, label] for label, start, end in sentence.get_offsets(spans)]}
        for sentence, spans in documents
    ]
    return write_file(f"{name}.json", json.dumps({"data": records}, indent=1))


def format_elements(sentence, spans):
    return sentence.format_markup(spans, "<{label}>{text}</{label}>")


LAYOUT_WRITERS = {
    "OpenAI": build_json_writer(
        lambda *document: {"response": {"body": {"choices": [{"message": {"content": format_elements(*document)}}]}}}
    ),
    "Anthropic": build_json_writer(
        lambda *document: {
            "result": {
                "message": {"role": "assistant", "content": [{"type": "text", "text": format_elements(*document)}]}
            }
        }
    ),
    "CoreNLP": build_utf16_writer(
        lambda label, start, end, text: {
            "characterOffsetBegin": start,
            "characterOffsetEnd": end,
            "ner": label,
            "text": text,
        },
        lambda values: {"sentences": [{"entitymentions": values}]},
    ),
    "Spark NLP": build_utf16_writer(
        lambda label, start, end, text: {
            "annotatorType": "chunk",
            "begin": start,
            "end": end - 1,
            "result": text,
            "metadata": {"entity": label},
        }
    ),
    "Azure": build_utf16_writer(
        lambda label, start, end, text: {"category": label, "offset": start, "length": end - start, "text": text}
    ),
    "Comprehend": build_offset_writer(
        "Entities",
        lambda label, start, end, text: {"Type": label, "BeginOffset": start, "EndOffset": end, "Text": text},
    ),
    "LangExtract": build_offset_writer(
        "extractions",
        lambda label, start, end, text: {
            "extraction_class": label,
            "char_interval": {"start_pos": start, "end_pos": end},
        },
    ),
    "presidio-research": build_offset_writer(
        "spans",
        lambda label, start, end, text: {
            "entity_type": label,
            "start_position": start,
            "end_position": end,
            "entity_value": text,
        },
    ),
    "spaCy's pairs": build_json_writer(
        lambda sentence, spans: [
            sentence.text,
            {"entities": [[start, end, label] for label, start, end in sentence.get_offsets(spans)]},
        ]
    ),
    "GLiNER's data": build_json_writer(
        lambda sentence, spans: {"tokenized_text": sentence.tokens, "ner": list_inclusive_triples(spans)}
    ),
    "DyGIE": write_dygie,
    "CLUENER": build_json_writer(build_cluener_record),
    "token and tag pairs": build_json_writer(
        lambda sentence, spans: list(zip(sentence.tokens, sentence.encode_tags(spans), strict=True))
    ),
    "a wrapper object": write_wrapped_records,
}
WRITERS = {
    **LAYOUT_WRITERS,
    "columns": write_columns,
    "tags": build_json_writer(
        lambda sentence, spans: {"tokens": sentence.tokens, "ner_tags": sentence.encode_tags(spans)}
    ),
    "token spans": build_json_writer(
        lambda sentence, spans: {
            "tokens": sentence.tokens,
            "spans": [[span.start, span.end, span.label] for span in spans],
        }
    ),
    "pipeline": build_offset_writer(
        "entities", lambda label, start, end, text: {"entity_group": label, "start": start, "end": end}
    ),
    "GLiNER": build_offset_writer(
        "entities", lambda label, start, end, text: {"label": label, "start": start, "end": end, "text": text}
    ),
    "Stanza": build_offset_writer(
        "entities", lambda label, start, end, text: {"type": label, "start_char": start, "end_char": end}
    ),
    "doccano": build_offset_writer("label", lambda label, start, end, text: [start, end, label]),
    "elements": build_markup_writer("<{label}>{text}</{label}>"),
    "HTML": build_markup_writer('<span class="{label}">{text}</span>', "```html\n<p>{}</p>\n```", html.escape),
    "brackets": build_markup_writer("[{text}]({label})"),
    "OpenNLP": build_markup_writer(" <START:{label}> {text} <END> "),
    "Label Studio": write_label_studio,
    "CoNLL-U": write_conllu,
    "brat": write_brat,
    "span table": write_span_table,
    "PubTator": write_pubtator,
    "WebAnno": write_webanno,
    "CoNLL-2012": write_conll_2012,
    "word/TAG": write_slash,
}
FORMATS_WITH_IDS = ("span table", "PubTator", "brat")  # a table of spans is paired only by id


@st.composite
def generate_document(draw):
    """A strategy for two sides with equal tokens, and independent whitespace and entities."""
    tokens = draw(st.lists(st.sampled_from(WORDS), min_size=1, max_size=7))
    gaps = st.lists(st.sampled_from([" ", " ", " ", "", "  "]), min_size=len(tokens), max_size=len(tokens))
    gold = draw(generate_entities(len(tokens), LABELS))
    predicted = draw(st.one_of(st.just(gold), generate_entities(len(tokens), LABELS)))
    return [(Sentence(tokens, draw(gaps)), spans) for spans in (gold, predicted)]


FIRST_DOCUMENT = (Sentence(["Yesterday", "Ada", "came"], ["", " ", " "]), [Entity("PER", 1, 2)])


@pytest.mark.parametrize("predicted_format", WRITERS)
@settings(max_examples=settings.default.max_examples // 2)
@given(st.lists(generate_document(), max_size=4), st.sampled_from(list(WRITERS)))
def test_every_format_gives_reference_counts(predicted_format, corpus, gold_format):
    if predicted_format == "span table" and gold_format not in FORMATS_WITH_IDS:
        gold_format = "brat"
    if gold_format == "span table" and predicted_format not in FORMATS_WITH_IDS:
        gold_format = "PubTator"
    gold, predicted = zip([FIRST_DOCUMENT, FIRST_DOCUMENT], *corpus, strict=True)
    expected = count_by_label([spans for _, spans in gold], [spans for _, spans in predicted])
    paths = WRITERS[predicted_format]("run", predicted), WRITERS[gold_format]("gold", gold)
    try:
        scores = score_file(*paths)
    except InputError as error:  # with no gap between its tokens, a span splits a word, which casts doubt on the unit
        if not error.options.keys() & {"gold_offsets", "predicted_offsets"}:
            raise
        scores = score_file(*paths, **dict.fromkeys(error.options, "characters"))
    assert get_label_counts(scores) == expected
