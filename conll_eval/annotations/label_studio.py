"""The spans and the text of a task that Label Studio exports."""

import html
import re
from collections.abc import Iterable, Sequence
from typing import Any

from conll_eval.annotations.converters import Fields
from conll_eval.annotations.key_paths import CONVENTION_KEY, EXCLUDED_KEY, get_path
from conll_eval.errors import InputError, format_values, quote_value

HTML_LABELS = "hypertextlabels"

_LABEL_TYPES = ("labels", HTML_LABELS, "taxonomy")  # in order of precedence, for results on one region
_REGION_KEYS = {"start", "end", "text", "startOffset", "endOffset", "globalOffsets", "score"}


def get_results(task: Fields, kind: str) -> list[Fields]:
    """Return the "annotations" or the "predictions" of `task`, except canceled ones."""
    items = task.get(kind)
    return [
        item
        for item in (items if isinstance(items, list) else ())
        if isinstance(item, dict) and isinstance(item.get("result"), list) and not item.get("was_cancelled")
    ]


def get_version_name(item: Fields) -> str:
    """Return the annotator of an annotation, or the model version of a prediction."""
    paths = ("model_version", "completed_by.email", "completed_by.id", "completed_by")
    return str(next((name for path in paths if (name := get_path(item, path)) is not None), "unnamed"))


def get_regions(items: Iterable[Fields]) -> list[Fields]:
    """Return the results of `items` that have offsets, unlike choices for a whole text and relations."""
    results = (result for item in items for result in item["result"] if isinstance(result, dict))
    return [result for result in results if isinstance(result.get("value"), dict) and "start" in result["value"]]


def extract_spans(item: Fields, text: str | None) -> list[Fields]:
    """Return the spans of one annotation or prediction. A result on a region that has a label is an attribute of it."""
    values = [{"score": region.get("score"), **region["value"]} for region in get_regions([item])]
    label_types: dict[str, str] = {}
    for label_type in _LABEL_TYPES:
        for value in values:
            if label_type in value:
                label_types.setdefault(_get_region_key(value), label_type)
    spans: list[Fields] = []
    for value in values:
        region_type = label_types.get(_get_region_key(value))
        if region_type is None and (unknown_types := sorted(value.keys() - _REGION_KEYS)):
            message = f"a region has a result of the type {format_values(unknown_types)}, which is not supported"
            raise InputError(message, f"Use the control tag for one of {', '.join(_LABEL_TYPES)}")
        if region_type is None or (region_type in value and not value[region_type]):
            spans.append({EXCLUDED_KEY: "a region with no label"})
        elif region_type in value:
            spans.append(_build_span(value, region_type, text))
    return spans


def find_text_keys(tasks: Sequence[Fields], regions: Sequence[Sequence[Fields]]) -> list[str]:
    """Return the keys of `data` that could be the text. `to_name` names a tag, whose value may be any key."""
    keys = list(dict.fromkeys(key for task in tasks for key, value in task["data"].items() if isinstance(value, str)))
    fit_counts = dict.fromkeys(keys, 0)
    for task, task_regions in zip(tasks, regions, strict=True):
        for region in task_regions:
            span_text = str(region["value"].get("text") or "").partition("\\n")[0]
            for key in keys:
                fit_counts[key] += span_text in str(task["data"].get(key, ""))
    keys = [key for key in keys if fit_counts[key] == max(fit_counts.values())]
    names = [region.get("to_name") for task_regions in regions for region in task_regions]
    return next(([str(key)] for key in (*names[:1], "text") if key in keys), keys)


def get_text(task: Fields, regions: Sequence[Fields], keys: Sequence[str], is_html: bool) -> str | None:
    """Return the text of `task`. Offsets into two texts cannot be compared, so two are an error."""
    names = sorted({str(region["to_name"]) for region in regions if "to_name" in region})
    if len(names) > 1:
        raise InputError(
            f"this task has spans in several texts: {format_values(names)}", "Export one text for each task"
        )
    data = task["data"]
    own_keys = [name for name in names if isinstance(data.get(name), str)] or keys
    texts = {data[key] for key in own_keys if isinstance(data.get(key), str)}
    if len(texts) > 1 and regions:
        raise InputError(f"{format_values(own_keys)} could be the text that the spans are in", 'Name that key "text"')
    text = texts.pop() if len(texts) == 1 else None
    return html.unescape(re.sub(r"<[^<>]*>", "", re.sub(r"(?i)<br\s*/?>", "\n", text))) if text and is_html else text


def restore_newlines(span: Fields, text: object) -> Fields:
    """Return `span` with the newlines of its text restored. Label Studio exports them as a backslash and an n."""
    if not isinstance(span.get("text"), str) or "\\n" in str(text):
        return span
    return {**span, "text": span["text"].replace("\\n", "\n")}


def _get_region_key(value: Fields) -> str:
    return repr([value.get(key) for key in ("start", "end", "startOffset", "endOffset")])


def _build_span(value: Fields, label_type: str, text: str | None) -> Fields:
    offsets = value.get("globalOffsets") if isinstance(value["start"], str) else value
    if not isinstance(offsets, dict):
        message = f"a result of the type {quote_value(label_type)} has no globalOffsets"
        raise InputError(message, "Export it with a later release of Label Studio")
    labels: Any = value[label_type]
    if label_type == "taxonomy" and isinstance(labels, list):
        labels = ["/".join(map(str, path)) if isinstance(path, list) else path for path in labels]
    span = {"start": offsets.get("start"), "end": offsets.get("end"), "labels": labels, "text": value.get("text")}
    return restore_newlines(span | {"score": value.get("score"), CONVENTION_KEY: "characters"}, text)
