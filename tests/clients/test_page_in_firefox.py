"""The page in a stock Firefox, which Playwright can't drive and Mozilla's Marionette can."""

import os
import shutil

import pytest

from benchmarks.outside import ROOT
from benchmarks.servers import our_server
from tests.support import GRANITE

pytestmark = pytest.mark.clients


@pytest.fixture
def browser(tmp_path):
    from marionette_driver.marionette import Marionette

    with our_server(GRANITE, "--functions_definition", ROOT / "data/home/app.py") as server:
        program = os.path.realpath(
            shutil.which("firefox-esr") or shutil.which("firefox")
        )  # it reads the files beside it
        found = Marionette(bin=program, headless=True, gecko_log=str(tmp_path / "gecko.log"))
        found.start_session()
        found.navigate(server.url.removesuffix("v1"))
        yield found
        found.cleanup()


def test_it_asks_back_and_a_correction_is_kept_and_holds(browser):
    from marionette_driver import Keys, Wait

    def enter(selector, text):
        (field := browser.find_element("css selector", selector)).clear()
        field.send_keys(text + Keys.ENTER)

    def see(selector, text):
        Wait(browser, 180).until(lambda _: text in browser.find_element("css selector", selector).text, message=text)

    enter("#prompt", "Start a countdown timer")
    see("#question", "minutes")
    enter("#prompt", "12 minutes")
    see("#status", "Ready to call")
    enter("#prompt", "Set a timer for 10 minutes")
    see("#words", "10 minutes")
    enter("#field-0", "11")
    see("#examples", "minutes: 11")
    browser.refresh()
    see("#count", "1 example")
    enter("#prompt", "Set a timer for 10 minutes")
    see("#status", "Ready to call")
    assert browser.find_element("id", "field-0").get_property("value") == "11"
