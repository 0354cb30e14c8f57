"""The commands as complete processes, compared with conlleval.pl."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import corpora
from timing import format_duration, format_speedup, print_header, print_row, time_process

from benchmarks.inputs import (
    add_ill_formed_tags,
    write_column_layouts,
    write_columns,
    write_lines,
    write_model_outputs,
    write_record_layouts,
)

CONLLEVAL = Path(sys.executable).parent / "conlleval"
CONLL_EVAL = Path(sys.executable).parent / "conll-eval"


def get_script_command():
    """Return the command that runs the official script."""
    return ["perl", os.environ.get("CONLLEVAL_PL") or sys.exit("Set CONLLEVAL_PL to the path of conlleval.pl.")]


def time_conlleval(path):
    """Return the costs of `conlleval` and of conlleval.pl on `path`, after checking that their reports are equal."""
    commands, data = ([CONLLEVAL], get_script_command()), path.read_bytes()
    assert len({subprocess.check_output(command, input=data) for command in commands}) == 1, "the reports differ"
    return [time_process(*command, stdin=path) for command in commands]


def benchmark_conlleval(seed, directory):
    """Time `conlleval` and conlleval.pl."""
    print_header("Input", "`conlleval`", "conlleval.pl", "Speed", "Memory")
    sizes = {"16 sentences": 280, "50k tokens": 50_000, "2M tokens": 2_000_000}
    cases = {f"NER, {size}": corpora.generate_sentences(seed, token_count) for size, token_count in sizes.items()}
    cases["dense chunks, 1M tokens"] = corpora.generate_sentences(
        seed, 1_000_000, corpora.CHUNKS, density=0.8, error=0.07
    )
    for name, pairs in cases.items():
        path = write_columns(directory / "tags.txt", pairs)
        cost, script_cost = time_conlleval(path)
        durations = map(format_duration, (cost.seconds, script_cost.seconds))
        print_row(name, *durations, format_speedup(cost.seconds, script_cost.seconds), cost.memory)


def add_confidences(path, seed):
    """Write a copy of a pipeline's output in which each entity has a random confidence, and return its path."""
    rng = random.Random(seed)
    records = list(map(json.loads, path.read_text().splitlines()))
    for record in records:
        record["entities"] = [entity | {"score": rng.random()} for entity in record["entities"]]
    return write_lines(path.with_stem("confidences"), map(json.dumps, records))


def write_command_inputs(seed, directory, token_count):
    """Write `token_count` tokens in each format. Return the arguments for each format and each report."""
    plain_path = write_columns(directory / "plain.txt", corpora.generate_sentences(seed, token_count))
    ill_formed = write_columns(
        directory / "slips.txt", add_ill_formed_tags(corpora.generate_sentences(seed, token_count), seed)
    )
    runs = [
        write_columns(directory / f"run{model}.txt", corpora.generate_sentences(seed, token_count, model=model))
        for model in range(1, 6)
    ]
    inputs = {
        "plain file": [plain_path],
        **write_column_layouts(seed, directory, token_count),
        **write_record_layouts(seed, directory, token_count),
        **write_model_outputs(seed, directory, token_count),
        "strict rules": [plain_path, "--rules", "strict"],
        "overlap matching": [plain_path, "--match", "overlap"],
        "`--by length`": [plain_path, "--by", "length"],
    }
    pipeline_path, *gold_arguments = inputs["a pipeline's offsets"]
    thresholds = ["thresholds", add_confidences(pipeline_path, seed), *gold_arguments]
    return {
        **{f"`score`, {name}": ["score", *arguments] for name, arguments in inputs.items()},
        "`gate`": ["gate", plain_path, "--min-f1", "2"],
        "`validate`": ["validate", plain_path],
        "`validate`, with ill-formed tags": ["validate", ill_formed],
        "`mistakes`": ["mistakes", plain_path],
        "`mistakes`, as JSON": ["mistakes", plain_path, "--format", "json"],
        "`mistakes`, as a page": ["mistakes", plain_path, "--format", "html"],
        "`explain`": ["explain", plain_path],
        "`explain`, with differences": ["explain", ill_formed],
        "`thresholds`": thresholds,
        "`thresholds`, with overlap matching": [*thresholds, "--match", "overlap"],
        "`thresholds`, as a page": [*thresholds, "--format", "html"],
        "`agree`, three annotators": ["agree", plain_path, *runs[:2], "--gold-column", "3"],
        "`convert`": ["convert", plain_path, "--to", "IOBES"],
        "`convert`, JSON Lines": ["convert", *inputs["JSON Lines of tags"], "--to", "IOBES"],
        "`compare`, two systems": ["compare", plain_path, runs[0]],
        "`compare`, two methods of three runs": [
            "compare",
            "--runs",
            "a",
            plain_path,
            *runs[:2],
            "--runs",
            "b",
            *runs[2:],
        ],
        "`track`": ["track", plain_path, "--name", "a", "--history", directory / "runs", "--replace"],
    }


def benchmark_commands(seed, directory):
    """Time each format and each report. On the largest input, the script scores the same tokens in a plain file."""
    by_size = []
    for token_count in (280, 50_000, 1_000_000):
        (directory / str(token_count)).mkdir()
        by_size.append(write_command_inputs(seed, directory / str(token_count), token_count))
    script_seconds = time_process(*get_script_command(), stdin=directory / "1000000/plain.txt").seconds
    print(f"\nconlleval.pl takes {format_duration(script_seconds)} on 1M tokens.")
    print_header("Command", "16 sentences", "50k tokens", "1M tokens", "Speed", "Memory")
    for name in by_size[0]:
        costs = [time_process(CONLL_EVAL, *lines[name]) for lines in by_size]
        durations = [format_duration(cost.seconds) for cost in costs]
        print_row(name, *durations, format_speedup(costs[-1].seconds, script_seconds), costs[-1].memory)


def benchmark_growth(seed, directory):
    """Time `score` on a file, and on one that is ten times as long."""
    print_header("`conll-eval score`", "2M tokens", "20M tokens", "Ratio", "Memory at 20M")
    corpus_types = {
        "NER": ({}, "\n"),
        "NER, no sentence breaks": ({}, ""),
        "chunks, no O and no breaks": ({"labels": corpora.CHUNKS, "density": 1.0}, ""),
    }
    path = directory / "growth.txt"
    for name, (options, end) in corpus_types.items():
        costs = []
        with path.open("w") as stream:
            for index in range(10):
                stream.write(
                    corpora.format_columns(
                        corpora.generate_sentences(seed + index, 2_000_000, **options), index, end=end
                    )
                )
                stream.flush()
                if index in (0, 9):
                    costs.append(time_process(CONLL_EVAL, "score", path))
        small, large = costs
        ratio = f"{large.seconds / small.seconds:.1f}"
        print_row(name, format_duration(small.seconds), format_duration(large.seconds), ratio, large.memory)


def write_unusual_inputs(seed, directory):
    """Write small inputs that are extreme in one dimension, such as the label count. Return their arguments."""
    rng = random.Random(seed)
    labels = [f"L{number}" for number in range(4000)]
    systems = [
        write_columns(directory / f"{model}.txt", corpora.generate_sentences(seed, 40_000, labels, 0.3, model=model))
        for model in (0, 1)
    ]
    classes = (
        f"c{item % 4900},c{item % 4900 if rng.random() < 0.7 else rng.randrange(4900)}" for item in range(20_000)
    )
    sides = {
        side: [[start, start + size, "A"] for start in range(25_000)]
        for side, size in [("gold", 70_000), ("pred", 30_000)]
    }
    spans = write_lines(directory / "spans.json", [json.dumps([{"text": "x" * 100_000, **sides}])])
    words = [f"{number:x}" for number in range(160_000)]
    texts = [write_lines(directory / name, [" ".join(rng.sample(words, len(words)))]) for name in ("a", "b")]
    entity = write_lines(directory / "entity.txt", ["w B-A B-A", *["w I-A I-A"] * 499_998, "w I-A E-A"])
    cell = write_lines(directory / "cell.csv", ["token,tag", "a,O", '"x' + "\n" * 100_000 + '",B-A'])
    return {
        "`compare --metric macro`: 40,000 tokens, 4,000 labels": ["compare", *systems, "--metric", "macro"],
        "`classify --format json`: 20,000 items, 4,900 classes": [
            "classify",
            write_lines(directory / "classes.csv", ["gold,pred", *classes]),
            "--format",
            "json",
        ],
        "`mistakes`: one document, 25,000 long overlapping spans a side": ["mistakes", spans],
        "`track`: the same": ["track", spans, "--name", "a", "--history", directory / "runs", "--replace"],
        "`text --metric rouge`: one segment of 160,000 distinct words": [
            "text",
            texts[0],
            "--gold",
            texts[1],
            "--metric",
            "rouge",
        ],
        "`explain`: one gold entity of 500,000 tokens": ["explain", entity],
        "`convert`: a quoted cell of 100,000 line breaks": ["convert", cell, "--to", "IOBES"],
    }


def benchmark_shapes(seed, directory):
    """Time the inputs of unusual shapes."""
    print_header("Input", "Time", "Memory")
    for name, arguments in write_unusual_inputs(seed, directory).items():
        cost = time_process(CONLL_EVAL, *arguments)
        print_row(name, format_duration(cost.seconds), cost.memory)
