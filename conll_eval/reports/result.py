"""The base class of all results."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Literal, get_args
lazy import json

from conll_eval.errors import check_choice
from conll_eval.reports.elements import ReportElement, Table
lazy from conll_eval.reports.rendering import render_csv, render_elements

type _CommandFormat = Literal["table", "json", "markdown", "latex", "csv"]
type Format = _CommandFormat | Literal["html", "text"]  # "text" is an alias of "table"

FORMATS: tuple[str, ...] = get_args(_CommandFormat.__value__)


class Result(ABC):
    """A result that converts to a dict and renders in each format. Subclasses provide the report elements."""

    __slots__ = ()

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Return the result as JSON-serializable data."""

    @abstractmethod
    def build_elements(self) -> Sequence[ReportElement]:
        """Return the elements of the report, in order."""

    def to_json(self) -> str:
        """Return `to_dict` as JSON."""
        return json.dumps(self.to_dict(), indent=2) + "\n"

    def build_data_table(self) -> Table:
        """Return the table for CSV output. By default it is the first table of the report."""
        return next(element for element in self.build_elements() if isinstance(element, Table))

    def render(self, format: Format = "table") -> str:
        """Render the result as text.

        Args:
            format: "table" for a terminal, or "json", "markdown", "latex", "csv" or "html".

        Returns:
            The report. JSON and CSV have ratios from 0 to 1, and the other formats have percentages.

        Raises:
            InputError: If the format is unknown.
        """
        format = "table" if format == "text" else format
        check_choice("format", format, (*FORMATS, "html"))
        if format == "json":
            return self.to_json()
        if format == "csv":
            return render_csv(self.build_data_table())
        elements = list(self.build_elements())
        if format != "table" and not any(isinstance(element, Table) for element in elements):
            elements.append(self.build_data_table())
        return render_elements(elements, format)

    def __repr__(self) -> str:
        return self.render().rstrip("\n")

    def _repr_html_(self) -> str:
        return Result.render(self, "html")
