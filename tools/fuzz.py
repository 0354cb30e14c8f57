"""Fuzz the readers with Hypothesis. Any exception other than `InputError` is a bug.

Each input is a sample file with a few mutations. Hypothesis shrinks a failing input and prints it. It also saves the
input in .hypothesis/, and replays it first on the next run.
"""

import argparse
import io
import re
from contextlib import suppress
from pathlib import Path

from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from conll_eval import InputError, agree, convert, explain, gate, mistakes, score_file, thresholds, validate
from conll_eval.compat import conlleval
from conll_eval.options import parse_options
from conll_eval.pipeline.classes import read_classes
from conll_eval.text.corpus import TextScores
from conll_eval.text.files import read_segments

DATA = Path(__file__).resolve().parents[1] / "reference_data"
SAMPLE = score_file(DATA / "conlleval" / "sample.conll")
SUFFIXES = ("", ".txt", ".csv", ".tsv", ".jsonl", ".json", ".conllu", ".ann", ".txt.gz", ".txt.xz", ".csv.bz2")
OPTIONS = (
    {},
    *({"rules": rules} for rules in ("strict", "java", "perl")),
    {"scheme": "IO"},
    {"suffix": True, "match": "partial"},
    {"ignore": "[CLS]", "outside": ["0", ""], "rename": {"PER": "LOC"}},
    {"gold_column": "gold", "predicted_column": "predicted", "token_column": "token"},
    {"gold_column": 1, "predicted_column": -2, "token_check": False},
    {"gold_column": "2,3", "predicted_column": "-2,-1"},
    {"id2label": ["O", "B-PER", "I-PER"]},
    {"allow_missing": True},
    *({"match": match} for match in ("text", "normalized")),
    *({"input_format": name} for name in ("marks", "names", "spans", "conllu")),
    *({"input_format": name} for name in ("span-table", "pubtator", "webanno", "conll-2012", "slash")),
    {"span_keys": "2,3,4", "id_column": 1},
    {"id_column": "doc_id", "token_column": 2},
    {"delimiter": ",", "labels": "PER"},
    {"encoding": "utf-16"},
    {"gold_offsets": "utf16", "predicted_offsets": "tokens,inclusive"},
    {"span_keys": "from_pos,to_pos,kind", "predicted_column": "result.answers.0.body"},
    {"id_column": "Line", "allow_missing": True},
    *({"match": match} for match in ("coverage", "tokens")),
)


def read_class_files(file, gold_file, options):
    """Read classes from one file or, with any options, from two."""
    parser, reading_options = parse_options(options)
    return read_classes(file, gold_file if options else None, parser.settings, reading_options)


def score_summaries(hypotheses, references):
    """Read texts under JSON keys, and score them with each kind of ROUGE."""
    segments = read_segments(hypotheses, references, predicted_column="output", gold_column="text")
    return TextScores(segments, ["rouge", "rouge_lsum"]).render().encode()


ENTRY_POINTS = (
    lambda file, gold_file, options: score_file(file, **options).render().encode(),
    lambda file, gold_file, options: score_file(file, gold_file, **options).render("markdown"),
    lambda file, gold_file, options: mistakes(file, **options).render(),
    lambda file, gold_file, options: mistakes(file, gold_file, **options).render("csv"),
    lambda file, gold_file, options: mistakes(file, gold_file, **options).render("html").encode(),
    lambda file, gold_file, options: score_file(file, by="length", **options).render(),
    lambda file, gold_file, options: score_file(file, gold_file, by="document", **options).render(),
    lambda file, gold_file, options: score_file(file, by="seen", train=gold_file, **options).render(),
    lambda file, gold_file, options: explain(file, gold_file, **options).render(),
    lambda file, gold_file, options: thresholds(file, gold_file, **options).render("html").encode(),
    lambda file, gold_file, options: agree(file, gold_file, **options).render(),
    lambda file, gold_file, options: validate(file, **options).render(),
    lambda file, gold_file, options: convert(file, "BILOU", **options),
    lambda file, gold_file, options: conlleval.run(conlleval.Arguments([], raw=bool(options)), file),
    lambda file, gold_file, options: conlleval.run(conlleval.Arguments([], rules="perl", boundary="O"), file),
    lambda file, gold_file, options: gate(SAMPLE, baseline=file, unchanged=True).render(),
    lambda file, gold_file, options: gate(SAMPLE, baseline=file, max_label_drop=1).render(),
    read_class_files,
    lambda file, gold_file, options: read_segments(file, [gold_file]),
    lambda file, gold_file, options: score_summaries(file, [gold_file] if options else []),
)
SEEDS = (
    b'{"id": 1, "text": "ab", "spans": [[0, 1, "A"]], "gold": [{"start": 0, "end": 1, "label": "A"}], "predicted": []}',
    b'{"id": 1, "text": "A cat sat.\\nIt slept.", "output": "It sat.\\nA caf\\u00e9 slept."}',
    SAMPLE.render("json").encode(),
    SAMPLE.render("conlleval").encode(),
    SAMPLE.render("java").encode(),
    b'{"output": {"@type": "vs", "seq": [{"p": "", "s": "B-A"}]}, "predicted": {"@type": "vs", "seq": [{"s": "O"}]}}',
)
LINE_FORMAT_SEEDS = (
    (".csv", b'doc_id,start,end,label,text,score\n1,0,3,PER,Ada,0.9\n2,4,9,LOC,"Paris",\n1,9,11,PER,Bo,1\n3,,,,,\n'),
    (".tsv", b"1\t0\t3\tPER\n1\t9\t11\tPER\n"),
    (".txt", b"1|t|Ada\n1|a|left Paris\n1\t0\t3\tAda\tPER\tD1\n1\tCID\tD1\tD2\n\n2|t|Bo\n2\t0\t2\tBo\tPER\n"),
    (
        ".tsv",
        b"#FORMAT=WebAnno TSV 3.3\n#T_SP=a.Entity|identifier|value\n#T_RL=a.Link|BT_a.Entity\n\n\n#Sentence.id=1\n"
        b"#Text=\xf0\x9f\x98\x80 Ada's\n"
        b"1-1\t0-2\t\xf0\x9f\x98\x80\t_\t_\t_\t\n1-2\t3-8\tAda's\t*[1]\tA[1]|B\\_C[2]\t_\t\n"
        b"1-2.1\t3-6\tAda\t*\tPER\t1-1\t\n\n#Text=Bo\n2-1\t9-11\tBo\t*[1]\tA[1]\t_\t\n",
    ),
    (
        ".txt",
        b"#begin document (a); part 000\na 0 0 Ada NNP (TOP* - - - - (PER* -\na 0 1 King NNP * - - - - *) -\n"
        b"a 0 2 left VBD *) - - - - * -\n\na 0 0 Bo NNP * - - - - (PER) -\n#end document\n",
    ),
    (".txt", b"Ada/B-PER King/I-PER left/O 1/2/O\n\nBo/B-PER ./O\n"),
    (".conllu", b"# sent_id = 1\n1-2\tdel" + b"\t_" * 7 + b"\tner=S-A\n1\tde" + b"\t_" * 8 + b"\n2\tel" + b"\t_" * 8),
    (
        ".txt",
        b"# global.columns = ID FORM NE\n# sent_id = 1\n1\tVa\tO\n2-3\tdel\t_\n2\tde\tB-A\n3\tel\tI-A\n3.1\tx\t_\n",
    ),
)
MAX_SAMPLE_SIZE = 1500  # bytes
# A JSON string, a word or number, or any other byte. Replacing a whole lexeme often leaves the file parseable.
LEXEME_PATTERN = re.compile(rb'"[^"\n]*"|[\w.\x80-\xff-]+|.', re.DOTALL)
REPLACEMENTS = (
    *(b"", b" ", b"\t", b"\n", b"\n\n", b"\r", b"\0", b"\xff", b"\xef\xbb\xbf", b",", b'"', b"#", b"|", b"<", b"</"),
    *(b"O", b"B-", b"B-PER", b"I-LOC", b"E-PER", b"_", b"-DOCSTART-", b"-X-", "²".encode(), "İ".encode()),
    *(b"null", b"true", b"0", b"-1", b"1.5", b"1e999", b"NaN", b"9" * 30, b"[]", b"[[]]", b"[null]", b"{}"),
    *(b'""', b'" "', rb'"\ud83d"', b'"id"', b'"text"', b'"tokens"', b'"gold"', b'"predicted"', b'"start"', b'"label"'),
)


def read_sample(path):
    """Return the lines within MAX_SAMPLE_SIZE bytes of `path`, and at least one. A .json file is not truncated."""
    content = path.read_bytes()
    if len(content) <= MAX_SAMPLE_SIZE or path.suffix == ".json":
        return content
    return content[: content.rfind(b"\n", 0, MAX_SAMPLE_SIZE) + 1] or content.partition(b"\n")[0]


def load_samples():
    """Return pairs of files, each a (suffix, content) tuple. The second is the first's gold file, if it has one."""
    groups = ("inputs", "reading", "outputs", "spans", "tools", "layouts")
    paths = sorted(
        path for group in groups for path in DATA.glob(f"{group}/*/**/*") if path.suffix not in (".parquet", ".spacy")
    )
    files = {path: (path.suffix, read_sample(path)) for path in paths if path.is_file()}
    gold_files = {path.parent: file for path, file in files.items() if path.stem == "gold"}
    samples = [(file, gold_files.get(path.parent, file)) for path, file in files.items()]
    return samples + [((".jsonl", content),) * 2 for content in SEEDS] + [(file, file) for file in LINE_FORMAT_SEEDS]


@st.composite
def mutate_file(draw, file):
    """Return `file` with up to 4 lexemes replaced or inserted, and sometimes truncated or with another suffix."""
    suffix, content = file
    lexemes = LEXEME_PATTERN.findall(content) or [b""]
    replacements = st.sampled_from(REPLACEMENTS) | st.sampled_from(tuple(lexemes)) | st.binary(max_size=4)
    for _ in range(draw(st.integers(0, 4))):
        index = draw(st.integers(0, len(lexemes) - 1))
        is_insertion = draw(st.booleans())
        lexemes[index] = draw(replacements) + (lexemes[index] if is_insertion else b"")
    content = b"".join(lexemes)
    if draw(st.integers(0, 9)) == 9:
        content = content[: draw(st.integers(0, len(content)))]
    if draw(st.integers(0, 9)) == 9:
        suffix = draw(st.sampled_from(SUFFIXES))
    return suffix, content


@st.composite
def generate_files(draw, samples):
    """Return a pair from `samples` with the first file mutated. The second is unchanged, mutated or the same."""
    first, second = draw(samples)
    first = draw(mutate_file(first))
    return first, draw(st.just(second) | st.just(first) | mutate_file(second))


def open_stream(suffix, content):
    """Return `content` as a binary stream whose name ends in `suffix`."""
    stream = io.BytesIO(content)
    stream.name = "input" + suffix
    return stream


@given(
    entry_point_index=st.sampled_from(range(len(ENTRY_POINTS))),
    files=generate_files(st.sampled_from(load_samples())),
    options=st.just({}) | st.sampled_from(OPTIONS),
)
def fuzz_entry_point(entry_point_index, files, options):
    """Call an entry point, and propagate any exception other than `InputError`."""
    with suppress(InputError):
        ENTRY_POINTS[entry_point_index](*(open_stream(*file) for file in files), options)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=20_000, help="number of inputs (default: %(default)s)")
    parser.add_argument("--seed", type=int, help="random seed, for a reproducible run that saves no input")
    arguments = parser.parse_args()
    configure = settings(max_examples=arguments.examples, deadline=None, suppress_health_check=list(HealthCheck))
    run_fuzzer = configure(fuzz_entry_point)
    if arguments.seed is not None:
        run_fuzzer = seed(arguments.seed)(run_fuzzer)
    run_fuzzer()
    print("No unexpected exception was raised.")


if __name__ == "__main__":
    main()
