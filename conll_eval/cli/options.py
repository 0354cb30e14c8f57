"""The flags that subcommands share, and their conversion to keyword arguments."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
lazy import json
lazy import re
lazy from collections.abc import Sequence
lazy from glob import glob
lazy from pathlib import Path
lazy from typing import Any

from conll_eval.errors import InputError, quote_value
lazy from conll_eval.core.settings import MATCHES, RULES
lazy from conll_eval.io.streams import read_bytes
lazy from conll_eval.options import INPUT_FORMATS, FileOptions
lazy from conll_eval.reports.result import FORMATS

TASKS = ("ner", "text", "classification")
TEXT_OPTIONS = ("tokenize", "rouge_tokenize", "lowercase", "stem", "model_name", "layer")
GOLD_HELP = "file with the gold annotations; omit it if FILE contains both; repeat it for shards"


def add_file_arguments(parser: ArgumentParser, content: str = "gold and predicted tags, or predictions") -> None:
    """Add FILE and --gold, each of which takes shards. `get_files` returns them."""
    add_shards_argument(parser, content)
    parser.add_argument("--gold", action="append", metavar="GOLD", help=GOLD_HELP)


def add_shards_argument(parser: ArgumentParser, content: str, metavar: str = "FILE") -> None:
    """Add the positional arguments `files`, which have `content`."""
    parser.add_argument("files", metavar=metavar, nargs="+", help=f"{content}; several are shards; - is standard input")


def add_format_flag(parser: ArgumentParser, *extra_formats: str) -> None:
    """Add --format, with the common formats and `extra_formats`. "text" is an alias of "table"."""
    parser.add_argument(
        "--format",
        type=lambda name: "table" if name == "text" else name,
        choices=(*FORMATS, *extra_formats),
        default="table",
        metavar="FORMAT",
        help="output format (default: table)",
    )


def add_layout_flags(parser: ArgumentParser) -> None:
    """Add the flags that describe the file layout and select labels."""
    add = parser.add_argument_group("input").add_argument
    add("--encoding", metavar="NAME", help="input encoding (default: UTF-8)")
    add("--delimiter", metavar="TEXT", help="column delimiter (default: tabs or spaces)")
    column_help = (
        "a 1-based index, a negative index from the end, a column name or a JSON key path; 3,4 selects two layers"
    )
    add("--gold-column", metavar="COLUMN", help=f"gold column: {column_help}")
    add("--predicted-column", metavar="COLUMN", help="predicted column, in the same form")
    add("--token-column", metavar="COLUMN", help="token column (default: the first that contains words)")
    add("--id-column", metavar="COLUMN", help="column or key with the ids that pair the documents (default: detected)")
    token_check_help = "allow the gold and predicted tokens to differ"
    add("--no-token-check", dest="token_check", action="store_false", default=None, help=token_check_help)
    add("--rename", metavar="OLD=NEW", action="extend", type=_parse_renames, help="read the label OLD as NEW")
    add("--labels", metavar="A,B", action="extend", type=parse_comma_list, help="score only these labels")


def add_input_flags(parser: ArgumentParser, with_match: bool = True, with_id2label: bool = True) -> None:
    """Add the layout flags, the input format flags and the flags that control tag decoding."""
    add_layout_flags(parser)
    add = parser.add_argument_group("input format").add_argument
    add("--input-format", choices=INPUT_FORMATS, metavar="INPUT_FORMAT", help="format of FILE, if it is ambiguous")
    add("--gold-format", choices=INPUT_FORMATS, metavar="INPUT_FORMAT", help="format of the gold file")
    offsets_help = "what the gold's offsets count; append ,inclusive if a span's end is its last position"
    add("--gold-offsets", metavar="OFFSETS", help=f"{offsets_help} (default: verified)")
    add("--predicted-offsets", metavar="OFFSETS", help="what the predicted offsets count, in the same form")
    add("--span-keys", metavar="START,END,LABEL", help="keys of a span's offsets and label, if they are not detected")
    missing_help = "count a missing document or truncated sentence in the predictions as having no entities"
    add("--allow-missing", action="store_true", default=None, help=missing_help)
    add = parser.add_argument_group("decoding and matching").add_argument
    add("--suffix", action="store_true", default=None, help="tags end in their prefix, as in PER-B")
    add("--outside", metavar="TAG", action="append", help="read this tag as O")
    add("--ignore", metavar="TAG", action="append", help="skip tokens with this gold tag")
    if with_id2label:
        add("--id2label", metavar="NAMES", help="maps ids to tags: a model's config.json, or O,B-PER,I-PER,...")
    add("--rules", choices=RULES, metavar="RULES", help="rules that decode tags into entities (default: lenient)")
    add("--scheme", metavar="SCHEME", help="tagging scheme of the input (default: from the prefixes)")
    if with_match:
        add(
            "--match",
            choices=MATCHES,
            metavar="MATCH",
            help="criterion for a correct entity (default: exact; for names, text)",
        )
        confidence_help = "keep the predictions with at least this confidence: 0.9, or PER=0.98,ORG=0.95"
        add("--min-confidence", metavar="THRESHOLD", type=_parse_thresholds, help=confidence_help)


def add_text_flags(parser: ArgumentParser) -> None:
    """Add the flags of the text metrics."""
    add = parser.add_argument_group("text").add_argument
    add("--tokenize", metavar="TOKENIZER", help="tokenizer (default: 13a for BLEU, words for ROUGE)")
    add("--rouge-tokenize", metavar="TOKENIZER", help="tokenizer for ROUGE only")
    add("--lowercase", action="store_true", default=None, help="ignore case in BLEU, as ROUGE does")
    add("--stem", action="store_true", default=None, help="stem English words in ROUGE, like rouge-score's use_stemmer")
    add("--model", dest="model_name", metavar="NAME", help="BERTScore model (default: roberta-large)")
    add("--layer", type=int, help="BERTScore layer (default: the one that bert-score uses for the model)")


def add_task_flags(parser: ArgumentParser) -> None:
    """Add the flags of the subcommands that support every task."""
    add = parser.add_argument
    add("--gold", "--reference", action="append", metavar="GOLD", help=f"{GOLD_HELP} or references")
    add("--task", choices=TASKS, metavar="TASK", default="ner", help="task type (default: ner)")
    add("--metric", "--average", metavar="METRIC", help="score to test (default: micro; for text, bleu)")
    add("--unit", choices=("sentence", "document"), metavar="UNIT", help="resampling unit (default: sentence)")
    add_input_flags(parser)
    add_text_flags(parser)


def select_options(arguments: Namespace, *names: str) -> dict[str, Any]:
    """Return the options in `names` that are set, as keyword arguments."""
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def get_file_options(arguments: Namespace) -> dict[str, Any]:
    """Return the flags of `add_input_flags` as keyword arguments."""
    options = select_options(arguments, *FileOptions.__annotations__)
    if pairs := options.get("rename"):
        options["rename"] = dict(pairs)
        if any(options["rename"][old] != new for old, new in pairs):
            raise InputError("--rename maps one label to two new names", "Remove one of them")
    if isinstance(options.get("id2label"), str):
        options["id2label"] = _read_id2label(options["id2label"])
    return options


def get_task_options(arguments: Namespace) -> dict[str, Any]:
    """Return the flags of `add_task_flags` as keyword arguments."""
    options = get_file_options(arguments) | select_options(arguments, "task", "metric", "unit", *TEXT_OPTIONS)
    if arguments.gold:
        options["gold"] = get_references(arguments.gold) if arguments.task == "text" else get_files(arguments.gold)
    return options


def get_files(names: Sequence[str] | None) -> Any:
    """Return one file, a list of shards or None. A pattern such as 'run-*.txt' names shards, in numeric order."""
    files = [file for name in names or () for file in _expand_pattern(name)]
    if len(files) > 1:  # as paths, so that no name can be mistaken for data in memory
        return [file if file == "-" else Path(file) for file in files]
    return files[0] if files else None


def get_references(names: Sequence[str] | None) -> list[Any]:
    """Return the file, or the list of shards, of each --reference."""
    return [get_files([name]) for name in names or ()]


def _expand_pattern(name: str) -> list[str]:
    if os.path.lexists(name) or not {"*", "?", "["} & set(name):
        return [name]
    matches = sorted(glob(name), key=lambda path: re.sub(r"\d+", lambda number: number[0].zfill(20), path))
    return matches or [name]


def parse_comma_list(text: str) -> list[str]:
    """Parse a flag value such as "PER,LOC"."""
    names = [name.strip() for name in text.split(",") if name.strip()]
    if not names:
        raise ArgumentTypeError("expected at least one name")
    return names


def parse_count(text: str) -> int:
    """Parse a flag value that is a non-negative integer."""
    if not text.isdecimal():
        raise ArgumentTypeError(f"expected a non-negative integer, got {quote_value(text)}")
    return int(text)


def _parse_renames(text: str) -> list[tuple[str, str]]:
    """Parse "OLD=NEW" or a comma-separated list of such pairs. In a single pair, a comma is part of a label."""
    pairs = []
    for item in parse_comma_list(text) if text.count("=") > 1 or text.endswith(",") else [text]:
        old, _, new = item.partition("=")
        if not old.strip() or not new.strip():
            raise ArgumentTypeError(f"expected OLD=NEW, got {quote_value(item)}")
        pairs.append((old.strip(), new.strip()))
    return pairs


def _parse_thresholds(text: str) -> float | dict[str, float]:
    """Parse a number, or a comma-separated list of "LABEL=NUMBER"."""
    pairs = [item.rpartition("=") for item in parse_comma_list(text)]
    try:
        thresholds = {label.strip(): float(number) for label, _, number in pairs}
    except ValueError:
        thresholds = {}
    if len(thresholds) < len(pairs) or ("" in thresholds and len(pairs) > 1):
        raise ArgumentTypeError(f"expected a number, or LABEL=NUMBER once for each label, got {quote_value(text)}")
    return thresholds.get("", thresholds)


def _read_id2label(value: str) -> Any:
    """Return the tags in the value of --id2label: a comma-separated list, or a JSON file such as a model config."""
    if "," in value and not os.path.exists(value):
        return [name.strip() for name in value.split(",")]
    data = read_bytes(value)
    try:
        config = json.loads(data)
    except ValueError, RecursionError:
        hint = "Pass a model's config.json or comma-separated tags to --id2label"
        raise InputError("this file is not JSON", hint, location=value) from None
    names = config.get("id2label", config) if isinstance(config, dict) else config
    return names if isinstance(names, (dict, list)) else []
