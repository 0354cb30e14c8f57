"""Each test set has its own run names."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from helpers import CLEAN, DATA, format_columns, write_file

from conll_eval import InputError, dashboard, track


def read_files():
    return {path: path.read_bytes() for path in Path("runs").iterdir()}


@pytest.mark.parametrize(
    ("content", "test_set"),
    [("a B-B O\n", "dev"), ("b B-A O\n", None), ("a B-A O\n", "test")],
    ids=["other entities", "other words", "other name"],
)
def test_replace_keeps_the_run_of_another_test_set(cli, content, test_set):
    track(write_file("dev.txt", "a B-A B-A\n"), name="v1", history="runs", test_set="dev")
    first_files = read_files()
    arguments = ["track", write_file("other.txt", content), "--name", "v1", "--history", "runs"]
    arguments += ["--test-set", test_set] if test_set else []
    assert cli(*arguments).status == 0
    assert cli(*arguments).has_error("--replace")
    assert cli(*arguments, "--replace").status == 0
    assert (len(read_files()), first_files.items() <= read_files().items()) == (2, True)
    dashboard("runs", "page.html")
    assert Path("page.html").read_text("utf-8").count('<a href="#group-') == 2


def test_unnamed_run_belongs_to_the_test_set_of_its_group():
    for name, test_set in [("v1", None), ("v2", "dev"), ("v1", "test"), ("v2", "dev")]:
        track(CLEAN, name=name, history="runs", test_set=test_set, replace=True)
    dashboard("runs", "page.html")
    assert len(read_files()) == 3


def test_replace_applies_across_settings():
    track(CLEAN, name="v1", history="runs")
    track(CLEAN, name="v1", history="runs", metric="macro", replace=True)
    assert [json.loads(content)["settings"]["metric"] for content in read_files().values()] == ["macro"]


@pytest.mark.parametrize("directory", ["history-v1", "history-v2"])
def test_old_format_is_replaced_only_on_its_own_test_set(directory):
    shutil.copytree(DATA / directory, "runs")
    old_files = read_files()
    other_words = "".join(f"x{line}" if line.strip() else line for line in CLEAN.read_text().splitlines(True))
    track(write_file("other.txt", other_words), name="sample", history="runs", replace=True, text=False)
    assert old_files.items() < read_files().items()
    run = track(CLEAN, name="sample", history="runs", replace=True)
    assert (run.path.name, len(read_files())) == ("sample-af2bdbe1aa9b.json", 5)
    assert read_files()[run.path] != old_files[run.path]


def test_copied_run_is_rejected(cli):
    shutil.copy(track(CLEAN, name="v1", history="runs").path, "runs/copy.json")
    assert cli("dashboard", "runs", "--output", "page.html").has_error("same name and test set")


@pytest.mark.parametrize(("replace", "expected_count"), [(False, 4), (True, 16)])
def test_parallel_jobs_store_one_run_per_test_set(replace, expected_count):
    paths = [write_file(f"{index}.txt", format_columns(f"B-L{index}", "O")) for index in range(4)]

    def run_job(path):
        with suppress(InputError):
            return track(path, name="v1", history="runs", replace=replace)

    with ThreadPoolExecutor(8) as pool:
        assert sum(run is not None for run in pool.map(run_job, paths * 4)) == expected_count
    labels = [label for content in read_files().values() for label in json.loads(content)["scores"]["labels"]]
    assert sorted(labels) == ["L0", "L1", "L2", "L3"]
