"""Applies a row of the table of layouts, and the key paths in the options, to each record."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from conll_eval.annotations.converters import Converter, Fields
from conll_eval.annotations.key_paths import get_path
from conll_eval.annotations.layouts import LAYOUTS, SPAN_LAYOUTS, Layout
from conll_eval.annotations.span_layouts import SpanLayout, convert_spans, find_wrapped_spans, parse_span_keys
from conll_eval.errors import InputError
from conll_eval.options import ReadingOptions
from conll_eval.schema.column_names import is_side_name
from conll_eval.schema.sample import parse_column_choice
lazy from conll_eval.annotations.mentions import extract_values


class Flattener:
    """Converts records like those in `sample` to flat ones with our own span keys. It is false if it changes none."""

    def __init__(self, sample: Sequence[Fields], options: ReadingOptions) -> None:
        self._layout, self._converter = find_layout(sample)
        self._span_layouts: list[SpanLayout] = []
        self._option_paths: list[str] = []
        self._wrapper_keys: list[Any] = []  # whose values are objects or strings with the user's spans inside
        flat_sample = self._flatten_sample(sample)
        self._option_paths = [
            path
            for path in _list_option_names(options)
            if not any(path in fields for fields in flat_sample)
            and any(get_path(fields, path) is not None for fields in sample)
        ]
        if self._option_paths:
            flat_sample = self._flatten_sample(sample)
        self._select_span_layouts(flat_sample, parse_span_keys(options.span_keys))

    def __bool__(self) -> bool:
        return bool(self._layout or self._span_layouts or self._option_paths)

    def get_signature(self) -> object:
        """Return a value that is equal for two flatteners if they convert every record identically."""
        parameters = self._converter.keywords if isinstance(self._converter, partial) else None
        span_keys = [layout.start for layout in self._span_layouts]
        return self._layout, parameters, span_keys, self._option_paths, self._wrapper_keys

    def flatten(self, fields: Fields) -> dict[Any, Any]:
        """Return the flat form of one record."""
        flat = _select_fields(fields, self._layout.fields) if self._layout and self._layout.fields else fields
        flat = dict(self._converter(flat) if self._converter else flat)
        for path in self._option_paths:
            flat[path] = get_path(fields, path)
        for key in self._wrapper_keys:
            if (spans := _unwrap_spans(flat.get(key), self._span_layouts[0])) is not None:
                flat[key] = spans
        for key, value in flat.items() if self._span_layouts else ():
            if isinstance(value, list) and value and not isinstance(value[0], str):
                flat[key] = convert_spans(value, self._span_layouts)
        return flat

    def _flatten_sample(self, sample: Sequence[Fields]) -> list[Fields]:
        """Return the records that can be flattened. The reader reports the others, with their locations."""
        flat_sample: list[Fields] = []
        for fields in sample:
            with suppress(InputError):
                flat_sample.append(self.flatten(fields))
        return flat_sample

    def _select_span_layouts(self, sample: Sequence[Fields], user_layout: SpanLayout | None) -> None:
        members = [(key, value) for fields in sample for key, value in fields.items()]
        first_items = [value[0] for _, value in members if isinstance(value, list) and value]
        if user_layout:
            wrappers = [(key, value) for key, value in members if not isinstance(value, list)]
            self._wrapper_keys = list(
                dict.fromkeys(key for key, value in wrappers if _unwrap_spans(value, user_layout))
            )
            if self._wrapper_keys or any(map(user_layout.matches, first_items)):
                self._span_layouts.append(user_layout)
        own_layout = self._layout and self._layout.span
        self._span_layouts += [layout for layout in SPAN_LAYOUTS if any(map(layout.matches, first_items))]
        if own_layout and own_layout not in self._span_layouts:
            self._span_layouts.append(own_layout)


def find_layout(sample: Sequence[Fields]) -> tuple[Layout | None, Converter | None]:
    """Return the first row of the table that fits `sample`, with its converter."""
    keys = {key for fields in sample for key in fields}
    for layout in LAYOUTS:
        if layout.markers and layout.markers[0].partition(".")[0] not in keys:
            continue
        if any(all(get_path(fields, path) is not None for path in layout.markers) for fields in sample):
            converter = layout.find_converter(sample) if layout.find_converter else None
            if layout.markers or converter:
                return layout, converter
    return None, None


def _list_option_names(options: ReadingOptions) -> list[str]:
    choices = (options.gold_column, options.predicted_column, options.token_column, options.id_column)
    names = (name for choice in choices if choice is not None for name in parse_column_choice(choice))
    return [name for name in names if isinstance(name, str)]


def _select_fields(fields: Fields, paths: Mapping[str, str | tuple[str, ...]]) -> dict[Any, Any]:
    """Return the scalars of `fields`, and the first non-empty value for each key of `paths`, the first at least.

    A key that names a side is retained, so that the layout's own key is not read in its place.
    """
    flat = {
        key: value
        for key, value in fields.items()
        if not isinstance(value, (list, tuple, dict))
        or key in ("meta", "metadata")
        or (key not in paths and is_side_name(str(key)))
    }
    for index, (key, alternatives) in enumerate(paths.items()):
        selected = None
        for path in [alternatives] if isinstance(alternatives, str) else alternatives:
            value = get_path(fields, path)
            selected = selected if value is None else value
            if value:
                break
        if selected is not None or not index:
            flat[key] = selected
    return flat


def _unwrap_spans(value: Any, layout: SpanLayout) -> list[Any] | None:
    """Return the spans in an object, a cell or a response."""
    values = extract_values(value) if isinstance(value, str) else [value]
    return find_wrapped_spans(values[0], layout) if len(values) == 1 else None
