"""`python -m conll_eval` is the `conll-eval` command."""

import sys

from conll_eval.cli.entry import conll_eval

sys.exit(conll_eval())
