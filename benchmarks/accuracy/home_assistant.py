"""Home Assistant's own sentences, trained on as they are, beside `hassil`'s matching of them."""

import json
from pathlib import Path
from typing import Any

import hassil
from home_assistant_intents import get_intents

from benchmarks.accuracy.cases import answers
from benchmarks.accuracy.commands import cases_in
from benchmarks.accuracy.learning import learned
from benchmarks.outside import DOWNLOADS
from benchmarks.report import Table, share
from fsm_call.calling.loading import load_engine

_DATA = json.loads((Path(__file__).parent.parent / "data" / "home_assistant.json").read_text())
_ENCODERS = {"en": None, "de": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"}


def functions_for(language: str) -> list[dict[str, Any]]:
    """The light, timer and on/off intents, in a home with a few rooms and devices."""
    lists, whole, text = get_intents(language)["lists"], {"type": "integer", "minimum": 0}, {"type": "string"}
    place = {key: {"enum": names} for key, names in _DATA[language]["home"].items()}
    place["domain"] = {"enum": ["light", "fan", "cover"]}
    colours, covers = (sorted({value["out"] for value in lists[name]["values"]}) for name in ("color", "cover_classes"))
    switched, units = place | {"device_class": {"enum": covers}}, ("hours", "minutes", "seconds")
    parameters = {
        ("HassTurnOn", "Turn on a device, or open it."): switched,
        ("HassTurnOff", "Turn off a device, or close it."): switched,
        ("HassLightSet", "Set a light's brightness or colour."): place
        | {"brightness": whole | {"maximum": 100}, "color": {"enum": colours}, "temperature": whole},
        ("HassStartTimer", "Start a timer."): dict.fromkeys(units, whole)
        | {"name": text, "conversation_command": text},
        ("HassCancelTimer", "Cancel a timer."): {f"start_{unit}": whole for unit in units}
        | {"name": text, "area": place["area"]},
    }
    return [
        {"name": name, "description": description, "parameters": {"type": "object", "properties": properties}}
        for (name, description), properties in parameters.items()
    ]


def _matched(language: str, prompt: str, intents: hassil.Intents) -> tuple[str, dict[str, Any]] | None:
    """Each device has the domain that its name suggests, which some sentences require."""
    lists = {
        key: hassil.TextSlotList.from_tuples(
            (name, name, {"domain": "light" if "lamp" in name.lower() else "switch"} if key == "name" else {})
            for name in names
        )
        for key, names in _DATA[language]["home"].items()
    }
    found = hassil.recognize_best(prompt, intents, slot_lists=lists, language=language, best_slot_name="name")
    return found and (found.intent.name, {key: entity.value for key, entity in found.entities.items()})


def _without_domain(name: str, values: dict[str, Any]) -> dict[str, Any]:
    """It follows from a named device, and from the intent that sets a light."""
    return {k: v for k, v in values.items() if k != "domain" or not ("name" in values or name == "HassLightSet")}


def row_for(language: str) -> list[Any]:
    (data := DOWNLOADS / f"home-assistant-{language}").mkdir(exist_ok=True)
    document, functions, requests = get_intents(language), functions_for(language), _DATA[language]["requests"]
    (data / "functions.json").write_text(json.dumps(functions))
    (data / "sentences.json").write_text(json.dumps(document, indent=1))
    rows = ({"prompt": prompt, "expected": {"name": name, "parameters": values}} for prompt, name, values in requests)
    (data / "cases.jsonl").write_text("\n".join(map(json.dumps, rows)))
    folder, minutes = learned(data, [], data / "sentences.json", _ENCODERS[language])
    engine, sample = load_engine(folder), cases_in(data)
    ours = [(reply.calls[0].name, reply.calls[0].parameters) for reply in answers(engine, sample, engine.reply)]
    intents = hassil.Intents.from_dict(
        document | {"intents": {f["name"]: document["intents"][f["name"]] for f in functions}}
    )
    theirs, cells = [_matched(language, case.prompt, intents) for case in sample], []
    for calls in (theirs, ours):
        count = sum(
            bool(c) and case.is_met_by([(c[0], _without_domain(*c))]) for case, c in zip(sample, calls, strict=True)
        )
        cells += [share(count, len(sample)), sum(map(bool, calls)) - count]
    return [language, minutes, *cells]


def measure() -> list[Table]:
    header = ["language", "minutes", "`hassil`: right", "wrong", "fsm-call: right", "wrong"]
    return [Table("Home Assistant", header, [row_for(language) for language in _ENCODERS])]
