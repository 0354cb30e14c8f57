"""`dashboard`: a history as one self-contained HTML file."""

import os

lazy import numpy

from conll_eval.errors import InputError, require_extra
from conll_eval.io.output import StrPath, write_file
from conll_eval.options import TaskName
from conll_eval.tracking.history import read_history
from conll_eval.tracking.loading import load_summary
lazy from conll_eval.tracking import html


def dashboard(history: StrPath, output: StrPath, *, task: TaskName | None = None) -> None:
    """Write the runs of a history as one page. It needs the `dashboard` extra.

    Args:
        history: The directory in which `track` has stored the runs.
        output: The HTML file to write.
        task: The only task to show: "ner", "text" or "classification".

    Raises:
        InputError: If there is no run, one is corrupt or from a newer release, or `output` cannot be written.
        ImportError: If the extra is not installed.
    """
    with require_extra("dashboard"):
        _ = numpy  # imported first, so that its absence names this extra instead of `stats`
        render_page = html.render_page

    all_runs = read_history(history, load_summary)
    runs = [run for run in all_runs if task in (None, run.system.task.name)]
    if not runs:
        raise InputError(f"there are no runs of the task {task}", "Omit the task option", location=os.fspath(history))
    if os.path.exists(output) and any(os.path.samefile(output, run.path) for run in all_runs):
        raise InputError(
            "the output path is a stored run", "Write the page to another file", location=os.fspath(output)
        )
    write_file(output, [render_page(runs).encode("utf-8", "replace")])
