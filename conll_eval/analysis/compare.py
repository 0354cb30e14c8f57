"""`compare`: significance tests between systems on one test set."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, combinations, islice
from typing import Unpack

from attrs import evolve

from conll_eval.analysis.comparison import DEFAULT_RESAMPLES, DEFAULT_SEED, Comparison
from conll_eval.analysis.tasks import get_task
from conll_eval.analysis.tasks.base import MIN_ITEM_COUNT, System
from conll_eval.errors import InputError, format_count, quote_value
from conll_eval.io.output import StrPath
from conll_eval.io.streams import get_file_name, is_file
from conll_eval.options import MetricName, ResamplingUnit, TaskName, TaskOptions
from conll_eval.pipeline.inputs import Data, InputPair, make_options_rereadable
from conll_eval.reports.short_names import shorten_file_names
lazy from conll_eval.analysis import paired_tests, significance

type _NamedOutputs = list[tuple[str, Data]]


def compare(
    *systems: Data,
    runs: Mapping[str, Iterable[Data]] | None = None,
    gold: Data = None,
    task: TaskName = "ner",
    metric: MetricName | None = None,
    unit: ResamplingUnit | None = None,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = DEFAULT_SEED,
    **options: Unpack[TaskOptions],
) -> Comparison:
    """Test whether systems really differ on one test set. It needs the `stats` extra.

    Args:
        *systems: Two or more outputs, or one mapping from names to outputs, or one list of outputs. Each output is
            a file, a list of shards, or predictions in any form that `score` or `score_spans` accepts.
        runs: Instead of `systems`, a mapping from each method's name to the outputs of two or more of its runs.
            The test then also covers the variation between runs.
        gold: The gold, in any of those forms. Omit it if each file contains it. For text, it may be several
            references.
        task: "ner", "text" or "classification".
        metric: "micro" (the default) or "macro" F1. For text, "bleu" (the default), "rouge_1", "rouge_2",
            "rouge_l", "rouge_lsum" or "bertscore".
        unit: The resampling unit: "sentence" (the default) or, for NER, "document".
        resamples: The number of resamples.
        seed: The seed of the random number generator.
        **options: For NER: rules, scheme, match, labels, rename, outside, ignore, suffix and id2label, as in
            `score`; encoding, delimiter, gold_column, predicted_column, token_column, token_check, input_format,
            gold_format, allow_missing, id_column, gold_offsets, predicted_offsets, span_keys and min_confidence, as
            in `score_file`; texts, tokens and offsets, as in `score_spans`.
            For classification: labels, rename, encoding, delimiter, token_check and the column options.
            For text: encoding, gold_column, predicted_column, token_check, tokenize, rouge_tokenize, lowercase, stem,
            model_name and layer.

    Returns:
        Each system's score and interval, or each method's mean, and the test of each pair with Holm's correction.

    Raises:
        InputError: If an input cannot be scored, the systems' gold differs, or there are fewer than six items.
        ImportError: If numpy is not installed.
    """
    significance.check_resampling_options(resamples, seed)
    methods = None if runs is None else _name_runs(runs, systems)
    outputs = _name_systems(systems) if methods is None else list(chain.from_iterable(methods.values()))
    selected_task = get_task(task)
    gold = selected_task.make_gold_rereadable(gold, [output for _, output in outputs])
    options = make_options_rereadable(options)
    measured = [
        selected_task.measure_system(name, InputPair(output, gold), metric, unit, options) for name, output in outputs
    ]
    _check_comparable(measured, options.get("token_check", True))

    if methods is None:
        scores, pairs = paired_tests.compare_all_systems(measured, resamples, seed)
    else:
        remaining = iter(measured)
        measured_runs = {name: list(islice(remaining, len(method_runs))) for name, method_runs in methods.items()}
        bootstrapped = paired_tests.bootstrap_methods(measured_runs, resamples, seed)
        scores = list(map(paired_tests.summarize_method, bootstrapped))
        pairs = [paired_tests.compare_methods(a, b, resamples, seed) for a, b in combinations(bootstrapped, 2)]
    names = [score.name for score in scores]
    has_file_names = methods is None and all(is_file(data) and name == get_file_name(data) for name, data in outputs)
    adjusted_p_values = significance.holm([pair.p for pair in pairs])
    return Comparison(
        systems=scores,
        pairs=[evolve(pair, p_adjusted=p) for pair, p in zip(pairs, adjusted_p_values, strict=True)],
        title=measured[0].title,
        items=len(measured[0].items),
        settings={**measured[0].settings, "resamples": resamples, "seed": seed},
        notes=[
            note if note.startswith(system.name) else f"{system.name}: {note}"
            for system in measured
            for note in system.measurement.notes
        ],
        short_names=shorten_file_names(names) if has_file_names else names,
    )


def _name_outputs(outputs: Iterable[Data], prefix: str) -> _NamedOutputs:
    """Name a file by its path, shards by the first, and data in memory by `prefix` and its 1-based position."""

    def get_name(output: Data, position: int) -> str:
        if is_file(output):
            return get_file_name(output)
        shards = _get_paths(output)
        return f"{get_file_name(shards[0])} and {len(shards) - 1:,} more" if shards[1:] else f"{prefix} {position}"

    return [(get_name(output, position), output) for position, output in enumerate(outputs, 1)]


def _get_paths(output: Data) -> list[StrPath]:
    """Return the path of `output`, or those of its shards if they are path objects."""
    if isinstance(output, (str, os.PathLike)):
        return [output]
    return output if isinstance(output, list) and all(isinstance(item, os.PathLike) for item in output) else []


def _name_systems(systems: Sequence[Data]) -> _NamedOutputs:
    """Return the name and the output of each system in the positional arguments of `compare`."""
    outputs = systems[0] if len(systems) == 1 and not is_file(systems[0]) else systems
    if isinstance(outputs, Mapping):
        named_outputs = [(str(name), output) for name, output in outputs.items()]
    else:
        named_outputs = _name_outputs(outputs, "system")
    if len(named_outputs) < 2:
        raise InputError(f"cannot compare {format_count(len(named_outputs), 'system')}", "Pass at least two systems")
    return named_outputs


def _name_runs(runs: Mapping[str, Iterable[Data]], systems: Sequence[Data]) -> dict[str, _NamedOutputs]:
    """Validate `runs`, and return the named outputs of each method."""
    if systems:
        raise InputError("single systems cannot be compared with the runs of a method", "Pass runs for every method")
    if not isinstance(runs, Mapping) or len(runs) < 2:
        raise InputError("runs must map at least two methods to their outputs", "Pass each method's name and runs")
    methods = {}
    for method, outputs in runs.items():
        named_outputs = _name_outputs([outputs] if is_file(outputs) else outputs, f"{method} run")
        if len(named_outputs) < 2:
            run_count = format_count(len(named_outputs), "run")
            message = f"the method {quote_value(method)} has {run_count}, so the variance between runs is undefined"
            raise InputError(message, "Pass at least two runs per method")
        _reject_duplicate_files(named_outputs, method)
        methods[str(method)] = named_outputs
    return methods


def _reject_duplicate_files(outputs: _NamedOutputs, method: str) -> None:
    """Raise `InputError` for a repeated file, as from overlapping globs. It would lower the variance between runs."""
    paths = Counter(os.path.realpath(path) for _, output in outputs for path in _get_paths(output))
    for path, count in paths.items():
        if count > 1:
            message = f"this file is listed {count} times as a run of {quote_value(method)}"
            raise InputError(message, "List each run once", location=os.path.relpath(path))


def _check_comparable(systems: Sequence[System], token_check: bool) -> None:
    """Raise `InputError` if `systems` have different test sets, or too few items for a significant result."""
    first, *others = systems
    for other in others:
        if other.settings.get("match") != first.settings.get("match"):
            message = f"of this system and {first.name}, only one has offsets"
            raise InputError(message, "To match both by mention text", location=other.name, match="text")
        if other.comparison_key != first.comparison_key:
            message = f"its gold differs from that of {first.name}"
            raise InputError(message, "Run both systems on the same test set", location=other.name)
        if token_check and len({first.measurement.text_hash, other.measurement.text_hash} - {None}) > 1:
            message = f"its gold tokens differ from those of {first.name}"
            raise InputError(message, "If only their spelling differs", location=other.name, token_check=False)
    if not first.is_testable:
        unit = first.measurement.unit
        size = format_count(len(first.items), unit)
        message = f"the test set has {size}, and with fewer than {MIN_ITEM_COUNT} no difference can be significant"
        hint = f"Use a larger test set, or check that the input marks the end of each {unit}"
        raise InputError(message, hint, location=first.name)
