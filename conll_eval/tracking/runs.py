"""A stored run. docs/history.md describes its format, which every later release must read."""

import json
import re
import zlib
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from attrs import frozen

from conll_eval.analysis.mistake_listing import MistakeListing
from conll_eval.analysis.tasks.base import System
from conll_eval.reports.elements import Cell, Lines, Percent, ReportElement, Table, format_percent
from conll_eval.reports.result import Result

FORMAT_VERSION = 2
_MISTAKE_FIELD_COUNT = 6  # of a row of "mistakes"; the other fields are in the optional "mistake_documents"


class GoldMetadata(NamedTuple):
    """The values that identify a run's test set, besides the fingerprint. Format 1 provides only `mentions`."""

    name: str | None = None  # the `test_set` argument of `track`
    file: str | None = None
    words: str | None = None  # the hash of the gold text
    sketch: Sequence[int] = ()  # checksums of the gold mention texts
    mentions: Sequence[str] = ()  # a sample of the gold mention texts, for a run without `words`


@frozen(repr=False)
class Run(Result):
    """A run that `track` has stored.

    Attributes:
        system: The system's `name`, its `score`, and the per-item counts.
        time: The time at which the run was stored.
        interval: The 95% interval of the score, or None for a test set of fewer than six items.
        test_set: The `name` of the test set, and the hashes that identify it.
        mistakes: Up to 20,000 mistakes, and the counts of all mistakes.
        path: The path of the run's file.
    """

    system: System
    time: datetime
    interval: tuple[float, float] | None
    test_set: GoldMetadata
    mistakes: MistakeListing
    path: Path

    @property
    def notes(self) -> Sequence[str]:
        """Warnings about the input."""
        return self.system.measurement.notes

    def to_dict(self) -> dict[str, Any]:
        """Return the parsed content of the run's file."""
        data: dict[str, Any] = json.loads(self.to_bytes())
        return data

    def to_bytes(self) -> bytes:
        """Serialize the run as JSON, with one line per top-level key."""
        header = {"format_version": FORMAT_VERSION, "name": self.system.name}
        header["time"] = self.time.isoformat(timespec="microseconds")
        body = _serialize_members(self._build_members()) + b"\n}\n"
        return b"{\n" + _serialize_members(header | {"checksum": zlib.crc32(body)}) + b",\n" + body

    def _build_members(self) -> dict[str, Any]:
        measurement = self.system.measurement
        distinct_items, indices = self.system.distinct_items
        test_set = self.test_set
        documents = [row[_MISTAKE_FIELD_COUNT:] for row in self.mistakes.rows]
        return {
            "settings": self.system.settings,
            "strict_scheme": measurement.strict_scheme,
            "fingerprint": measurement.fingerprint,
            "test_set": {
                "name": test_set.name,
                "file": test_set.file,
                "words": test_set.words,
                "sketch": test_set.sketch,
            },
            "interval": self.interval,
            "scores": measurement.scores,
            "confusion": measurement.confusion,
            "mistakes_in_all": self.mistakes.total,
            "mistake_counts": self.mistakes.counts,
            "mistakes": [row[:_MISTAKE_FIELD_COUNT] for row in self.mistakes.rows],
            **({"mistake_documents": documents} if any(map(any, documents)) else {}),
            "files": self.mistakes.files,
            "sentences": self.mistakes.sentences,
            "items": {"rows": list(map(dict, distinct_items)), "index": indices},
        }

    def build_elements(self) -> list[ReportElement]:
        """Return one line with the score and the file."""
        system = self.system
        return [Lines([f"{system.name}: {system.title} {format_percent(system.score)}, stored in {self.path}"])]

    def build_data_table(self) -> Table:
        """Return one row with the score and its interval."""
        interval: list[Cell] = [Percent(bound) for bound in self.interval] if self.interval else [None, None]
        row = [self.system.name, self.system.title, Percent(self.system.score), *interval]
        return Table(["name", "metric", "score", "low", "high"], [row], text_column_count=2)


def _serialize_members(members: Mapping[str, Any]) -> bytes:
    lines = [f'"{key}": {json.dumps(value, separators=(",", ":"))}' for key, value in members.items()]
    return ",\n".join(lines).encode()


def extract_verified_header(content: bytes) -> bytes | None:
    """Return a JSON object of the members before "confusion", or None if the checksum is missing or does not match."""
    checksum = re.search(rb'\n"checksum": (\d+),\n', content)
    if not checksum or checksum[1] != b"%d" % zlib.crc32(memoryview(content)[checksum.end() :]):
        return None
    return content[: content.find(b',\n"confusion": ')] + b"}"
