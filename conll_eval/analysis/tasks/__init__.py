"""The task registry. A task converts a system's output to counts per test item, for resampling."""

from functools import cache

from conll_eval.analysis.tasks.base import Task
from conll_eval.errors import check_choice
lazy from conll_eval.analysis.tasks.classification import ClassificationTask
lazy from conll_eval.analysis.tasks.ner import NerTask
lazy from conll_eval.analysis.tasks.text import TextTask

TASK_NAMES = ("ner", "text", "classification")


def get_task(name: str) -> Task:
    """Return the task `name`, importing only its own module."""
    check_choice("task", name, TASK_NAMES)
    return _create_task(name)


@cache
def _create_task(name: str) -> Task:
    if name == "ner":
        return NerTask()
    return TextTask() if name == "text" else ClassificationTask()
