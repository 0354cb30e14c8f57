"""The record shapes that key paths cannot describe. Each finder returns a converter if the sample has its shape."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from conll_eval.annotations.key_paths import CONVENTION_KEY, EXCLUDED_KEY, VALUE_KEY, get_path
from conll_eval.annotations.spans import LABEL_KEYS, get_span_label
from conll_eval.core.tags import is_plain_tag
from conll_eval.errors import InputError
from conll_eval.schema import column_names

type Fields = Mapping[Any, Any]
type Converter = Callable[[Fields], Fields]
type ConverterFinder = Callable[[Sequence[Fields]], Converter | None]

_PRODIGY_ANSWERS = ("accept", "reject", "ignore")


def _find_keys(sample: Sequence[Fields], has_shape: Callable[[Any], object]) -> list[Any]:
    """Return the keys under which some record has a value of a shape."""
    return sorted({key for fields in sample for key, value in fields.items() if has_shape(value)}, key=str)


# Chat APIs.


def find_response_converter(sample: Sequence[Fields]) -> Converter:
    """Return the converter that makes one string of a response's text blocks or tool calls."""
    return _join_response_parts


def _join_response_parts(fields: Fields) -> Fields:
    def join(parts: list[Any]) -> str:
        texts = [part if isinstance(part, str) else json.dumps(part, ensure_ascii=False, default=str) for part in parts]
        are_calls = len(texts) > 1 and all(text.lstrip().startswith("{") for text in texts)
        return f"[{', '.join(texts)}]" if are_calls else "".join(texts)

    return {key: join(value) if isinstance(value, list) else value for key, value in fields.items()}


# CoreNLP and Spark NLP.


def find_corenlp_converter(sample: Sequence[Fields]) -> Converter:
    """Return the converter that restores a document's text from its tokens, since CoreNLP omits it by default."""
    return _restore_text


def _restore_text(fields: Fields) -> Fields:
    flat = dict(fields)
    tokens = flat.pop("tokens", None)
    parts = [get_path(token, key) for token in tokens or () for key in ("before", "originalText")]
    if parts and "text" not in flat and all(isinstance(part, str) for part in parts):
        flat["text"] = "".join(parts)
    return flat


def find_spark_converter(sample: Sequence[Fields]) -> Converter | None:
    """Return the converter that drops Spark NLP's columns of tokens, sentences and tags, and keeps its chunks."""
    keys = _find_keys(
        sample, lambda value: type(value) is list and get_path(value, "0.annotatorType") not in (None, "chunk")
    )
    return partial(_remove_keys, keys=keys) if keys else None


def _remove_keys(fields: Fields, keys: Sequence[Any]) -> Fields:
    return {key: value for key, value in fields.items() if key not in keys}


# Prodigy, spaCy, Flair and the datasets library.


def find_prodigy_converter(sample: Sequence[Fields]) -> Converter | None:
    """Return the converter that excludes Prodigy's rejected rows. A row without `spans` has no entities."""
    keys = {key for fields in sample for key in fields}
    if "text" not in keys or not (
        "_input_hash" in keys or any(row.get("answer") in _PRODIGY_ANSWERS for row in sample)
    ):
        return None
    has_other_entities = "spans" not in keys and any(
        column_names.is_annotation_name(str(key)) or key in _find_keys(sample, _has_spans) for key in keys
    )
    return partial(_flatten_prodigy, defaults={} if has_other_entities else {"spans": []})


def _flatten_prodigy(row: Fields, defaults: Fields) -> Fields:
    if row.get("_is_binary") is True or (row.get("_view_id") == "ner" and "answer" in row):
        message = "this is a binary annotation from Prodigy, which says nothing about the rest of its text"
        raise InputError(message, "Export complete annotations, as ner.manual and ner.correct make them")
    fields = {**defaults, **row}
    if fields.pop("answer", "accept") != "accept":
        fields[EXCLUDED_KEY] = True
    return fields


def find_span_group_converter(sample: Sequence[Fields]) -> Converter | None:
    """Return the converter that makes a key of each non-empty span group in the output of spaCy's `to_json`."""
    groups = [fields["spans"] for fields in sample if isinstance(fields.get("spans"), dict)]
    names = _find_keys(groups, _has_spans)
    return partial(_flatten_span_groups, names=names) if names else None


def _has_spans(value: object) -> bool:
    return isinstance(value, list) and any(map(get_span_label, value))


def _flatten_span_groups(fields: Fields, names: Sequence[str]) -> Fields:
    groups = fields["spans"] if isinstance(fields.get("spans"), dict) else {}
    others = {key: value for key, value in fields.items() if key != "spans"}
    return others | {f"spans.{name}": groups.get(name, []) for name in names}


def find_flair_converter(sample: Sequence[Fields]) -> Converter | None:
    """Return the converter that drops the labels of a whole sentence from Flair's records."""
    is_flair = any("labels" in fields and get_path(fields, "entities.0.start_pos") is not None for fields in sample)
    return partial(_remove_keys, keys=["labels"]) if is_flair else None


def find_span_table_converter(sample: Sequence[Fields]) -> Converter | None:
    """Return the converter from an object of lists to a list of spans."""
    return _transpose_span_tables if _find_keys(sample, _is_span_table) else None


def _is_span_table(value: object) -> bool:
    """Return True if `value` is like {"start": [0], "end": [3], "label": ["PER"]}, as in the datasets library."""
    if not isinstance(value, Mapping) or len(value) < 2 or value.keys().isdisjoint(LABEL_KEYS):
        return False
    return all(isinstance(items, list) for items in value.values()) and len(set(map(len, value.values()))) == 1


def _transpose_span_tables(fields: Fields) -> Fields:
    def transpose(table: Fields) -> list[Fields]:
        return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]

    return {key: transpose(value) if _is_span_table(value) else value for key, value in fields.items()}


# CLUENER's {"PER": {"Ada": [[0, 2]]}}.


def find_cluener_converter(sample: Sequence[Fields]) -> Converter | None:
    """Return the converter for offsets that are keyed by label and then by text."""
    keys = _find_keys(sample, lambda value: isinstance(value, dict) and any(map(_is_offsets_by_text, value.values())))
    return partial(_flatten_cluener, keys=keys) if keys else None


def _is_offsets_by_text(value: object) -> bool:
    if not isinstance(value, dict) or not value or not all(isinstance(pairs, list) for pairs in value.values()):
        return False
    pairs = [pair for pairs in value.values() for pair in pairs]
    return bool(pairs) and all(isinstance(pair, list) and len(pair) == 2 and type(pair[0]) is int for pair in pairs)


def _flatten_cluener(fields: Fields, keys: Sequence[Any]) -> Fields:
    flat = dict(fields)
    for key in keys:
        groups = fields.get(key)
        if isinstance(groups, dict) and all(_is_offsets_by_text(group) for group in groups.values() if group):
            flat[key] = [
                {"start": start, "end": end, "label": label, "text": text, CONVENTION_KEY: "characters,inclusive"}
                for label, group in groups.items()
                for text, pairs in (group or {}).items()
                for start, end in pairs
            ]
    return flat


# Lists such as [["Ada", "B-PER"], ["left", "O"]], which may have further columns between the two.


def find_tag_pair_converter(sample: Sequence[Fields]) -> Converter | None:
    """Return the converter that separates the tokens from their tags."""
    keys = _find_keys(sample, has_tag_pairs)
    return partial(_split_tag_pairs, keys=keys) if keys else None


def has_tag_pairs(value: object) -> bool:
    """Return True if `value` is a sentence of rows that start with a token and end with its tag."""
    if not _has_rows(value) or not isinstance(value, (list, tuple)):
        return False
    return any(is_plain_tag(row[-1]) for row in value) and not all(is_plain_tag(row[0]) for row in value)


def _has_rows(value: object) -> bool:
    return isinstance(value, (list, tuple)) and all(
        isinstance(row, (list, tuple)) and 2 <= len(row) <= 4 and isinstance(row[0], str) and isinstance(row[-1], str)
        for row in value
    )


def _split_tag_pairs(fields: Fields, keys: Sequence[Any]) -> Fields:
    flat = dict(fields)
    for key in keys:
        if _has_rows(rows := fields.get(key)) and rows is not None:
            tokens, flat[key] = [row[0] for row in rows], [row[-1] for row in rows]
            if flat.setdefault("tokens", tokens)[: len(tokens)] != tokens:
                raise InputError(f'the tokens under "{key}" differ from the others', "Give both sides the same tokens")
    return flat


# Records such as {"id": 7, "PER": ["Ada"], "LOC": []}.


def find_label_key_converter(sample: Sequence[Fields]) -> Converter | None:
    """Return the converter that moves the lists of mentions under one key."""
    if not _has_mentions_by_label(sample):
        return None
    list_keys = {key for fields in sample for key in _get_label_keys(fields)}
    string_keys = [key for key in _find_keys(sample, lambda value: isinstance(value, str)) if key in list_keys]
    usual_keys = {key for fields in sample if not list_keys.isdisjoint(fields) for key in fields}
    failure_keys = [key for key in _find_keys(sample, bool) if key not in usual_keys]
    return partial(_nest_mentions, keys=string_keys, failure_keys=failure_keys)


def _get_label_keys(fields: Fields) -> list[str]:
    lists = (key for key, value in fields.items() if isinstance(value, list))
    keys = (key for key in lists if isinstance(key, str) and key != VALUE_KEY and not column_names.is_token_name(key))
    return [key for key in keys if key.isupper() or key not in ("errors", "warnings")]


def _has_mentions_by_label(sample: Sequence[Fields]) -> bool:
    """Return True if the keys of the lists are labels, and their items are neither tags nor one per token."""
    keys = {key for fields in sample for key in _get_label_keys(fields)}
    items = [
        item
        for fields in sample
        for key in _get_label_keys(fields)
        for item in fields[key]
        if not (key.isupper() and type(item) in (int, float))
    ]
    if any(column_names.is_response_name(key) or column_names.get_named_side(key) for key in keys):
        return False
    if not items:
        return not any(map(column_names.is_generic_name, keys)) and all(
            len(fields) == len(_get_label_keys(fields)) for fields in sample
        )
    if all(map(column_names.is_generic_name, keys)) or not all(isinstance(item, str) for item in items):
        return False
    are_tags = "O" in items or 3 * sum(map(is_plain_tag, items)) > len(items)
    return not are_tags and not all(map(_has_one_item_per_token, sample))


def _has_one_item_per_token(fields: Fields) -> bool:
    tokens = fields.get("tokens", fields.get("words"))
    return isinstance(tokens, list) and all(len(fields[key]) == len(tokens) for key in _get_label_keys(fields))


def _nest_mentions(fields: Fields, keys: Sequence[str], failure_keys: Sequence[Any]) -> Fields:
    """Return the record with its mentions under "entities", which is None if it has something else in their place.

    `keys` are the labels that have a single string in some records. No record with labels has `failure_keys`.
    """
    strings = [key for key, value in fields.items() if isinstance(value, str) and (key in keys or str(key).isupper())]
    labels = _get_label_keys(fields)
    others = {key: value for key, value in fields.items() if key not in labels and key not in keys}
    if not labels and not any(key in keys for key in strings):
        return others | {"entities": None if any(map(fields.get, failure_keys)) else {}}
    # With the empty list, the keys are labels even if every value is a string.
    return others | {"entities": {"": [], **{label: fields[label] for label in labels + strings}}}
