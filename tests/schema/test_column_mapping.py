"""Column mapping: one corpus of six sentences in many layouts."""

import bz2
import csv
import io
import json
import lzma
import re

import numpy as np
import pytest
from helpers import DATA, get_label_counts, write_file

from conll_eval import convert, score_file, validate

TEXT = (DATA / "reading" / "gate-given-a-ratio" / "run.txt").read_text()
SENTENCES = [[line.split() for line in block.splitlines()] for block in TEXT.strip().split("\n\n")]
MICRO = [7, 6, 5]
TAG_NAMES = ["O", *(f"{prefix}-{label}" for label in ("PER", "LOC", "ORG", "MISC") for prefix in "BI")]


def format_rows(template, header="", before="", after="\n"):
    """Return a file with one `template` row per token, and `before` and `after` around each sentence."""

    def format_row(number, position, word, gold, predicted):
        unprefixed = {"bare_g": gold[2:] or "O", "bare_p": predicted[2:] or "O"}
        ids = {"id_g": TAG_NAMES.index(gold), "id_p": TAG_NAMES.index(predicted)}
        chunk = ["B-NP", "I-NP", "B-VP"][position % 3]
        return (
            template.format(s=number, n=position + 1, w=word, g=gold, p=predicted, c=chunk, **unprefixed, **ids) + "\n"
        )

    blocks = ("".join(format_row(s, n, *token) for n, token in enumerate(tokens)) for s, tokens in enumerate(SENTENCES))
    return header + "".join(before + block + after for block in blocks)


def build_records(**keys):
    """Return one record per sentence. Each value in `keys` is "w" (words), "g" (gold) or "p" (predicted)."""
    return [{key: [token["wgp".index(side)] for token in tokens] for key, side in keys.items()} for tokens in SENTENCES]


def format_json_lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def format_table(format_cell, delimiter=",", header=True, **keys):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerows([keys] if header else [])
    writer.writerows(map(format_cell, record.values()) for record in build_records(**keys))
    return text.getvalue()


def format_numpy_array(items):
    return np.array2string(np.array(items), max_line_width=30)


GOLD_OPTION = ["--gold", "gold.txt"]

VALID_LAYOUTS = {
    "concatenated column names": ("a.txt", format_rows("{w} {p} {g}", "Word PredTag goldtag\n"), []),
    "weak side names on both columns": ("a.txt", format_rows("{w} {p} {g}", "w output label\n"), []),
    "a header without the index column": ("a.txt", format_rows("{n} {w} {p} {g}", "token pred gold\n"), []),
    "a header of CoNLL-U Plus": (
        "a.txt",
        format_rows("{n}\t{w}\t{p}\t{g}", "# global.columns = ID FORM PRED GOLD\n"),
        [],
    ),
    "a header that begins with #": ("a.csv", format_rows("{w},{p},{g}", "#token,pred,gold\n"), []),
    "a header above comments": (
        "a.txt",
        format_rows("{w} {p} {g}", "token pred gold\n", "# text = gold is true\n"),
        [],
    ),
    "a title that ends in gold": ("a.txt", format_rows("{w} {g} {p}", "Comparison with gold\n"), []),
    "a comment that ends in gold": ("a.txt", format_rows("{w} {g} {p}", "# predicted vs gold\n"), []),
    "a title with a tag's shape": ("a.txt", format_rows("{w} {g} {p}", "Results of the U-Net run\n"), []),
    "default pandas column names": ("a.csv", format_rows("{w},{g},{p}", "0,1,2\n"), []),
    "a Markdown table": ("a.md", format_rows("| {w} | {p} | {g} |", "| token | pred | gold |\n|---|---|---|\n"), []),
    "a score under a side's name": ("a.csv", format_rows("{w},0.5{n},{g},{p}", "token,pred_score,gold,pred\n"), []),
    "an empty remark column": ("a.csv", format_rows("{w},{g},{p},", "token,gold,pred,remark\n"), []),
    "chunks after named sides": ("a.txt", format_rows("{w} {g} {p} {c}", "token gold pred chunk\n"), []),
    "a copy of the gold first": ("a.txt", format_rows("{w} {g} {g} {p}"), []),
    "an option and one remaining candidate": ("a.txt", format_rows("{w} {c} {p} {g}"), ["--predicted-column", "3"]),
    "a column name with a comma": ("a.csv", format_rows("{w},{p},{g}", 'w,"b, 2",a\n'), ["--predicted-column", "b, 2"]),
    "a sentence id with tabs": (
        "a.tsv",
        format_rows("s{s}\t{w}\t{g}\t{p}", "SentenceID\tword\tgold\tpred\n", after=""),
        [],
    ),
    "a sentence id last": ("a.csv", format_rows("{w},{g},{p},{s}", "word,gold,pred,sent\n", after=""), []),
    "a sentence id and blank lines": ("a.csv", format_rows("{s},{w},{g},{p}", "sentence,word,gold,pred\n"), []),
    "documents of one sentence": (
        "a.csv",
        format_rows("d{s},0,{w},{g},{p}", "doc_id,sent_id,w,gold,pred\n", after=""),
        [],
    ),
    "an index after explode": ("a.csv", format_rows("{s},{w},{g},{p}", ",tokens,gold,pred\n", after=""), []),
    "tokens in a column named sentence": ("a.csv", format_rows("{w},{g},{p}", "sentence,gold,pred\n"), []),
    "CRFsuite's marginals": ("a.txt", format_rows("{g}\t{p}:0.9{n}", before="@probability\t0.25\n"), []),
    "CRF++ -v2": ("a.txt", format_rows("{w}\t{g}\t{p}/0.9\tB-PER/0.0{n}\tO/1e-05", before="# 0.25\n"), []),
    "Wapiti -s": ("a.txt", format_rows("{w} Aa {g}\t{p}\t{p}/0.9{n}", before="# 0 0.25\n"), []),
    "Wapiti with no gold": ("a.txt", format_rows("{w} Aa\t{p}"), GOLD_OPTION),
    "a tab and then spaces": ("a.txt", format_rows("{w}\tNN {g} {p}"), []),
    "a tab and then the two tags": ("a.txt", format_rows("{w}\t{g} {p}"), []),
    "a quote as a token among tabs": (
        "a.csv",
        format_rows("{w}\t{g}\t{p}").replace("Rain", '"').replace("wet", '"x'),
        [],
    ),
    "quoted cells among tabs": ("a.csv", format_rows('"{w}"\t"{g}"\t"{p}"').replace("Rain", '""'), []),
    "a comma and a newline in a token": ("a.csv", format_rows("{w},{g},{p}").replace("Rain", '"a,\nb, c"'), []),
    "a cell of 150 KB": ("a.csv", format_rows("{w},{g},{p}").replace("Rain", '"' + "x, \n" * 37_500 + '"'), []),
    "decimal commas": ("a.csv", format_rows("{w};{g};{p};0,9{n}"), []),
    "ids in columns": ("a.txt", format_rows("{n} {w} {id_g} {id_p}"), ["--id2label", ",".join(TAG_NAMES)]),
    "ids against tag names": ("a.txt", format_rows("{w} {id_p}"), [*GOLD_OPTION, "--id2label", ",".join(TAG_NAMES)]),
    "the predictions twice": ("a.txt", format_rows("{w} {p} {p}"), GOLD_OPTION),
    "a position in one file only": ("a.txt", format_rows("{n} {w} {p} 0.5{n}"), GOLD_OPTION),
    "numpy's lists": ("a.csv", format_table(format_numpy_array, tokens="w", gold="g", pred="p"), []),
    "JSON lists in cells": ("a.csv", format_table(json.dumps, ";", pred="p", gold="g"), []),
    "tuples in cells": ("a.csv", format_table(lambda items: tuple(items), words="w", tags="p"), GOLD_OPTION),
    "commas in cells": ("a.csv", format_table(",".join, gold="g", pred="p"), []),
    "cells with no header": ("a.tsv", format_table(" ".join, "\t", False, text="w", gold="g", pred="p"), []),
    "one column of sentences": ("a.csv", format_table(" ".join, tags="p"), GOLD_OPTION),
    "sentences in JSON strings": (
        "a.jsonl",
        format_json_lines(
            {key: " ".join(items) for key, items in record.items()} for record in build_records(gold="g", pred="p")
        ),
        [],
    ),
    "JSON lists of tags": (
        "a.jsonl",
        format_json_lines(record["tags"] for record in build_records(tags="p")),
        GOLD_OPTION,
    ),
    "a JSON array of lists": (
        "a.json",
        json.dumps([record["tags"] for record in build_records(tags="p")]),
        GOLD_OPTION,
    ),
    "a JSON array of 2 MB on one line": (
        "a.json",
        json.dumps([record | {"note": "x" * 400_000} for record in build_records(gold="g", predicted="p")]),
        [],
    ),
    "JSON under another name": ("a.txt", json.dumps(build_records(gold="g", predicted="p"), indent=2), []),
    "a data set's key and a model's": ("a.jsonl", format_json_lines(build_records(ner_tags="g", bert="p")), []),
    "empty rows with an index last": (
        "a.csv",
        format_rows("{w},{g},{p},{n}", "word,gold,pred,n\n", after=",,,9\n"),
        [],
    ),
    "empty rows with a batch": ("a.csv", format_rows("{w},{g},{p},b7", "word,gold,pred,batch\n", after=",,,b7\n"), []),
    "one id for all, and empty rows": ("a.csv", format_rows("1,{w},{g},{p}", "sentence_id,word,gold,pred\n"), []),
    "compressed JSON": (
        "a.jsonl.xz",
        lzma.compress(format_json_lines(build_records(gold="g", preds="p")).encode()),
        [],
    ),
    "compressed CSV": ("a.csv.bz2", bz2.compress(format_rows("{w},{g},{p}").encode()), []),
}


@pytest.fixture(autouse=True)
def _write_gold_file(_use_temporary_directory):
    write_file("gold.txt", format_rows("{w} {g}"))


@pytest.mark.parametrize("has_tiny_buffers", [False, True])
@pytest.mark.parametrize(("name", "content", "arguments"), VALID_LAYOUTS.values(), ids=VALID_LAYOUTS)
def test_valid_layout_is_scored(cli, request, name, content, arguments, has_tiny_buffers):
    if has_tiny_buffers and len(content) < 10_000:
        request.getfixturevalue("tiny_buffers")
    result = cli("score", write_file(name, content), *arguments, "--format", "json").json
    assert [result["micro"][key] for key in ("correct", "incorrect", "missed")] == MICRO
    assert (result["sentences"], result["tokens"]) == (6, 43)


CONVERTIBLE = {
    key: case for key, case in VALID_LAYOUTS.items() if "--id2label" not in case[2] and not re.search("twice|copy", key)
}


@pytest.mark.parametrize(("name", "content", "arguments"), CONVERTIBLE.values(), ids=CONVERTIBLE)
def test_valid_layout_is_converted_and_validated(cli, name, content, arguments):
    if "--predicted-column" in arguments:
        arguments = [*arguments, "--gold-column", "-1"]
    options = [] if arguments == GOLD_OPTION else arguments
    output = f"converted-{name}"
    assert cli("convert", write_file(name, content), "--to", "BMEOW", "--output", output, *options).status == 0
    columns = cli("validate", output, *options, "--format", "json").json["columns"]
    assert {(column["scheme"], len(column["ill_formed"])) for column in columns} == {("BMEOW", 0)}
    assert sorted(sum(column["entities"].values()) for column in columns) == (
        [13] if arguments == GOLD_OPTION else [12, 13]
    )


OUTSIDE_PREFIX = "w O O\n\n" * 1500

INVALID_LAYOUTS = {
    "the gold again after the predictions": ("a.txt", format_rows("{w} {g} {p} {g}"), [], ["column 2", "column 4"]),
    "the predictions twice": ("a.txt", format_rows("{w} {g} {p} {p}"), [], ["--gold-column COLUMN"]),
    "chunks after the sides": ("a.txt", format_rows("{w} {g} {p} {c}"), [], ['"NP"', "--gold-column COLUMN"]),
    "chunks and entities": ("a.txt", format_rows("{w} {c} {g}"), [], ["share no label", "--gold FILE"]),
    "a header that may be a title": ("a.txt", format_rows("{w} {g} {p}", "bert predictions 2024\n"), [], ["not clear"]),
    "a generic column name last": (
        "a.txt",
        format_rows("{w} {p} {g}", "token bert ner_tags\n"),
        [],
        ["bert", "ner_tags"],
    ),
    "column names with spaces": (
        "a.txt",
        format_rows("{w} {p} {g}", "token predicted tag gold tag\n"),
        [],
        ["not clear"],
    ),
    "keys in the other order": ("a.jsonl", format_json_lines(build_records(x="p", z="g")), [], ['"x"', '"z"']),
    "two gold columns": (
        "a.txt",
        format_rows("{w} {g} {g} {p}", "token gold_a gold_b pred\n"),
        [],
        ["gold_a", "gold_b"],
    ),
    "a duplicate column name": (
        "a.txt",
        format_rows("{w} {g} {p}", "w tag tag\n"),
        ["--gold-column", "tag"],
        ["several"],
    ),
    "only the gold as predictions": (
        "a.txt",
        format_rows("{w} {g}", "token gold\n"),
        GOLD_OPTION,
        ["--predicted-column"],
    ),
    "ids beside a copy of the gold": ("a.txt", format_rows("{w} {g} {id_p}"), GOLD_OPTION, ["column 3"]),
    "placeholder tag names beside a gold copy": (
        "a.txt",
        format_rows("{w} {g} LABEL_{id_p}"),
        GOLD_OPTION,
        ["real tags"],
    ),
    "unprefixed labels beside a gold copy": ("a.txt", format_rows("{w} {g} {bare_p}"), GOLD_OPTION, ["--scheme IO"]),
    "ids under a side's name": (
        "a.jsonl",
        format_json_lines(record | {"preds": [1] * len(record["ner_tags"])} for record in build_records(ner_tags="g")),
        GOLD_OPTION,
        ["--id2label"],
    ),
    "a response beside a gold copy": (
        "a.jsonl",
        format_json_lines(record | {"reply": f"text {n}"} for n, record in enumerate(build_records(ner_tags="g"))),
        GOLD_OPTION,
        ['"reply"'],
    ),
    "ids after chunks": ("a.txt", format_rows("{w} {c} {id_p}"), GOLD_OPTION, ["a.txt:1", "--id2label"]),
    "an unprefixed label among prefixed tags": ("a.txt", TEXT.replace("B-MISC\n", "MISC\n", 1), [], ["Correct it"]),
    "a first row with invalid tags": ("a.txt", "word X X\n" + TEXT, [], ["a.txt:1", "--ignore X"]),
    "a first row with a missing column": ("a.txt", "word B-PER\n" + TEXT, [], ["a.txt:1", "2 columns"]),
    "a hashtag with an extra column": ("a.txt", TEXT + "#topic O O O\n", [], ["4 columns"]),
    "a hash with a special tag": ("a.txt", TEXT + "# [SEP] [SEP]\n", [], ["--ignore '[SEP]'"]),
    "sentences with no gold": ("a.txt", format_table(" ".join, header=False, tags="p"), [], ["--gold FILE"]),
    "a list truncated by numpy": (
        "a.csv",
        "gold,pred\n" + "['O' 'B-A'],['O' 'O']\n" * 3 + "['O' ... 'B-A'],['O' ... 'B-A']\n",
        [],
        ["a.csv:5"],
    ),
    "one token per object": ("a.jsonl", '{"gold": "B-A", "pred": "B-A"}\n', [], ["a.jsonl:1", "list"]),
    "a truncated array": ("a.json", json.dumps(build_records(gold="g", pred="p"))[:-1], [], ["a.json:1", "truncated"]),
    "an error in an array": ("a.json", '[\n{"gold": ["O"], "pred": ["O"]},\n{"gold": }]', [], ["a.json:3"]),
    "a probability on the first side": ("a.txt", format_rows("{w} {p}/0.9{n} {g}"), [], ["not clear"]),
    "a probability between the sides": ("a.txt", format_rows("{w} {p} 0.9{n} {g}"), [], ["not clear"]),
    "an empty row within a sentence id": (
        "a.csv",
        format_rows("{s},{w},{g},{p}", "sentence_id,word,gold,pred\n", after="").replace("\n0,", "\n,,,\n0,", 2),
        [],
        ["a.csv:4", "same sentence id"],
    ),
    "a label with a trailing period": ("a.txt", TEXT + "w B-LOC B-LOC.\n", [], ["a full stop", "--rename LOC.=LOC"]),
    "a label with fullwidth letters": ("a.txt", TEXT + "w B-LOC B-\uff2cOC\n", [], ["Unicode form"]),
    "a truncated xz file": ("a.xz", lzma.compress(TEXT.encode())[:-30], [], ["a.xz"]),
    "a corrupt bz2 file": ("a.bz2", b"BZh91AY&SY" + bytes(99), [], ["a.bz2"]),
    "xz under another name": ("a.txt", lzma.compress(TEXT.encode()), [], [".xz"]),
    "UTF-16 without a BOM": ("a.txt", TEXT.encode("utf-16-be"), [], ["--encoding utf-16-be"]),
    "rename from a prefixed tag": ("a.txt", TEXT, ["--rename", "I-PER=I-LOC"], ["I-PER", "whole tag"]),
    "rename to a prefixed tag": ("a.txt", TEXT, ["--rename", "MISC=B-LOC"], ["whole tag"]),
    "rename from a list of labels": ("a.txt", TEXT, ["--rename", "LOC,ORG=PLACE"], ["each on its own"]),
}


@pytest.mark.parametrize(("name", "content", "arguments", "fragments"), INVALID_LAYOUTS.values(), ids=INVALID_LAYOUTS)
def test_invalid_layout_is_rejected(cli, name, content, arguments, fragments):
    result = cli("score", write_file(name, content), *arguments)
    assert result.has_error(*fragments), result


UNSUPPORTED_FORMATS = {
    "a binary file": bytes(range(256)) * 4,
    "Parquet": b"PAR1\x15\x04\x15\x00",
    "BioC": '<?xml version="1.0"?>\n<collection>\n<source>PubMed</source>\n</collection>\n',
    "a format": "It was a dark night.\nThe rain fell in torrents, except at intervals.\nNobody came.\n",
}


@pytest.mark.parametrize("command", [["score"], ["validate"], ["convert", "--to", "IOB2"]])
@pytest.mark.parametrize(("format_name", "content"), UNSUPPORTED_FORMATS.items(), ids=UNSUPPORTED_FORMATS)
def test_unsupported_format_error_lists_supported_formats(cli, command, format_name, content):
    result = cli(*command, write_file("a.txt", content))
    assert result.has_error(format_name, "JSON Lines"), result
    assert "pass" not in result.err


@pytest.mark.parametrize("command", ["score", "mistakes", "explain", "validate", "gate --min-f1 9", "convert --to IO"])
def test_every_command_rejects_two_prediction_columns(cli, command):
    path = DATA / "reading" / "header-two-systems" / "run.txt"
    assert cli(*command.split(), path).has_error("pred_a", "pred_b")


def test_note_names_the_selected_columns(cli):
    assert "read column 3 as the gold and column 4 as the predictions, not column 2" in (
        cli("score", write_file("a.txt", format_rows("{w} {c} {g} {p}"))).err
    )


@pytest.mark.parametrize(("template", "is_scored"), [("{w} {g} {p}", True), ("{w} {p} {g}", False)])
def test_gold_copy_is_verified_over_the_entire_file(cli, template, is_scored):
    write_file("gold.txt", OUTSIDE_PREFIX.replace("O O", "O") + format_rows("{w} {g}"))
    result = cli("score", write_file("a.txt", OUTSIDE_PREFIX + format_rows(template)), *GOLD_OPTION)
    assert " 56.00 " in result.out if is_scored else result.has_error("a.txt:3005", "--predicted-column")


def test_candidates_that_differ_after_the_sample_are_rejected(cli):
    path = write_file("a.txt", OUTSIDE_PREFIX + format_rows("{w} {g} O"))
    assert cli("score", path, "--gold", path).has_error("a.txt:3001")


def test_entity_column_before_chunk_column_is_ambiguous(cli):
    write_file("gold.txt", "a B-A\nb I-A\nc B-B\n")
    assert cli("score", write_file("a.txt", "a B-A B-NP\nb B-A I-NP\nc B-B B-VP\n"), *GOLD_OPTION).has_error(
        "--predicted-column"
    )
    write_file("gold.txt", "a B-A B-NP\nb I-A I-NP\nc B-B B-VP\n")
    assert cli("score", "a.txt", *GOLD_OPTION).has_error("--predicted-column")


def test_layers_are_counted_together(cli):
    path = write_file(
        "a.txt", "Bank B-ORG O B-ORG O\nof I-ORG O I-ORG O\nOslo I-ORG B-LOC O B-LOC\n\nAda B-PER B-PER O B-PER\n"
    )
    scores = score_file(path, gold_column=[2, 3], predicted_column="4,5")
    assert get_label_counts(scores) == {"LOC": [1, 0, 0], "ORG": [0, 1, 1], "PER": [1, 0, 0]}
    assert (scores.tokens, scores.sentences, scores.token_accuracy) == (4, 2, None)
    assert get_label_counts(score_file(path, gold_column="2,3", predicted_column=4, match="overlap"))["ORG"] == [
        1,
        0,
        0,
    ]
    assert convert(path, "IOBES", gold_column="2,3").decode().splitlines()[2] == "Oslo E-ORG S-LOC O B-LOC"
    assert [column.entities for column in validate(path, gold_column="2,3").columns] == [
        {"ORG": 1, "PER": 1},
        {"LOC": 1, "PER": 1},
    ]
    assert (
        len(
            cli("mistakes", path, "--gold-column", "2,3", "--predicted-column", "4,5", "--format", "json").json[
                "mistakes"
            ]
        )
        == 1
    )


def test_conlleval_selects_the_last_two_columns(conlleval):
    assert "correct: 7." in conlleval(stdin=format_rows("{w} {g} {g} {p}", "token gold pred_a pred_b\n")).out
    assert "found: 12 phrases; correct: 7." in conlleval(stdin=format_rows("{w} {g} {p} {g}")).out
    assert conlleval(stdin=format_rows("{w} {g} {p} 0.5{n}")).has_error("last two", "conll-eval score")
    assert conlleval(stdin=format_rows("{w} {g}")).has_error("--gold FILE")


def test_convert_and_validate_select_only_entity_columns(cli):
    path = write_file("a.txt", format_rows("{w} NN {c} {g}"))
    assert convert(path, "IOB2", labels="ORG").decode() == re.sub(r"[BI]-(PER|LOC|MISC)", "O", path.read_text())
    assert [column.entities.keys() for column in validate(path).columns] == [{"LOC", "MISC", "ORG", "PER"}]
    assert convert(write_file("a.txt", "I-A play\nO it\n"), "IOBES") == b"S-A play\nO it\n"
    assert cli(
        "convert", write_file("a.txt", "A play\nO it\nO now\n"), "--to", "IOB2", "--scheme", "IO"
    ).out.startswith("B-A play")


def test_convert_rewrites_both_tag_lists_of_a_record():
    path = write_file("a.jsonl", '{"predictions": ["I-A", "X"], "n": [1], "ner_tags": ["B-\\u00e9", "X"]}\n')
    expected = '{"predictions": ["S-A", "X"], "n": [1], "ner_tags": ["S-\\u00e9", "X"]}\n'
    assert convert(path, "IOBES", ignore="X").decode() == expected


def test_comment_is_skipped_under_io_scheme():
    path = write_file("a.txt", format_rows("{w} {bare_g} {bare_p}", before="# new document\n") + "# PER PER\n")
    assert score_file(path, scheme="IO").tokens == 44


def test_unprefixed_label_with_slash_suggests_io_scheme(cli):
    assert cli("score", write_file("a.txt", "a person-artist/author O\nb O O\n")).has_error("--scheme IO")


def test_rename_option_accepts_several_pairs(cli):
    result = cli("score", write_file("a.txt", TEXT), "--rename", "LOC=O,PER=O", "--format", "json").json
    assert (list(result["labels"]), result["settings"]["rename"]) == (["MISC", "ORG"], {"LOC": "O", "PER": "O"})


def test_reordered_sentences_do_not_suggest_disabling_token_check(cli):
    write_file("gold.txt", "a B-A\nb O\n\nc O\nd B-B\n")
    result = cli("score", write_file("a.txt", "c O\nd B-B\n\na B-A\nb O\n"), *GOLD_OPTION)
    assert (result.has_error("a.txt:1"), "--no-token-check" in result.err) == (True, False)


def test_records_with_equal_document_id_are_paired_by_position():
    def write_sentences(name, *spans):
        return write_file(name, format_json_lines({"doc_id": id, "spans": [[0, end, "A"]]} for id, end in spans))

    gold = write_sentences("gold.jsonl", ("a", 1), ("a", 2), ("b", 3))
    assert get_label_counts(score_file(write_sentences("a.jsonl", ("b", 3), ("a", 1), ("a", 4)), gold)) == {
        "A": [2, 1, 1]
    }


@pytest.mark.parametrize("prefix", ["", "w B-A B-A B-A\n\n" * 600, "w O O O\n\n" * 600])
def test_three_conflicting_columns_are_rejected_at_any_line(cli, conlleval, prefix):
    path = write_file("run.txt", prefix + "x B-A O O\ny B-A B-A B-A\nz O B-A B-A\n")
    assert cli("score", path).has_error("--gold-column", "column 2", "column 4")
    assert "FB1: 100.00" in conlleval(path).out
