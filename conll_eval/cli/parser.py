"""The argument parser of a subcommand. Each gets --config, and a help that defines its choices and has an example."""

from argparse import SUPPRESS, Action, ArgumentParser, HelpFormatter, Namespace, RawDescriptionHelpFormatter
from functools import partial
lazy from collections.abc import Mapping, Sequence
lazy from typing import Any

lazy from conll_eval.cli.choices import format_definitions

# With a fixed width, argparse does not import shutil to query the terminal size.
HELP_FORMATTER = partial(RawDescriptionHelpFormatter, width=100, max_help_position=32)

_CONFIG_HELP = "read options from this TOML file, or from [tool.conll-eval] in a pyproject.toml; flags override it"


class CommandParser(ArgumentParser):
    """Parses the arguments of the subcommand `name`. `example` has the arguments of a typical call."""

    def __init__(self, name: str, summary: str, example: str) -> None:
        super().__init__(f"conll-eval {name}", description=summary, formatter_class=HELP_FORMATTER, allow_abbrev=False)
        self._example = example
        self.add_argument("--config", metavar="FILE", help=_CONFIG_HELP)

    def format_help(self, formatter: HelpFormatter | None = None) -> str:
        """Return the help. It ends with the values of each metavar that `choices.py` defines, and the example."""
        choices = {str(action.metavar): action.choices for action in self._actions}
        self.epilog = "\n\n".join([*format_definitions(choices), f"example:\n  {self.prog} {self._example}"])
        return super().format_help(formatter)

    def get_config_keys(self) -> dict[str, Action]:
        """Return each option's action by its keys in a configuration file: its long flags and its keyword."""
        return {
            name.removeprefix("--").replace("_", "-"): action
            for action in self._actions
            if action.option_strings and action.dest not in ("help", "config")
            for name in (*action.option_strings, action.dest)
            if name.startswith("--") or name == action.dest
        }

    def parse_with_defaults(self, argv: Sequence[str], defaults: Mapping[str, Any]) -> Namespace:
        """Parse `argv`. An option that it omits has its value in `defaults`, which a repeated flag does not extend."""
        for action in [action for action in self._actions if action.dest in defaults]:
            action.default, action.required = SUPPRESS, False
            if action.nargs == 0:
                flag = action.option_strings[-1]
                opposite = flag.replace("--no-", "--") if flag.startswith("--no-") else f"--no-{flag[2:]}"
                self.add_argument(
                    opposite, dest=action.dest, action="store_const", const=not action.const, default=SUPPRESS
                )
        return Namespace(**{**defaults, **vars(self.parse_intermixed_args(argv))})


def find_config_path(argv: Sequence[str]) -> str | None:
    """Return the value of --config in `argv`."""
    parser = ArgumentParser("conll-eval", add_help=False, formatter_class=HELP_FORMATTER, allow_abbrev=False)
    parser.add_argument("--config")
    path: str | None = parser.parse_known_args(argv)[0].config
    return path
