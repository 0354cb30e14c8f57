"""A command writes its complete output to the standard streams, or fails."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import CLEAN, write_file

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs bash, /dev/full and a pseudo-terminal")

SCRIPT_DIRECTORY = Path(sys.executable).parent
SAMPLE = shlex.quote(str(CLEAN))


def run_shell(command, **options):
    environment = os.environ | {"PATH": f"{SCRIPT_DIRECTORY}{os.pathsep}{os.environ['PATH']}"}
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.run(["bash", "-c", command], env=environment, stderr=subprocess.PIPE, timeout=60, **options)


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("command", ["convert big.txt --to IOBES", "mistakes big.txt"])
def test_truncated_output_is_an_error(command, unbuffered):
    write_file("big.txt", CLEAN.read_text() * 100)
    process = run_shell(f"ulimit -f 8; PYTHONUNBUFFERED={unbuffered} conll-eval {command} > out")
    assert (process.returncode, b"standard output" in process.stderr) == (2, True)


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("program", ["conll-eval score", "conlleval"])
@pytest.mark.parametrize("arguments", [f"{SAMPLE} >&-", "- <&-", f"{SAMPLE} > /dev/full"])
def test_closed_or_full_stream_gives_a_one_line_error(program, arguments, unbuffered):
    process = run_shell(f"PYTHONUNBUFFERED={unbuffered} {program} {arguments}")
    assert (process.returncode, len(process.stderr.splitlines())) == (2, 1)


@pytest.mark.parametrize("redirection", ["2>&-", "2> /dev/full"])
def test_unwritable_stderr_does_not_affect_the_report(redirection):
    process = run_shell(f"conll-eval score {SAMPLE} {redirection}")
    assert (process.returncode, b"52.17" in process.stdout, b"note" in process.stdout) == (0, True, False)


@pytest.mark.parametrize("target", ["/dev/stdout >>", "/dev/fd/3 3>>", "/dev/stderr 2>>"])
def test_output_to_a_descriptor_appends(target):
    write_file("a.txt", "a I-A\n")
    output_path = write_file("all.txt", "earlier\n")
    assert run_shell(f"conll-eval convert a.txt --to IOB2 --output {target} all.txt").returncode == 0
    assert output_path.read_text() == "earlier\na B-A\n"


@pytest.mark.parametrize(
    "command", ["conlleval", *(f"conll-eval score --format {name}" for name in ("java", "conlleval", "csv"))]
)
def test_control_characters_are_escaped_on_a_terminal(command):
    write_file("a.txt", "a B-x\x1b[2Jy B-x\x1b[2Jy\n")
    terminal, stdout = os.openpty()
    run_shell(f"{command} a.txt", stdout=stdout)
    terminal_output = os.read(terminal, 10_000)
    os.close(terminal)
    os.close(stdout)
    assert (rb"x\x1b[2Jy" in terminal_output, b"\x1b" in terminal_output) == (True, False)
    assert b"x\x1b[2Jy" in run_shell(f"{command} a.txt").stdout


def test_redirected_output_is_always_utf8():
    write_file("a.txt", "a B-地名 B-地名\n")
    assert "地名".encode() in run_shell("PYTHONIOENCODING=cp1252 conll-eval score a.txt").stdout
