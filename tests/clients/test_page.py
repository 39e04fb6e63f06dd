"""The page, in Chromium."""

import json
import shutil

import pytest

from benchmarks.outside import ROOT
from benchmarks.servers import our_server
from fsm_call.batch.examples import read_examples
from fsm_call.call import Call
from tests.support import GRANITE, write_json

pytestmark = pytest.mark.clients

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
MARKUP = "<img src=x onerror=document.title=1>"
TIMER = "Set a timer for 10 minutes"


@pytest.fixture(scope="module")
def expect():
    from playwright.sync_api import expect

    return expect


@pytest.fixture(scope="module")
def opened():
    from playwright.sync_api import sync_playwright

    with (
        our_server(GRANITE, "--functions_definition", ROOT / "data/home/app.py") as server,
        sync_playwright() as driver,
    ):
        yield (
            driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET),
            server.url.removesuffix("v1"),
        )


@pytest.fixture
def page(opened):
    (browser, root), fetched, faults = opened, [], []
    found = browser.new_page()
    found.on("request", lambda request: fetched.append(request.url))
    found.on("pageerror", lambda error: faults.append(error))
    found.goto(root)
    yield found
    assert all(address.removeprefix("blob:").startswith(root) for address in fetched) and not faults
    found.close()


def run(page, prompt):
    page.get_by_label("Command").fill(prompt)
    with page.expect_response("**/decide", timeout=180_000):
        page.get_by_role("button", name="Run").click()


def keep(page, **fields):
    for name, text in fields.items():
        page.get_by_label(name, exact=True).fill(text)
    page.get_by_text("Keep as an example").click()


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_text("Download").click()
    return {example.prompt: example.calls for example in read_examples(download.value.path())}


def test_a_correction_is_checked_kept_and_outlasts_a_reload(page, expect):
    run(page, TIMER)
    expect(page.locator("#status")).to_have_text("Ready to call")
    expect(page.locator("mark[title=minutes]")).to_contain_text("10")
    keep(page, minutes="9000")
    expect(page.get_by_role("alert")).to_contain_text("Not kept")
    keep(page, minutes="11", label="tea")
    expect(page.locator("#count")).to_have_text("1 example")
    page.reload()
    assert downloaded(page) == {TIMER: (Call("set_timer", {"minutes": 11, "label": "tea"}),)}
    run(page, TIMER)
    expect(page.get_by_label("minutes", exact=True)).to_have_value("11")  # the correction holds at once
    keep(page, minutes="12")  # the question whether to replace it is dismissed
    expect(page.locator("#kept")).to_have_text("The earlier one stays.")
    page.get_by_label("Command").fill("something else")
    expect(page.get_by_text("Keep as an example")).to_be_hidden()


def test_examples_are_imported_edited_and_deleted(page, expect, tmp_path):
    rows = [{"prompt": MARKUP, "expected": None}, {"prompt": "bad", "expected": {"name": "fly", "parameters": {}}}]
    rows.append({"prompt": "tea", "expected": {"name": "set_timer", "parameters": {"minutes": 3}}})
    page.locator("#file").set_input_files(write_json(tmp_path / "e.json", rows))
    expect(page.locator("#note")).to_contain_text("2 added")
    page.locator("li", has_text="tea").get_by_text("Edit").click()
    keep(page, minutes="4")
    expect(page.locator("#examples")).to_contain_text("minutes: 4")
    assert not page.locator("img").count() and page.title() == "fsm-call"
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator("li", has_text=MARKUP).get_by_text("Delete").click()
    assert downloaded(page) == {"tea": (Call("set_timer", {"minutes": 4}),)}


def test_it_asks_back_and_fits_a_phone(page, expect):
    page.set_viewport_size({"width": 360, "height": 640})
    run(page, "Start a countdown timer")
    expect(page.locator("#question")).to_contain_text("minutes")
    run(page, "12 minutes")
    expect(page.get_by_label("minutes", exact=True)).to_have_value("12")
    expect(page.locator("#status")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_own_tools_last_and_a_fault_in_them_has_its_line(page, expect):
    page.get_by_text("Tools", exact=True).click()
    page.locator("#tools").fill('[\n{"name": "a"},\n]')
    page.locator("#tools").blur()
    expect(page.get_by_role("alert")).to_contain_text("line")
    page.locator("#tools").fill(tools := json.dumps([{"name": "count", "parameters": {"n": {"type": "integer"}}}]))
    page.reload()
    expect(page.locator("#tools")).to_have_value(tools)
    run(page, "Count to 5")
    keep(page, n=str(2**53 + 1))
    expect(page.locator("#count")).to_have_text("1 example")
    assert downloaded(page) == {"Count to 5": (Call("count", {"n": 2**53 + 1}),)}


def imported(page, expect, tmp_path, rows):
    page.locator("#file").set_input_files(write_json(tmp_path / "e.json", rows))
    expect(page.locator("#note")).to_contain_text("added")


def test_a_new_command_after_a_question_can_be_kept(page, expect):
    run(page, "Start a countdown timer")
    run(page, "Lock the front door")
    keep(page)
    expect(page.locator("#examples")).to_contain_text("lock_door")
    expect(page.get_by_label("Function")).to_have_value("lock_door")


def test_a_command_that_is_entered_while_another_runs_is_answered(page, expect):
    for prompt in ("Lock the front door", TIMER):
        page.get_by_label("Command").fill(prompt)
        page.keyboard.press("Enter")
    expect(page.get_by_label("minutes", exact=True)).to_have_value("10", timeout=180_000)
    expect(page.get_by_label("Command")).to_be_focused()


def test_an_edit_keeps_a_records_other_fields_its_lines_and_its_values(page, expect, tmp_path):
    row = {
        "id": 7,
        "prompt": "buy\nmilk",
        "context": "at home",
        "previous": {"name": "set_timer", "missing": ["minutes"]},
    }
    imported(
        page,
        expect,
        tmp_path,
        [row | {"expected": {"name": "add_to_shopping_list", "parameters": {"items": ["milk"]}}}],
    )
    page.get_by_text("Edit", exact=True).click()
    expect(page.locator("#fields")).to_contain_text("items (required)")
    for name in ("set_timer", "add_to_shopping_list"):
        page.get_by_label("Function").select_option(name)
    expect(page.get_by_label("items", exact=True)).to_have_value("milk")
    keep(page, items="milk\neggs")
    expect(page.locator("#kept")).to_have_text("Kept.")
    expect(page.locator("#examples")).to_contain_text("eggs")
    with page.expect_download() as download:
        page.get_by_text("Download").click()
    stored = json.loads(download.value.path().read_text())
    assert stored == row | {"expected": {"name": "add_to_shopping_list", "parameters": {"items": ["milk", "eggs"]}}}


def test_a_refused_keep_says_why_and_a_deletion_keeps_the_focus(page, expect, tmp_path):
    imported(
        page, expect, tmp_path, [{"prompt": "tea", "expected": {"name": "set_timer", "parameters": {"minutes": 3}}}]
    )
    page.get_by_text("Edit", exact=True).click()
    keep(page)
    expect(page.locator("#kept")).to_have_text("Kept.")
    keep(page, minutes="9000")
    expect(page.get_by_role("alert")).to_contain_text("minutes")
    expect(page.locator("#kept")).to_be_empty()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_text("Delete", exact=True).click()
    expect(page.get_by_text("Import")).to_be_focused()


def test_other_tools_lose_neither_themselves_nor_the_examples(page, expect, tmp_path):
    imported(
        page, expect, tmp_path, [{"prompt": "tea", "expected": {"name": "set_timer", "parameters": {"minutes": 3}}}]
    )
    page.get_by_text("Tools", exact=True).click()
    page.locator("#tools").fill(tools := json.dumps([{"name": "count"}]))
    assert list(downloaded(page)) == ["tea"]
    page.get_by_text("Use the server's tools").click()
    page.get_by_text("Back to my tools").click()
    expect(page.locator("#tools")).to_have_value(tools)


def test_a_log_is_reviewed_with_what_was_held_back_first(page, expect, tmp_path):
    timer = {"name": "set_timer", "parameters": {"minutes": 3}}
    verdicts = {"sure": ("call", 0.99), "unsure": ("call", 0.75), "held": ("clarify_arguments", 0.3)}
    rows = [
        {"prompt": prompt, "log": 1, "decision": timer | {"status": status, "confidence": confidence}}
        for prompt, (status, confidence) in verdicts.items()
    ]
    imported(page, expect, tmp_path, rows)
    expect(page.locator("#waiting span")).to_have_text(["held", "unsure", "sure"])
    page.get_by_text("Review").first.click()
    keep(page, minutes="4")
    expect(page.locator("#waiting span")).to_have_text(["unsure", "sure"])
