"""The `conlleval` command."""

import sys
lazy import re
lazy from collections.abc import Sequence

from conll_eval.cli.output import format_flag, print_bytes, print_notes, print_text, quote_shell_argument, run_command
from conll_eval.compat import conlleval
from conll_eval.errors import InputError
from conll_eval.version import VERSION
lazy from conll_eval.cli.choices import format_definitions


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command with `arguments` (default: `sys.argv[1:]`) and return its exit status."""
    argv = sys.argv[1:] if arguments is None else arguments
    return run_command(lambda: _run_conlleval(argv), _format_error)


def _run_conlleval(argv: Sequence[str]) -> int:
    arguments = conlleval.parse_arguments(argv)
    if arguments.shows_help or arguments.shows_version:
        print_text(_format_help() if arguments.shows_help else f"conlleval (conll-eval {VERSION})\n")
        return 0
    file, *extra_files = arguments.files or ["-"]
    if extra_files:
        raise InputError("conlleval reads one file", "To score predictions against a gold file", gold="FILE")
    outcome = conlleval.run(arguments, file)
    print_bytes(outcome.text.encode("utf-8", "surrogateescape"))
    print_notes(outcome.notes)
    return 0


def _format_help() -> str:
    (definitions,) = format_definitions({"RULES": None})
    return f"{conlleval.USAGE}\n{definitions}\n\nexample:\n  conlleval < run.txt\n"


def _format_error(error: InputError) -> str:
    """Format `error` with the flag of `conlleval` if there is one, and otherwise with that of `conll-eval score`."""
    match error.options:
        case {"outside": [tag]}:
            return error.format_message(lambda *_: f"-o {quote_shell_argument(tag)}")
        case {"delimiter": delimiter}:
            pattern = delimiter if delimiter in (r"\t", " ") else re.escape(str(delimiter))
            return error.format_message(lambda *_: f"-d {quote_shell_argument(pattern)}")
        case {"rules": _} | {"ignore": _} | {"encoding": _}:
            return error.format_message(format_flag)
        case {"scheme": "IO"}:
            entry_point = "conll-eval score or, if each token is an entity of its own, -r to conlleval"
            return error.with_entry_point(entry_point).format_message(format_flag)
    return error.with_entry_point("conll-eval score").format_message(format_flag)
