"""Objects and files from the installed spaCy and transformers."""

import pytest
from helpers import DATA, get_label_counts, write_file
from reference_decoder import decode_tags

from conll_eval import InputError, Span, mistakes, score_file, score_spans

TEXT = "Ada's dog can't leave New York."
TOKENS = TEXT.split()
TAGS = ["O", "O", "O", "O", "B-LOC", "I-LOC"]
TOKEN_SPANS = [Span("LOC", 4, 6)]


@pytest.fixture
def document():
    """A spaCy document of TEXT, which has 9 tokens where TOKENS has 6."""
    doc = pytest.importorskip("spacy").blank("en")(TEXT)
    doc.ents = [doc.char_span(0, 3, "PER"), doc.char_span(22, 31, "LOC")]
    return doc


EXPECTED = {"LOC": [1, 0, 0], "PER": [0, 1, 0]}


def test_tags_against_spacy_tokenization(document):
    assert get_label_counts(score_spans([TAGS], [document])) == EXPECTED
    assert get_label_counts(score_spans([TOKEN_SPANS], [document.ents], tokens=[TOKENS])) == EXPECTED
    with pytest.raises(InputError, match="tokens="):
        score_spans([TOKEN_SPANS], [document.ents])
    assert [mistake.predicted.text for mistake in mistakes(gold=[TAGS], predicted=[document])] == ["Ada"]


def test_spacy_to_json_output(document):
    assert score_spans([document.to_json()["ents"]], [document]).f1 == 1
    assert get_label_counts(score_spans([TAGS], [document.to_json()])) == EXPECTED


def test_spacy_span_group(document):
    document.spans["sc"] = list(document.ents)
    assert get_label_counts(score_spans([TAGS], [document])) == EXPECTED
    document.ents = document.ents[:1]
    with pytest.raises(InputError, match="doc.spans"):
        score_spans([TAGS], [document])
    assert get_label_counts(score_spans([TAGS], [document.spans["sc"]])) == EXPECTED
    document.ents = []
    assert get_label_counts(score_spans([TAGS], [document])) == EXPECTED


def test_spacy_file(cli, document):
    from spacy.tokens import DocBin

    DocBin(docs=[document]).to_disk("run.spacy")
    gold = write_file("gold.txt", "".join(f"{token} {tag}\n" for token, tag in zip(TOKENS, TAGS, strict=True)))
    assert get_label_counts(score_file("run.spacy", gold)) == EXPECTED
    document.spans["sc"], document.ents = list(document.ents), []
    DocBin(docs=[document]).to_disk("run.spacy")
    assert get_label_counts(score_file("run.spacy", gold)) == EXPECTED
    assert cli("score", write_file("cut.spacy", b"x\x9c"), "--gold", gold).has_error(
        "cut.spacy", "truncated or corrupt"
    )


@pytest.mark.models
def test_transformers_pipeline():
    from transformers import pipeline

    blocks = (DATA / "example" / "new.txt").read_text("utf-8").strip().split("\n\n")
    tokens, gold = ([[row.split()[index] for row in block.split("\n")] for block in blocks] for index in (0, 1))
    texts = [" ".join(words).replace(" .", ".") for words in tokens]
    tagger = pipeline("ner", "dslim/bert-base-NER", aggregation_strategy="first")
    output = tagger(texts)
    scores = score_spans(gold, output, texts=texts, tokens=tokens)

    # No mention occurs twice in a sentence, so sets of mention texts give the expected counts.
    gold_mentions = {
        (index, span.label, " ".join(tokens[index][span.start : span.end]))
        for index, tags in enumerate(gold)
        for span in decode_tags(tags)
    }
    predicted_mentions = {
        (index, span["entity_group"], texts[index][span["start"] : span["end"]])
        for index, spans in enumerate(output)
        for span in spans
    }
    assert (scores.micro.correct, scores.micro.predicted, scores.micro.gold) == (
        len(gold_mentions & predicted_mentions),
        len(predicted_mentions),
        17,
    )
    assert scores.f1 > 0.8
    with pytest.raises(InputError, match="aggregation_strategy"):
        score_spans(gold, tagger(texts, aggregation_strategy="none"), texts=texts, tokens=tokens)
