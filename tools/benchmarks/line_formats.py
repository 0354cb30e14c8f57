"""The formats of corpora and annotation tools, and directories of many files, compared with conlleval.pl."""

import itertools

import corpora
from timing import format_duration, format_speedup, print_header, print_row, time_process

import conll_eval
from benchmarks.commands import CONLL_EVAL, get_script_command
from benchmarks.inputs import write_columns, write_lines

TOKEN_COUNTS = (280, 1_000_000)
FILE_COUNTS = (500, 5000)
SENTENCES_PER_FILE = 3


def build_sentences(tag_lists):
    """Yield each sentence's words, its tags, and the character offset at which each word starts."""
    word_stream = corpora.generate_words(0)
    for tags in tag_lists:
        words = [next(word_stream) for _ in tags]
        yield words, tags, list(itertools.accumulate((len(word) + 1 for word in words), initial=0))


def list_mentions(words, tags, starts):
    """Return the start, end, text and label of each entity."""
    return [
        (starts[span.start], starts[span.end] - 1, " ".join(words[span.start : span.end]), span.label)
        for span in conll_eval.decode(tags)
    ]


def format_span_table(sentences):
    """Yield the lines of a table with one span per row."""
    yield "doc_id\tstart\tend\tmention\tlabel"
    for number, sentence in enumerate(sentences):
        yield from ("\t".join(map(str, (number, *mention))) for mention in list_mentions(*sentence))


def format_pubtator(sentences):
    """Yield the lines of a PubTator file, with each sentence as a title."""
    for number, sentence in enumerate(sentences):
        yield f"{number}|t|{' '.join(sentence[0])}\n{number}|a|"
        yield from ("\t".join(map(str, (number, *mention, "D1"))) for mention in list_mentions(*sentence))
        yield ""


def format_webanno(sentences):
    """Yield the lines of a WebAnno TSV file."""
    yield "#FORMAT=WebAnno TSV 3.3\n#T_SP=webanno.custom.Entity|value\n"
    offset, span_numbers = 0, itertools.count(1)
    for number, (words, tags, starts) in enumerate(sentences, 1):
        yield f"\n#Text={' '.join(words)}"
        cells = ["_"] * len(words)
        for span in conll_eval.decode(tags):
            length = span.end - span.start
            cells[span.start : span.end] = [span.label + f"[{next(span_numbers)}]" * (length > 1)] * length
        for index, word in enumerate(words):
            start = offset + starts[index]
            yield f"{number}-{index + 1}\t{start}-{start + len(word)}\t{word}\t{cells[index]}\t"
        offset += starts[-1]


def format_conll_2012(sentences):
    """Yield the lines of a CoNLL-2012 file."""
    yield "#begin document (nw/test/00/test_0000); part 000"
    for words, tags, _ in sentences:
        cells = ["*"] * len(words)
        for span in conll_eval.decode(tags):
            cells[span.end - 1] = "*)"
            cells[span.start] = f"({span.label}{'*' if span.end - span.start > 1 else ')'}"
        for index, word in enumerate(words):
            yield f"nw/test/00/test_0000 0 {index} {word} NN * - - - - {cells[index]} -"
        yield ""
    yield "#end document"


def format_slash(sentences):
    """Yield one line of word/TAG pairs per sentence."""
    return (" ".join(map("/".join, zip(words, tags, strict=True))) for words, tags, _ in sentences)


FORMATTERS = {
    "One span per row": format_span_table,
    "PubTator": format_pubtator,
    "WebAnno TSV": format_webanno,
    "CoNLL-2012": format_conll_2012,
    "word/TAG": format_slash,
}


def write_line_formats(pairs, directory):
    """Write both sides in each format. Return the paths of the gold and the predictions, by format."""
    sides = [list(build_sentences(side)) for side in zip(*pairs, strict=True)]
    return {
        name: [
            write_lines(directory / f"{side}-{format_lines.__name__}.txt", format_lines(sentences))
            for side, sentences in zip(("gold", "run"), sides, strict=True)
        ]
        for name, format_lines in FORMATTERS.items()
    }


def write_directories(seed, directory, file_count):
    """Write `file_count` short column files for each side. Return the two directories."""
    pairs = list(corpora.generate_sentences(seed, 32 * SENTENCES_PER_FILE * file_count))
    paths = [directory / f"{side}-{file_count}" for side in ("gold", "predicted")]
    for path, row in zip(paths, ("{word} {gold}\n", "{word} {predicted}\n"), strict=True):
        path.mkdir()
        for number, batch in zip(
            range(file_count), itertools.batched(pairs, SENTENCES_PER_FILE, strict=False), strict=False
        ):
            write_columns(path / f"{number}.conll", batch, seed=number, row=row)
    return paths


def benchmark_line_formats(seed, directory):
    """Time `score` with both sides in each format. conlleval.pl scores the same tokens in one column file."""
    print_header("Format", "Tokens", "`score`", "conlleval.pl", "Speed", "Memory")
    for token_count in TOKEN_COUNTS:
        pairs = list(corpora.generate_sentences(seed, token_count))
        script_cost = time_process(*get_script_command(), stdin=write_columns(directory / "both.txt", pairs))
        expected = conll_eval.score(*zip(*pairs, strict=True)).micro
        for name, (gold, predicted) in write_line_formats(pairs, directory).items():
            assert conll_eval.score_file(predicted, gold).micro == expected, name
            cost = time_process(CONLL_EVAL, "score", predicted, "--gold", gold)
            durations = [format_duration(seconds) for seconds in (cost.seconds, script_cost.seconds)]
            print_row(
                name, f"{token_count:,}", *durations, format_speedup(cost.seconds, script_cost.seconds), cost.memory
            )

    print_header("Files in each directory", "`score`", "Memory")
    for file_count in FILE_COUNTS:
        gold, predicted = write_directories(seed, directory, file_count)
        cost = time_process(CONLL_EVAL, "score", predicted, "--gold", gold)
        print_row(f"{file_count:,}", format_duration(cost.seconds), cost.memory)
