"""Golden cases: NAME.conll, an optional NAME.args, and the script's report NAME.out."""

import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from conll_eval.compat import conlleval
from conll_eval.core.counts import Counts, LabelCounts, sum_counts
from conll_eval.core.documents import Example
from conll_eval.core.tag_parser import UNTYPED
from conll_eval.errors import InputError, format_values, quote_value
from conll_eval.io.streams import File, SpooledInput, read_bytes


def get_builtin_directory() -> Path:
    """Return the directory of the built-in cases. A wheel contains a copy of those in the repository."""
    directory = Path(__file__).resolve().parent
    installed = directory / "golden"
    return installed if installed.is_dir() else directory.parents[1] / "reference_data" / "conlleval"


def find_cases(root: Path, patterns: Sequence[str] = ()) -> list[Case]:
    """Return the cases under the directory `root`, or the file `root`. If there are `patterns`, one must match."""
    paths = {root.stem: root} if root.is_file() else _find_paths(root)
    for pattern in patterns:
        if not any(_matches_name(name, pattern) for name in paths):
            raise InputError(
                f"no case matches {quote_value(pattern)}", f"The cases are {format_values(list(paths), 50)}"
            )
    return [
        Case(path, name)
        for name, path in paths.items()
        if not patterns or any(_matches_name(name, pattern) for pattern in patterns)
    ]


def _find_paths(root: Path) -> dict[str, Path]:
    paths = sorted(path for path in root.rglob("*.conll") if path.is_file())
    if not paths:
        raise InputError(
            "this directory tree has no NAME.conll", "Pass a directory that contains cases", location=str(root)
        )
    return {path.relative_to(root).with_suffix("").as_posix(): path for path in paths}


def _matches_name(name: str, pattern: str) -> bool:
    """Return True if `pattern` matches the case's name, with or without its directory and its suffix."""
    return any(fnmatchcase(text, pattern.removesuffix(".conll")) for text in (name, name.rpartition("/")[2]))


def read_text(path: Path) -> str:
    """Return the text of a small file, preserving invalid bytes as surrogates."""
    return path.read_text("utf-8-sig", "surrogateescape")


def get_label_counts(outcome: conlleval.Outcome) -> LabelCounts:
    """Return the counts of `outcome`."""
    rows = {label or UNTYPED: Counts.from_totals(*totals) for label, totals in outcome.totals.items()}
    return LabelCounts(rows, sum_counts(rows.values()))


class ScorerInput:
    """A scorer's standard input and its conlleval arguments, with our results for them."""

    def __init__(self, file: File, argv: Sequence[str]) -> None:
        self.file = file
        self.argv = argv
        self.arguments = conlleval.parse_arguments(argv)

    @staticmethod
    def from_lines(lines: Sequence[bytes], argv: Sequence[str]) -> ScorerInput:
        """Return an input in memory. Each of `lines` has its newline."""
        return ScorerInput(SpooledInput("<stdin>", [b"".join(lines)]), argv)

    def read_lines(self) -> list[bytes]:
        """Return the lines, with their newlines."""
        return read_bytes(self.file).splitlines(keepends=True)

    @cached_property
    def examples(self) -> list[Example]:
        """The sentences."""
        return conlleval.read_examples(self.arguments, self.file)

    @cached_property
    def our_outcome(self) -> conlleval.Outcome:
        """The outcome of our conlleval command."""
        return conlleval.run(self.arguments, self.file)

    @cached_property
    def perl_outcome(self) -> conlleval.Outcome:
        """Our outcome under the perl rules, which is the script's."""
        return conlleval.run(self.arguments._replace(rules="perl"), self.file)


class Case(ScorerInput):
    """An input file, with the arguments in NAME.args and the report in NAME.out."""

    def __init__(self, path: Path, name: str) -> None:
        self.path = path
        self.name = name
        self.report_path = path.with_name(f"{path.name}.out") if path.suffix == ".out" else path.with_suffix(".out")
        arguments_path = path.with_suffix(".args")
        try:
            super().__init__(path, shlex.split(read_text(arguments_path)) if arguments_path.exists() else [])
        except InputError as error:
            raise error.with_location(str(arguments_path)) from None
        except ValueError as error:
            raise InputError(
                str(error), "Use shell quoting for the arguments", location=f"{arguments_path}:1"
            ) from None

    def read_recorded_report(self) -> str:
        """Return the content of NAME.out."""
        if not self.report_path.is_file():
            location = str(self.report_path)
            raise InputError(
                "this report is missing", "To record it", location=location, conlleval="conlleval.pl", record=True
            )
        return read_text(self.report_path)
