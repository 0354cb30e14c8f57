"""The mistakes page and the dashboard, as HTML source and in browsers."""

import html
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import CLEAN, DATA, XSS_PAYLOAD, write_file, write_json_lines

from conll_eval import dashboard, mistakes, track
from conll_eval.reports.pages import detect_direction

ARABIC = ["iPhone", "يباع", "في", "دبي", "الآن"]
SENTENCES = [
    "In O O|the O O|south O B-location|of O O|France B-location B-location",
    "Ada B-person O|met O O|Bo B-person B-location",
    "我 O O|在 O O|北 B-location O|京 I-location O|看 O O|N O O|B O O|A O O",
    "A O O|person O O|from O O|New B-group B-group|York I-group O|. O O",
    "|".join(f"{word} {'B-location' if word == 'دبي' else 'O'} O" for word in ARABIC),
    "Nothing O O|wrong O O",
]
TEXT = "".join(sentence.replace("|", "\n") + "\n\n" for sentence in SENTENCES)


def write_mistakes_page(*files, **options):
    return write_file("page.html", mistakes(*files, **options).render("html"))


def write_dashboard_page(*files, **options):
    track(*files, name="2 نموذج BERT جديد", history="runs", **options)
    dashboard("runs", "page.html")
    return Path("page.html")


on_both_pages = pytest.mark.parametrize("write_page", [write_mistakes_page, write_dashboard_page])


def test_command_writes_a_self_contained_page_without_extras(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "jinja2", None)
    text = cli("mistakes", write_file("run.txt", TEXT), "--format", "html", "--limit", 1).out
    assert (text.startswith("<!DOCTYPE html>"), text.count("<td>run.txt:"), "http" in text) == (True, 6, False)
    assert '<td>A person from <mark class="g p">New</mark><mark class="g"> York</mark> .<td>run.txt:23' in text
    assert "0 mistakes" in cli("mistakes", write_file("right.txt", "a B-A B-A\n"), "--format", "html").out


def test_mention_absent_from_the_text_is_appended_to_its_sentence():
    text = mistakes(gold=["<PER>Ada</PER> left"], predicted=[{"PER": ["Ada", "Bo"]}]).render("html")
    assert '<td>Ada left ... <mark class="p">Bo</mark><td>predicted[0]' in text


@pytest.mark.parametrize(
    ("text", "direction"),
    [
        (" ".join(ARABIC), "rtl"),
        ("2024 عام", "rtl"),
        ("دبي is a city", "ltr"),
        ("@a @b http://c שלום", "rtl"),
        ("١٢", "ltr"),
    ],
)
def test_majority_of_words_determines_the_direction(text, direction):
    assert detect_direction(text) == direction


def track_runs_with_markup():
    for index, predicted in enumerate(["O", "B-A", f"B-{XSS_PAYLOAD}"]):
        text = (
            f"{XSS_PAYLOAD} B-{XSS_PAYLOAD} {predicted}\nword O O\nother B-B O\n{XSS_PAYLOAD} B-{XSS_PAYLOAD} O\n\n" * 9
        )
        track(write_file("<img>.txt", text), name=f"{index}{XSS_PAYLOAD}", history="runs", test_set=XSS_PAYLOAD)


@on_both_pages
def test_input_text_is_escaped(write_page):
    track_runs_with_markup()
    assert not re.search("<img[/>]", write_page("<img>.txt").read_text("utf-8"))


def test_long_sentences_are_truncated_in_the_dashboard(monkeypatch):
    path = write_file("run.txt", ("word O O\n" * 50 + "Ada B-PER O\n" + "word O O\n" * 50 + "\n") * 100)
    full_size = write_dashboard_page(path).stat().st_size
    monkeypatch.setattr("conll_eval.tracking.html._MAX_CONTEXT_BYTE_COUNT", 10_000)
    text = write_dashboard_page(path, replace=True).read_text("utf-8")
    assert (text.count('<mark class="g">Ada</mark>'), len(text) < full_size - 35_000) == (100, True)
    assert re.search('<td>… (word )+<mark class="g">Ada</mark>( word)+ …<td>', text)


@pytest.mark.parametrize("padding", range(1, 12))
def test_long_document_is_cut_between_words_with_an_ellipsis(padding):
    before = "abcdefghij " * 90 + "x" * padding + " "
    record = {"text": f"{before}Ada {before[::-1]}", "gold": [[len(before), len(before) + 3, "PER"]], "predicted": []}
    text = write_mistakes_page(write_json_lines("run.jsonl", [record])).read_text("utf-8")
    assert re.search('<td>… (abcdefghij ){9,10}x+ <mark class="g">Ada</mark>  x+( jihgfedcba){9,10} …<td>', text)


def test_document_id_of_a_column_file_is_shown():
    text = mistakes(write_file("run.txt", "# newdoc id = d7\nAda B-PER O\n")).render("html")
    assert "<td>run.txt:2<div>id <span>d7</span>" in text


def write_responses(refusal_count):
    """Write 30 documents with one entity each, and responses of which the first `refusal_count` are refusals."""
    gold = [{"id": f"note-{number}", "text": "Ada left", "spans": [[0, 3, "PER"]]} for number in range(30)]
    responses = ["I cannot help with that request."] * refusal_count + ["<PER>Ada</PER> left"] * (29 - refusal_count)
    records = [{"id": f"note-{number}", "output": text} for number, text in enumerate([*responses, "Ada left"])]
    return write_json_lines("data/run.jsonl", records), write_json_lines("gold.jsonl", gold)


@on_both_pages
def test_rows_of_unparsed_responses_are_marked(write_page):
    text = write_page(*write_responses(10)).read_text("utf-8")
    assert (text.count("<td>missed<td>"), text.count("<i>unparsed</i>"), "For 10 rows" in text) == (11, 10, True)


@pytest.mark.parametrize(("refusal_counts", "verdict", "name"), [((0, 10), "worse", "v2"), ((10, 0), "better", "v1")])
def test_verdict_names_unparsed_responses(refusal_counts, verdict, name):
    for number, refusal_count in enumerate(refusal_counts, 1):
        track(*write_responses(refusal_count), name=f"v{number}", history="runs")
    dashboard("runs", "page.html")
    card = Path("page.html").read_text("utf-8").partition(f"Significantly {verdict}")[2].partition("</section>")[0]
    assert re.findall(r"v\d has .*\.", card) == [f"{name} has 10 unparsed out of 30 predictions."]


def test_document_ids_and_statuses_are_an_optional_key():
    def get_documents(*files, **options):
        data = track(*files, name="v", history="runs", replace=True, **options).to_dict()
        assert (data["format_version"], {len(row) for row in data["mistakes"]}) == (2, {6})
        return data.get("mistake_documents")

    assert get_documents(*write_responses(1)) == [["note-0", "unparsed"], ["note-29", ""]]
    assert get_documents(*write_responses(1), text=False) == [[None, "unparsed"], [None, ""]]
    assert get_documents(write_file("ids.txt", "# newdoc id = d7\nAda B-PER O\n")) == [["d7", ""]]
    assert get_documents(CLEAN) is None


# Browser tests.


def open_page(browser_page, path, fragment=""):
    browser_page.goto(path.resolve().as_uri() + fragment)


def find_left_edges(browser_page, selector, words):
    script = """(element, words) => {
        const texts = [...element.childNodes].map(node => node.firstChild ?? node);
        return words.map(word => {
            const node = texts.find(text => text.data.includes(word)), range = new Range();
            range.setStart(node, node.data.indexOf(word));
            range.setEnd(node, node.data.indexOf(word) + word.length);
            return range.getBoundingClientRect().left;
        });
    }"""
    return browser_page.locator(selector).evaluate(script, words)


def set_filters(browser_page, kind="", label="", text=""):
    """Set the filters, and return the status text and the number of visible rows."""
    browser_page.select_option("[name=kind]", kind)
    browser_page.select_option("[name=label]", label)
    browser_page.fill("[name=text]", text)
    return browser_page.inner_text("output"), browser_page.locator(".mistakes tbody tr:visible").count()


@pytest.mark.browser
@on_both_pages
def test_filters_and_search(browser_page, write_page):
    open_page(browser_page, write_page(write_file("run.txt", TEXT)))
    assert set_filters(browser_page, "missed") == ("3 of 6", 3)
    assert browser_page.locator("[name=label] option").all_inner_texts() == [
        "all (3)",
        "group (0)",
        "location (2)",
        "person (1)",
    ]
    assert set_filters(browser_page, label="location") == ("4 of 6", 4)
    searches = {
        "The South of": 1,
        "北京": 1,
        "nba": 1,
        "person": 1,
        "location": 0,
        "New York.": 1,
        "aperson": 0,
        "دبي": 1,
    }
    assert {text: set_filters(browser_page, text=text)[1] for text in searches} == searches
    assert set_filters(browser_page, "label", "person", "ada") == ("1 of 6", 1)


@pytest.mark.browser
@on_both_pages
def test_filters_are_reapplied_after_back_navigation(browser_page, write_page):
    open_page(browser_page, write_page(write_file("run.txt", TEXT)))
    set_filters(browser_page, "missed", text="ada")
    open_page(browser_page, write_file("other.html", "<p>elsewhere"))
    browser_page.go_back()
    browser_page.wait_for_function("document.querySelector('output').value === '1 of 6'")
    assert browser_page.locator(".mistakes tbody tr:visible").count() == 1


@pytest.mark.browser
@on_both_pages
def test_filters_are_kept_in_the_url(browser_page, write_page):
    path = write_page(write_file("run.txt", TEXT + "a&b=#%+北 B-x+y O\n"))
    open_page(browser_page, path)
    set_filters(browser_page, "missed", "x+y", "a&b=#%+北")
    url = browser_page.url
    for navigate in (browser_page.reload, lambda: (browser_page.goto("about:blank"), browser_page.goto(url))):
        navigate()
        assert (browser_page.inner_text("output"), browser_page.input_value("[name=text]")) == ("1 of 7", "a&b=#%+北")
    open_page(browser_page, path, "#kind=missed&label=unknown")
    browser_page.wait_for_function("document.querySelector('output').value === '4 of 7'")
    set_filters(browser_page)
    assert browser_page.url == path.resolve().as_uri()


@pytest.mark.browser
def test_each_group_has_its_own_state(browser_page):
    track(CLEAN, name="other", history="runs")
    open_page(browser_page, write_dashboard_page(write_file("run.txt", TEXT)))
    browser_page.select_option("#group-2 [name=kind]", "spurious")
    browser_page.click("nav a")
    browser_page.wait_for_function("location.hash === '#2.kind=spurious'")
    browser_page.reload()
    expected = ["6 of 6", f"{len(mistakes(CLEAN, kind='spurious'))} of 7"]
    assert browser_page.locator("output").all_inner_texts() == expected


@pytest.mark.browser
@pytest.mark.parametrize("sandbox", ["", "sandbox=allow-scripts"])
def test_filters_work_in_an_inline_frame(browser_page, sandbox):
    source = html.escape(mistakes(write_file("run.txt", TEXT)).render("html"))
    markup = f'<meta charset="utf-8"><iframe {sandbox} srcdoc="{source}"></iframe>'
    open_page(browser_page, write_file("outer.html", markup))
    assert set_filters(browser_page.frames[1], "missed") == ("3 of 6", 3)


@pytest.mark.browser
@on_both_pages
def test_search_finds_ids_locations_and_statuses(browser_page, write_page):
    open_page(browser_page, write_page(*write_responses(12)))
    searches = {
        "note-1": 1,
        "note-": 13,
        "run.jsonl:1": 1,
        "data/run.jsonl:12": 1,
        "run.jsonl:13": 0,
        "run": 0,
        "unparsed": 12,
    }
    assert {text: set_filters(browser_page, text=text)[1] for text in searches} == searches


@pytest.mark.browser
@on_both_pages
def test_search_ignores_optional_marks(browser_page, write_page):
    words = ["مُحَمَّد", "أحمد", "كتـــاب", "שָׁלוֹם", "Galápagos", "दिल", "がく"]
    open_page(browser_page, write_page(write_file("نتائج.txt", "".join(f"{word} B-A O\n\n" for word in words))))
    searches = dict.fromkeys(["محمد", "أَحْمَد", "كتاب", "שלום", "galapagos", "نتائج.txt:3"], 1) | {"दल": 0, "かく": 0}
    assert {text: set_filters(browser_page, text=text)[1] for text in searches} == searches


@pytest.mark.browser
def test_label_count_is_explained(browser_page):
    open_page(browser_page, write_mistakes_page(write_file("run.txt", TEXT)))
    assert set_filters(browser_page, label="location") == ("4 of 6", 4)
    summary_count = browser_page.locator(".summary tr", has_text="location").first.inner_text().split()[-1]
    assert re.findall(r"\d+", browser_page.inner_text(".label-note")) == [summary_count, "1"] == ["3", "1"]


def get_rows(page, selector):
    return [row.split() for row in page.locator(f"{selector} tbody tr").all_inner_texts()]


@pytest.mark.browser
def test_any_two_versions_are_compared(browser_page, scriptless_page):
    gold = ["B-A"] * 63 + ["B-B", "B-C", "O"]
    runs = {"v1": ["B-A"] + ["O"] * 62 + ["B-B", "B-C", "O"], "v2": [*gold[:63], "O", "B-C", "B-X"], "v3": gold}
    for name, predicted in runs.items():
        track(gold=[gold], predicted=[predicted], name=name, history="runs")
    dashboard("runs", "page.html")
    for page in (browser_page, scriptless_page):
        open_page(page, Path("page.html"))
        assert get_rows(page, ".changes") == [
            ["B", "1", "0.00", "100.00", "+100.00"],
            ["A", "63", "100.00", "100.00", "+0.00"],
            ["C", "1", "100.00", "100.00", "+0.00"],
            ["X", "0", "0.00", "–", "+0.00"],
        ]
    browser_page.select_option("[name=from]", "v1")
    browser_page.select_option("[name=to]", "v2")
    browser_page.reload()
    assert browser_page.locator(".changes thead th").all_inner_texts()[2:4] == ["F1 of v1", "F1 of v2"]
    assert get_rows(browser_page, ".changes") == [
        ["B", "1", "100.00", "0.00", "-100.00"],
        ["A", "63", f"{200 / 64:.2f}", "100.00", f"{100 - 200 / 64:+.2f}"],
        ["C", "1", "100.00", "100.00", "+0.00"],
        ["X", "0", "–", "0.00", "+0.00"],
    ]


def get_right_edge(page, selector):
    return max(box["x"] + box["width"] for box in (cell.bounding_box() for cell in page.locator(selector).all()))


@pytest.mark.browser
def test_heat_map_fits_a_printed_page_and_changes_fit_a_phone(browser_page):
    gold = [["B-a_very_long_label_name"]] * 10
    for count in range(1, 11):
        predicted = gold[:count] + [["O"]] * (10 - count)
        track(gold=gold, predicted=predicted, name=f"bert_base_cased_seed{count}", history="runs")
    dashboard("runs", "page.html")
    open_page(browser_page, Path("page.html"))
    browser_page.pdf(path="page.pdf", format="A4", margin={"left": "2cm", "right": "2cm"})
    text = subprocess.run(["pdftotext", "-layout", "page.pdf", "-"], capture_output=True, text=True, check=True).stdout
    assert " ".join(f"{200 * count / (10 + count):.1f}" for count in range(1, 11)) in " ".join(text.split())
    browser_page.set_viewport_size({"width": 390, "height": 800})
    assert get_right_edge(browser_page, ".changes td") <= 390


@pytest.mark.browser
def test_phone_layout_without_scripts(scriptless_page):
    path = write_file("run.txt", "".join(f"word B-label_number_{number % 12} O\n\n" for number in range(1001)))
    scriptless_page.set_viewport_size({"width": 390, "height": 800})
    open_page(scriptless_page, write_mistakes_page(path))
    cells = scriptless_page.locator(".mistakes td:nth-child(4)")
    assert cells.first.bounding_box()["width"] == cells.last.bounding_box()["width"] > 300
    assert not scriptless_page.is_visible("form")
    assert get_right_edge(scriptless_page, "[aria-label^=By] th") <= 390
    row = scriptless_page.locator("[aria-label^=Confusion] tbody tr").first
    assert row.evaluate("row => { const view = row.closest('.scroll'); view.scrollLeft = 999; return view.scrollLeft }")
    assert row.locator("td").first.bounding_box()["x"] > 0


@pytest.mark.browser
@pytest.mark.parametrize(("write_page", "heading"), [(write_mistakes_page, "h1"), (write_dashboard_page, "h2")])
def test_right_to_left_file_name_is_in_order(browser_page, write_page, heading):
    open_page(browser_page, write_page(write_file("نتائج BERT النموذج الجديد الأخير.txt", TEXT)))
    first_word = browser_page.inner_text(heading).split()[0]
    left_edges = find_left_edges(browser_page, heading, [first_word, "الأخير", "النموذج", "BERT", "نتائج", "txt"])
    assert left_edges == sorted(set(left_edges))


@pytest.mark.browser
@on_both_pages
def test_keyboard_navigation(browser_page, write_page):
    open_page(browser_page, write_page(write_file("run.txt", TEXT + "w O B-x\n\n" * 1200)))
    while browser_page.evaluate("document.activeElement.name") != "kind":
        browser_page.keyboard.press("Tab")
    browser_page.keyboard.type("sp")
    assert (browser_page.inner_text("output"), browser_page.locator(".mistakes tbody tr:visible").count()) == (
        "1,201 of 1,206",
        1000,
    )
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
        browser_page.keyboard.press(key)
    assert browser_page.locator(".mistakes tbody tr:visible").count() == 1201


@pytest.mark.browser
@on_both_pages
def test_right_to_left_text_is_in_order(browser_page, write_page):
    open_page(browser_page, write_page(write_file("run.txt", TEXT)))
    left_edges = find_left_edges(browser_page, "td[dir=rtl]", ARABIC)
    assert left_edges == sorted(set(left_edges), reverse=True)


@pytest.mark.browser
@on_both_pages
@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 1280), ("dark", 375)])
def test_axe_reports_no_violations(browser_page, write_page, scheme, width):
    from axe_playwright_python.sync_playwright import Axe

    track_runs_with_markup()
    for name, text in {"constructor": TEXT.replace("B-group B-group", "B-group O"), "__proto__": TEXT}.items():
        track(write_file("run.txt", text), name=name, history="runs")
    browser_page.emulate_media(color_scheme=scheme)
    browser_page.set_viewport_size({"width": width, "height": 800})
    open_page(browser_page, write_page("run.txt"))
    if write_page is write_dashboard_page:
        browser_page.wait_for_selector("#group-2 .chart svg")
        assert {"constructor", "__proto__"} < set(browser_page.locator("#group-1 .chart text").all_text_contents())
    assert Axe().run(browser_page).response["violations"] == []
    assert browser_page.evaluate("document.documentElement.scrollWidth") <= width
    background = browser_page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (int(re.search(r"\d+", background)[0]) < 128) == (scheme == "dark")


@pytest.mark.browser
def test_dashboard_chart_and_tables(browser_page):
    track_runs_with_markup()
    dashboard("runs", "page.html")
    open_page(browser_page, Path("page.html"))
    browser_page.emulate_media(color_scheme="dark")
    browser_page.locator(".chart .mark-symbol path").first.hover(force=True)
    tooltip = browser_page.wait_for_selector("#vg-tooltip-element.visible")
    assert XSS_PAYLOAD in tooltip.inner_text()
    assert int(re.search(r"\d+", tooltip.evaluate("element => getComputedStyle(element).backgroundColor"))[0]) < 128
    browser_page.locator(".versions button").first.press("Enter")
    assert [name[0] for name in browser_page.locator(".versions tbody th").all_inner_texts()] == ["0", "1", "2"]
    assert set_filters(browser_page, label=XSS_PAYLOAD) == ("9 of 18", 9)


@pytest.mark.browser
@on_both_pages
def test_print_output_is_complete(browser_page, write_page):
    path = write_file("run.txt", "".join(f"word{number}x B-L{number % 30} O\n\n" for number in range(1100)))
    stored = json.loads(track(path, name="v", history="runs").path.read_text())
    for number in range(45):
        write_file(f"runs/{number}.json", json.dumps(stored | {"name": f"run{number}x"}))
    open_page(browser_page, write_page(path))
    browser_page.pdf(path="page.pdf", format="A4")
    text = subprocess.run(["pdftotext", "page.pdf", "-"], capture_output=True, text=True, check=True).stdout
    assert len(set(re.findall(r"word\d+x", text))) == 1100
    if write_page is write_dashboard_page:
        assert min(text.count(f"run{number}x") for number in range(45)) >= 2  # in the heat map, and among the versions
        assert len(re.findall(r"\b0\.0\b", text)) >= 30 * 47


@pytest.mark.browser
def test_sampled_list_is_labeled_as_a_sample(browser_page, monkeypatch):
    monkeypatch.setattr("conll_eval.tracking.history.MAX_STORED_MISTAKE_COUNT", 6)
    open_page(browser_page, write_dashboard_page(write_file("run.txt", "a B-A O\n\n" * 40 + "b B-B B-A\n\n" * 20)))
    assert set_filters(browser_page, "label") == ("20 of 60, of which 2 were stored", 2)
    assert set_filters(browser_page, text="b") == ("2 among the 6 stored; the total is not known", 2)

    shutil.rmtree("runs")
    data = json.loads(next((DATA / "history-v1").glob("sample*")).read_text())
    write_file("runs/old.json", json.dumps(data | {"mistakes": data["mistakes"][::2]}))
    dashboard("runs", "page.html")
    open_page(browser_page, Path("page.html"))
    assert set_filters(browser_page, "spurious")[0].startswith(f"{len(mistakes(CLEAN, kind='spurious'))} of 7,")
    assert set_filters(browser_page, "label")[0].endswith("not known")


@pytest.mark.browser
@on_both_pages
@pytest.mark.parametrize("system", ["uh_ritual", "spinningbytes.txt", "arcada", "drexel_cci", "mic-cis.txt"])
def test_wnut_17_counts_match_the_library(browser_page, real_data, write_page, system):
    files = real_data / "wnut17" / system, real_data / "wnut17/emerging.test.annotated"
    open_page(browser_page, write_page(*files, token_check=False))
    all_mistakes = mistakes(*files, token_check=False)
    for label in ["", *all_mistakes.scores.labels]:
        filtered = mistakes(*files, token_check=False, label=label or None)
        for kind, count in [("", len(filtered)), *filtered.to_dict()["summary"]["kinds"].items()]:
            assert set_filters(browser_page, kind, label) == (f"{count:,} of {len(all_mistakes):,}", min(count, 1000))
    matrix = all_mistakes.confusion.to_matrix([*all_mistakes.scores.labels, None])
    table = browser_page.locator(
        ".confusion table" if write_page is write_dashboard_page else "[aria-label^=Confusion] table"
    )
    rows = [row.split("\t")[1 : len(matrix) + 1] for row in table.locator("tbody tr").all_inner_texts()]
    assert [[int(cell) if cell.isdigit() else 0 for cell in row] for row in rows] == matrix


@pytest.mark.browser
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # selenium leaks a response at shutdown
@on_both_pages
def test_in_firefox(write_page, monkeypatch):
    if not shutil.which("geckodriver"):
        pytest.skip("geckodriver is not on the path")
    from selenium import webdriver
    from selenium.webdriver.support.ui import Select, WebDriverWait

    monkeypatch.setenv("SE_OFFLINE", "true")
    track(write_file("run.txt", TEXT), name="earlier", history="runs")
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver"))) as browser:
        browser.get(write_page("run.txt").resolve().as_uri())
        Select(browser.find_element("name", "kind")).select_by_value("missed")
        browser.find_element("name", "text").send_keys("北京")
        browser.get(write_file("other.html", "<p>elsewhere").resolve().as_uri())
        browser.back()
        WebDriverWait(browser, 5).until(lambda _: browser.find_element("tag name", "output").text == "1 of 6")
        assert sum(row.is_displayed() for row in browser.find_elements("css selector", ".mistakes tbody tr")) == 1
        assert len(browser.find_elements("css selector", ".chart svg")) == (write_page is write_dashboard_page)
