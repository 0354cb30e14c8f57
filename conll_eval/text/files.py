"""Reading and alignment of the segments in a hypothesis file and its reference files."""

from collections.abc import Sequence

from conll_eval.core.documents import Document
from conll_eval.errors import InputError, format_count
from conll_eval.io.streams import File, make_file_rereadable
from conll_eval.io.text_file import TextFile
from conll_eval.pipeline.pairing import build_rows, pair_rows
from conll_eval.text.segments import Segment
from conll_eval.text.text_file import NAMED_ID, Texts, read_texts

READING_OPTIONS = ("encoding", "predicted_column", "gold_column", "token_check", "id_column")


def read_segments(
    hypotheses: File,
    references: Sequence[File],
    encoding: str | None = None,
    predicted_column: str | None = None,
    gold_column: str | None = None,
    token_check: bool = True,
    id_column: str | None = None,
) -> list[Segment]:
    """Return each segment's references and hypothesis. Blank lines after the last text of all files are ignored.

    Args:
        hypotheses: The file with the system output.
        references: One file per reference. If empty, the references are read from `hypotheses`.
        encoding: The encoding of all the files.
        predicted_column: The JSON key of the hypotheses. If None, each line is one hypothesis.
        gold_column: The JSON key of the references. If None, each line is one reference.
        token_check: If False, records whose ids differ between the files are paired by position.
        id_column: The JSON key of the ids. A file that lacks it keeps its detected ids.
    """
    if not references:
        _check_distinct_keys(predicted_column, gold_column)
        hypotheses = make_file_rereadable(hypotheses)
        references = [hypotheses]
    reference_files = [
        read_texts(TextFile(file, encoding), encoding, gold_column, "gold_column", id_column) for file in references
    ]
    hypothesis_file = read_texts(
        TextFile(hypotheses, encoding), encoding, predicted_column, "predicted_column", id_column
    )
    segment_count = _count_segments([*reference_files, hypothesis_file])
    files = [file._replace(entries=file.entries[:segment_count]) for file in (*reference_files, hypothesis_file)]
    *reference_files, hypothesis_file = _pair_files(files, token_check)
    return [_build_segment(reference_files, hypothesis_file, index) for index in range(segment_count)]


def _check_distinct_keys(predicted_column: str | None, gold_column: str | None) -> None:
    """Raise `InputError` unless `gold_column` is set and differs from `predicted_column`."""
    if gold_column is None or gold_column == predicted_column:
        raise InputError("text needs a reference", "To specify the reference file", gold="FILE")


def _count_segments(files: Sequence[Texts]) -> int:
    """Return the number of segments. Raise `InputError` if a file has fewer entries."""
    longest_file = max(files, key=Texts.count_segments)
    segment_count = longest_file.count_segments()
    if not segment_count:
        raise InputError("these files contain no text", "Check the file paths", location=files[-1].name)
    for name, entries, _ in files:
        if len(entries) < segment_count:
            count_text = format_count(len(entries), "segment")
            message = f"the file ends after {count_text}, but {longest_file.name} has {segment_count:,}"
            next_line = entries[-1].line + 1 if entries else 1
            raise InputError(message, "Write one line per segment in every file", location=f"{name}:{next_line}")
    return segment_count


def _pair_files(files: Sequence[Texts], token_check: bool) -> list[Texts]:
    """Return `files` with their entries reordered to match the first file that has ids."""
    keys = [{key for entry in file.entries for key in entry.ids} for file in files]
    first, first_keys = next(
        ((file, id_keys) for file, id_keys in zip(files, keys, strict=True) if id_keys), (files[0], set())
    )
    if NAMED_ID in first_keys and not all(keys):  # the numbers in the ids then give the order of the other files
        first, first_keys = files[keys.index(set())], set()
    paired_files = []
    for file, file_keys in zip(files, keys, strict=True):
        shared_keys = sorted(first_keys & file_keys)
        if (shared_keys or NAMED_ID in first_keys | file_keys) and file is not first:
            first_rows = _build_rows(first, shared_keys or sorted(first_keys))
            indices = pair_rows(first_rows, _build_rows(file, shared_keys or sorted(file_keys)), bool(token_check))
            is_paired = [first_keys & id_keys or (id_keys and NAMED_ID in first_keys | id_keys) for id_keys in keys]
            if indices != sorted(indices) and first_keys and not all(is_paired):
                message = f"the ids are in a different order than in {first.name}, and another file has no ids"
                raise InputError(message, "Sort all the files into the same order", location=file.name)
            file = file._replace(entries=[file.entries[index] for index in indices])
        paired_files.append(file)
    return paired_files


def _build_rows(file: Texts, keys: Sequence[str]) -> list[Document]:
    ids = [" ".join(entry.ids[key] for key in keys if key in entry.ids) or None for entry in file.entries]
    return build_rows(file.name, [entry.line for entry in file.entries], ids, NAMED_ID in keys)


def _build_segment(reference_files: Sequence[Texts], hypothesis_file: Texts, index: int) -> Segment:
    """Return the segment at `index`. At least one of its references must not be null."""
    hypothesis = hypothesis_file.entries[index]
    if hypothesis.text is None:
        raise InputError(
            "the hypothesis is null",
            'For an empty output, write ""',
            location=hypothesis_file.format_location(hypothesis),
        )
    references = [text for gold in reference_files if (text := gold.entries[index].text) is not None]
    if not references:
        location = reference_files[0].format_location(reference_files[0].entries[index])
        raise InputError("the reference is null", "Provide at least one reference per segment", location=location)
    return Segment(references, hypothesis.text)
