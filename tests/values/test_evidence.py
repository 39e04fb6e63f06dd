import pytest

from fsm_call.values.evidence import Evidence
from tests.support import SETTING, parameter_of

NUMBER = parameter_of({"type": "number"})


@pytest.mark.parametrize(
    ("text", "value", "found"),
    [
        ("Погода в москве и москва", "Москва", "москва"),
        ("Große STRASSE 5", "straße", "STRASSE"),
        ("nach Zu\u0308rich", "Zürich", "Zu\u0308rich"),
        ("Kraków", "Krakòw", None),
        ("café", "cafe", None),
        ("서울에서 만나요", "서울", "서울"),
        ("Bob’s list", "bob's", "Bob’s"),
        ("the office", "off", None),
        ("room 101", "10", None),
        ("pay $1,250.50 now", 1250.5, "$1,250.50"),
        ("غرفة ٣٥", 35, "٣٥"),
        ("from 2-5", 5, "5"),
        ("at -5", 5, None),
        ("up 40%", 0.4, "40%"),
    ],
)
def test_where_a_text_has_a_value(text, value, found):
    source = Evidence(text, SETTING).find(value, NUMBER if isinstance(value, int | float) else None)
    assert (source and text[slice(*source.span)]) == found
