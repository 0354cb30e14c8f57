"""CoNLL-U and Parquet files."""

import json

from example_sentence import GOLD, TOKENS
from helpers import get_label_counts, get_micro_counts, write_file

from conll_eval import mistakes, score_file


def test_conllu(cli):
    def format_row(id, word, misc):
        return f"{id}\t{word}\t_\t_\t_\t_\t0\t_\t_\t{misc}\n"

    rows = [
        ("1-2", "del", "_"),
        (1, "de", "Lemma=O"),
        (2, "el", "NE=B-LOC|x=y"),
        (2.1, "is", "_"),
        (3, "Sur", "NE=I-LOC"),
    ]
    gold = write_file("gold.conllu", "# newdoc\n# sent_id = a\n" + "".join(format_row(*fields) for fields in rows))
    (mistake,) = mistakes(write_file("run.txt", "de O\nel O\nSur B-LOC\n"), gold)
    assert (mistake.kind, mistake.gold.text, mistake.gold.line) == ("boundary", "el Sur", 5)
    stanza = write_file(
        "run.conllu", format_row("1-2", "del", "ner=S-LOC") + format_row(1, "de", "_") + format_row(2, "el", "_")
    )
    assert get_micro_counts(score_file(stanza, write_file("gold.txt", "del B-LOC\n"))) == [1, 0, 0]
    two_keys = write_file("two.conllu", format_row(1, "Sur", "gold=B-LOC|pred=B-PER"))
    assert get_label_counts(score_file(two_keys)) == {"LOC": [0, 0, 1], "PER": [0, 1, 0]}
    assert cli("score", write_file("cut.conllu", format_row(1, "a", "NE=O") * 9 + "2\tb\n"), "--gold", gold).has_error(
        "cut.conllu:10"
    )


def test_parquet(cli):
    import pyarrow
    import pyarrow.parquet

    tag_names = ["O", "B-LOC", "I-LOC", "B-PER", "I-PER"]
    features = {"ner_tags": {"feature": {"names": tag_names}}, "chunk_tags": [{"names": ["B-NP", "B-VP"]}], "id": {}}
    data = pyarrow.table({"tokens": [TOKENS], "chunk_tags": [[0, 0, 1, 0, 0, 0]], "ner_tags": [[3, 4, 0, 1, 2, 0]]})
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    pyarrow.parquet.write_table(data.replace_schema_metadata(metadata), "gold.parquet")
    run = write_file("run.txt", GOLD.replace("I-LOC", "O"))
    assert get_label_counts(score_file(run, "gold.parquet")) == {"LOC": [0, 1, 1], "PER": [1, 0, 0]}
    pyarrow.parquet.write_table(data.drop_columns("chunk_tags"), "ids.parquet")
    assert cli("score", run, "--gold", "ids.parquet").has_error("--id2label")
    assert get_micro_counts(score_file(run, "ids.parquet", id2label=tag_names)) == [1, 1, 1]
    assert cli("score", run, "--gold", write_file("cut.parquet", b"PAR1abc")).has_error(
        "cut.parquet", "truncated or corrupt"
    )
