import pytest

from fsm_call.values.names import Names

NAMES = Names(["Zoë O'Brien", "Katharine Wu", "Maria Lopez", "Maria Chen", "India", "Room 12", "living_room"])


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("zoe obrien", "Zoë O'Brien"),
        ("Zoe O’Brien's", "Zoë O'Brien"),
        ("Katherine Wu", "Katharine Wu"),
        ("katharine", "Katharine Wu"),
        ("Living Room", "living_room"),
        ("Maria", None),
        ("Indiana", None),
        ("Room 13", None),
        ("Bob", None),
        ("?", None),
    ],
)
def test_only_one_near_name_is_sure(words, name):
    meant = NAMES.match(words)
    assert (meant[0] if len(meant) == 1 else None) == name
