"""The `conlleval` command against conlleval.pl, on random files."""

import random
import subprocess

import pytest


@pytest.mark.parametrize("seed", range(60))
def test_report_equals_script_on_random_files(conlleval, conlleval_script, tiny_buffers, seed):
    rng = random.Random(seed)
    prefixes = rng.choice(["BI", "IE", "BIES", "BILU", "BMES"])
    labels = rng.sample(["-A", "-B", "-_", "-é", "-a-b", "-\udce9", *[""] * (len(prefixes) == 2)], 2)
    tags = ["O"] * rng.choice([1, 5, 60]) + [prefix + label for prefix in prefixes for label in labels]
    words = ["word"] * 9 + ["#", "#tag", "-", "-X-", "-DOCSTART-", "O", "\u3000"]
    lines = [
        f"{rng.choice(words)} {rng.choice(tags)} {rng.choice(tags)}{rng.choice([' ', *[''] * 9])}" for _ in range(150)
    ]
    data = "".join(line + "\n" * rng.choice([1] * 12 + [2, 3]) for line in lines).encode("utf-8", "surrogateescape")
    arguments = rng.choice([[], [], ["-l"], ["-r"], ["-r", "-o", tags[-1]], ["-d", r"\s+"]])
    expected = subprocess.check_output(["perl", conlleval_script, *arguments], input=data).decode(
        "utf-8", "surrogateescape"
    )
    assert conlleval(*arguments, "--rules", "perl", stdin=data) == (0, expected, "")
    result = conlleval(*arguments, stdin=data)
    assert result.out == expected or len(prefixes) > 2
    assert "-l" in arguments or bool(result.err) == (result.out != expected)


@pytest.mark.parametrize("seed", range(60))
def test_perl_rules_equal_script_on_arbitrary_tags(conlleval, conlleval_script, tiny_buffers, seed):
    rng = random.Random(seed)
    special = ["X", "[SEP]", "[CLS]", "PAD", "0", "o", "PER", "B_A", "b-A", "<pad>"]
    nonstandard_tags = ["[-A", "]-A", "[", ".", ".-A", "O-A", "S", "B", "I", "B-0", "B-a", "S-A", "E-A"] * (seed % 2)
    tags = (
        ["O", "B-A", "I-A", "B-B", "I-B"] * 2 + ["O"] * rng.choice([0, 60]) + rng.sample(special + nonstandard_tags, 5)
    )
    rows = [(gold, gold if rng.random() < 0.7 else rng.choice(tags)) for gold in rng.choices(tags, k=150)]
    data = "".join(f"w {gold} {predicted}\n" + "\n" * (rng.random() < 0.1) for gold, predicted in rows) + "\n" * bool(
        nonstandard_tags
    )
    expected = subprocess.check_output(["perl", conlleval_script], input=data, text=True)
    assert conlleval("--rules", "perl", stdin=data) == (0, expected, "")
