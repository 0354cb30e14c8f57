"""brat standoff files."""

import pytest
from helpers import get_micro_counts, write_file

from conll_eval import gate, mistakes, score_file, score_spans

BRAT_TEXT = "left and right lung"


def write_brat_directory(directory, *offsets):
    write_file(f"{directory}/a.txt", BRAT_TEXT)
    write_file(f"{directory}/annotation.conf", "[entities]\n")
    write_file(f"{directory}/a.ann", "".join(f"T{n}\tPart {offset}\n" for n, offset in enumerate(offsets)))
    return directory


@pytest.mark.parametrize("match", ["exact", "bounds", "overlap", "partial"])
@pytest.mark.parametrize(("offsets", "correct"), [("0 4;15 19", 1), ("0 19", 0), ("0 8;15 19", 0), ("5 8", 0)])
def test_discontinuous_span_matches_only_equal_fragments(match, offsets, correct):
    scores = score_file(
        write_brat_directory("run", offsets), write_brat_directory("gold", "0 4;15 19", "9 14"), match=match
    )
    overlaps_second_span = match in ("overlap", "partial") and offsets == "0 19"
    assert scores.micro.correct == correct + overlaps_second_span * (1 if match == "overlap" else 0.5)


def test_discontinuous_span_text_joins_its_fragments():
    (mistake,) = mistakes(write_brat_directory("run", "0 19"), write_brat_directory("gold", "0 4;15 19"))
    assert (mistake.kind, mistake.gold.text) == ("boundary", "left lung")
    assert get_micro_counts(score_spans([BRAT_TEXT.replace("left", "<A>left</A>")], [{"A": ["left"]}])) == [1, 0, 0]
    assert get_micro_counts(gate(gold="gold", predicted=[{"Part": ["left lung"]}], min_f1=99).scores) == [1, 0, 0]


def test_crlf_counts_as_two_characters(cli):
    write_file("gold/a.txt", "Hi\r\nAda")
    write_file("gold/a.ann", "T1\tPER 4 7\tAda\r\n")
    write_file("run/a.ann", "T1\tPER 4 7\tAda\n")
    assert get_micro_counts(score_file("run", "gold")) == [1, 0, 0]
    write_file("gold/b.txt", "Bo")
    assert cli("score", "run", "--gold", "gold").has_error("b.txt", ".ann")


def test_event_trigger_is_an_entity_only_if_labels_names_it():
    write_file("gold.txt", "Ada left")
    gold = write_file("gold.ann", "E1\tDepart:T2 Agent:T1\nT1\tPER 0 3\tAda\tnote\nT2\tDepart 4 8\tleft\n")
    run = write_file("run.ann", "T1\tPER 0 3\tAda\n")
    assert get_micro_counts(score_file(run, gold)) == [1, 0, 0]
    assert "left out" in score_file(run, gold).render()
    assert get_micro_counts(score_file(run, gold, labels=["PER", "Depart"])) == [1, 0, 1]


@pytest.mark.parametrize("span", ["5 9\tlung", "15 25"])
def test_wrong_offsets_are_reported_at_their_line(cli, span):
    write_brat_directory("gold", *["0 4\tleft"] * 13, span, "9 14\tright")
    assert cli("score", "gold", "--gold", "gold").has_error("a.ann:14")
