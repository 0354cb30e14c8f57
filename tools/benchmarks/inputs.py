"""One corpus, written in each format that is timed."""

import itertools
import json
import random

import corpora

import conll_eval


def write_columns(path, pairs, **options):
    """Write pairs of gold and predicted tags with one token a line, and return the path."""
    path.write_bytes(corpora.format_columns(pairs, **options).encode())
    return path


def write_lines(path, lines):
    """Write the lines, and return the path."""
    path.write_text("".join(line + "\n" for line in lines))
    return path


def decode_to_mappings(tags):
    """Return one sentence's entities as mappings."""
    return [{"label": span.label, "start": span.start, "end": span.end} for span in conll_eval.decode(tags)]


def add_ill_formed_tags(pairs, seed):
    """Yield the pairs with one predicted entity in fifty starting with I, as in real output."""
    rng = random.Random(seed)
    for gold, predicted in pairs:
        yield gold, [f"I{tag[1:]}" if tag[0] == "B" and rng.random() < 0.02 else tag for tag in predicted]


def write_column_layouts(seed, directory, token_count):
    """Write a corpus in each layout with one token a line. Return the arguments that read each."""
    pairs = list(corpora.generate_sentences(seed, token_count))
    many_labels = [f"L{number}" for number in range(2000)]

    def write_layout(name, pairs=pairs, **options):
        return write_columns(directory / name, pairs, **options)

    gold = write_layout("gold.txt", row="{word} {gold}\n")
    numbered = (
        f"{number},w,{gold_tag},{predicted_tag}"
        for number, pair in enumerate(pairs)
        for gold_tag, predicted_tag in zip(*pair, strict=True)
    )
    return {
        "tabs with CRLF": [write_layout("tabs.txt", row="{word}\t{gold}\t{predicted}\r\n", end="\r\n")],
        "five columns": [write_layout("five.txt", row="{word} NN B-NP {gold} {predicted}\n")],
        "IOBES": [write_layout("iobes.txt", corpora.generate_sentences(seed, token_count, iobes=True))],
        "two files": [write_layout("run.txt", row="{word} {predicted}\n"), "--gold", gold],
        "2,000 labels": [write_layout("many.txt", corpora.generate_sentences(seed, token_count, many_labels))],
        "four shards": [write_layout(f"part{part}.txt", pairs[part::4]) for part in range(4)],
        "a comment a sentence": [write_layout("notes.txt", end="\n# next sentence follows here\n")],
        "-DOCSTART- lines": [write_layout("documents.txt", end="\n-DOCSTART- O O\n\n")],
        "a probability after the tag": [write_layout("rated.txt", row="{word} {gold} {predicted}/0.93\n")],
        "CSV": [write_layout("tags.csv", row="{word},{gold},{predicted}\n")],
        "CSV with sentence ids": [write_lines(directory / "ids.csv", ["sentence_id,word,gold,pred", *numbered])],
    }


def write_record_layouts(seed, directory, token_count):
    """Write a corpus in each layout with one sentence a line. Return the arguments that read each."""
    pairs = list(corpora.generate_sentences(seed, token_count))
    tags = [json.dumps({"gold": gold, "predicted": predicted}) for gold, predicted in pairs]
    spans = [
        json.dumps({"gold": decode_to_mappings(gold), "predicted": decode_to_mappings(predicted)})
        for gold, predicted in pairs
    ]
    word_stream = corpora.generate_words(0)
    texts = [[next(word_stream) for _ in gold] for gold, _ in pairs]

    def add_tokens(records):
        return (json.dumps({"tokens": tokens, **json.loads(line)}) for tokens, line in zip(texts, records, strict=True))

    cells = [f'"{gold}","{predicted}"' for gold, predicted in pairs]
    gold_lines = write_lines(directory / "gold-lines.txt", (" ".join(gold) for gold, _ in pairs))
    predicted_lines = write_lines(directory / "lines.txt", (" ".join(predicted) for _, predicted in pairs))
    return {
        "CSV with lists in cells": [write_lines(directory / "cells.csv", ["gold,pred", *cells])],
        "one sentence a line": [predicted_lines, "--gold", gold_lines],
        "JSON Lines of tags": [write_lines(directory / "tags.jsonl", tags)],
        "JSON Lines of spans": [write_lines(directory / "spans.jsonl", spans)],
        "JSON Lines of tags, with tokens": [write_lines(directory / "tokens-tags.jsonl", add_tokens(tags))],
        "JSON Lines of spans, with tokens": [write_lines(directory / "tokens-spans.jsonl", add_tokens(spans))],
        "a JSON array": [write_lines(directory / "tags.json", ["[", ",\n".join(tags), "]"])],
    }


def write_model_outputs(seed, directory, token_count):
    """Write a corpus as models write it, with its gold in columns. Return the arguments that read each format."""
    pairs = list(corpora.generate_sentences(seed, token_count))
    gold = write_columns(directory / "gold-for-models.txt", pairs, row="{word} {gold}\n")
    word_stream = corpora.generate_words(0)
    records = {
        "a pipeline's offsets": [],
        "responses with markup": [],
        "rewritten responses": [],
        "responses with mentions": [],
    }
    for _, tags in pairs:
        words = [next(word_stream) for _ in tags]
        starts = list(itertools.accumulate((len(word) + 1 for word in words), initial=0))
        spans = conll_eval.decode(tags)
        offsets = [
            {"entity_group": span.label, "start": starts[span.start], "end": starts[span.end] - 1} for span in spans
        ]
        names = [{"text": " ".join(words[span.start : span.end]), "type": span.label} for span in spans]
        markup = list(words)
        for span in spans:
            markup[span.start] = f"<{span.label}>{markup[span.start]}"
            markup[span.end - 1] += f"</{span.label}>"
        rewritten = [*markup[:2], "indeed", *markup[2:]] if len(words) % 10 == 0 else markup
        records["a pipeline's offsets"].append({"text": " ".join(words), "entities": offsets})
        records["responses with markup"].append({"output": " ".join(markup)})
        records["rewritten responses"].append({"output": "Here it is: " + " ".join(rewritten)})
        records["responses with mentions"].append({"output": f"```json\n{json.dumps(names)}\n```"})
    return {
        name: [write_lines(directory / f"output{number}.jsonl", map(json.dumps, values)), "--gold", gold]
        for number, (name, values) in enumerate(records.items())
    }
