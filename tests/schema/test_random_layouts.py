"""A random layout gives the expected counts or an error, also after the hint in that error is applied."""

import csv
import io
import json
import os
import random
import re
import shlex
from collections import Counter

import corpora
from helpers import write_file

SEEDS = range(int(os.environ.get("CONLL_EVAL_LAYOUTS", 400)))
WORDS = ["the", "of", "Ada", "Oslo", "met", ",", ".", "I", "a", "O", "B-52", "e-mail", "#tag", "#", "1999", "'s", "X"]

COLUMN_NAMES = {
    "token": ["token", "Word", "FORM", "Wort", "x"],
    "gold": ["gold", "y_true", "GoldTag", "ref", "ner_tags", "label", "first"],
    "predicted": ["predicted", "y_pred", "pred_tags", "Guess", "output", "bert"],
    "copy": ["ner", "tags", "orig"],
    "system": ["baseline", "crf", "model_b"],
    "chunk": ["chunk", "chunk_tags"],
    "pos": ["pos", "POS"],
    "position": ["idx", "n"],
    "confidence": ["score", "pred_prob"],
    "filler": ["misc"],
}

SIDE_NAMES = {"gold", "y_true", "GoldTag", "ref", "predicted", "y_pred", "pred_tags", "Guess"}
SUFFIXES = {
    "spaces": ".txt",
    "tabs": ".tsv",
    "commas": ".csv",
    "semicolons": ".csv",
    "lines": ".jsonl",
    "array": ".json",
}
SUFFIXES |= {"lists": ".csv", "cells": ".tsv"}
JSON_FORMATS = ("lines", "array")


class Corpus:
    """The sentences of each column, and the expected counts, which are computed from the generated spans."""

    def __init__(self, rng):
        labels = rng.choice([corpora.NER, ("person", "creative-work", "location"), ("GENE",)])
        density, lengths = rng.choice([0.1, 0.2, 0.5]), [rng.randint(3, 14) for _ in range(rng.choice([8, 40, 200]))]
        gold = [corpora.generate_spans(rng, length, labels, density) for length in lengths]
        gold[1] = [(labels[0], 0, 2)]

        def generate_predictions(fixed_span):
            spans = [corpora.perturb_spans(rng, *sentence, labels, 0.4) for sentence in zip(gold, lengths, strict=True)]
            return [spans[0], [(labels[0], *fixed_span)], *spans[2:]]

        def encode_sentences(spans):
            return [corpora.encode_tags(*sentence) for sentence in zip(spans, lengths, strict=True)]

        def build_column(value):
            return [[value(position) for position in range(length)] for length in lengths]

        predicted, random_words = generate_predictions((0, 1)), corpora.generate_words(rng.random())
        self.columns = {
            "token": build_column(lambda _: rng.choice(WORDS) if rng.random() < 0.3 else next(random_words)),
            "gold": encode_sentences(gold),
            "copy": encode_sentences(gold),
            "predicted": encode_sentences(predicted),
            "system": encode_sentences(generate_predictions((1, 2))),
            "chunk": encode_sentences([corpora.generate_spans(rng, length, corpora.CHUNKS, 0.9) for length in lengths]),
            "pos": build_column(lambda _: rng.choice(["NN", "NNP", "VBD", "DT", "IN", "."])),
            "position": build_column(lambda position: str(position + 1)),
            "confidence": build_column(lambda _: f"{rng.random():.3f}"),
            "filler": build_column(lambda _: "_"),
        }
        pairs = [
            (set(gold_spans), set(predicted_spans)) for gold_spans, predicted_spans in zip(gold, predicted, strict=True)
        ]
        self.micro = [
            sum(len(gold_spans & predicted_spans) for gold_spans, predicted_spans in pairs),
            sum(len(predicted_spans - gold_spans) for gold_spans, predicted_spans in pairs),
            sum(len(gold_spans - predicted_spans) for gold_spans, predicted_spans in pairs),
        ]


def choose_layout(rng, sides, has_header):
    """Return the column roles and names. If no name identifies a side, the gold precedes the predictions."""
    extras = [role for role in ("pos", "chunk", "position", "confidence", "filler") if rng.random() < 0.3]
    extras += [role for role in ("copy", "system") if rng.random() < 0.25]
    roles = [*extras, *sides]
    rng.shuffle(roles)
    column_names = {role: rng.choice(COLUMN_NAMES[role]) for role in ("token", *roles)} if has_header else {}
    if SIDE_NAMES.isdisjoint(column_names.values()) and len(sides) == 2:
        in_order = iter(role for role in ("system", "copy", *sides) if role in roles)
        roles = [next(in_order) if role in ("system", "copy", *sides) else role for role in roles]
    roles.insert(0 if rng.random() < 0.8 else rng.randint(0, len(roles)), "token")
    return roles, column_names


def format_file(file_format, sentences, column_names):
    """Return the text of a file. Each of `sentences` has one list per column."""
    if file_format in JSON_FORMATS:
        records = [dict(zip(column_names, sentence, strict=True)) for sentence in sentences]
        return (
            json.dumps(records, indent=1) if file_format == "array" else "".join(json.dumps(r) + "\n" for r in records)
        )
    if file_format in ("lists", "cells"):
        rows = [
            [repr(items) if file_format == "lists" else " ".join(items) for items in sentence] for sentence in sentences
        ]
    else:
        rows = [row for sentence in sentences for row in (*zip(*sentence, strict=True), ())]
    rows = [column_names, *rows] if column_names else rows
    if SUFFIXES[file_format] != ".csv":
        return "".join((" " if file_format == "spaces" else "\t").join(row) + "\n" for row in rows)
    text = io.StringIO()
    csv.writer(text, delimiter=";" if file_format == "semicolons" else ",").writerows(rows)
    return text.getvalue()


def write_random_file(rng, corpus, name, sides):
    """Write the file, and return its path with the value that names each side's column."""
    file_format = rng.choice(list(SUFFIXES))
    roles, column_names = choose_layout(rng, sides, file_format in JSON_FORMATS or rng.random() < 0.6)
    sentences = list(zip(*(corpus.columns[role] for role in roles), strict=True))
    path = write_file(
        name + SUFFIXES[file_format],
        format_file(file_format, sentences, [column_names[role] for role in roles] if column_names else []),
    )
    by_name = file_format in JSON_FORMATS or (column_names and rng.random() < 0.5)
    return path, {side: column_names[side] if by_name else str(roles.index(side) + 1) for side in sides}


def run_case(cli, seed):
    """Score a random layout, applying each hint. Return the error count before success, or None if none succeeds."""
    rng = random.Random(seed)
    corpus = Corpus(rng)
    if rng.random() < 0.5:
        path, columns = write_random_file(rng, corpus, "run", ["gold", "predicted"])
        arguments = [path]
    else:
        path, columns = write_random_file(rng, corpus, "run", ["predicted"])
        gold_path, gold_columns = write_random_file(rng, corpus, "gold", ["gold"])
        arguments, columns = [path, "--gold", gold_path], columns | gold_columns

    for error_count in range(4):
        result = cli("score", *arguments, "--format", "json")
        if result.status == 0:
            micro = result.json["micro"]
            assert [micro["correct"], micro["incorrect"], micro["missed"]] == corpus.micro, (seed, arguments)
            assert result.json["sentences"] == len(corpus.columns["gold"])
            return error_count
        assert result.has_error(), result
        hint = re.search(r", pass (.*)\.\n$", result.err)
        if result.err.endswith("name it.\n"):
            arguments += [argument for side, column in columns.items() for argument in (f"--{side}-column", column)]
            continue
        if not hint or "FILE" in hint[1] or "NAMES" in hint[1]:
            break
        # One option cannot name the token columns of any two layouts, so the hint also names the other remedy.
        hinted_flags = "--no-token-check" if "--no-token-check" in result.err else hint[1]
        flags = re.sub(r"--(\w+)-column COLUMN", lambda flag: f"--{flag[1]}-column {columns[flag[1]]}", hinted_flags)
        arguments += shlex.split(flags.replace(" and ", " "))
    return None


def test_random_layout_gives_expected_counts_or_an_error(cli):
    outcomes = Counter(run_case(cli, seed) for seed in SEEDS)
    # Rejecting every input must not pass this test.
    assert outcomes[0] > 0.6 * len(SEEDS)
    assert outcomes[None] == 0
