"""A signal ends a command without a traceback or a leftover temporary file."""

import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import CLEAN, write_file

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")

# The command signals itself just before it renames or links its temporary file, so the timing is deterministic.
PROGRAM = """
import runpy, signal, sys

def send_signal(event, arguments):
    if event in ("os.rename", "os.link") and str(arguments[0]).endswith(".tmp"):
        signal.raise_signal(signal.{name})

signal.signal(signal.{name}, signal.{handler})
sys.addaudithook(send_signal)
runpy.run_module("conll_eval", run_name="__main__")
"""
COMMAND = [sys.executable, "-m", "conll_eval"]
CONVERT = ["convert", CLEAN, "--to", "IOBES", "--output", "output.txt"]
TRACK = ["track", CLEAN, "--name", "v1", "--history", "."]


def run_with_signal(arguments, name, handler="SIG_DFL"):
    command = [sys.executable, "-c", PROGRAM.format(name=name, handler=handler), *arguments]
    return subprocess.run(command, capture_output=True, timeout=120)


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("arguments", [CONVERT, TRACK], ids=["convert", "track"])
def test_signal_removes_the_temporary_file(arguments, name):
    Path("output.txt").write_text("old")
    process = run_with_signal(arguments, name)
    assert (process.returncode, process.stderr) == (-getattr(signal, name), b"")
    assert (os.listdir(), Path("output.txt").read_text()) == (["output.txt"], "old")


def test_ignored_signal_stays_ignored():
    assert (run_with_signal(CONVERT, "SIGHUP", "SIG_IGN").returncode, os.listdir()) == (0, ["output.txt"])


def test_broken_pipe_exits_without_a_message():
    path = write_file("long.txt", CLEAN.read_text() * 300)
    with subprocess.Popen([*COMMAND, "mistakes", path], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_progress_is_shown_and_sigint_exits_without_a_traceback():
    def restore_sigint():
        """A shell makes its background jobs ignore the signal, and their children inherit that."""
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    terminal, stderr = os.openpty()
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
    with subprocess.Popen([*COMMAND, "score", "-"], preexec_fn=restore_sigint, **streams) as process:
        for _ in range(600):
            process.stdin.write(b"word O O\n" * 20_000)
            if select.select([terminal], [], [], 0.05)[0]:
                break
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[0], process.returncode) == (b"", 130)
    terminal_output = os.read(terminal, 10_000) if select.select([terminal], [], [], 0)[0] else b""
    os.close(terminal)
    os.close(stderr)
    assert b" lines" in terminal_output
    assert b"Traceback" not in terminal_output
