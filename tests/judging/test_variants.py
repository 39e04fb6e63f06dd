"""The variants that the checker gets to choose from. It is Tuesday, 10 March 2026, in UTC."""

import pytest

from fsm_call.judging.variants import as_amendment, shorter_texts
from fsm_call.values.evidence import Evidence
from tests.judging.recorded import APP, DAY, TEXT, Read, function, proposal_of, tools_of
from tests.support import SETTING

REPEATING = function("plan", "Plan it.", "", title=TEXT, day=DAY, rule=TEXT | {"description": "An RRULE."})
TOOLS = tools_of([*APP, function("play", "Play music.", "query", query=TEXT, volume={"type": "integer"}), REPEATING])


@pytest.mark.parametrize(
    ("name", "marked", "wanted"),
    [
        ("add_task", "add [title:pay rent due friday]", {"title": "pay rent", "due": "2026-03-13"}),
        ("add_task", "add [title:pay rent on friday]", {"title": "pay rent", "due": "2026-03-13"}),
        ("create_event", "[title:tour sunday], from [start:9am]", {"title": "tour", "start": "2026-03-15T09:00:00Z"}),
        ("play", "play [query:jazz vol 25]", {"query": "jazz", "volume": 25}),
        ("play", "play [query:route 66]", None),
        ("add_task", 'add "[title:see you friday]"', None),
        ("add_task", "add [title:plan friday] by [due:tomorrow]", None),
        ("add_task", "add [title:plan the friday party]", None),
    ],
)
def test_a_value_at_the_end_of_a_text_is_tried_on_its_own(name, marked, wanted):
    read = Read(name, marked)
    found = shorter_texts(proposal_of(read, TOOLS), Evidence(read.text, SETTING), TOOLS.functions)
    assert [proposal.values for proposal in found] == ([wanted] if wanted else [])


@pytest.mark.parametrize("marked", ["[title:friday]", "make it [rule:friday]"])
def test_a_day_in_an_amendment_is_the_day(marked):
    read = Read("plan", marked, "amendment")
    found = as_amendment(proposal_of(read, TOOLS), Evidence(read.text, SETTING), TOOLS.functions)
    assert (found.values, found.rejected) == ({"day": "2026-03-13"}, {})
