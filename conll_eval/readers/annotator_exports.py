"""Exports in which one document has versions from several annotators or models: Label Studio and Prodigy.

Versions that agree are one annotation. If they differ, `gold_column` or `predicted_column` must name one. The whole
export is read at once, since any record may add a version.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product
from typing import Any, NamedTuple

from conll_eval.annotations import label_studio
from conll_eval.annotations.converters import Fields
from conll_eval.annotations.key_paths import EXCLUDED_KEY
from conll_eval.core.documents import format_location
from conll_eval.core.rereading import RereadError
from conll_eval.core.tags import GOLD, PREDICTED, SIDES
from conll_eval.errors import InputError, format_values, quote_value
from conll_eval.readers.base import ReadContext
from conll_eval.readers.record_fields import Record

# If `findings` has this key, an export raises `RereadError` with the names of its annotators.
ANNOTATOR_NAMES = ("", ("annotator names",))

_KINDS = {GOLD: "annotations", PREDICTED: "predictions"}  # Label Studio's keys


class _Version(NamedTuple):
    name: str
    spans: list[Any]


def resolve_versions(name: str, records: Iterable[Record], context: ReadContext) -> Iterator[Record]:
    """Yield one record for each document of an export, with the selected version under the option's key."""
    all_records = list(records)
    export = _Export(name, context)
    has_tasks = any(
        isinstance(record.fields.get("data"), dict) and record.fields.keys() & _KINDS.values() for record in all_records
    )
    if ANNOTATOR_NAMES in context.options.findings:
        raise RereadError(ANNOTATOR_NAMES, _find_annotators(all_records, has_tasks))
    if has_tasks:
        return export.read_tasks(all_records)
    if any(_get_annotator(record.fields) is not None for record in all_records):
        return export.read_rows(all_records)
    return iter(all_records)


def _find_annotators(records: Sequence[Record], has_tasks: bool) -> set[str]:
    """Return the names of the annotators, which exclude model versions."""
    rows = [record.fields for record in records]
    if has_tasks:
        items = (item for task in rows for item in label_studio.get_results(task, _KINDS[GOLD]))
        return set(map(label_studio.get_version_name, items))
    return {
        name for row in rows if _is_accepted(row, "annotation_id" in row) and (name := _get_annotator(row)) is not None
    }


class _Export:
    def __init__(self, name: str, context: ReadContext) -> None:
        self._name = name
        self._sides = context.sides or SIDES
        self._choices = {
            side: str(choice) for side in self._sides if (choice := context.options.get_column(side)) is not None
        }

    # Label Studio's JSON, which has one task for each document.

    def read_tasks(self, records: Sequence[Record]) -> Iterator[Record]:
        tasks = [{"data": {}, **record.fields} for record in records]
        tasks = [task if isinstance(task["data"], dict) else task | {"data": {}} for task in tasks]
        items = {kind: [label_studio.get_results(task, kind) for task in tasks] for kind in _KINDS.values()}
        sources = self._select_sources(records, items)
        regions = [label_studio.get_regions(chain(*task_items)) for task_items in zip(*items.values(), strict=True)]
        text_keys = label_studio.find_text_keys(tasks, regions)
        is_html = any(label_studio.HTML_LABELS in region["value"] for region in chain(*regions))
        for index, (record, task) in enumerate(zip(records, tasks, strict=True)):
            try:
                text = label_studio.get_text(task, regions[index], text_keys, is_html)
                fields = {"id": task["data"].get("id", task.get("id")), "text": text, "data": task["data"]}
                for side, (key, kind) in sources.items():
                    versions = _build_task_versions(items[kind][index], None if key == kind else key, text)
                    fields |= _select_version(versions, side, key, kind)
            except InputError as error:
                raise error.with_location(self._format_location(record)) from None
            yield Record(record.line, fields, record.file)

    def _select_sources(
        self, records: Sequence[Record], items: dict[str, list[list[Fields]]]
    ) -> dict[str, tuple[str, str]]:
        """Return each side's key in the flat record, and whether it has "annotations" or "predictions"."""
        kinds = {label_studio.get_version_name(item): kind for kind in items for item in chain(*items[kind])}
        available_kinds = [kind for kind in items if any(items[kind])] or [_KINDS[GOLD]]
        sources = {}
        for side in self._sides:
            choice, kind = self._choices.get(side), _KINDS[side]
            if choice in kinds or choice in available_kinds:
                sources[side] = str(choice), kinds.get(str(choice), str(choice))
            elif choice is not None:
                message = f"there is no annotator or model version {quote_value(choice)}"
                raise InputError(
                    message, f"Choose from {format_values([*available_kinds, *kinds])}", location=self._name
                )
            elif kind in available_kinds:
                sources[side] = kind, kind
            elif side == PREDICTED and (record := next((record for record in records if _has_only_ids(record)), None)):
                message = "the predictions in this export are only ids, without their results"
                hint = "Export the project with the full predictions, as a snapshot does"
                raise InputError(message, hint, location=self._format_location(record))
            elif len(self._sides) == 1 and side == PREDICTED:
                sources[side] = available_kinds[0], available_kinds[0]
            elif len(self._sides) == 1:
                message = "this export has predictions, but no annotations"
                raise InputError(message, "To use them as the gold", location=self._name, gold_column="predictions")
        return sources

    # Prodigy and Label Studio's JSON-MIN, which have one row for each version.

    def read_rows(self, records: Sequence[Record]) -> Iterator[Record]:
        names = {_get_annotator(record.fields) for record in records}
        span_keys = list(dict.fromkeys(key for record in records for key in _find_span_keys(record.fields)))
        choices = {
            side: choice for side, choice in self._choices.items() if choice in names and choice not in span_keys
        }
        has_task_rows = any("annotation_id" in record.fields for record in records)
        for group in _group_rows(records):
            accepted = [record for record in group if _is_accepted(record.fields, has_task_rows)]
            first, rows = (accepted or group)[0], [record.fields for record in accepted]
            fields = {key: value for key, value in first.fields.items() if key not in span_keys}
            try:
                for side, name in choices.items():
                    versions = [_build_version(row, span_keys) for row in rows if _get_annotator(row) == name]
                    fields |= _select_version(versions, side, name)
                for side, key in () if choices else product(self._sides, span_keys):
                    fields |= _select_version([_build_version(row, [key]) for row in rows], side, key)
            except InputError as error:
                raise error.with_location(self._format_location(first)) from None
            yield Record(first.line, fields, first.file)

    def _format_location(self, record: Record) -> str:
        return format_location(record.file or self._name, record.line, self._sides[0])


def _select_version(versions: Sequence[_Version], side: str, key: str, noun: str = "annotations") -> dict[str, Any]:
    """Return the fields for one side of a document. Without a version, it is left out of the gold, or is missing."""
    if len({_get_signature(version.spans) for version in versions}) > 1:
        names = list(dict.fromkeys(version.name for version in versions))
        message = f"this document has {len(versions)} {noun} that differ, from {format_values(names)}"
        if len(names) == 1:
            raise InputError(message, "Export only the one to be scored")
        option: dict[str, Any] = {f"{side}_column": "NAME"}
        raise InputError(message, "To select one", **option)
    if versions:
        return {key: versions[0].spans}
    return {key: [], EXCLUDED_KEY: True} if side == GOLD else {key: None}


def _get_signature(spans: Sequence[Any]) -> frozenset[str]:
    keys = ("start", "end", "label", "labels")
    retained = (span for span in spans if not isinstance(span, dict) or span.get("answer", "accept") == "accept")
    return frozenset(repr(list(map(span.get, keys)) if isinstance(span, dict) else span) for span in retained)


def _has_only_ids(record: Record) -> bool:
    predictions = record.fields.get(_KINDS[PREDICTED])
    return isinstance(predictions, list) and any(isinstance(item, int) for item in predictions)


def _get_annotator(row: Fields) -> str | None:
    keys = ("annotator",) if "annotation_id" in row else ("_annotator_id", "_session_id")
    return next((str(row[key]) for key in keys if row.get(key) is not None), None)


def _is_accepted(row: Fields, is_task: bool) -> bool:
    """Return False for a row that Prodigy's annotator has rejected, or a task in JSON-MIN that nobody has annotated."""
    return row.get("annotation_id") not in (None, "") if is_task else row.get("answer", "accept") == "accept"


def _find_span_keys(row: Fields) -> list[Any]:
    """Return the keys with spans. JSON-MIN names each after its control tag, and omits it where it has none."""
    if "annotation_id" not in row:
        return ["spans"] if "spans" in row else []
    return [
        key
        for key, value in row.items()
        if isinstance(value, list) and any(isinstance(item, dict) and "start" in item for item in value)
    ]


def _build_task_versions(items: Sequence[Fields], name: str | None, text: str | None) -> list[_Version]:
    """Return the versions of a task that have `name`, or all of them. The ground truth takes precedence."""
    selected = [item for item in items if name in (None, label_studio.get_version_name(item))]
    selected = [item for item in selected if item.get("ground_truth")] or selected
    return [_Version(label_studio.get_version_name(item), label_studio.extract_spans(item, text)) for item in selected]


def _build_version(row: Fields, keys: Sequence[Any]) -> _Version:
    spans = [span for key in keys for span in (row[key] if isinstance(row.get(key), list) else ())]
    if "annotation_id" in row:
        spans = label_studio.extract_spans({"result": [{"value": span} for span in spans]}, str(row.get("text")))
    return _Version(_get_annotator(row) or "unnamed", spans)


def _group_rows(records: Sequence[Record]) -> Iterable[list[Record]]:
    """Return the rows of each document. If one annotator has a text twice, the test set has it twice."""
    groups: defaultdict[tuple[str, int], list[Record]] = defaultdict(list)
    counts: Counter[tuple[str, str | None]] = Counter()
    for record in records:
        row = record.fields
        is_task = "annotation_id" in row
        document = repr([row.get("id"), None if is_task else row.get("_input_hash", row.get("text"))])
        counts[document, _get_annotator(row)] += not is_task
        groups[document, counts[document, _get_annotator(row)]].append(record)
    return groups.values()
