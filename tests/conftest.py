import io
import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from helpers import REAL, patch_buffer_sizes
from hypothesis import HealthCheck, settings

from conll_eval.cli import conlleval as conlleval_command
from conll_eval.cli import main

COMMON_SETTINGS = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=150, derandomize=True, **COMMON_SETTINGS)
settings.register_profile("long", max_examples=10_000, **COMMON_SETTINGS)
settings.load_profile("quick")


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status in (0, 1), self.err
        return json.loads(self.out)

    def has_error(self, *fragments):
        """Return True if the command exited with status 2, no output, and all `fragments` in its error message."""
        return self.status == 2 and not self.out and all(fragment in self.err for fragment in fragments)


@pytest.fixture(autouse=True)
def _use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def _build_runner(entry, capsysbinary, monkeypatch):
    def run_command(*arguments, stdin=b""):
        data = stdin if isinstance(stdin, bytes) else stdin.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        try:
            status = entry(list(map(str, arguments)))
        except SystemExit as exit_request:
            status = exit_request.code
        return Result(status, *(text.decode("utf-8", "surrogateescape") for text in capsysbinary.readouterr()))

    return run_command


@pytest.fixture
def cli(capsysbinary, monkeypatch):
    return _build_runner(main.main, capsysbinary, monkeypatch)


@pytest.fixture
def conlleval(capsysbinary, monkeypatch):
    return _build_runner(conlleval_command.main, capsysbinary, monkeypatch)


@pytest.fixture
def real_data():
    if not REAL.is_dir():
        pytest.skip("set CONLL_EVAL_REAL to the directory of the public corpora")
    return REAL


@pytest.fixture
def conlleval_script():
    if not os.environ.get("CONLLEVAL_PL"):
        pytest.skip("set CONLLEVAL_PL to the path of conlleval.pl")
    return Path(os.environ["CONLLEVAL_PL"])


@pytest.fixture
def tiny_buffers(monkeypatch):
    patch_buffer_sizes(monkeypatch)
