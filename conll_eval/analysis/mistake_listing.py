"""The compact form of mistakes for pages and stored runs, with deduplicated files and sentences."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from attrs import evolve, field, frozen

from conll_eval.analysis.mistake_finder import Context, Mention, Mistake

UNKNOWN_KIND = ""  # "label" or "label+boundary", which format 1 did not distinguish


class ListedEntity(NamedTuple):
    """An entity with character offsets into the listed sentence or, if there is none, offsets into the input."""

    label: str
    start: int
    end: int


class ListedMistake(NamedTuple):
    """A mistake that refers to its file and sentence by index."""

    kind: str
    file: int | None
    line: int
    sentence: int | None
    gold: ListedEntity | None
    predicted: ListedEntity | None
    document_id: str | None = None
    status: str = ""  # as in `Mistake`


class MistakeCount(NamedTuple):
    """The number of mistakes with one kind, gold label and predicted label."""

    kind: str
    gold: str | None
    predicted: str | None
    mistake_count: int


@frozen
class MistakeListing:
    """All or a sample of a system's mistakes. `total` and `counts` cover all; `counts` is None if unknown."""

    total: int = 0
    counts: Sequence[MistakeCount] | None = ()
    rows: Sequence[ListedMistake] = field(default=(), repr=False)
    files: Sequence[str] = ()
    sentences: Sequence[str] = field(default=(), repr=False)
    confidences: Mapping[int, float] = field(factory=dict, repr=False, eq=False)  # by row index; a run stores none

    def __len__(self) -> int:
        return len(self.rows)


class ListingSide(NamedTuple):
    """The gold or the predicted side of a mistake."""

    entity: ListedEntity  # with offsets into the input
    marked: Context | None  # None if the text is unknown or must not be stored


class ListingBuilder:
    """Collects the rows of a listing."""

    def __init__(self) -> None:
        self.rows: list[ListedMistake] = []
        self._file_indices: dict[str, int] = {}
        self._sentence_indices: dict[str, int] = {}

    def add(
        self,
        kind: str,
        file: str | None,
        line: int,
        gold: ListingSide | None,
        predicted: ListingSide | None,
        document_id: str | None = None,
        status: str = "",
    ) -> None:
        """Add one mistake."""
        texts = list(dict.fromkeys("".join(side.marked) for side in (gold, predicted) if side and side.marked))
        text = " ¶ ".join(texts)  # two texts if the model rewrote the sentence

        def project_entity(side: ListingSide | None) -> ListedEntity | None:
            if not side or not side.marked:
                return side.entity if side else None
            side_text = "".join(side.marked)
            start = len(side.marked.before) + (0 if side_text == texts[0] else len(text) - len(side_text))
            return ListedEntity(side.entity.label, start, start + len(side.marked.text))

        file_index = None if file is None else self._file_indices.setdefault(file, len(self._file_indices))
        sentence_index = self._sentence_indices.setdefault(text, len(self._sentence_indices)) if texts else None
        entities = project_entity(gold), project_entity(predicted)
        self.rows.append(ListedMistake(kind, file_index, line, sentence_index, *entities, document_id, status))

    def build_listing(self, total: int, counts: Sequence[MistakeCount] | None) -> MistakeListing:
        """Return the listing of the added rows, which are a sample of `total` mistakes."""
        return MistakeListing(total, counts, self.rows, list(self._file_indices), list(self._sentence_indices))


def list_mistakes(mistakes: Sequence[Mistake], max_count: int | None = None, with_text: bool = True) -> MistakeListing:
    """Return `mistakes` as a listing, sampled at even intervals if there are more than `max_count`."""
    row_count = len(mistakes) if max_count is None else min(max_count, len(mistakes))
    builder, confidences = ListingBuilder(), {}
    for index in range(row_count):
        mistake = mistakes[index * len(mistakes) // row_count]
        if mistake.confidence is not None:
            confidences[index] = mistake.confidence
        gold, predicted = (
            mistake.split_context(full_sentence=True) if with_text and mistake.subject.text else (None, None)
        )
        builder.add(
            mistake.kind,
            mistake.file,
            mistake.line,
            _build_side(mistake.gold, gold),
            _build_side(mistake.predicted, predicted),
            mistake.document_id if with_text else None,
            mistake.status,
        )
    return evolve(builder.build_listing(len(mistakes), count_mistakes(mistakes)), confidences=confidences)


def _build_side(mention: Mention | None, marked: Context | None) -> ListingSide | None:
    return ListingSide(ListedEntity(mention.label, mention.start, mention.end), marked) if mention else None


def count_mistakes(mistakes: Iterable[Mistake | ListedMistake]) -> list[MistakeCount]:
    """Count `mistakes` by kind, gold label and predicted label."""
    counts = Counter((mistake.kind, _get_label(mistake.gold), _get_label(mistake.predicted)) for mistake in mistakes)
    return [MistakeCount(*key, count) for key, count in counts.items()]


def _get_label(entity: Mention | ListedEntity | None) -> str | None:
    return entity.label if entity else None
