"""Time each public entry point and its peer in the same run, and print Markdown tables.

    CONLLEVAL_PL=path/to/conlleval.pl python tools/benchmark.py [--seed N] [SECTION ...]

It requires Linux and the `test` extra. The spaCy rows require the `spacy` extra, and `bertscore` requires bert-score.
Each time is the minimum of several runs, and every command runs on one core.
The `text` section also times real sentences, if REFERENCES and HYPOTHESES name two files with one on each line.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

from benchmarks.commands import CONLL_EVAL, benchmark_commands, benchmark_conlleval, benchmark_growth, benchmark_shapes
from benchmarks.library import benchmark_library, benchmark_statistics
from benchmarks.line_formats import benchmark_line_formats
from benchmarks.targets import benchmark_targets
from benchmarks.text import benchmark_bertscore, benchmark_text
from timing import pin_to_one_core

SECTIONS = {
    "targets": benchmark_targets,
    "conlleval": benchmark_conlleval,
    "commands": benchmark_commands,
    "formats": benchmark_line_formats,
    "library": benchmark_library,
    "growth": benchmark_growth,
    "shapes": benchmark_shapes,
    "statistics": benchmark_statistics,
    "text": benchmark_text,
    "bertscore": benchmark_bertscore,
}


def main():
    """Run the sections that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", metavar="SECTION", nargs="*", help=f"of {', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: random")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"unknown section {unknown.pop()}")
    warnings.simplefilter("ignore")
    version = subprocess.check_output([CONLL_EVAL, "--version"], text=True).strip()
    print(f"{version}, Python {sys.version.split()[0]}, seed {arguments.seed}, one core")
    for name in arguments.sections or SECTIONS:
        with tempfile.TemporaryDirectory() as directory, pin_to_one_core():
            SECTIONS[name](arguments.seed, Path(directory))


if __name__ == "__main__":
    main()
