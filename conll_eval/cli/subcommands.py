"""The subcommands of `conll-eval`: for each, a function that adds its arguments and one that runs it."""

import os
from typing import Any, NamedTuple
lazy from argparse import ArgumentParser, Namespace
lazy from collections.abc import Callable, Sequence

lazy from attrs import evolve

from conll_eval.cli import options, output
from conll_eval.cli.options import get_file_options, get_files, get_task_options, select_options
from conll_eval.errors import InputError, escape_invisible, quote_value
lazy from conll_eval.analysis.agreement import agree
lazy from conll_eval.analysis.compare import compare
lazy from conll_eval.analysis.convert import Conversion
lazy from conll_eval.analysis.explain import explain
lazy from conll_eval.analysis.mistakes import mistakes
lazy from conll_eval.analysis.shards import list_files, read_class_shards, read_text_shards
lazy from conll_eval.analysis.thresholds import thresholds
lazy from conll_eval.analysis.validate import validate
lazy from conll_eval.classification import AVERAGES, ClassScores
lazy from conll_eval.options import GROUPINGS, parse_options
lazy from conll_eval.regression.gate import gate
lazy from conll_eval.regression.harness import check
lazy from conll_eval.reports.junit import JUnitResult
lazy from conll_eval.reports.result import Result
lazy from conll_eval.scores import COMPATIBILITY_FORMATS
lazy from conll_eval.scoring import score_file
lazy from conll_eval.text.corpus import TextScores
lazy from conll_eval.text.files import READING_OPTIONS
lazy from conll_eval.tracking.dashboard import dashboard
lazy from conll_eval.tracking.history import track

_TERMINAL_MISTAKE_LIMIT = 20


class Subcommand(NamedTuple):
    """A subcommand. `example` has the arguments of a typical call, and `run` returns the exit status."""

    summary: str
    example: str
    add_arguments: Callable[[ArgumentParser], None]
    run: Callable[[Namespace], int]


def _print_result(result: Result, format: Any, notes: Sequence[str] = (), passed: bool = True) -> int:
    """Print `result` to standard output and `notes` to standard error. Return the exit status: 0 if `passed`, or 1."""
    output.print_text(result.render(format))
    output.print_notes(notes)
    return 0 if passed else 1


def _print_verdict(result: JUnitResult, format: str, notes: Sequence[str] = ()) -> int:
    """Print `result`. A format other than table usually goes to a file, so a failure is also explained on stderr."""
    status = _print_result(result, format, notes, result.passed)
    if not result.passed and format != "table":
        output.print_error("\n".join(map(escape_invisible, result.describe_verdict())))
    return status


def _add_score_arguments(parser: ArgumentParser) -> None:
    options.add_file_arguments(parser)
    add = parser.add_argument
    add("--by", choices=GROUPINGS, metavar="GROUPING", help="add the scores of each group")
    add("--train", metavar="FILE", action="append", help="training set for --by seen")
    add("--by-key", metavar="KEY", help="add the scores for each value of this key in the gold's records")
    add("--beta", type=float, help="add the F-score in which recall has this many times the weight of precision")
    options.add_format_flag(parser, *COMPATIBILITY_FORMATS)
    options.add_input_flags(parser)


def _run_score(arguments: Namespace) -> int:
    keywords = select_options(arguments, "by", "train", "by_key", "beta") | get_file_options(arguments)
    scores = score_file(get_files(arguments.files), get_files(arguments.gold), **keywords)
    return _print_result(scores, arguments.format, scores.notes)


def _add_mistakes_arguments(parser: ArgumentParser) -> None:
    options.add_file_arguments(parser)
    add = parser.add_argument
    add("--kind", action="extend", metavar="KIND", type=options.parse_comma_list, help="list only these kinds")
    add("--label", action="extend", type=options.parse_comma_list, help="list only these gold or predicted labels")
    limit_help = (
        "maximum number of mistakes listed; 0 lists all, as JSON, CSV and HTML always do "
        f"(default: {_TERMINAL_MISTAKE_LIMIT} on a terminal, otherwise 0)"
    )
    add("--limit", metavar="N", type=options.parse_count, help=limit_help)
    options.add_format_flag(parser, "html")
    options.add_input_flags(parser)


def _run_mistakes(arguments: Namespace) -> int:
    keywords = select_options(arguments, "kind", "label") | get_file_options(arguments)
    result = mistakes(get_files(arguments.files), get_files(arguments.gold), **keywords)
    is_interactive = arguments.format == "table" and output.is_terminal()
    default_limit = _TERMINAL_MISTAKE_LIMIT if is_interactive else 0
    result = evolve(result, limit=default_limit if arguments.limit is None else arguments.limit)
    if is_interactive and output.supports_color():
        output.print_colored(result.render_colored())
        output.print_notes(result.notes)
        return 0
    return _print_result(result, arguments.format, result.notes)


def _add_explain_arguments(parser: ArgumentParser) -> None:
    options.add_file_arguments(parser)
    limit_help = "maximum number of lines per rule set; 0 shows all, as JSON always does (default: 10)"
    parser.add_argument("--limit", metavar="N", type=int, default=10, help=limit_help)
    options.add_format_flag(parser)
    options.add_input_flags(parser)


def _run_explain(arguments: Namespace) -> int:
    explanation = explain(get_files(arguments.files), get_files(arguments.gold), **get_file_options(arguments))
    return _print_result(evolve(explanation, limit=max(arguments.limit, 0)), arguments.format, explanation.notes)


def _add_thresholds_arguments(parser: ArgumentParser) -> None:
    options.add_file_arguments(parser, "predictions that each have a confidence")
    precision_help = "instead of the best F1, select the highest recall with at least this precision, such as 90"
    parser.add_argument("--min-precision", metavar="PERCENT", type=float, help=precision_help)
    options.add_format_flag(parser, "html")
    options.add_input_flags(parser)


def _run_thresholds(arguments: Namespace) -> int:
    keywords = select_options(arguments, "min_precision") | get_file_options(arguments)
    result = thresholds(get_files(arguments.files), get_files(arguments.gold), **keywords)
    return _print_result(result, arguments.format, result.notes)


def _add_agree_arguments(parser: ArgumentParser) -> None:
    files_help = "a file or directory for each annotator; or one export, or a directory with a subdirectory for each"
    parser.add_argument("files", metavar="FILE", nargs="+", help=files_help)
    options.add_format_flag(parser)
    options.add_input_flags(parser)


def _run_agree(arguments: Namespace) -> int:
    agreement = agree(*(get_files([name]) for name in arguments.files), **get_file_options(arguments))
    return _print_result(agreement, arguments.format, agreement.notes)


def _add_gate_arguments(parser: ArgumentParser) -> None:
    options.add_file_arguments(parser)
    add = parser.add_argument
    add("--baseline", metavar="OLD", help="JSON output of conll-eval score, or a log of conlleval or a Java scorer")
    add("--unchanged", action="store_true", help="require each label's counts to equal the baseline's")
    add("--max-drop", metavar="POINTS", type=float, help="maximum drop in micro F1, in percentage points")
    add("--max-label-drop", metavar="POINTS", type=float, help="maximum drop in any label's F1, in percentage points")
    add("--min-f1", metavar="PERCENT", type=float, help="minimum micro F1, in percent, such as 90")
    add("--min-precision", metavar="PERCENT", type=float, help="minimum micro precision, in percent")
    add("--min-recall", metavar="PERCENT", type=float, help="minimum micro recall, in percent")
    add("--update-baseline", action="store_true", help="if the gate holds, rewrite the JSON baseline with this run")
    options.add_format_flag(parser, "junit")
    options.add_input_flags(parser)


def _run_gate(arguments: Namespace) -> int:
    conditions = ("max_drop", "max_label_drop", "min_f1", "min_precision", "min_recall", "unchanged")
    keywords = select_options(arguments, "baseline", "update_baseline", *conditions) | get_file_options(arguments)
    result = gate(get_files(arguments.files), get_files(arguments.gold), **keywords)
    return _print_verdict(result, arguments.format, result.notes)


def _add_compare_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    files_help = "outputs of two or more systems on one test set; a quoted pattern, as in 'a-*.txt', is one's shards"
    add("files", metavar="FILE", nargs="*", help=files_help)
    runs_help = "instead of FILE arguments, a method name and the outputs of its runs; repeat it for each method"
    add("--runs", metavar=("NAME", "FILE"), nargs="+", action="append", help=runs_help)
    add("--resamples", metavar="N", type=int, help="number of resamples (default: 10000)")
    add("--seed", metavar="N", type=int, help="random seed (default: 2003)")
    options.add_format_flag(parser)
    options.add_task_flags(parser)


def _run_compare(arguments: Namespace) -> int:
    keywords = get_task_options(arguments) | select_options(arguments, "resamples", "seed")
    systems = [get_files([name]) for name in arguments.files]
    runs = arguments.runs and {
        method: [get_files([name]) for name in names] for method, names in _parse_runs(arguments.runs).items()
    }
    comparison = compare(*systems, runs=runs, **keywords)
    return _print_result(comparison, arguments.format, comparison.notes)


def _parse_runs(values: Sequence[Sequence[str]]) -> dict[str, Sequence[str]]:
    """Return the values of --runs as a mapping from method name to files."""
    files_by_method: dict[str, Sequence[str]] = {}
    for name, *files in values:
        if os.path.isfile(name):
            message = f"--runs must begin with a method name, but {quote_value(name)} is a file"
            raise InputError(message, "Insert a name that is not a file name before the files")
        if name in files_by_method:
            hint = "Pass --runs once per method, with a unique name and all of its files"
            raise InputError(f"two methods are named {quote_value(name)}", hint)
        files_by_method[name] = files
    return files_by_method


def _add_track_arguments(parser: ArgumentParser) -> None:
    options.add_shards_argument(parser, "output of one system")
    add = parser.add_argument
    add("--name", required=True, help="name of this version")
    add("--history", metavar="DIR", required=True, help="directory that stores the runs")
    add("--test-set", metavar="NAME", help="display name of the test set in the dashboard")
    add("--replace", action="store_true", help="replace an existing run with the same name")
    add("--no-text", dest="text", action="store_false", help="do not store tokens")
    options.add_format_flag(parser)
    options.add_task_flags(parser)


def _run_track(arguments: Namespace) -> int:
    keywords = select_options(arguments, "name", "history", "test_set", "replace", "text")
    run = track(get_files(arguments.files), **keywords | get_task_options(arguments))
    return _print_result(run, arguments.format, run.notes)


def _add_dashboard_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("history", metavar="DIR", help="directory of runs stored by conll-eval track")
    parser.add_argument("-o", "--output", metavar="FILE", required=True, help="HTML file to write")
    parser.add_argument("--task", choices=options.TASKS, metavar="TASK", help="show only the runs of this task")


def _run_dashboard(arguments: Namespace) -> int:
    dashboard(arguments.history, arguments.output, task=arguments.task)
    output.print_text(f"wrote {escape_invisible(arguments.output)}\n")
    return 0


def _add_validate_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", metavar="FILE", nargs="+", help="files of tags, each validated on its own; - is standard input")
    add("--gold", action="append", metavar="GOLD", help="file with the gold, whose scheme is preferred for FILE")
    options.add_format_flag(parser)
    options.add_input_flags(parser, with_match=False)


def _run_validate(arguments: Namespace) -> int:
    validation = validate(get_files(arguments.files), get_files(arguments.gold), **get_file_options(arguments))
    return _print_result(validation, arguments.format, validation.notes, bool(validation))


def _add_convert_arguments(parser: ArgumentParser) -> None:
    options.add_shards_argument(parser, "file with one or two tag columns")
    add = parser.add_argument
    add("--to", metavar="SCHEME", required=True, help="target scheme")
    output_help = "output file, which may be FILE, or a directory to keep shards apart (default: standard output)"
    add("-o", "--output", metavar="PATH", help=output_help)
    options.add_input_flags(parser, with_match=False, with_id2label=False)


def _run_convert(arguments: Namespace) -> int:
    conversion = Conversion(get_files(arguments.files), arguments.to, get_file_options(arguments))
    with conversion.spool():
        if arguments.output in (None, "-"):
            output.print_chunks(conversion.read_chunks())
        else:
            conversion.write(arguments.output)
    output.print_notes(conversion.notes)
    return 0


def _add_check_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    directory_help = "directory of NAME.conll, NAME.out and optional NAME.args, or one file (default: built-in cases)"
    add("directory", metavar="DIR", nargs="?", help=directory_help)
    add("--scorer", metavar="COMMAND", help="command to check; it reads standard input (default: our conlleval)")
    add("--counts-only", action="store_true", help="compare only the entity counts in its report, not the text")
    add("--cases", metavar="GLOB", action="append", help="check only the cases with such a name, as in 'ner-*'")
    add("--conlleval", metavar="PATH", help="compare with the output of this script instead of NAME.out")
    add("--record", action="store_true", help="write each NAME.out from the --conlleval script")
    add("--replace", action="store_true", help="allow --record to overwrite a report that differs")
    options.add_format_flag(parser, "junit")


def _run_check(arguments: Namespace) -> int:
    keywords = select_options(arguments, "scorer", "counts_only", "cases", "conlleval", "record", "replace")
    return _print_verdict(check(arguments.directory, **keywords), arguments.format)


def _add_text_arguments(parser: ArgumentParser) -> None:
    options.add_shards_argument(parser, "one segment per line, as text or JSON", "HYPOTHESES")
    add = parser.add_argument
    reference_help = "reference file; repeat it for each shard or, for one file of hypotheses, for more references"
    add("--reference", "--gold", metavar="FILE", action="append", help=reference_help)
    add("--metric", action="extend", nargs="+", metavar="TEXT_METRIC", help="metrics to compute (default: bleu rouge)")
    add("--encoding", metavar="NAME", help="input encoding (default: UTF-8)")
    add("--predicted-column", metavar="KEY", help="JSON Lines key of the hypotheses")
    add("--gold-column", metavar="KEY", help="JSON Lines key of the references, which may be in HYPOTHESES")
    add("--id-column", metavar="KEY", help="JSON Lines key of the ids that pair the records (default: detected)")
    add("--no-token-check", dest="token_check", action="store_false", default=None, help="allow record ids to differ")
    options.add_format_flag(parser)
    options.add_text_flags(parser)


def _run_text(arguments: Namespace) -> int:
    shards, references = list_files(get_files(arguments.files)), options.get_references(arguments.reference)
    segments = read_text_shards(shards, references, **select_options(arguments, *READING_OPTIONS))
    metrics = [name for value in arguments.metric or ["bleu", "rouge"] for name in value.split(",")]
    scores = TextScores(segments, metrics, **select_options(arguments, *options.TEXT_OPTIONS))
    return _print_result(scores, arguments.format, scores.notes)


def _add_classify_arguments(parser: ArgumentParser) -> None:
    options.add_file_arguments(parser, "one item per line, with its gold and predicted labels")
    average_help = "average for the top-level JSON scores (default: macro)"
    parser.add_argument("--average", choices=AVERAGES, metavar="AVERAGE", default="macro", help=average_help)
    options.add_format_flag(parser)
    options.add_layout_flags(parser)


def _run_classify(arguments: Namespace) -> int:
    reader, reading_options = parse_options(get_file_options(arguments))
    shards, gold = list_files(get_files(arguments.files)), list_files(get_files(arguments.gold))
    classes = read_class_shards(shards, gold, reader.settings, reading_options)
    scores = ClassScores(classes.gold, classes.predicted, arguments.labels, arguments.average)
    return _print_result(scores, arguments.format, classes.notes)


COMMANDS = frozendict(
    score=Subcommand(
        "score predicted entities against the gold",
        "run.txt --gold test.txt --by length",
        _add_score_arguments,
        _run_score,
    ),
    mistakes=Subcommand(
        "list incorrect and missed entities in context",
        "run.txt --gold test.txt --kind boundary,label",
        _add_mistakes_arguments,
        _run_mistakes,
    ),
    explain=Subcommand(
        "show why seqeval, conlleval.pl and the Java class disagree",
        "run.txt --gold test.txt",
        _add_explain_arguments,
        _run_explain,
    ),
    thresholds=Subcommand(
        "select confidence thresholds, and plot precision against recall",
        "run.jsonl --gold test.conll --min-precision 90",
        _add_thresholds_arguments,
        _run_thresholds,
    ),
    agree=Subcommand(
        "measure the agreement between annotators", "ada.jsonl ben.jsonl cai.jsonl", _add_agree_arguments, _run_agree
    ),
    gate=Subcommand(
        "fail if a score is too low, has dropped or has changed",
        "run.txt --gold test.txt --baseline old.json --max-drop 0.5",
        _add_gate_arguments,
        _run_gate,
    ),
    compare=Subcommand(
        "test whether systems differ significantly",
        "run.txt old.txt --gold test.txt",
        _add_compare_arguments,
        _run_compare,
    ),
    track=Subcommand(
        "store a run in a history", "run.txt --gold test.txt --name v2 --history runs", _add_track_arguments, _run_track
    ),
    dashboard=Subcommand(
        "write a history as one HTML file", "runs --output dashboard.html", _add_dashboard_arguments, _run_dashboard
    ),
    validate=Subcommand(
        "detect each file's scheme and list its ill-formed sequences",
        "train.txt test.txt --scheme IOB2",
        _add_validate_arguments,
        _run_validate,
    ),
    convert=Subcommand(
        "convert a file's tags to another scheme",
        "test.txt --to IOBES --output test-iobes.txt",
        _add_convert_arguments,
        _run_convert,
    ),
    check=Subcommand(
        "check a scorer against the reports of conlleval.pl",
        "--scorer 'python my_scorer.py' --counts-only",
        _add_check_arguments,
        _run_check,
    ),
    text=Subcommand(
        "score text with BLEU, ROUGE and BERTScore",
        "hypotheses.txt --reference references.txt --metric rouge",
        _add_text_arguments,
        _run_text,
    ),
    classify=Subcommand(
        "score one label per item", "reviews.csv --average micro", _add_classify_arguments, _run_classify
    ),
)
