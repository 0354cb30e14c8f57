"""The entry points of the two console scripts."""

import gc
lazy from collections.abc import Callable

lazy from conll_eval.cli.conlleval import main as conlleval_main
lazy from conll_eval.cli.main import main as conll_eval_main
lazy from conll_eval.io.output import install_termination_handlers

_GC_THRESHOLD = 100_000  # allocations between collections; Python's default is 2,000


def conlleval() -> int:
    """Run `conlleval` and return its exit status."""
    return _run_main(lambda: conlleval_main())


def conll_eval() -> int:
    """Run `conll-eval` and return its exit status."""
    install_termination_handlers()
    return _run_main(lambda: conll_eval_main())


def _run_main(main: Callable[[], int]) -> int:
    """Call `main` with infrequent garbage collection. Scoring allocates many small objects and few cycles."""
    gc.set_threshold(_GC_THRESHOLD)  # before the lazy imports, which allocate too
    status = main()
    gc.freeze()  # skips the full collection at interpreter exit
    return status
