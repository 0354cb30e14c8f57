"""CoNLL-U and CoNLL-U Plus: multiword tokens, empty nodes, and attributes that are absent or occur late."""

import pytest
from helpers import get_label_counts, get_micro_counts, write_file, write_json_lines

from conll_eval import convert, score_file


def write_conllu(name, rows):
    """Write `rows`, which are like "1 Ada name=B-PER, 2 left _"."""
    cells = [row.split() for row in rows.split(",")]
    return write_file(name, "".join("{}\t{}\t_\t_\t_\t_\t0\t_\t_\t{}\n".format(*row) if row else "\n" for row in cells))


WORDS = "1 Banco name=B-ORG, 2-3 del _, 2 de name=I-ORG, 3 el name=I-ORG, 4-5 al _, 4 a _, 5 el _"
STANZA = "1 Banco ner=B-ORG, 2-3 del ner=E-ORG, 2 de _, 3 el _, 4-5 al ner=S-LOC, 4 a _, 5 el _"
PLUS = "# global.columns = ID FORM NE\n1\tBanco\tB-ORG\n2-3\tdel\t{}\n2\tde\tI-ORG\n2.1\tx\t_\n3\tel\tI-ORG\n"


@pytest.mark.parametrize(
    "gold_text",
    [
        "Banco B-ORG\ndel I-ORG\nal O\n",
        "Banco B-ORG\nde I-ORG\nel I-ORG\na O\nel O\n",
        "B-ORG\nI-ORG\nO\n",
        PLUS.format("_") + "4\ta\tO\n5\tel\tO\n",
        PLUS.format("O") + "4-5\tal\tO\n",
    ],
)
def test_tags_on_tokens_match_tags_on_words(gold_text):
    run, expected = write_conllu("run.conllu", STANZA), {"ORG": [1, 0, 0], "LOC": [0, 1, 0]}
    assert get_label_counts(score_file(run, write_file("gold.txt", gold_text))) == expected
    assert get_label_counts(score_file(run, write_conllu("gold.conllu", WORDS))) == expected


def test_entity_on_one_word_does_not_match_the_whole_token():
    gold = write_conllu("gold.conllu", "1-2 Ada's _, 1 Ada name=B-PER, 2 's _")
    assert get_micro_counts(score_file(write_file("run.txt", "Ada's B-PER\n"), gold)) == [0, 1, 1]


def test_range_rows_are_preserved_by_convert_and_checked(cli):
    text = PLUS.format("_")
    assert convert(write_file("a.conllup", text), "IOBES").decode() == text.replace("el\tI-", "el\tE-")
    write_file("a.conllup", PLUS.format("I-ORG").replace("de\tI-ORG", "de\t_"))
    assert cli("validate", "a.conllup").has_error("a.conllup:3", "multiword")


def test_conllu_plus_with_tags_in_misc():
    gold = write_file("a.conllup", "# global.columns = ID MISC FORM\n1\tNE=B-PER\tAda\n2\t_\tleft\n")
    assert get_micro_counts(score_file(write_file("run.txt", "Ada B-PER\nleft O\n"), gold)) == [1, 0, 0]


def test_file_with_no_attribute_has_no_entities():
    scores = score_file(write_conllu("run.conllu", "1 Ada SpaceAfter=No"), write_file("gold.txt", "Ada B-PER\n"))
    assert (get_micro_counts(scores), "no MISC attribute" in scores.notes[0]) == ([0, 0, 1], True)


def test_attribute_may_first_occur_late(tiny_buffers):
    path = write_conllu("a.conllu", "1 Ada gold=B-PER,," * 150 + "1 Bo gold=B-PER|pred=B-PER|Gloss=E-mail")
    assert get_micro_counts(score_file(path)) == [1, 0, 150]


def test_files_of_a_directory_share_their_attributes():
    for side, misc in (("gold", "NE=B-PER"), ("run", "_")):
        write_conllu(f"{side}/a.conllu", f"1 Ada {misc}")
        write_conllu(f"{side}/b.conllu", "1 Bo NE=B-PER")
    assert get_micro_counts(score_file("run", "gold", predicted_column="NE")) == [1, 0, 1]


@pytest.mark.parametrize(
    "record",
    [
        {"text": "Ada's del Sur", "spans": [[0, 3, "PER"], [6, 13, "LOC"]]},
        {"output": "<PER>Ada</PER>'s <LOC>del Sur</LOC>"},
        {"tokens": ["Ada", "'s", "de", "el", "Sur"], "spans": [[0, 1, "PER"], [3, 5, "LOC"]]},
    ],
)
def test_spans_refer_to_the_surface_text_or_to_the_words(record):
    rows = "1-2 Ada's _, 1 Ada name=B-PER, 2 's _, 3-4 del _, 3 de _, 4 el name=B-LOC, 5 Sur name=I-LOC"
    paths = write_json_lines("run.jsonl", [record]), write_conllu("gold.conllu", rows)
    assert get_micro_counts(score_file(*paths)) == get_micro_counts(score_file(*reversed(paths))) == [2, 0, 0]
