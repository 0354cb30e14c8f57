"""Atomic file output."""

import errno
import os

import pytest
from helpers import CLEAN, write_file

from conll_eval import InputError, convert, track
from conll_eval.io.output import write_new_file
from conll_eval.tracking.history import read_history


def test_read_only_file_is_not_replaced(cli):
    path = write_file("a.txt", "a I-A\n")
    path.chmod(0o444)
    assert cli("convert", path, "--to", "IOBES", "--output", path).has_error("read-only")
    assert path.read_text() == "a I-A\n"


def test_file_system_without_hard_links_or_chmod(monkeypatch):
    def raise_permission_error(*arguments):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", raise_permission_error)
    monkeypatch.setattr(os, "chmod", raise_permission_error)
    stored = track(CLEAN, name="v1", history="runs").path
    with pytest.raises(InputError, match="already"):
        track(CLEAN, name="v1", history="runs")
    with pytest.raises(FileExistsError):
        write_new_file(stored, [b"late"])
    track(CLEAN, name="v1", history="runs", replace=True)
    assert (len(read_history("runs")), os.listdir("runs")) == (1, [stored.name])
    path = write_file("a.txt", "a I-A\n")
    convert(path, "IOBES", path)
    assert path.read_text() == "a S-A\n"
