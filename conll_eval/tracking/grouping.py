"""Grouping of stored runs into sets of comparable runs."""

from collections.abc import Sequence
from typing import Any

from conll_eval.analysis.tasks.fingerprints import excludes_any_mention
from conll_eval.core.settings import get_comparable_settings
from conll_eval.reports.elements import format_setting
from conll_eval.tracking.runs import Run

_FINGERPRINT_SETTINGS = {"unit", "labels", "rename", "outside", "ignore"}  # these change the gold's fingerprint


class Group:
    """Runs on one test set with the same settings, oldest first.

    A run may lack the text hash or the name of its test set. The group uses the first value that any run has.
    """

    def __init__(self, first_run: Run) -> None:
        self.runs: list[Run] = []
        self.settings = _get_grouping_settings(first_run)
        self.name: str | None = None
        self.words: str | None = None
        self._fingerprint = first_run.system.measurement.fingerprint
        self._schemes = _get_equivalent_schemes(first_run)
        self._sketch: Sequence[int] = ()
        self._mentions: set[str] = set()
        self.add_run(first_run)

    def add_run(self, run: Run) -> None:
        """Append `run`, which must be newer than the group's runs."""
        self.runs.append(run)
        self.name = self.name or run.test_set.name
        self.words = self.words or run.test_set.words
        self._schemes &= _get_equivalent_schemes(run)
        self._sketch = self._sketch or run.test_set.sketch
        self._mentions.update(run.test_set.mentions)

    def describe_differences(self, other: Group) -> list[str]:
        """Describe each difference that makes this group incomparable with `other`."""
        if self.settings["task"] != other.settings["task"]:
            return ["a different task"]
        keys = [key for key in {**self.settings, **other.settings} if self.settings.get(key) != other.settings.get(key)]
        differences = [
            f"{format_setting(key, self.settings.get(key))} instead of {format_setting(key, other.settings.get(key))}"
            for key in keys
        ]
        if self.settings.get("rules") == other.settings.get("rules") and self._schemes.isdisjoint(other._schemes):
            differences.append("a different scheme for the strict rules")
        if self._has_different_text(other):
            differences.append("different gold text" if self._fingerprint == other._fingerprint else "a different gold")
        elif self._fingerprint != other._fingerprint and _FINGERPRINT_SETTINGS.isdisjoint(keys):
            differences.append(
                "different gold labels or entities" if self.words and other.words else "a different gold"
            )
        if self.name and other.name and self.name != other.name:
            differences.append("a different test set name")
        return differences

    def matches_test_set(self, other: Group) -> bool:
        """Return True if the task, the gold and the test set name of `other` match, whatever its settings."""
        has_different_name = bool(self.name and other.name and self.name != other.name)
        has_different_gold = self._fingerprint != other._fingerprint or self._has_different_text(other)
        return self.settings["task"] == other.settings["task"] and not has_different_gold and not has_different_name

    def _has_different_text(self, other: Group) -> bool:
        if self.words and other.words:
            return self.words != other.words
        return excludes_any_mention(self._sketch, other._mentions) or excludes_any_mention(
            other._sketch, self._mentions
        )

    def compute_similarity(self, other: Group) -> tuple[int, int]:
        """Compare the text hash and the name. Return how many are set and equal, and how many are unset in both."""
        identifiers = [(self.words, other.words), (self.name, other.name)]
        equal_values = [value for value, other_value in identifiers if value == other_value]
        return len(equal_values) - equal_values.count(None), equal_values.count(None)


def group_runs(runs: Sequence[Run], ignore_settings: bool = False) -> list[Group]:
    """Group `runs`, which are sorted oldest first. The group of the latest run comes first.

    Run names are unique within a group. With `ignore_settings`, there is one group per test set.
    """
    groups: list[Group] = []
    for run in runs:
        singleton = Group(run)
        group = _find_best_group(singleton, groups, ignore_settings)
        if group and all(member.system.name != run.system.name for member in group.runs):
            group.add_run(run)
        else:
            groups.append(singleton)
    return sorted(groups, key=lambda group: group.runs[-1].time, reverse=True)


def get_run_key(run: Run) -> tuple[str | None, ...]:
    """Return the name of `run` and the values that identify its test set. No two stored runs share a key."""
    system = run.system
    return system.name, system.task.name, system.measurement.fingerprint, run.test_set.words, run.test_set.name


def find_conflicting_run(run: Run, stored_runs: Sequence[Run]) -> Run | None:
    """Return the stored run with the name and the test set of `run`. `stored_runs` are sorted oldest first."""
    candidates = [stored for stored in stored_runs if get_run_key(stored) == get_run_key(run)]
    if not candidates:
        group = _find_best_group(Group(run), group_runs(stored_runs, ignore_settings=True), ignore_settings=True)
        candidates = group.runs if group else []
    return next((stored for stored in candidates if stored.system.name == run.system.name), None)


def _find_best_group(singleton: Group, groups: Sequence[Group], ignore_settings: bool) -> Group | None:
    """Return the compatible group that is most similar to `singleton`, or None if there is none or a tie."""
    if ignore_settings:
        compatible_groups = [group for group in groups if singleton.matches_test_set(group)]
    else:
        compatible_groups = [group for group in groups if not singleton.describe_differences(group)]
    max_similarity = max(map(singleton.compute_similarity, compatible_groups), default=None)
    best_groups = [group for group in compatible_groups if singleton.compute_similarity(group) == max_similarity]
    return best_groups[0] if len(best_groups) == 1 else None


def _get_grouping_settings(run: Run) -> dict[str, Any]:
    """Return the settings that two runs must share. `scheme` is compared separately, under strict rules."""
    return {key: value for key, value in get_comparable_settings(run.system.settings).items() if key != "scheme"}


def _get_equivalent_schemes(run: Run) -> set[str | None]:
    """Return the values of the option `scheme` that are known to give this run's score. None means omitted."""
    settings = run.system.settings
    if settings.get("rules") != "strict":
        return {None}
    if settings.get("scheme"):
        return {settings["scheme"]}
    return {None, run.system.measurement.strict_scheme}
