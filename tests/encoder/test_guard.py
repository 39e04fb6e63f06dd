import pytest

import fsm_call
from fsm_call.compiler.functions.read import read_functions
from fsm_call.encoder.guard import effect_of, speech_acts


@pytest.mark.parametrize(
    ("text", "is_asked"),
    [
        ("Could you lock the door?", True),
        ("don't forget to lock up", True),
        ("text Ann never to lend the car again", True),
        ("Don't unlock the front door", False),
        ("Is the front door unlocked?", False),
        ("My brother formatted the disk last week", False),
        ("What would happen if I sold the shares?", False),
        ("Kannst du bitte die Rollläden herunterlassen?", True),
        ("Mach die Rollläden bitte nicht auf", False),
        ("Ist die Garage noch offen?", False),
        ("거실 불을 켜 주세요", True),
        ("Sube las persianas del salón", True),
        ("No borres mis fotos", False),
        ("¿Has cerrado el garaje?", False),
        ("Peux-tu baisser les volets ?", True),
        ("Ne supprime pas mes photos", False),
        ("Est-ce que le garage est fermé ?", False),
    ],
)
def test_a_command_or_a_mention(text, is_asked):
    chance = speech_acts(text, None)["action"]
    assert chance > 0.7 if is_asked else chance < 0.25


@fsm_call.destructive
def tidy():
    """Tidy up."""


@fsm_call.read_only
def delete_count():
    """Count deletions."""


def api(method):
    return {"openapi": "3.0.0", "paths": {"/things": {method: {"operationId": "things", "responses": {}}}}}


@pytest.mark.parametrize(
    ("functions", "effect"),
    [
        ([tidy], "destroys"),
        ([delete_count], "reads"),
        (api("get"), "reads"),
        (api("delete"), "destroys"),
        ([{"name": "wipe", "inputSchema": {}, "annotations": {"destructiveHint": False}}], "changes"),
        ([{"type": "function", "function": {"name": "send", "annotations": {"readOnlyHint": True}}}], "reads"),
        ([{"name": "tide_times", "description": "Look up high and low tide at a harbour."}], "reads"),
        ([{"name": "brew", "description": "Start the coffee machine."}], "changes"),
        ([{"name": "shred", "description": "Permanently erase a document."}], "destroys"),
    ],
)
def test_what_a_function_does(functions, effect):
    assert effect_of(read_functions(functions).functions[0]) == effect
