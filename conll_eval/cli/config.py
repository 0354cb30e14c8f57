"""--config: a subcommand's options from TOML. The keys and their values are derived from the command's parser."""

import json
import os
import tomllib
from argparse import Action, ArgumentTypeError, Namespace, _AppendAction
from collections.abc import Callable, Collection, Mapping
from typing import Any
lazy from difflib import get_close_matches

from conll_eval.cli.parser import CommandParser
from conll_eval.errors import InputError, check_choice, quote_value
from conll_eval.io.streams import get_file_name, read_bytes

# The options whose value may be a table, each with the conversion to the value of its flags.
_TABLE_CONVERTERS: dict[str, Callable[[dict[str, Any]], Any]] = {
    "rename": lambda table: list(table.items()),
    "id2label": lambda table: table,
    "runs": lambda table: [[name, *_as_list(files)] for name, files in table.items()],
}


def read_config(path: str, command: str, parsers: Mapping[str, CommandParser]) -> dict[str, Any]:
    """Return the values that the file at `path` gives to the options of `command`, by their keywords.

    A top-level key applies to each of `parsers` that has this option. A table with a command's name overrides it.
    """
    try:
        config = _load_table(path)
        tables = {name: value for name, value in config.items() if name in parsers and isinstance(value, dict)}
        shared = {key: value for key, value in config.items() if key not in tables}
        keys = {name: parser.get_config_keys() for name, parser in parsers.items()}
        _check_keys(shared, {key for command_keys in keys.values() for key in command_keys}, "any command")
        for name, table in tables.items():
            _check_keys(table, keys[name], name)
        parser = parsers[command]
        return _parse_options(shared, parser) | _parse_options(tables.get(command, {}), parser)
    except InputError as error:
        raise error if error.location else error.with_location(get_file_name(path)) from None


def _load_table(path: str) -> dict[str, Any]:
    data = read_bytes(path)
    try:
        config = tomllib.loads(data.decode(json.detect_encoding(data)))  # Windows may write a BOM, or UTF-16
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid TOML: {error}", 'Write each option as in rules = "strict"') from None
    if "tool" not in config and os.path.basename(path) != "pyproject.toml":
        return config
    match config:
        case {"tool": {"conll-eval": dict(table)}}:
            return table
    raise InputError("there is no table [tool.conll-eval]", "Write the options in that table")


def _check_keys(table: Mapping[str, Any], known_keys: Collection[str], command: str) -> None:
    for key in table:
        if key.replace("_", "-") not in known_keys:
            matches = get_close_matches(key, sorted(known_keys), n=1)
            hint = f"Use {quote_value(matches[0])}, if that was meant" if matches else "Use a flag's name, without --"
            raise InputError(f"unknown key {quote_value(key)}: it is not an option of {command}", hint)


def _parse_options(table: Mapping[str, Any], parser: CommandParser) -> dict[str, Any]:
    actions, values = parser.get_config_keys(), {}
    for key, value in table.items():
        if action := actions.get(key.replace("_", "-")):
            if action.dest in values:
                raise InputError(f"the key {quote_value(key)} sets an option that another key has set", "Remove one")
            try:
                values[action.dest] = _parse_value(key, value, action, parser)
            except InputError:
                raise
            except (ArgumentTypeError, ValueError) as error:
                raise InputError(f"the key {quote_value(key)} has an invalid value: {error}") from None
    return values


def _parse_value(key: str, value: Any, action: Action, parser: CommandParser) -> Any:
    """Return what the flag of `action` would store for `value`. A list repeats the flag, or is joined with commas."""
    if action.nargs == 0:
        if not isinstance(value, bool):
            raise ValueError(f"expected true or false, got {quote_value(value)}")
        return value != key.startswith(("no-", "no_"))
    if isinstance(value, dict) and action.dest == "min_confidence":  # which validates its numbers
        return value
    if isinstance(value, dict) and action.dest in _TABLE_CONVERTERS:
        if not all(isinstance(item, str) for items in value.values() for item in _as_list(items)):
            raise ValueError('expected a table of strings; quote a key that contains a dot, as in "a.b"')
        return _TABLE_CONVERTERS[action.dest](value)
    if not all(type(item) in (str, int, float) for item in _as_list(value)):
        raise ValueError(f"expected a string, a number or a list of those, got {quote_value(value)}")
    texts = list(map(str, _as_list(value)))
    namespace = Namespace(**{action.dest: None})
    for text in texts if isinstance(action, _AppendAction) else [",".join(texts)]:
        item: Any = action.type(text) if callable(action.type) else text
        if action.choices:
            check_choice(key, item, action.choices)
        action(parser, namespace, [item] if action.nargs == "+" else item)
    return getattr(namespace, action.dest)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
