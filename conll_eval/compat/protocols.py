"""The Java interfaces, as protocols."""

from collections.abc import Callable, Iterable, Mapping
from logging import INFO, Logger
from typing import IO, Any, Protocol, runtime_checkable

type Datum = Mapping[str, Any]


@runtime_checkable
class Model(Protocol):
    """A model that tags one datum at a time."""

    def transform(self, datum: Any, /) -> Datum | Iterable[str]:
        """Return the predicted tags of `datum`, or a mapping that contains them under the output name."""


type Predictor = Model | Callable[[Any], Datum | Iterable[str]]


@runtime_checkable
class Evaluation(Protocol):
    """An evaluation that scores a model on a dataset and reports the result."""

    def evaluate(self, model: Predictor, dataset: Iterable[Datum]) -> object:
        """Run `model` on each datum of `dataset` and accumulate the counts."""

    def output(self, stream: IO[str] | None = None) -> None:
        """Print the result to `stream`."""

    def report(self, logger: Logger | None = None, level: int = INFO) -> None:
        """Log the result to `logger` at `level`."""


@runtime_checkable
class SequenceLabelerEvaluation(Evaluation, Protocol):
    """An evaluation of tag sequences that can be merged with another."""

    def merge(self, other: Any) -> object:
        """Add the counts of `other` to this evaluation."""
