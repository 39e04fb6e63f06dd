import json
import shutil

import pytest

from fsm_call.batch.examples import read_examples
from fsm_call.compiler.functions.call import Call

pytestmark = pytest.mark.clients

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
MARKUP = "<img src=x onerror=document.title=1>"


def test_a_call_is_shown_corrected_and_downloaded(url, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    root, fetched = url.removesuffix("v1"), []
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(root)

        def run(prompt):
            page.get_by_label("Command").fill(prompt)
            with page.expect_response("**/decide", timeout=120_000):
                page.get_by_role("button", name="Run").click()

        run("Set a timer for 10 minutes")
        expect(page.locator("#tokens")).to_have_text('{"name": "set_timer", "arguments": {"minutes": 10}}')
        assert "10" in page.locator("#tokens .chosen").all_inner_texts()
        assert "arguments" in "".join(page.locator("#tokens .forced").all_inner_texts())
        expect(page.locator("#time")).to_contain_text("ms")
        page.screenshot(path=tmp_path / "page.png")
        page.locator("#call").fill('{"name": "set_timer", "parameters": {"minutes": 9007199254740993}}')
        page.get_by_text("Keep as an example").click()
        with page.expect_download() as download:
            page.get_by_text("Download 1 example").click()
        assert read_examples(download.value.path())[0].calls == (Call("set_timer", {"minutes": 2**53 + 1}),)

        page.locator("#tools").fill(json.dumps([{"name": MARKUP}]))
        run(MARKUP)
        expect(page.locator("#probabilities")).to_contain_text(MARKUP)
        page.locator("#tools").fill(json.dumps([{"name": MARKUP, "parameters": 1}]))
        run(MARKUP)
        expect(page.get_by_role("alert")).to_contain_text(MARKUP)
        assert not page.locator("img").count() and page.title() == "fsm-call"
    assert all(address.startswith(root) for address in fetched)
