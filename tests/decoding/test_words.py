import pytest

from fsm_call.decoding.drafting.spans import unused_numbers
from fsm_call.decoding.scanner import scalars
from fsm_call.decoding.words import Words
from tests.support import SETTING

NUMBERS = ["10", "10.0", "10.00", "100", "1", "10.5", "10.50", "10.05", "0.10", "0.1", "0", "0.0"]


@pytest.mark.parametrize("said", NUMBERS)
def test_a_number_matches_by_value(said):
    for written in NUMBERS:
        (value,), words = scalars(f"[{written}]".encode()), Words(f"pay ${said}.", SETTING)
        assert words.holds(value) == (float(said) == float(written)) == (not unused_numbers(words, [value]))
        starts = [value._replace(text=value.text[:end], closed=False) for end in range(1, len(written) + 1)]
        assert float(said) != float(written) or all(map(words.holds, starts))
