"""Counts of documents that are rewritten, unparsed, missing, truncated or excluded, and of excluded spans."""

from conll_eval.errors import format_count

REWRITTEN = "rewritten"
UNPARSED = "unparsed"
MISSING = "missing"
TRUNCATED = "cut_short"
EXCLUDED = "left_out"
EXCLUDED_SPANS = "spans_left_out"

_DESCRIPTIONS = {
    REWRITTEN: "rewritten, and aligned with the gold's text",
    UNPARSED: "unparsed or unrelated to the text, and counted as having no entities",
    MISSING: "missing from the predictions, and counted as having no entities",
    TRUNCATED: "truncated, and counted as having no entities in the remainder",
    EXCLUDED: "not accepted, and excluded on both sides",
}


class Irregularities:
    """The number of irregular documents of each kind, and the location of the first."""

    def __init__(self) -> None:
        self.counts = dict.fromkeys(_DESCRIPTIONS, 0)
        self.first_locations: dict[str, str] = {}
        self._excluded_spans: dict[str, tuple[int, str]] = {}  # by description: the count and the first location

    def add(self, kind: str, location: str) -> None:
        """Count one document of `kind` at `location`."""
        self.counts[kind] += 1
        self.first_locations.setdefault(kind, location)

    def add_excluded_span(self, description: str, location: str) -> None:
        """Count one span that is not scored. `description` completes "1 span left out: ..."."""
        self.counts[EXCLUDED_SPANS] = self.counts.get(EXCLUDED_SPANS, 0) + 1
        count, first_location = self._excluded_spans.get(description, (0, location))
        self._excluded_spans[description] = count + 1, first_location

    def format_notes(self) -> list[str]:
        """Return a note for each kind that occurred."""
        return [
            f"{format_count(self.counts[kind], 'document')} {_DESCRIPTIONS[kind]} (first at {location})"
            for kind, location in self.first_locations.items()
        ] + [
            f"{format_count(count, 'span')} left out: {description} (first at {location})"
            for description, (count, location) in self._excluded_spans.items()
        ]
