"""Loading and validation of stored runs in every format, so that a corrupt file is reported before rendering."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from attrs import evolve

from conll_eval.analysis.mistake_finder import KINDS, Context
from conll_eval.analysis.mistake_listing import (
    UNKNOWN_KIND,
    ListedEntity,
    ListedMistake,
    ListingBuilder,
    ListingSide,
    MistakeCount,
    MistakeListing,
    count_mistakes,
)
from conll_eval.analysis.tasks import TASK_NAMES, get_task
from conll_eval.analysis.tasks.base import Measurement, System
from conll_eval.core.settings import INEXACT_MATCHES
from conll_eval.errors import InputError
from conll_eval.tracking.runs import FORMAT_VERSION, GoldMetadata, Run, extract_verified_header
lazy from conll_eval.analysis.paired_tests import recompute_score

_FORMAT_1_MAX_MENTION_LENGTH = 200  # characters; longer mention texts were truncated
# The exceptions that an unreadable file or JSON with the wrong structure can raise.
_CORRUPTION_ERRORS = (OSError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


def load_run(path: Path) -> Run:
    """Load the run at `path`. Raise `InputError` if the file is corrupt or has a newer format version."""
    with _report_corruption(path):
        data = _parse_json(path.read_bytes(), path)
        return _read_details(_read_summary(data, path), data)


def load_summary(path: Path) -> Run:
    """Load a run without its items, confusion and mistakes. They are validated unless the checksum matches."""
    with _report_corruption(path):
        content = path.read_bytes()
        header = extract_verified_header(content)
        data = _parse_json(header or content, path)
        summary = _read_summary(data, path)
        if not header:
            _read_details(summary, data)
        return summary


@contextmanager
def _report_corruption(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise error if error.location else error.with_location(str(path)) from None
    except _CORRUPTION_ERRORS as error:
        reason = f"missing key {error}" if isinstance(error, KeyError) else error
        message = f"this file is not a valid stored run ({reason})"
        raise InputError(
            message, "Restore the file, or move it out of the history directory", location=str(path)
        ) from None


def _parse_json(content: bytes, path: Path) -> Mapping[str, Any]:
    data: Mapping[str, Any] = json.loads(content)
    version = data["format_version"]
    _require_valid(type(version) is int and version > 0, "format_version")
    if version > FORMAT_VERSION:
        message = f"this run has the newer format version {version}, and this release reads up to {FORMAT_VERSION}"
        raise InputError(message, "Upgrade conll-eval", location=str(path))
    return data


def _read_summary(data: Mapping[str, Any], path: Path) -> Run:
    system = _read_system(data)
    _check_scores(system)
    time = datetime.fromisoformat(data["time"])
    _require_valid(time.tzinfo, "time")
    interval = None
    if data["interval"] is not None:
        low, high = interval = tuple(data["interval"])
        _require_valid(_is_ratio(low) and _is_ratio(high), "interval")
    return Run(system, time, interval, _read_test_set(data), MistakeListing(), path)


def _read_details(summary: Run, data: Mapping[str, Any]) -> Run:
    """Return `summary` with its items, confusion and mistakes. The items must reproduce the stored score."""
    indices = data["items"]["index"]
    _require_valid(indices and min(indices) >= 0, "items")
    distinct_items = [tuple((name, tuple(counts)) for name, counts in row.items()) for row in data["items"]["rows"]]
    _require_valid(all(map(_is_confusion_cell, data["confusion"])), "confusion")
    items = [distinct_items[index] for index in indices]
    system = evolve(
        summary.system, measurement=summary.system.measurement._replace(items=items, confusion=data["confusion"])
    )
    _require_valid(math.isclose(recompute_score(system), system.score, abs_tol=1e-9), "items")
    _require_valid(summary.interval or not system.is_testable, "interval")
    return evolve(summary, system=system, mistakes=_read_mistakes(data))


def _read_test_set(data: Mapping[str, Any]) -> GoldMetadata:
    if data["format_version"] == 1:
        return GoldMetadata(mentions=_read_format_1_mentions(data))
    name, file, words, sketch = (data["test_set"][key] for key in ("name", "file", "words", "sketch"))
    _require_valid(all(map(_is_optional_string, (name, file, words))), "test_set")
    _require_valid(all(type(checksum) is int for checksum in sketch), "test_set")
    return GoldMetadata(name, file, words, sketch)


def _read_system(data: Mapping[str, Any]) -> System:
    settings = data["settings"]
    _require_valid(
        settings["task"] in TASK_NAMES and settings["metric"] in get_task(settings["task"]).metrics, "settings"
    )
    _require_valid(all(isinstance(text, str) for text in (data["name"], data["fingerprint"], settings["unit"])), "name")
    _require_valid(all(map(_is_optional_string, (data.get("strict_scheme"), settings.get("scheme")))), "settings")
    measurement = Measurement(
        unit=settings["unit"],
        fingerprint=data["fingerprint"],
        scores=data["scores"] | {"settings": settings},
        items=(),
        strict_scheme=data.get("strict_scheme"),
    )
    return System(data["name"], get_task(settings["task"]), settings["metric"], measurement)


def _check_scores(system: System) -> None:
    """Check that the scores are ratios, and that the counts of documents are integers."""
    scores = system.measurement.scores
    if "irregular" in scores:
        _require_valid(
            all(type(count) is int for count in (scores["sentences"], *scores["irregular"].values())), "scores"
        )
    _require_valid(all(map(_is_ratio, system.breakdown.values())), "scores")
    if system.task.has_labels:
        ratios = [scores[kind][name] for kind in ("micro", "macro") for name in ("precision", "recall", "f1")]
        _require_valid(all(map(_is_ratio, ratios)), "scores")
        _require_valid(all(row["correct"] + row["missed"] >= 0 for row in scores["labels"].values()), "scores")


def _is_optional_string(value: object) -> bool:
    return value is None or isinstance(value, str)


def _is_ratio(value: object) -> bool:
    return isinstance(value, (int, float)) and -1 <= value <= 1


def _is_confusion_cell(cell: Mapping[str, Any]) -> bool:
    has_valid_count = type(cell["count"]) is int and cell["count"] > 0
    return has_valid_count and _is_optional_string(cell["gold"]) and _is_optional_string(cell["predicted"])


def _require_valid(condition: object, key: str) -> None:
    """Raise `ValueError` naming `key` if `condition` is false."""
    if not condition:
        raise ValueError(f'"{key}" is invalid')


def _read_mistakes(data: Mapping[str, Any]) -> MistakeListing:
    """Return the validated mistakes of a run in any format."""
    listing = _read_format_1_mistakes(data) if data["format_version"] == 1 else _read_format_2_mistakes(data)
    _require_valid(all(isinstance(text, str) for text in (*listing.files, *listing.sentences)), "sentences")
    _require_valid(all(_is_mistake_row(row, listing) for row in listing.rows), "mistakes")
    _require_valid(listing.total >= len(listing), "mistakes_in_all")
    if listing.counts is not None:
        _require_valid(all(map(_is_mistake_count, listing.counts)), "mistake_counts")
        _require_valid(sum(count.mistake_count for count in listing.counts) == listing.total, "mistakes_in_all")
    return listing


def _read_format_1_mentions(data: Mapping[str, Any]) -> list[str]:
    """Return the untruncated gold mention texts of a run in format 1."""
    texts = [mistake["gold"]["text"] for mistake in data["mistakes"] if mistake["gold"]]
    _require_valid(all(isinstance(text, str) for text in texts), "mistakes")
    return [text for text in texts if len(text) < _FORMAT_1_MAX_MENTION_LENGTH]


def _read_format_2_mistakes(data: Mapping[str, Any]) -> MistakeListing:
    def read_entity(stored: Sequence[Any] | None) -> ListedEntity | None:
        return None if stored is None else ListedEntity(*stored)

    documents = data.get("mistake_documents", [()] * len(data["mistakes"]))
    rows = [
        ListedMistake(kind, file, line, sentence, read_entity(gold), read_entity(predicted), *document)
        for (kind, file, line, sentence, gold, predicted), document in zip(data["mistakes"], documents, strict=True)
    ]
    counts = [MistakeCount(*fields) for fields in data["mistake_counts"]]
    return MistakeListing(data["mistakes_in_all"], counts, rows, list(data["files"]), list(data["sentences"]))


def _read_format_1_mistakes(data: Mapping[str, Any]) -> MistakeListing:
    """Read format 1, which stores a sample of the mistakes, with context text per side and no file names."""

    def read_side(stored: Mapping[str, Any] | None) -> ListingSide | None:
        if stored is None:
            return None
        marked = Context(stored["before"], stored["text"], stored["after"])
        return ListingSide(
            ListedEntity(stored["label"], stored["start"], stored["end"]), marked if marked.text else None
        )

    builder = ListingBuilder()
    for mistake in data["mistakes"]:
        builder.add(mistake["kind"], None, mistake["line"], read_side(mistake["gold"]), read_side(mistake["predicted"]))
    total = data["mistakes_in_all"]
    return builder.build_listing(
        total, count_mistakes(builder.rows) if total == len(builder.rows) else _derive_mistake_counts(data)
    )


def _derive_mistake_counts(data: Mapping[str, Any]) -> list[MistakeCount] | None:
    """Derive the mistake counts from the confusion of format 1, or return None for a run with inexact matching."""
    if data["settings"].get("match") in INEXACT_MATCHES:
        return None
    counts = []
    for cell in data["confusion"]:
        gold, predicted, count = cell["gold"], cell["predicted"], cell["count"]
        if gold == predicted:
            counts.append(MistakeCount("boundary", gold, predicted, count - data["scores"]["labels"][gold]["correct"]))
        else:
            kind = "spurious" if gold is None else "missed" if predicted is None else UNKNOWN_KIND
            counts.append(MistakeCount(kind, gold, predicted, count))
    return [count for count in counts if count.mistake_count]


def _is_mistake_row(row: ListedMistake, listing: MistakeListing) -> bool:
    entities = [entity for entity in (row.gold, row.predicted) if entity]
    return (
        row.kind in KINDS
        and type(row.line) is int
        and _is_index(row.file, listing.files)
        and _is_index(row.sentence, listing.sentences)
        and _is_optional_string(row.document_id)
        and isinstance(row.status, str)
        and bool(entities)
        and all(tuple(map(type, entity)) == (str, int, int) for entity in entities)
    )


def _is_index(value: object, items: Sequence[str]) -> bool:
    return value is None or (type(value) is int and 0 <= value < len(items))


def _is_mistake_count(count: MistakeCount) -> bool:
    has_valid_labels = all(label is None or isinstance(label, str) for label in (count.gold, count.predicted))
    return (
        count.kind in (*KINDS, UNKNOWN_KIND)
        and has_valid_labels
        and type(count.mistake_count) is int
        and count.mistake_count > 0
    )
