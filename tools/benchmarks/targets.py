"""The performance targets of the compiled build on one core, and the start-up time."""

import pickle
import subprocess
import sys

import corpora
from timing import format_duration, format_speedup, print_header, print_row, time_call, time_process

import conll_eval
from benchmarks.commands import CONLL_EVAL, CONLLEVAL, get_script_command, time_conlleval
from benchmarks.inputs import write_columns, write_model_outputs
from benchmarks.library import build_dataset, run_evaluation

CONLLEVAL_TOKEN_COUNT = 2_000_000
FILE_TOKEN_COUNT = 1_000_000
LIST_TOKEN_COUNT = 500_000
START_UP_TOKEN_COUNT = 280

# Runs in a new process, and prints by how many KB the call raises the peak memory above that of the loaded input.
# Writing 5 to clear_refs resets VmHWM, the peak resident set size.
MEMORY_PROBE = """
import pathlib, pickle, re, sys
def read_peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
gold, predicted, dataset = pickle.loads(pathlib.Path(sys.argv[1]).read_bytes())
pathlib.Path("/proc/self/clear_refs").write_text("5")
initial_peak = read_peak()
import conll_eval
{call}
print(read_peak() - initial_peak)
"""


def measure_call_memory(call, input_path):
    """Return as a table cell the memory that the import and the statement `call` add to the pickled input."""
    kilobytes = subprocess.check_output([sys.executable, "-P", "-c", MEMORY_PROBE.format(call=call), input_path])
    return f"{int(kilobytes) / 1024:.0f} MB above the input"


def print_target(name, seconds, peer, peer_seconds, min_speedup, memory):
    """Print one row of the table of targets."""
    speedup = format_speedup(seconds, peer_seconds)
    print_row(name, format_duration(seconds), peer, format_duration(peer_seconds), speedup, f"{min_speedup}x", memory)


def print_command_targets(seed, directory):
    """Time the commands. conlleval.pl scores the same tokens in one column file."""
    path = write_columns(directory / "large.txt", corpora.generate_sentences(seed, CONLLEVAL_TOKEN_COUNT))
    cost, script_cost = time_conlleval(path)
    print_target("`conlleval`, 2M tokens", cost.seconds, "conlleval.pl", script_cost.seconds, 45, cost.memory)

    pairs = list(corpora.generate_sentences(seed, FILE_TOKEN_COUNT))
    path = write_columns(directory / "both.txt", pairs)
    gold = write_columns(directory / "gold.txt", pairs, row="{word} {gold}\n")
    predicted = write_columns(directory / "predicted.txt", pairs, row="{word} {predicted}\n")
    offset_arguments = write_model_outputs(seed, directory, FILE_TOKEN_COUNT)["a pipeline's offsets"]
    script_seconds = time_process(*get_script_command(), stdin=path).seconds
    for name, arguments, min_speedup in [
        ("`score`, two files, 1M tokens", ["score", predicted, "--gold", gold], 20),
        ("`mistakes`, 1M tokens", ["mistakes", path], 8),
        ("`score`, a pipeline's offsets against a CoNLL gold, 1M tokens", ["score", *offset_arguments], 5),
    ]:
        cost = time_process(CONLL_EVAL, *arguments)
        print_target(name, cost.seconds, "conlleval.pl", script_seconds, min_speedup, cost.memory)


def print_library_targets(seed, directory):
    """Time the calls on lists, after checking that their F1 equals that of seqeval."""
    from seqeval.metrics import f1_score

    pairs = list(corpora.generate_sentences(seed, LIST_TOKEN_COUNT))
    sides, dataset = [list(side) for side in zip(*pairs, strict=True)], build_dataset(pairs)
    expected = f1_score(*sides)
    assert max(abs(f1 - expected) for f1 in (conll_eval.score(*sides).f1, run_evaluation(dataset))) < 1e-12
    input_path = directory / "lists.pickle"
    input_path.write_bytes(pickle.dumps([*sides, dataset]))
    peer_seconds = time_call(f1_score, sides)

    seconds = time_call(conll_eval.score, sides)
    memory = measure_call_memory("conll_eval.score(gold, predicted)", input_path)
    print_target("`score` on lists, 500k tokens", seconds, "seqeval", peer_seconds, 28, memory)

    seconds = time_call(run_evaluation, [dataset])
    call = "conll_eval.CoNLLEvaluation('tags').evaluate(lambda datum: datum['guess'], dataset).micro_f1()"
    memory = measure_call_memory(call, input_path)
    print_target("`CoNLLEvaluation.evaluate`, 500k tokens", seconds, "seqeval", peer_seconds, 18, memory)


def print_start_up_times(seed, directory):
    """Time both commands on a file so short that start-up dominates."""
    path = write_columns(directory / "short.txt", corpora.generate_sentences(seed, START_UP_TOKEN_COUNT))
    commands = {
        "`python -c pass`": [sys.executable, "-c", "pass"],
        "`conlleval`": [CONLLEVAL, path],
        "`conll-eval score`": [CONLL_EVAL, "score", path],
    }
    costs = [time_process(*command) for command in commands.values()]
    print_header("Start-up, 16 sentences", "Time", "Multiple of the interpreter", "Peak memory")
    for name, cost in zip(commands, costs, strict=True):
        print_row(name, format_duration(cost.seconds), f"{cost.seconds / costs[0].seconds:.1f}x", cost.memory)


def benchmark_targets(seed, directory):
    """Print each measured speedup with its target, and then the start-up times."""
    print_header("Work", "Time", "Peer", "Peer's time", "Speed", "Target", "Peak memory")
    print_command_targets(seed, directory)
    print_library_targets(seed, directory)
    print_start_up_times(seed, directory)
