"""Measurement of processes and calls, and Markdown table output."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from typing import NamedTuple

# A child's ru_maxrss includes the memory of its parent at the fork, so a small launcher process starts the command.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
assert status == 0 or (status == 1 and "validate" in sys.argv), status
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class ProcessCost(NamedTuple):
    """The wall-clock time and peak resident memory of a process."""

    seconds: float
    megabytes: float

    @property
    def memory(self):
        """The peak memory as a table cell."""
        return f"{self.megabytes:.0f} MB"


@contextmanager
def pin_to_one_core():
    """Restrict this thread, and the threads and processes that it starts, to one core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def measure_minimum(measure, time_budget=3.0, max_run_count=15):
    """Call `measure` repeatedly for about `time_budget` seconds, and return the smallest result."""
    results = [measure()]
    start = time.perf_counter()
    while len(results) < max_run_count and time.perf_counter() - start < time_budget:
        results.append(measure())
    return min(results)


def time_process(*command, stdin=os.devnull):
    """Return the cost of a command, which must succeed."""

    def measure_once():
        with open(stdin, "rb") as stream:
            output = subprocess.check_output([sys.executable, "-S", "-c", LAUNCHER, *map(str, command)], stdin=stream)
        seconds, peak = map(float, output.split())
        return ProcessCost(seconds, peak / (1 << 20 if sys.platform == "darwin" else 1 << 10))

    return measure_minimum(measure_once)


def time_call(function, *inputs):
    """Return the mean seconds per call over `inputs`. Several distinct inputs prevent cache hits between calls."""

    def measure_once():
        start = time.perf_counter()
        for arguments in inputs:
            function(*arguments)
        return (time.perf_counter() - start) / len(inputs)

    return measure_minimum(measure_once, time_budget=1.5)


def format_duration(seconds):
    """Return `seconds` as a table cell."""
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def print_row(*cells):
    """Print one row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells):
    """Begin a Markdown table."""
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def format_speedup(seconds, peer_seconds):
    """Return the ratio of `peer_seconds` to `seconds` as a table cell."""
    ratio = peer_seconds / seconds
    return f"{ratio:.2f}x" if ratio < 2 else f"{ratio:.1f}x"


def print_comparison(name, size, seconds, peer, peer_seconds):
    """Print a row with both times and the speedup."""
    print_row(
        name, size, format_duration(seconds), peer, format_duration(peer_seconds), format_speedup(seconds, peer_seconds)
    )
