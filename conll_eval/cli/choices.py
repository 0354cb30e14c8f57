"""The definition of each choice, for --help. A flag selects its table here by its metavar."""

from collections.abc import Iterable, Iterator, Mapping

_F1_AVERAGES = {
    "micro": "F1 of the counts summed over all labels",
    "macro": "mean of the labels' F1",
}
_TEXT_METRICS = {
    "bleu": "corpus BLEU, over n-grams of up to four tokens",
    "rouge_1": "F1 of the shared tokens",
    "rouge_2": "F1 of the shared bigrams",
    "rouge_l": "F1 of the longest common subsequence",
    "rouge_lsum": "ROUGE-L of texts with one sentence per line",
    "bertscore": "F1 of the similarity between token embeddings",
}

DEFINITIONS: Mapping[str, Mapping[str, str]] = {
    "FORMAT": {
        "table": "aligned text, with percentages",
        "json": "the complete result, with ratios from 0 to 1",
        "markdown": "the table in Markdown",
        "latex": "the table as a LaTeX tabular",
        "csv": "the main table, with ratios from 0 to 1",
        "html": "a standalone page that works offline",
        "junit": "JUnit XML for CI, with a test for each condition or case",
        "conlleval": "the report of conlleval.pl",
        "java": "the report of the Java class CoNLLEvaluation",
    },
    "INPUT_FORMAT": {
        "columns": "one token per line, with its tags in columns",
        "json": "JSON Lines or a JSON array, with a record for each sentence or document",
        "conllu": "CoNLL-U",
        "brat": "brat's standoff annotations",
        "parquet": "a Parquet table of records",
        "spacy": "a spaCy DocBin",
        "span-table": "one span per row, with its document, offsets and label",
        "pubtator": "PubTator's titles, abstracts and annotations",
        "webanno": "WebAnno TSV 3, as INCEpTION exports it",
        "conll-2012": "OntoNotes columns, with entities in parentheses",
        "slash": "one sentence per line, as word/TAG",
        "spans": "entities as offsets with a label",
        "marks": "inline markup, such as <PER>Ada</PER>",
        "names": "mention texts with their labels; any offsets are ignored",
    },
    "OFFSETS": {
        "characters": "Unicode code points, as in Python",
        "tokens": "token indices",
        "utf16": "UTF-16 code units, as in Java and JavaScript",
        "utf8": "UTF-8 bytes",
        "graphemes": "grapheme clusters, as in Azure Language",
    },
    "RULES": {
        "lenient": "an ill-formed sequence is repaired: I- after O opens an entity, as in seqeval",
        "strict": 'an ill-formed predicted entity is dropped, as in seqeval\'s mode="strict"',
        "java": "any I- continues the entity before it, and any other prefix opens one",
        "perl": "as conlleval.pl, which merges adjacent entities in IOBES, BILOU and BMES",
    },
    "SCHEME": {
        "IOB2": "B I I: every entity opens with B; also named BIO",
        "IOB1": "I I I: B only separates adjacent entities of one label",
        "IOE2": "I I E: every entity ends with E",
        "IOE1": "I I I: E only separates adjacent entities of one label",
        "IOBES": "B I E, and S for a single token; also named BIOES",
        "BILOU": "B I L, and U for a single token",
        "BMES": "B M E, and S for a single token",
        "BMEOW": "B M E, and W for a single token",
        "IO": "I I I, or labels without a prefix: adjacent entities of one label merge",
    },
    "MATCH": {
        "exact": "the same bounds and label",
        "bounds": "the same bounds, with any label",
        "overlap": "the same label, and any overlap",
        "partial": "full credit for the same bounds and half for an overlap, with any label",
        "text": "the same label and text, at any position",
        "distinct": "as text, but a repeated mention counts once per document",
        "normalized": "as distinct, ignoring case, punctuation and articles",
        "coverage": "counts characters: a gold one is correct if a prediction of any label covers it",
        "tokens": "counts the gold's tokens: one is correct if predictions with its label cover all of it",
    },
    "GROUPING": {
        "length": "by the entity's length in words",
        "seen": "by whether the entity occurs in --train",
        "file": "by shard",
        "document": "by document",
    },
    "KIND": {
        "label": "the right bounds, with another label",
        "boundary": "the right label, with other bounds that overlap",
        "label+boundary": "another label, and other bounds that overlap",
        "missed": "a gold entity with no corresponding prediction (false negative)",
        "spurious": "a prediction with no corresponding gold entity (false positive)",
    },
    "TASK": {
        "ner": "named entities, as in conll-eval score",
        "text": "translations or summaries, as in conll-eval text",
        "classification": "one label per item, as in conll-eval classify",
    },
    "METRIC": _F1_AVERAGES | {name: f"for text: {definition}" for name, definition in _TEXT_METRICS.items()},
    "TEXT_METRIC": _TEXT_METRICS | {"rouge": "rouge_1, rouge_2 and rouge_l"},
    "AVERAGE": _F1_AVERAGES | {"weighted": "mean of the labels' F1, weighted by their gold counts"},
    "UNIT": {
        "sentence": "resample sentences, segments or items",
        "document": "resample whole documents, whose sentences may share entities",
    },
    "TOKENIZER": {
        "words": "runs of letters and digits in any script",
        "ascii": "runs of a-z and 0-9, as in rouge-score",
        "unicode": "whitespace-separated strings, and single characters in scripts without spaces",
        "13a": "sacrebleu's default; its others also work, such as intl, zh, char, ja-mecab and none",
    },
}


def format_definitions(choices: Mapping[str, Iterable[str] | None]) -> Iterator[str]:
    """Yield a section for each metavar in `choices` that has definitions. It lists those choices or, for None, all."""
    for metavar, names in choices.items():
        if definitions := DEFINITIONS.get(metavar):
            rows = (f"  {name:<16}{definitions[name]}" for name in names or definitions)
            yield "\n".join([f"values of {metavar}:", *rows])
