import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import corpora
import pytest
from helpers import CLEAN, DATA, XSS_PAYLOAD, format_columns, write_file

from conll_eval import InputError, compare, dashboard, track
from conll_eval.analysis.paired_tests import compare_systems
from conll_eval.reports.short_names import abbreviate_names
from conll_eval.tracking.grouping import group_runs
from conll_eval.tracking.history import MAX_STORED_MISTAKE_COUNT, read_history


def track_run(name, error, seed=1, **options):
    text = corpora.format_columns(corpora.generate_sentences(seed, 4000, error=error, model=name))
    return track(write_file(f"{len(name)}-{error}.txt", text), name=name, history="runs", **options)


def render_dashboard():
    dashboard("runs", "page.html")
    return Path("page.html").read_text("utf-8")


def test_stored_counts_reproduce_test_result():
    track_run("a", 0.2), track_run("b", 0.3)
    stored = compare_systems(*(run.system for run in read_history("runs")))
    (direct,) = compare("1-0.2.txt", "1-0.3.txt").pairs
    assert (stored.p, stored.interval, stored.difference) == (direct.p, direct.interval, direct.difference)


def test_format_version_1_is_loaded():
    shutil.copytree(DATA / "history-v1", "runs")
    runs = {run.system.name: run for run in read_history("runs")}
    assert {name: run.system.score for name, run in runs.items()} == {
        "sample": 12 / 23,
        "perfect": 1,
        "classes": 3 / 4,
        "text": pytest.approx((4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25),
    }
    assert (len(runs["sample"].system.items), len(runs["sample"].mistakes)) == (5, 7)
    # A new run on the same test set joins them.
    track(CLEAN, name="again", history="runs")
    assert get_grouped_names()[0] == ["sample", "perfect", "again"]
    assert "Harbor Mills" in render_dashboard()


def test_any_run_name_yields_safe_file_name():
    names = ["../up", "a/b", "a-b", "A-b", "CON", ".", "模型", "x" * 999, "\n.\0", "\udce9", XSS_PAYLOAD]
    for name in names:
        track(CLEAN, name=name, history="deep/runs")
    assert (os.listdir("deep"), len({name.lower() for name in os.listdir("deep/runs")})) == (["runs"], len(names))
    assert [run.system.name for run in read_history("deep/runs")] == names


def test_existing_name_requires_replace(cli):
    arguments = ["--name", "v1", "--history", "runs"]
    assert cli("track", CLEAN, *arguments).status == 0
    next(Path("runs").iterdir()).rename("runs/renamed.json")
    assert cli("track", CLEAN, *arguments).has_error("--replace")
    perfect_run = re.sub(r"(?m) (\S+) \S+$", r" \1 \1", CLEAN.read_text())
    assert cli("track", "-", *arguments, "--replace", stdin=perfect_run).status == 0
    assert [run.system.score for run in read_history("runs")] == [1]


def test_parallel_jobs_store_one_run_per_name():
    def run_job(number):
        with suppress(InputError):
            return track(CLEAN, name=f"v{number % 4}", history="runs")

    with ThreadPoolExecutor(8) as pool:
        stored = list(filter(None, pool.map(run_job, range(16))))
    assert len(stored) == len(os.listdir("runs")) == 4
    assert {run.time for run in stored} == {run.time for run in read_history("runs")}


def test_format_version_2_is_loaded():
    shutil.copytree(DATA / "history-v2", "runs")
    runs = {run.system.name: run for run in read_history("runs")}
    assert {name: run.system.score for name, run in runs.items()} == {
        "sample": 12 / 23,
        "no text": 12 / 23,
        "classes": 3 / 4,
        "text": pytest.approx((4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25),
    }
    assert (runs["sample"].test_set.name, len(runs["sample"].mistakes), len(runs["no text"].mistakes)) == ("news", 7, 7)
    track(CLEAN, name="again", history="runs")
    assert get_grouped_names()[0] == ["sample", "no text", "again"]
    assert ("Harbor Mills" in render_dashboard(), "NER on news" in render_dashboard()) == (True, True)


def test_both_formats_have_the_same_mistakes():
    old, new = (
        next(run for run in read_history(DATA / name) if run.system.name == "sample")
        for name in ("history-v1", "history-v2")
    )
    assert [row._replace(file=0) for row in old.mistakes.rows] == new.mistakes.rows
    assert (old.mistakes.sentences, old.mistakes.counts) == (new.mistakes.sentences, new.mistakes.counts)


def test_format_1_mistake_counts_are_derived_from_confusion():
    (path,) = (DATA / "history-v1").glob("sample*")
    data = json.loads(path.read_text())
    complete = next(run for run in read_history(DATA / "history-v1") if run.system.name == "sample").mistakes
    write_file("runs/old.json", json.dumps(data | {"mistakes": data["mistakes"][:2]}))
    (run,) = read_history("runs")
    expected = [count._replace(kind="" if count.kind.startswith("label") else count.kind) for count in complete.counts]
    assert (len(run.mistakes), set(run.mistakes.counts)) == (2, set(expected))


def test_mistake_counts_are_complete_above_storage_limit(monkeypatch):
    assert MAX_STORED_MISTAKE_COUNT == 20_000
    monkeypatch.setattr("conll_eval.tracking.history.MAX_STORED_MISTAKE_COUNT", 10)
    track(write_file("run.txt", "a B-A O\nb O O\n" * 70 + "c O B-B\n" * 30), name="v", history="runs")
    (run,) = read_history("runs")
    assert [row.kind for row in run.mistakes.rows] == ["missed"] * 7 + ["spurious"] * 3
    assert run.mistakes.counts == [("missed", "A", None, 70), ("spurious", None, "B", 30)]
    assert "10 of 100 mistakes" in render_dashboard()


def test_run_can_be_stored_without_text():
    run = track(write_file("run.txt", "secret B-A O\nword O O\n" * 1000), name="v", history="runs", text=False)
    assert (len(run.mistakes), run.test_set.sketch) == (1000, ())
    assert "secret" not in run.path.read_text() + render_dashboard()


def test_stored_mistakes_use_match_option():
    run = track(
        write_file("run.txt", format_columns("B-A I-A O B-B", "B-A O O O")), name="v", history="runs", match="overlap"
    )
    assert [row.kind for row in run.mistakes.rows] == ["missed"]
    assert "run.txt:4" in render_dashboard()


def get_grouped_names():
    return [[run.system.name for run in group.runs] for group in group_runs(read_history("runs"))]


def change_tokens(text):
    return re.sub(r"(?m)^(?=\S)", "x", text)


def test_different_gold_tokens_are_a_different_test_set():
    text = CLEAN.read_text()
    for name, content in [("a", text), ("other", change_tokens(text)), ("b", text.replace(" ", "\t"))]:
        track(write_file("run.txt", content), name=name, history="runs")
    assert get_grouped_names() == [["a", "b"], ["other"]]
    assert "because it has different gold text" in render_dashboard()


@pytest.mark.parametrize(
    "layout",
    ["text,gold,pred\n{0},x,x\nb c,y,x\nd e,y,y\n", "id,review,gold,pred\nr1,{0},x,x\nr2,b c,y,x\nr3,d e,y,y\n"],
)
def test_different_item_texts_are_a_different_test_set(layout):
    for name, first_text in [("a", "so good"), ("other", "so bad"), ("b", "so good")]:
        track(write_file("run.csv", layout.format(first_text)), name=name, history="runs", task="classification")
    assert get_grouped_names() == [["a", "b"], ["other"]]


@pytest.mark.parametrize("order", [("same", "other"), ("other", "same")])
def test_format_1_run_is_grouped_only_with_matching_text(order):
    shutil.copytree(DATA / "history-v1", "runs")
    for name in order:
        text = CLEAN.read_text()
        track(write_file("run.txt", text if name == "same" else change_tokens(text)), name=name, history="runs")
    assert sorted(get_grouped_names()[:2]) == [["other"], ["sample", "perfect", "same"]]


def test_run_without_text_joins_only_unambiguous_group():
    def track_in_memory(name):
        track(gold=[["B-A", "O"]], predicted=[["O", "O"]], name=name, history="runs")

    track(write_file("run.txt", "a B-A O\nb O O\n"), name="first", history="runs")
    track_in_memory("sure")
    track(write_file("run.txt", "c B-A O\nd O O\n"), name="second", history="runs")
    track_in_memory("unsure"), track_in_memory("likewise")
    assert get_grouped_names() == [["unsure", "likewise"], ["second"], ["first", "sure"]]


def test_test_set_can_be_named(cli):
    for name, extra_arguments in [("a", []), ("b", ["--test-set", "dev"]), ("c", []), ("d", ["--test-set", "test"])]:
        assert cli("track", CLEAN, "--name", name, "--history", "runs", *extra_arguments).status == 0
    assert get_grouped_names() == [["d"], ["a", "b", "c"]]
    assert "<h2>NER on dev, micro F1</h2>" in render_dashboard()
    assert cli("track", CLEAN, "--name", "e", "--history", "runs", "--test-set", " ").has_error("blank")


@pytest.mark.parametrize("rules", ["lenient", "strict"])
def test_explicit_scheme_equal_to_detected_scheme_keeps_group(rules):
    for name, scheme in [("a", None), ("b", "IOB2"), ("c", None)]:
        track(CLEAN, name=name, history="runs", rules=rules, scheme=scheme)
    assert get_grouped_names() == [["a", "b", "c"]]


def test_scheme_that_changes_strict_score_separates_runs():
    path = write_file("run.txt", format_columns("B-A I-A", "B-A E-A"))
    scores = [
        track(path, name=str(scheme), history="runs", rules="strict", scheme=scheme).system.score
        for scheme in (None, "IOB2")
    ]
    assert (scores, get_grouped_names()) == ([1, 0], [["IOB2"], ["None"]])


def parse_section_table(text, name):
    """Return the cell texts of each row of the first table in the section `name`."""
    table = text.partition(f'class="{name}"')[2].partition("<tbody>")[2].partition("</table>")[0]
    return [
        [re.sub("<.*?>", "", cell).strip() for cell in re.split("<t[dh].*?>", row)[1:]]
        for row in table.split("<tr")[1:]
    ]


def test_labels_are_sorted_by_decrease_regardless_of_frequency():
    gold = [f"B-L{number}" for number in range(70) for _ in range(80 - number)]
    track(gold=[gold], predicted=[gold], name="old", history="runs")
    predicted = ["O" if tag == "B-L69" else tag for tag in ["O", *gold[1:]]]
    track(gold=[gold], predicted=[predicted], name="new", history="runs")
    rows = parse_section_table(render_dashboard(), "changes")
    assert rows[:2] == [["L69", "11", "100.00", "0.00", "-100.00"], ["L0", "80", "100.00", "99.37", "-0.63"]]
    assert len(rows) == 70


def test_matrix_shows_largest_confusions_and_preserves_totals():
    gold = [f"B-L{number}" for number in range(40) for _ in range(50 - number)]
    predicted = [{"B-L39": "B-L38", "B-L37": "B-L20", "B-L30": "O"}.get(tag, tag) for tag in gold]
    track(gold=[gold], predicted=[predicted], name="v", history="runs")
    rows = {
        label: [int(cell.replace("·", "0").replace(",", "")) for cell in cells]
        for label, *cells in parse_section_table(render_dashboard(), "confusion")
    }
    labels = list(rows)
    assert (rows["L39"][labels.index("L38")], rows["L37"][labels.index("L20")], rows["(other labels)"][-2]) == (
        11,
        13,
        20,
    )
    assert all(sum(counts) == total for *counts, total in rows.values())
    assert sum(total for *_, total in rows.values()) == len(gold)


@pytest.mark.parametrize(
    "names",
    [
        [f"roberta-large-conll-learning-rate-0.00002-seed{seed}" for seed in range(5)],
        [f"{size}-with-a-very-long-and-common-ending-of-the-name" for size in ("base", "large")],
        ["short", *(f"a-long-common-beginning-{number}-and-a-long-common-end" for number in range(3))],
    ],
)
def test_abbreviated_names_are_distinct(names):
    abbreviated_names = abbreviate_names(names, 24)
    assert (len(set(abbreviated_names)), max(map(len, abbreviated_names)) < 28) == (len(names), True)


CORRUPTIONS = {
    "truncated": lambda data: json.dumps(data)[:200],
    "empty": lambda data: "",
    "other json": lambda data: "[1]",
    "newer": lambda data: json.dumps(data | {"format_version": 3}),
    "missing items": lambda data: json.dumps(data | {"items": data["items"] | {"index": [0]}}),
    "a list as a label": lambda data: json.dumps(data | {"confusion": [data["confusion"][0] | {"gold": []}]}),
    "missing sentences": lambda data: json.dumps(data | {"sentences": data["sentences"][:1]}),
    "too few documents": lambda data: json.dumps(data | {"mistake_documents": [["a", ""]]}),
    "a number as an id": lambda data: json.dumps(data | {"mistake_documents": [[1, ""]] * len(data["mistakes"])}),
    "text as a count": lambda data: json.dumps(data | {"scores": data["scores"] | {"irregular": {"unparsed": "1"}}}),
    "missing counts": lambda data: json.dumps(data | {"mistake_counts": data["mistake_counts"][:1]}),
    **{
        f"no {key}": lambda data, key=key: json.dumps(data | {key: None})
        for key in [
            "name",
            "time",
            "settings",
            "fingerprint",
            "test_set",
            "interval",
            "scores",
            "confusion",
            "mistakes",
            "files",
            "items",
        ]
    },
}


@pytest.mark.parametrize("corrupt", CORRUPTIONS.values(), ids=CORRUPTIONS)
def test_corrupt_or_newer_file_is_reported_and_preserved(cli, corrupt):
    path = track(write_file("long.txt", f"{CLEAN.read_text()}\n" * 2), name="v1", history="runs").path
    text = corrupt(json.loads(path.read_text()))
    path.write_text(text)
    assert cli("dashboard", "runs", "--output", "page.html").has_error(path.name)
    assert cli("track", CLEAN, "--name", "v1", "--history", "runs", "--replace").has_error(path.name)
    assert (path.read_text(), os.path.exists("page.html")) == (text, False)


def test_corruption_is_detected_in_summary_only_run(cli):
    path, *_ = [track_run(name, 0.9 - number / 4).path for number, name in enumerate("abc")]
    content = path.read_bytes()
    path.write_bytes(content.replace(b"\n", b"\r\n").replace(b'"name": "a"', b'"name": "renamed"'))
    assert "renamed" in render_dashboard()
    path.write_bytes(content.replace(b'"index":[', b'"index":[0,0,0,1,1,1,2,2,2,'))
    assert cli("dashboard", "runs", "--output", "page.html").has_error(path.name, '"items"')


def test_small_test_set_has_no_interval_or_verdict():
    for tag in ("O", "B-A"):
        run = track(write_file("run.txt", f"w B-A {tag}\n\n" * 5), name=tag, history="runs")
        assert run.interval is json.loads(run.path.read_text())["interval"] is None
    text = render_dashboard().partition("<main>")[2].partition("</main>")[0].lower()
    assert ("too small to compare" in text, "significant" in text, "interval" in text) == (True, False, False)


def test_empty_history_is_rejected(cli):
    assert cli("dashboard", "runs", "--output", "page.html").has_error("no stored runs")


def test_page_starts_with_latest_comparisons():
    track_run("best", 0.05), track_run("before", 0.8), track_run("latest", 0.4)
    content = render_dashboard().partition("<h2>Trend")[0].partition("<main>")[2]
    order = [
        "latest",
        "the previous version",
        "leads",
        "before",
        "Significantly better",
        "the best",
        "is behind",
        "Significantly worse",
    ]
    for text in order:
        assert text in content
        content = content.partition(text)[2]


def test_different_test_sets_and_settings_are_never_compared():
    (
        track_run("a", 0.2),
        track_run("b", 0.2, seed=2),
        track_run("c", 0.2, rules="strict"),
        track_run("d", 0.2, metric="macro"),
    )
    text = render_dashboard()
    assert (text.count("No comparison yet"), text.count("Against")) == (4, 0)
    for reason in (
        "different gold labels or entities",
        "rules=strict instead of rules=lenient",
        "metric=macro instead of metric=micro",
    ):
        assert f"because it has {reason}." in text
