"""The header of a WebAnno TSV 3 file, and the choice of the columns that hold labels."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from conll_eval.core.tags import SIDES
from conll_eval.errors import InputError, format_values, quote_value
from conll_eval.readers.base import ReadContext
from conll_eval.schema import column_names
from conll_eval.schema.sample import parse_column_choice
from conll_eval.schema.table_file import TableFile

_FIXED_COLUMN_COUNT = 3  # the id, the offsets and the text of a token
_TOKEN_LAYERS = (".api.lexmorph.", ".api.segmentation.", ".api.syntax.", ".api.transform.")  # POS, lemmas and the like


class LabelColumn(NamedTuple):
    """One feature of a span layer."""

    name: str  # the layer's, followed by a colon and the feature's unless this is the layer's label
    column_index: int
    layer: str
    aliases: Sequence[str]  # by which an option may also select it
    is_candidate: bool  # without an option


def parse_header(file: TableFile) -> tuple[int, list[LabelColumn]]:
    """Return the number of columns in `file`, and those of its span layers."""
    first_line, *lines = file.sample_text.lstrip().partition("\n#Text=")[0].split("\n")
    if not first_line.startswith("#FORMAT=WebAnno TSV 3"):
        message = f"expected the line #FORMAT=WebAnno TSV 3, but got {quote_value(first_line)}"
        raise InputError(message, "Export the document as WebAnno TSV 3", location=f"{file.name}:1")
    width = _FIXED_COLUMN_COUNT
    columns = []
    for line in lines:
        if line.startswith(("#T_SP=", "#T_CH=", "#T_RL=")):
            layer_type, *features = line.strip().partition("=")[2].split("|")
            if line.startswith("#T_SP="):
                columns += _build_columns(layer_type, features or [""], width)
            width += len(features) or 1
    return width, columns


def _build_columns(layer_type: str, features: list[str], first_index: int) -> list[LabelColumn]:
    layer = layer_type.rpartition(".")[2]
    # A slot feature has two columns, which name a role and the type of its target.
    values = [feature for feature in features if "." not in feature and not feature.startswith("ROLE_")]
    labels = [name for name in values if name.lower() in ("value", "type") or column_names.is_generic_name(name)]
    labels = labels or [name for name in values if name != "identifier"] or values
    is_entity_layer = not any(package in layer_type for package in _TOKEN_LAYERS)
    columns = []
    for feature in values:
        index = first_index + features.index(feature)
        aliases = [feature, str(index + 1), *(f"{layer}{separator}{feature}" for separator in ":.|")]
        name = layer if labels == [feature] else f"{layer}:{feature}"
        aliases += [layer, layer_type] if feature in labels else []
        columns.append(LabelColumn(name, index, layer, aliases, is_entity_layer and feature in labels))
    return columns


def select_columns(columns: Sequence[LabelColumn], context: ReadContext) -> tuple[dict[str, str], ReadContext]:
    """Return the record key of each column to read, by its name, and `context` with options that name those keys."""
    names = [column.name for column in columns if column.is_candidate]
    choices: dict[str, Any] = {}
    for side in context.sides or SIDES:
        if (choice := context.options.get_column(side)) is not None:
            choices[f"{side}_column"] = [_find_column(str(item), columns) for item in parse_column_choice(choice)]
            names += choices[f"{side}_column"]
    if not choices and len(set(names)) < 2:  # this key is known to hold spans even if the file has none
        return {"".join(set(names)): "entities"}, context
    return {name: name for name in names}, context._replace(options=context.options._replace(**choices))


def _find_column(choice: str, columns: Sequence[LabelColumn]) -> str:
    names = {column.name for column in columns if choice in column.aliases}
    if len(names) != 1:
        hint = f"Choose from {format_values(list(dict.fromkeys(column.name for column in columns)))}"
        raise InputError(f"{quote_value(choice)} does not name exactly one feature of a span layer", hint)
    return names.pop()
