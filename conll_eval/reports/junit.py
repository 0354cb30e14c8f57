"""JUnit XML, which CI systems display as a list of tests."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Literal, NamedTuple
lazy from xml.etree import ElementTree

from conll_eval.errors import escape_invisible
from conll_eval.reports.result import Format, Result


class JUnitCase(NamedTuple):
    """One test. `outcome` is the element that contains `detail`: "system-out" if the test has passed."""

    name: str
    outcome: Literal["failure", "skipped", "system-out"]
    detail: str = ""


class JUnitResult(Result):
    """A result that passes or fails, and also renders as the test suite of its `command`."""

    __slots__ = ()

    command: ClassVar[str]

    @property
    @abstractmethod
    def passed(self) -> bool:
        """Whether no test has failed."""

    @abstractmethod
    def describe_verdict(self) -> list[str]:
        """Return the few lines that give the verdict and its reasons."""

    @abstractmethod
    def build_junit_cases(self) -> Sequence[JUnitCase]:
        """Return the tests."""

    def render(self, format: Format | Literal["junit"] = "table") -> str:
        """Render the result in a format that every result supports, or as "junit" XML."""
        if format != "junit":
            return super().render(format)
        return _render_suite(f"conll-eval {self.command}", self.build_junit_cases(), super().render())


def _render_suite(suite_name: str, cases: Sequence[JUnitCase], report: str) -> str:
    """Return a document with one suite of `cases`, whose output is the text `report`."""
    outcomes = [case.outcome for case in cases]
    counts = {"tests": str(len(cases)), "failures": str(outcomes.count("failure")), "errors": "0"}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name=suite_name, skipped=str(outcomes.count("skipped")))
    for case in cases:
        element = ElementTree.SubElement(suite, "testcase", classname=suite_name, name=escape_invisible(case.name))
        if case.detail:
            text = _escape_lines(case.detail)
            attributes = {} if case.outcome == "system-out" else {"message": text.partition("\n")[0]}
            ElementTree.SubElement(element, case.outcome, attributes).text = text
    ElementTree.SubElement(suite, "system-out").text = _escape_lines(report)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _escape_lines(text: str) -> str:
    """Escape control characters and surrogates, which XML cannot contain."""
    return "\n".join(map(escape_invisible, text.split("\n")))
