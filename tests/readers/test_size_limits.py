"""Size limits apply to the decompressed input."""

import gzip

import pytest
from helpers import write_file


@pytest.mark.parametrize(
    ("name", "head", "filler", "limit"),
    [
        ("run.json.gz", b'[{"gold": ["O"], "pred": ["O"]}, "', b"x" * 1000, "200 MB"),
        ("run/a.txt.gz", b"<PER>Ada</PER> ", b"word " * 199 + b"word\n", "20 MB"),
        ("run.txt.gz", b"", b"# comment\n" * 100, "100,000 lines"),
    ],
    ids=["array", "member", "comments"],
)
def test_compressed_input_over_size_limit_is_rejected(cli, name, head, filler, limit):
    write_file(name, gzip.compress(head) + gzip.compress(filler * 1000) * 2000)
    assert cli("score", name.split("/")[0], "--gold", write_file("gold.txt", "Ada B-PER\n")).has_error(limit)
