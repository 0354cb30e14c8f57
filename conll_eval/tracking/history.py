"""A directory of runs, one file each, so that parallel jobs never write to the same one."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Unpack

from attrs import evolve

from conll_eval.analysis.mistake_listing import list_mistakes
from conll_eval.analysis.tasks import get_task
from conll_eval.analysis.tasks.fingerprints import build_sketch
from conll_eval.errors import InputError, quote_value
from conll_eval.io.output import StrPath, write_file, write_new_file
from conll_eval.io.streams import get_file_name, is_file
from conll_eval.options import MetricName, ResamplingUnit, TaskName, TaskOptions
from conll_eval.pipeline.inputs import Data, Files, InputPair, are_files, resolve_inputs
from conll_eval.tracking.grouping import find_conflicting_run, get_run_key
from conll_eval.tracking.loading import load_run, load_summary
from conll_eval.tracking.runs import GoldMetadata, Run
lazy from conll_eval.analysis import paired_tests

MAX_STORED_MISTAKE_COUNT = 20_000  # per stored run


def track(
    path: Files | None = None,
    gold_path: Files | None = None,
    *,
    gold: Data = None,
    predicted: Data = None,
    name: str,
    history: StrPath,
    test_set: str | None = None,
    replace: bool = False,
    text: bool = True,
    task: TaskName = "ner",
    metric: MetricName | None = None,
    unit: ResamplingUnit | None = None,
    **options: Unpack[TaskOptions],
) -> Run:
    """Store one system's run in a history. It needs the `stats` extra.

    Args:
        path: A file with the predictions, or with both gold and predictions.
        gold_path: The gold file, if it is separate. For text, it may be several references.
        gold: Instead of `gold_path`, the gold in any form that `compare` accepts.
        predicted: Instead of `path`, the predictions in any such form.
        name: The name of this run.
        history: The directory of the runs. It is created if it does not exist.
        test_set: The display name of the test set. Runs with different test set names are never compared.
        replace: Whether to replace the run that has this name and this test set. No other run is changed.
        text: False stores no tokens, only labels and positions.
        task: "ner", "text" or "classification".
        metric: As in `compare`.
        unit: As in `compare`.
        **options: Those of `compare`: rules, scheme, match, labels, rename, outside, ignore, suffix, id2label,
            encoding, delimiter, gold_column, predicted_column, token_column, token_check, input_format, gold_format,
            allow_missing, id_column, gold_offsets, predicted_offsets, span_keys, min_confidence, texts, tokens and
            offsets or, for text, tokenize, rouge_tokenize, lowercase, stem, model_name and layer.

    Returns:
        The stored run.

    Raises:
        InputError: If the input cannot be scored, the name exists on this test set, or the directory cannot be
            written.
        ImportError: If numpy is not installed.
    """
    compute_interval = paired_tests.compute_interval  # reports a missing numpy before any input is read
    selected_task = get_task(task)
    inputs = resolve_inputs(path, gold_path, gold, predicted, selected_task.is_path)
    if not name.strip():
        raise InputError("the run name is blank", "Pass a non-blank name")
    if test_set is not None and not test_set.strip():
        raise InputError("the test set name is blank", "Pass a non-blank name, or omit the option")

    system = selected_task.measure_system(name, inputs, metric, unit, options, with_mistakes=True)
    measurement = system.measurement
    interval = compute_interval(system) if system.is_testable else None
    sketch = build_sketch(measurement.gold_mentions)
    gold_metadata = GoldMetadata(
        name=test_set,
        file=_get_gold_file_name(inputs, selected_task.is_path),
        words=measurement.text_hash,
        sketch=sketch if text else (),
    )
    mistakes = list_mistakes(measurement.mistakes, MAX_STORED_MISTAKE_COUNT, with_text=text)
    run = Run(system, datetime.now(UTC), interval, gold_metadata, mistakes, Path(history))
    return _store_run(run, sketch, Path(history), replace)


def _get_gold_file_name(inputs: InputPair, is_path: Callable[[object], bool]) -> str | None:
    """Return the name of the first file that contains the gold, or None for a stream or in-memory data."""
    gold = inputs.predicted if inputs.gold is None else inputs.gold
    first = gold[0] if is_path(inputs.predicted) and not is_file(gold) and are_files(gold) else gold
    if not is_file(first):
        return None
    is_stream = get_file_name(first).startswith(("<", "/dev/", "/proc/"))
    return None if is_stream else get_file_name(first)


def read_history(history: StrPath, load: Callable[[Path], Run] = load_run) -> list[Run]:
    """Return every run in the directory, oldest first."""
    runs: dict[tuple[str | None, ...], Run] = {}
    for run in map(load, _list_run_files(Path(history))):
        first = runs.setdefault(get_run_key(run), run)
        if first is not run:
            message = f"this run has the same name and test set as {first.path}"
            raise InputError(message, "Move one of them out of the history directory", location=str(run.path))
    if not runs:
        raise InputError(
            "this directory has no stored runs", "Store one with conll-eval track", location=os.fspath(history)
        )
    return sorted(runs.values(), key=lambda run: run.time)


def _list_run_files(history: Path) -> list[Path]:
    return sorted(path for path in history.glob("*.json") if not path.name.startswith("._"))  # macOS metadata


def _generate_paths(name: str, history: Path) -> Iterator[Path]:
    """Yield the paths for runs named `name`, one per test set.

    Each file name is safe on any file system, and differs for names that differ in any way, letter case included.
    """
    stem = re.sub(r"[^A-Za-z0-9]+", "-", name)[:40].strip("-") or "run"
    yield history / f"{stem}-{_hash_name(name)}.json"
    for index in count(2):
        yield history / f"{stem}-{index}-{_hash_name(name)}.json"


def _hash_name(name: str) -> str:
    return hashlib.sha256(name.encode("utf-8", "surrogatepass")).hexdigest()[:12]


def _load_runs_for_name(name: str, paths: Sequence[Path]) -> list[Run]:
    """Return the runs that decide whether `name` is taken, oldest first: none if no run has it, and otherwise all.

    A corrupt or newer file that may have this name raises `InputError`, so it is never replaced.
    """
    runs = {}
    for path in paths:
        suffix = re.search(r"-([0-9a-f]{12})\.json$", path.name)
        if not suffix:  # the user has renamed it
            runs[path] = load_summary(path)
        elif suffix[1] == _hash_name(name):
            runs[path] = load_run(path)
    if all(run.system.name != name for run in runs.values()):
        return []
    for path in paths:
        if path not in runs:
            with suppress(InputError):  # `dashboard` reports a corrupt run of another name
                runs[path] = load_summary(path)
    return sorted(runs.values(), key=lambda run: run.time)


def _store_run(run: Run, sketch: Sequence[int], history: Path, replace: bool) -> Run:
    """Write `run` to `history`, and return it with its path. `sketch` identifies its gold even if it stores none."""
    try:
        history.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot create the history directory: {error.strerror}", "Choose another path", location=str(history)
        ) from None
    name = run.system.name
    run_with_sketch = evolve(run, test_set=run.test_set._replace(sketch=sketch))
    used_paths: set[Path] = set()
    while True:
        paths = _list_run_files(history)
        if conflicting_run := find_conflicting_run(run_with_sketch, _load_runs_for_name(name, paths)):
            if not replace:
                message = f"there is already a run named {quote_value(name)} on this test set"
                raise InputError(message, "To replace it", location=str(conflicting_run.path), replace=True)
            write_file(conflicting_run.path, [run.to_bytes()])
            return evolve(run, path=conflicting_run.path)
        used_paths.update(paths)
        path = next(path for path in _generate_paths(name, history) if path not in used_paths)
        try:
            write_new_file(path, [run.to_bytes()])
        except FileExistsError:  # a parallel job has created it, possibly for another test set
            used_paths.add(path)
        else:
            return evolve(run, path=path)
