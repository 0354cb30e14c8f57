"""Paths, file writers and Hypothesis strategies that the tests share."""

import json
import os
import re
from pathlib import Path

from hypothesis import strategies as st
from reference_decoder import Entity

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT / "reference_data"
REAL = Path(os.environ.get("CONLL_EVAL_REAL", ROOT.parent / "shared" / "real"))
CLEAN = DATA / "inputs" / "clean" / "tags.txt"
XSS_PAYLOAD = "</script><img/src=x/onerror=alert(1)>'\"{{7*7}}"
CLEAN_COUNTS = {"PER": [1, 2, 2], "LOC": [3, 2, 1], "ORG": [1, 1, 2], "MISC": [1, 1, 0]}


def write_file(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8", "surrogateescape"))
    return path


def write_json_lines(name, records):
    return write_file(name, "".join(json.dumps(record) + "\n" for record in records))


def find_code_blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


def execute_code_blocks(page):
    namespace = {"__name__": "example"}
    exec("\n".join(find_code_blocks(page, "python")), namespace)
    return namespace


def parse_tags(text):
    """Return the sentences of tags in `text`, such as "B-A I-A | O"."""
    return [sentence.split() for sentence in text.split("|")]


def format_columns(gold, predicted):
    """Return the text of a column file whose tokens are w0, w1 and so on in each sentence."""
    gold, predicted = (parse_tags(side) if isinstance(side, str) else side for side in (gold, predicted))
    return "".join(
        "".join(f"w{index} {g} {p}\n" for index, (g, p) in enumerate(zip(*pair, strict=True))) + "\n"
        for pair in zip(gold, predicted, strict=True)
    )


def get_label_counts(scores):
    """Return [correct, incorrect, missed] by label from a `Scores` object or its dict."""
    labels = (scores if isinstance(scores, dict) else scores.to_dict())["labels"]
    return {label: [row["correct"], row["incorrect"], row["missed"]] for label, row in labels.items()}


def get_micro_counts(scores):
    """Return [correct, incorrect, missed] from a `Scores` object or its dict."""
    micro = (scores if isinstance(scores, dict) else scores.to_dict())["micro"]
    return [micro["correct"], micro["incorrect"], micro["missed"]]


def patch_buffer_sizes(monkeypatch):
    """Shrink the read block and the segment length, so that a short input crosses the boundaries of both."""
    monkeypatch.setattr("conll_eval.io.text_file._FIRST_BLOCK_LENGTH", 23)
    monkeypatch.setattr("conll_eval.io.text_file._BLOCK_LENGTH", 23)
    monkeypatch.setattr("conll_eval.pipeline.dataset.MAX_SEGMENT_LENGTH", 3)


def tag_pairs(prefixes, labels="AB", max_length=12):
    """A strategy for gold and predicted sentences of arbitrary tags, which are often equal."""
    tag = st.sampled_from(["O", *(f"{prefix}-{label}" for prefix in prefixes for label in labels)])
    row = st.one_of(st.tuples(tag, tag), tag.map(lambda value: (value, value)), st.just(("O", "O")))
    sentences = st.lists(st.lists(row, min_size=1, max_size=max_length), min_size=1, max_size=6)
    return sentences.map(lambda rows: [[[pair[side] for pair in sentence] for sentence in rows] for side in (0, 1)])


@st.composite
def generate_entities(draw, length, labels="AB"):
    """A strategy for the sorted, non-overlapping entities of a sentence of `length` tokens."""
    entities, start = [], 0
    while start < length:
        end = draw(st.integers(start + 1, min(length, start + 4)))
        if label := draw(st.sampled_from([*labels, None])):
            entities.append(Entity(label, start, end))
        start = end
    return entities
