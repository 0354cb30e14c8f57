"""PubTator, CoNLL-2012 and word/TAG lines, and the corpus formats that are rejected by name."""

import pytest
from helpers import get_label_counts, get_micro_counts, write_file, write_json_lines

from conll_eval import convert, explain, mistakes, score_file, validate

PUBTATOR = "7|t|A|b\n7|a|Ada left\n7\t4\t7\tAda\tPER\tD1\t0.9\n7\tCID\tD1\tD2\n\nPMC8|t|Bo\nPMC8\t0\t2\tBo\tPER\n"


def format_conll_2012(name, *rows):
    lines = [
        f"{name}  0  0  {row.replace(' ', '  NN  (TOP*  -  -  -  A  ')}  (ARG0*)  -" if row else "" for row in rows
    ]
    return "\n".join([f"#begin document ({name}); part 000", *lines, "", "#end document\n"])


def test_pubtator_offsets_count_the_title_and_one_separator():
    records = [{"id": "PMC8", "text": "Bo", "spans": []}, {"id": 7, "text": "A|b\nAda left", "spans": [[4, 7, "PER"]]}]
    assert get_micro_counts(score_file(write_json_lines("run.jsonl", records), write_file("a.txt", PUBTATOR))) == [
        1,
        0,
        1,
    ]


@pytest.mark.parametrize("line", ["PMC8\t0\t2\tBo", "PMC8 0 2 Bo PER", "PMC8\t0\t-2\tBo\tPER", "more of the abstract"])
def test_invalid_pubtator_line_is_rejected(cli, line):
    path = write_file("a.txt", f"{PUBTATOR}{line}\n")
    assert cli("score", path, "--gold", path).has_error("a.txt:8", "mention")


def test_conll_2012_brackets_become_tags():
    rows = ["New (GPE*", "York *", "City *)", "Ohio (GPE)", "# *", "", "Bo (PERSON)"]
    gold = write_file("a.gold_conll", format_conll_2012("a", *rows))
    run = write_file("run.txt", "New B-GPE\nYork I-GPE\nCity I-GPE\nOhio B-GPE\n# O\n\nBo O\n")
    assert get_micro_counts(explain(run, gold).rules["strict"]) == [2, 0, 1]
    assert [(mistake.gold.text, mistake.gold.line) for mistake in mistakes(run, gold)] == [("Bo", 8)]
    assert validate(gold)


def test_conll_2012_documents_are_paired_by_name():
    first, second = format_conll_2012("a", "[WORD] (A)"), format_conll_2012("b", "[WORD] (B)")
    scores = score_file(write_file("run.txt", second + first), write_file("gold.txt", first + second), by="document")
    assert (get_micro_counts(scores), list(scores.groups)) == ([2, 0, 0], ["a 0", "b 0"])


@pytest.mark.parametrize(
    ("cells", "line"), [("(A* *", 2), ("* *)", 3), ("(A* (B*))", 3), ("(A(B* *))", 2), ("* (A) -", 4), ("(A) * ()", 4)]
)
def test_unbalanced_or_nested_brackets_are_rejected(cli, cells, line):
    path = write_file("a.txt", format_conll_2012("a", *(f"w {cell}" for cell in cells.split())))
    assert cli("score", path, "--gold", path).has_error(f"a.txt:{line}")


def test_slash_labels_need_the_io_scheme(cli):
    run = write_file("run.txt", "Ada/PERSON King/PERSON ate/O 3\u00a01/2/O //O \n\n#x/O AC/DC/ORG\n")
    gold = write_file("gold.txt", "Ada PERSON\nKing PERSON\nate O\n3\u00a01/2 O\n/ O\n\n#x O\nAC/DC PERSON\n")
    assert cli("score", run, "--gold", gold).has_error("--scheme IO")
    assert get_label_counts(score_file(run, gold, scheme="IO")) == {"PERSON": [1, 0, 1], "ORG": [0, 1, 0]}


@pytest.mark.parametrize("separator", [" ", "\t", "\n"])
def test_slash_separators_and_conversion(separator):
    text = "-DOCSTART-/O\n\n" + separator.join(["B-52/B-x/y", "I/I-x/y", "a/B-x/O", "b/O", "c/O"]) + "\n\nd/B-z\n"
    gold = write_file("gold.txt", "B-52 B-x/y\nI I-x/y\na/B-x O\nb O\nc O\n\nd O\n")
    assert get_label_counts(score_file(write_file("run.txt", text), gold)) == {"x/y": [1, 0, 0], "z": [0, 1, 0]}
    assert convert("run.txt", "IOBES").decode() == text.replace("I/I-", "I/E-").replace("d/B-", "d/S-")


@pytest.mark.parametrize(("word", "fragment"), [("end", "no tag"), ("end/", "no tag"), ("Bo/B-PER,/O", "no space")])
def test_invalid_slash_word_is_rejected(cli, word, fragment):
    path = write_file("a.txt", "a/O b/O c/O\n" * 3 + f"a/O {word}\n")
    assert cli("score", path, "--gold", path).has_error("a.txt:4", fragment)


@pytest.mark.parametrize(
    "content",
    ["1|t|Ada left\n1\t0\t3\tAda\tPER\n", format_conll_2012("a", "Ada (PER)", "left *"), "Ada/B-PER left/O\n"],
)
def test_format_is_detected_in_a_directory(content):
    write_file("run/a.txt", content)
    write_file("gold/a.txt", "Ada B-PER\nleft B-LOC\n")
    assert get_micro_counts(score_file("run", "gold")) == [1, 0, 1]


UNSUPPORTED_DOCUMENTS = [
    ("BioC", "a.xml", "<collection><source>x</source><document><id>1</id></document></collection>"),
    ("BioC", "a.json", '{"documents": [{"id": "1", "infons": {}, "passages": []}]}'),
    ("i2b2", "a.xml", '<?xml version="1.0"?>\n<deIdi2b2>\n<TEXT><![CDATA[Ada]]></TEXT>\n<TAGS/></deIdi2b2>'),
    ("i2b2", "a.txt", '<ROOT>\n<RECORD ID="1">\n<TEXT>\n<PHI TYPE="DOCTOR">Ada</PHI></TEXT></RECORD></ROOT>'),
    ("i2b2", "a.con", 'c="pain" 1:0 1:0||t="problem"\n'),
    ("MUC", "a.sgm", '<DOC>\n<DOCNO>1</DOCNO>\n<TEXT>\n<ENAMEX TYPE="PERSON">Ada</ENAMEX>\n</TEXT>\n</DOC>\n'),
    ("MUC", "a.name", '<DOC DOCNO="a">\n<ENAMEX TYPE="PERSON">Ada</ENAMEX>\n</DOC>\n'),
]


@pytest.mark.parametrize(("format_name", "name", "content"), UNSUPPORTED_DOCUMENTS)
def test_corpus_markup_is_never_read_as_inline_markup(cli, format_name, name, content):
    path = write_file(f"run/{name}", content)
    for number in range(25):
        write_file(f"run/{number}.txt", "<PER>Ada</PER>")
    for arguments in ([path], ["run"], ["run", "--input-format", "marks"]):
        assert cli("score", *arguments, "--gold", arguments[0]).has_error(name, format_name, "not supported")


def test_response_with_enamex_elements_is_inline_markup():
    run = write_file("run.txt", '<ENAMEX TYPE="PER">Ada</ENAMEX> left\n')
    assert get_label_counts(score_file(run, write_file("gold.txt", "Ada B-PER\nleft O\n"))) == {"PER": [1, 0, 0]}
