"""The `conll-eval` command, which dispatches to a subcommand."""

import argparse
import sys
lazy from collections.abc import Sequence
lazy from typing import NoReturn

from conll_eval.cli.output import format_flag, run_command
from conll_eval.cli.parser import HELP_FORMATTER, CommandParser, find_config_path
from conll_eval.cli.subcommands import COMMANDS as COMMANDS
from conll_eval.version import VERSION
lazy from conll_eval.cli.config import read_config
lazy from conll_eval.core import tags


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command with `arguments` (default: `sys.argv[1:]`) and return its exit status."""
    argv = sys.argv[1:] if arguments is None else arguments
    return run_command(lambda: _run_subcommand(argv), lambda error: error.format_message(format_flag))


def _run_subcommand(argv: Sequence[str]) -> int:
    name, *subcommand_argv = argv or [""]
    if name not in COMMANDS:
        _exit_without_subcommand(argv)
    defaults = {}
    if (config_path := find_config_path(subcommand_argv)) is not None:
        defaults = read_config(config_path, name, {command: build_parser(command) for command in COMMANDS})
    return COMMANDS[name].run(build_parser(name).parse_with_defaults(subcommand_argv, defaults))


def build_parser(name: str) -> CommandParser:
    """Return the parser of the subcommand `name`."""
    command = COMMANDS[name]
    parser = CommandParser(name, command.summary, command.example)
    command.add_arguments(parser)
    return parser


def _exit_without_subcommand(argv: Sequence[str]) -> NoReturn:
    """Print the help, the version, or a usage error for the first argument."""
    description = "Score named-entity recognition."
    epilog = f"example:\n  conll-eval score {COMMANDS['score'].example}"
    parser = argparse.ArgumentParser(
        "conll-eval", description=description, epilog=epilog, formatter_class=HELP_FORMATTER
    )
    build_type = "interpreted" if tags.__file__.endswith(".py") else "compiled"
    parser.add_argument("--version", action="version", version=f"conll-eval {VERSION} ({build_type})")
    subcommands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        subcommands.add_parser(name, help=command.summary)
    parser.parse_args(argv[:1])
    parser.error("COMMAND must be the first argument")
