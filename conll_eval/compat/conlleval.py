"""What Erik Tjong Kim Sang's conlleval.pl does with its arguments and its input."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
lazy import getopt

from conll_eval.core.accumulator import compute_totals
from conll_eval.core.decoding import PERL_BOUNDARIES
from conll_eval.core.documents import Example
from conll_eval.core.ratios import Totals
from conll_eval.core.settings import make_settings
from conll_eval.core.tag_parser import TagParser
from conll_eval.core.tags import OUTSIDE, Tag
from conll_eval.errors import InputError
from conll_eval.io.streams import COMPRESSIONS, File, SpooledInput
from conll_eval.options import ReadingOptions
from conll_eval.pipeline.dataset import MAX_SEGMENT_LENGTH, Dataset
from conll_eval.pipeline.inputs import InputPair, open_inputs
from conll_eval.reports.conlleval import format_latex_report, format_report
from conll_eval.schema import column_names
from conll_eval.schema.table_file import TableFile
lazy from conll_eval.compat.perl_counter import PerlCounter
lazy from conll_eval.compat.perl_patterns import parse_delimiter

USAGE = """\
usage: conlleval [-l] [-r] [-d DELIMITER] [-o TAG] [OPTION ...] [FILE]

A drop-in for conlleval.pl. FILE, or standard input, has one token a line, with
the gold and the predicted tag in the last two columns.

  -l, --latex         print LaTeX table rows
  -r, --raw           raw tags: each token that is not O is an entity of its own
  -d DELIMITER        split columns at this regular expression
  --delimiter TEXT    split columns at this very text
  -o, --otag TAG      read this tag as O
  -b, --boundary WORD end a sentence at a row with this token (default: -X-)
  --ignore TAG        leave out tokens with this gold tag; may be repeated
  --encoding NAME     default: UTF-8
  --rules RULES       default: lenient; perl gives the script's own numbers on
                      any tags

For two files, other formats and more options, see conll-eval score --help.
"""

_LONG_FLAGS = [
    *("latex", "raw", "delimiter=", "otag=", "boundary="),
    *("rules=", "ignore=", "encoding=", "help", "version"),
]
_SHORT_FLAGS = {"--latex": "-l", "--raw": "-r", "--otag": "-o", "--boundary": "-b", "--help": "-h"}

_SCRIPT_DIFFERS = (
    "conlleval.pl would print other numbers, because it miscounts entities that touch or have no label in "
    "this scheme. These are the right ones; for the script's, pass --rules perl"
)


class Arguments(NamedTuple):
    """The command line, parsed."""

    files: list[str]
    latex: bool = False
    raw: bool = False
    delimiter: str | re.Pattern[str] | None = None
    outside: str | None = None
    rules: str = "lenient"
    ignore: Sequence[str] = ()
    encoding: str | None = None
    boundary: str = "-X-"
    shows_help: bool = False
    shows_version: bool = False


class Outcome(NamedTuple):
    """The report, with what there is to say about it."""

    text: str
    notes: list[str]
    script_differs: bool
    totals: Mapping[str, Totals]  # by label


def parse_arguments(arguments: Sequence[str]) -> Arguments:
    """Parse the script's flags, the long ones of its Python ports, and ours."""
    if not any(word.startswith("-") for word in arguments):  # getopt imports gettext, which slows the start
        return Arguments(list(arguments))
    try:
        pairs, files = getopt.gnu_getopt(list(arguments), "lrd:o:b:h", _LONG_FLAGS)
    except getopt.GetoptError as error:
        raise InputError(error.msg, "See conlleval --help") from None
    flags = {_SHORT_FLAGS.get(flag, flag): value for flag, value in pairs}
    return Arguments(
        files=files,
        latex="-l" in flags,
        raw="-r" in flags,
        delimiter=parse_delimiter(flags["-d"]) if "-d" in flags else flags.get("--delimiter"),
        outside=flags.get("-o"),
        rules=flags.get("--rules", "lenient"),
        ignore=[value for flag, value in pairs if flag == "--ignore"],
        encoding=flags.get("--encoding"),
        boundary=flags.get("-b", "-X-"),
        shows_help="-h" in flags,
        shows_version="--version" in flags,
    )


def run(arguments: Arguments, file: File) -> Outcome:
    """Score one file as the script does."""
    dataset = _open_dataset(arguments, file)
    (input,) = dataset.inputs
    if arguments.rules == "perl" and not arguments.raw:
        counter = PerlCounter(dataset.settings.outside)
        counter.count(input.read_documents(MAX_SEGMENT_LENGTH))
        matches, token_count, wrong_token_count = counter.matches, counter.token_count, counter.wrong_token_count
    else:
        counts = dataset.count()
        matches, token_count, wrong_token_count = counts.get_matches(), counts.token_count, counts.wrong_token_count
    totals = compute_totals(matches)
    text = format_latex_report(totals) if arguments.latex else format_report(totals, token_count, wrong_token_count)
    # The script's users know which columns it reads, unless a header decides.
    mapping = input.first.mapping
    notes = input.get_notes(with_mapping=mapping is not None and mapping.sample.has_column_names)
    script_differs = dataset.settings.rules == "lenient" and _would_script_differ(dataset)
    return Outcome(text, [*notes, _SCRIPT_DIFFERS] if script_differs else notes, script_differs, totals)


def _would_script_differ(dataset: Dataset) -> bool:
    """Return True if the script would merge two of the decoded entities, or overlook one that has no label."""
    has_unlabeled_single_tag = any(
        not tag.label and tag.prefix in "SUW" for tag in dataset.parser.resolved_tags.values()
    )
    return has_unlabeled_single_tag or not dataset.decoder.get_boundaries() <= PERL_BOUNDARIES


def read_examples(arguments: Arguments, file: File) -> list[Example]:
    """Return the sentences that `run` scores."""
    return list(_open_dataset(arguments, file).read_examples())


def _open_dataset(arguments: Arguments, file: File) -> Dataset:
    rules = "lenient" if arguments.raw else arguments.rules
    parser_type = RawTagParser if arguments.raw else _AnyTagParser if rules == "perl" else _ScriptTagParser
    parser = parser_type(make_settings(rules=rules, outside=arguments.outside, ignore=arguments.ignore))
    options = ReadingOptions(arguments.encoding, arguments.delimiter, as_conlleval=True)
    if arguments.boundary != "-X-":
        file, options = _replace_boundaries(file, arguments), options._replace(encoding=None)
    return Dataset(open_inputs(InputPair(file), parser, options), parser, options)


def _replace_boundaries(file: File, arguments: Arguments) -> SpooledInput:
    """Return `file` with a blank line for each row of the user's boundary, and with -X- as an ordinary token."""
    table = TableFile(file, arguments.encoding, arguments.delimiter)

    def replace_line(token: str, text: str) -> bytes:
        text = "" if token == arguments.boundary else text.replace("-X-", "X", 1) if token == "-X-" else text
        return (text + "\n").encode("utf-8", "surrogateescape")

    blocks = (table.splitter.read_lines([block]) for block in table.read_blocks())
    chunks = (
        b"".join(replace_line(line.fields[0] if line.fields else "", line.text) for line in lines) for lines in blocks
    )
    stem, suffix = os.path.splitext(table.name)
    return SpooledInput(stem if suffix in COMPRESSIONS else table.name, chunks)


class _ScriptTagParser(TagParser):
    untyped_label = ""


class RawTagParser(TagParser):
    """Parses each tag but O as a whole entity, whose label is the whole tag."""

    is_case_sensitive = True

    def parse(self, text: str) -> Tag | None:
        if text == "O" or text in self.settings.outside:
            return OUTSIDE
        return Tag(text).assign("B", text, text) if text else None

    def find_complete_label(self, text: str, other_text: object) -> None:
        """Raw tags are often prefixes of one another, as NN is of NNS, so none seems truncated."""


class _AnyTagParser(_ScriptTagParser):
    """Also accepts tags such as NN or [-NP. It only distinguishes rows from headers and comments."""

    def parse(self, text: str) -> Tag | None:
        is_other_tag = (text.isupper() and not column_names.is_annotation_name(text)) or text in ("[", "]", ".")
        return super().parse(text) or (Tag(text).assign("B", text, text) if is_other_tag else None)
