"""Short, unique display names for files and versions."""

import os
import re
from collections.abc import Sequence
from itertools import takewhile

_SEPARATORS = re.compile(r"[/\\]+" if os.sep == "\\" else "/+")


def shorten_file_names(paths: Sequence[str]) -> list[str]:
    """Return the fewest consecutive components of each path that are unique, preferring the file name."""
    components = {path: _SEPARATORS.split(path) for path in paths}
    depth = max(map(len, components.values()), default=0)
    for width in range(1, depth):
        for skipped in range(depth - width + 1):
            names = {
                path: "/".join(path_parts[-skipped - width : -skipped or None])
                for path, path_parts in components.items()
            }
            if len(set(names.values())) == len(names) and all(name.strip(".") for name in names.values()):
                return [names[path] for path in paths]
    return list(paths)


def abbreviate_names(names: Sequence[str], max_length: int) -> list[str]:
    """Shorten `names` to `max_length` by eliding their common prefix and suffix, then the middle of each."""
    if all(len(name) <= max_length for name in names):
        return list(names)
    short_names = list(names)
    if len(names) > 1:
        short_names = _elide_common_prefix(short_names)
        short_names = [name[::-1] for name in _elide_common_prefix([name[::-1] for name in short_names])]
    half = (max_length - 1) // 2
    short_names = [name if len(name) <= max_length else f"{name[:half]}…{name[-half:]}" for name in short_names]
    if len(set(short_names)) < len(set(names)):
        return [f"{number}: {name}" for number, name in enumerate(short_names, 1)]
    return short_names


def _elide_common_prefix(names: Sequence[str]) -> list[str]:
    """Replace the common prefix of `names` with an ellipsis, keeping the word in which they first differ."""
    identical_columns = takewhile(lambda characters: len(set(characters)) == 1, zip(*names, strict=False))
    prefix = "".join(characters[0] for characters in identical_columns)
    last_word = re.split(r"[\W_]", prefix[-8:])[-1]
    elided_length = len(prefix) - len(last_word)
    return [f"…{name[elided_length:]}" for name in names] if elided_length > 2 else list(names)
