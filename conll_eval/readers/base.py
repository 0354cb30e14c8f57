"""The interface of a reader, and the context in which it reads."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from conll_eval.core.documents import Document
from conll_eval.core.tag_parser import TagParser
from conll_eval.core.tags import PREDICTED
from conll_eval.errors import InputError
from conll_eval.options import FILE_FORMATS, ReadingOptions
lazy from conll_eval.core.irregularities import Irregularities
lazy from conll_eval.io.rewriting import Change
lazy from conll_eval.schema.mapping import ColumnMapping


class ReadContext(NamedTuple):
    """The sides that a reader must yield, and the options with which it reads them."""

    sides: Sequence[str]  # the gold, the predictions, both, or `ANY_SIDES`
    parser: TagParser
    options: ReadingOptions
    token_indices: Mapping[int, int] = frozendict()  # for a column count, the index of the column of tokens

    @property
    def file_format(self) -> str | None:
        """The file format that the user has named, such as "conllu"."""
        return next((name for name in self._get_format_names() if name in FILE_FORMATS), None)

    @property
    def expects_responses(self) -> bool:
        """True if the user has named the format "marks" or "names"."""
        return any(name in ("marks", "names") for name in self._get_format_names())

    def _get_format_names(self) -> list[str | None]:
        return [self.options.get_format(side) for side in self.sides or [PREDICTED]]


class Reader:
    """One file, or data in memory, with the gold, the predictions or both. This base class is an empty file."""

    has_tags = True  # on some side
    has_spans = False  # on some side: offsets, inline markup or mentions, instead of tags
    has_mentions = False
    is_sparse = False  # it omits the documents that have no entities
    can_segment = False  # it has `max_segment_length`
    max_segment_length = 0  # tokens after which a sentence continues in the next document, or 0 for no limit

    def __init__(
        self, name: str, sides: Iterable[str], mapping: ColumnMapping | None = None, notes: Iterable[str] = ()
    ) -> None:
        self.name = name  # empty for data in memory
        self.sides = tuple(sides)
        self.mapping = mapping
        self.notes = tuple(notes)  # for the user, apart from the mapping's own note

    def read_documents(self) -> Iterator[Document]:
        """Yield one document for each of `sides`, in that order, for every sentence or record."""
        return iter(())

    def check_complete_input(self, irregularities: Irregularities) -> None:
        """Raise an error that shows only after both sides have been read."""

    def get_document_id(self, group: int) -> str | None:
        """Return the id of the sentences with this `group`, if the file gives one."""
        return None

    def rewrite(self, changes: Iterable[Change]) -> Iterator[str]:
        """Yield the file's text with `changes`, which are in the file's order, and with all else unchanged."""
        raise InputError("convert cannot write this format", location=self.name)

    @property
    def has_layers(self) -> bool:
        """True if some side has several columns."""
        return self.mapping is not None and any(len(columns) > 1 for columns in self.mapping.sides.values())
