"""What the two Java evaluations share: the output name, and printing and logging the report."""

import logging
import sys
from abc import ABC, abstractmethod
from typing import IO

from conll_eval.errors import InputError, quote_value


class ReportingEvaluation(ABC):
    """An evaluation of the tags under `output_name`. Its `str` is its complete report."""

    def __init__(self, output_name: str) -> None:
        require_name("output_name", output_name)
        self.output_name = output_name

    @abstractmethod
    def _format_report(self, with_confusion_matrix: bool) -> str:
        """Return the text that the Java class prints."""

    def __str__(self) -> str:
        return self._format_report(with_confusion_matrix=True)

    def output(
        self,
        stream: IO[str] | bool | None = None,
        print_confusion_matrix: bool = True,
        *,
        printConfusionMatrix: bool = True,
    ) -> None:
        """Print Java's report.

        Args:
            stream: The output stream. Defaults to standard output. A bool is accepted for Java's `output(boolean)`.
            print_confusion_matrix: Whether the confusion matrix comes first. As in Java, `CoNLLEvaluation` has none.
            printConfusionMatrix: The Java alias of `print_confusion_matrix`.
        """
        target = sys.stdout if stream is None or isinstance(stream, bool) else stream
        target.write(self._format_report(print_confusion_matrix and printConfusionMatrix and stream is not False))

    def report(self, logger: logging.Logger | None = None, level: int = logging.INFO) -> None:
        """Log Java's report as one record.

        Args:
            logger: Defaults to the logger `conll_eval`. If logging is configured, it must be enabled for `level`.
            level: The log level. Defaults to INFO.
        """
        if logger is None:
            logger = logging.getLogger("conll_eval")
            if not logger.hasHandlers():  # Java shows INFO when logging is not configured, while Python drops it
                logger = logging.Logger("conll_eval", logging.INFO)
                logger.addHandler(logging.StreamHandler())
        logger.log(level, f"\n{self}")


def require_name(parameter_name: str, name: object) -> None:
    """Raise `InputError` unless `name` is a non-blank string."""
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"{parameter_name} must be a non-blank string, got {quote_value(name)}")
