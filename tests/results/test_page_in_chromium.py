import json
import shutil

import pytest

playwright = pytest.importorskip("playwright.sync_api", reason="needs the browser-test extra")
expect = playwright.expect
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")

NOTES = [
    {"id": "first", "text": "😀 No evidence of pnuemonia.\r\nMorphine was given for chest pain."},
    {"id": "<b>second</b>", "text": "Her mother had lung cancer. <script>document.title = 'run'</script> Pneumonia."},
]


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=[*quiet, "--disable-sync", "--no-first-run"])


@pytest.fixture
def show(browser):
    """Opens a file, and fails the test if the page reports an error or asks for anything more."""
    page, faults, requests = browser.new_page(), [], []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: requests.append(request.url))

    def open_file(path):
        page.goto(path.as_uri())
        return page

    yield open_file
    page.close()
    assert (faults, len(requests)) == ([], 1)


@pytest.fixture(scope="module")
def report(annotated):
    return annotated("report.html", NOTES)


def test_mentions_arrows_and_cards(show, report):
    page = show(report)
    negated, card = page.locator("mark.negated"), page.locator("#card")
    expect(negated).to_have_css("text-decoration-line", "line-through")
    expect(page.locator("mark mark")).to_have_text(["chest", "pain", "lung", "cancer"])
    expect(page.locator("svg text")).to_have_text(["has_indication"])
    head, target = (page.locator(each).bounding_box() for each in ("g:has(text) .head", "[data-concept=C5]"))
    assert target["x"] < head["x"] < target["x"] + target["width"]
    assert abs(head["y"] + head["height"] - target["y"]) < 4
    negated.hover()
    for words in ("C6", "ICD10CMJ18.9", "“No evidence of” (negated)", "spelling"):
        expect(card).to_contain_text(words)
    negated.focus()
    page.keyboard.press("Tab")
    expect(card).to_contain_text("has_indication→ chest pain")
    page.keyboard.press("Escape")
    expect(card).to_be_hidden()
    expect(page.locator("h2")).to_have_text(["first", "<b>second</b>"])
    assert page.title() == "termino report"


def test_filters_and_summary(show, report):
    page = show(report)
    shown = page.locator(".note:visible mark:not(.off)")
    expect(page.locator("tbody tr").first.locator("td")).to_have_text(["pneumonia", "2", "2", "1"])
    page.get_by_label("Flag").select_option("family")
    page.get_by_label("Locus").uncheck()
    expect(shown).to_have_text(["lung cancer", "cancer"])
    expect(page.locator("tbody button")).to_have_text(["lung cancer", "cancer"])
    expect(page.locator("#count")).to_have_text("1 of 2 notes")
    page.get_by_role("button", name="Reset").click()
    page.get_by_role("button", name="morphine").click()
    expect(shown).to_have_text(["Morphine"])
    page.get_by_role("button", name="Reset").click()
    page.get_by_label("Search the notes").fill("HAD LUNG")
    expect(page.locator("h2:visible")).to_have_text(["<b>second</b>"])


def test_of_a_thousand_notes_only_those_in_view_are_drawn(show, annotated):
    page = show(annotated("many.html", [{"id": n, "text": "Morphine was given for pain."} for n in range(1000)]))
    assert page.locator("#count").text_content() == "1,000 notes"
    page.locator("footer").scroll_into_view_if_needed()
    page.wait_for_selector(".note:nth-last-of-type(4) svg text")  # `expect` would lay out every note as it waits
    assert page.locator("svg").count() < 50


def test_gold_against_found(show, command, tree, tmp_path):
    spans = [(0, 4), (9, 17), (19, 35)]
    entities = [{"id": start, "start": start, "end": end, "type": "Condition"} for start, end in spans]
    note = {"id": "1", "text": "Pain and zorbitis. Severe pneumonia. Cancer.", "entities": entities}
    (tmp_path / "gold.jsonl").write_text(json.dumps(note))
    command("evaluate", tmp_path / "gold.jsonl", "--lexicon", tree, "-o", tmp_path / "errors.html")
    page = show(tmp_path / "errors.html")
    expect(page.locator("summary")).to_contain_text("Exact span 33.3")
    page.get_by_label("Verdict").select_option("mistakes")
    expect(page.locator("[data-side=Gold] mark:not(.off)")).to_have_text(["zorbitis", "Severe pneumonia"])
    expect(page.locator("[data-side=Found] mark:not(.off)")).to_have_text(["pneumonia", "Cancer"])
    page.get_by_label("Verdict").select_option("spurious")
    expect(page.locator("mark:not(.off)")).to_have_text(["Cancer"])


def test_a_notebook_frame_fits_its_note(show, tree_pipeline, tmp_path):
    html = tree_pipeline("Morphine was given for pain.\n" * 12)._repr_html_()
    (tmp_path / "notebook.html").write_text(f"<!doctype html><meta charset=utf-8>{html}", "utf-8")
    page = show(tmp_path / "notebook.html")
    expect(page.frame_locator("iframe").locator("svg text")).to_have_count(12)
    page.wait_for_function("() => frames[0].innerHeight >= frames[0].document.body.offsetHeight")
    assert page.locator("iframe").bounding_box()["height"] > 400
