"""Draw labelled sentences from a language's frames."""

import random
import re
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import yaml

from fsm_call.encoder.guard import ACTS, EFFECTS

_GROUP = re.compile(r"\(([^()\[\]]*)\)|\[([^()\[\]]*)\]")
_SHARES = {"action": 40, "question": 15, "negation": 15, "remark": 19, "agreement": 3, "refusal": 3, "correction": 6}
_DOUBLED = {"stop", "drop", "dim", "log", "set", "put", "shut", "let", "reset", "transfer", "cancel"}


@cache
def _table(language: str) -> dict[str, Any]:
    return dict(yaml.safe_load(Path(__file__).with_name(f"{language}.yaml").read_text("utf-8")))


class Sentences:
    def __init__(self, language: str, rng: random.Random) -> None:
        self._language, self._table, self._rng = language, _table(language), rng

    def draw(self) -> tuple[str, str]:
        """A sentence and its speech act."""
        (act,) = self._rng.choices(ACTS, [_SHARES[act] for act in ACTS])
        text = self.expand(self._rng.choice(self._table["frames"][act]), self._action())
        if act == "action" and self._rng.random() < 0.1:
            reason = self.expand(self._rng.choice(self._table["frames"]["remark"][:3]), self._action())
            text = self.expand(
                reason.rstrip("?") + self._rng.choice(self._table["therefore"]) + " {do}", self._action()
            )
        elif act in ACTS[:4]:
            text = f"{self._pick('before')} {text}" if self._rng.random() < 0.22 else text
            is_open = text[-1] not in '?."' and self._rng.random() < 0.22
            text = f"{text} {self._pick('after')}".replace(" ,", ",").replace(" .", ".") if is_open else text
        return text + self._rng.choice(["", "", "", ".", ".", "!"]) * text[-1].isalnum(), act

    def describe(self) -> tuple[str, str]:
        """A function in words, and its effect."""
        rng = self._rng
        verb, thing = (
            rng.choice(self._table["effects"][effect := rng.choice(EFFECTS)]),
            rng.choice(self._table["things"]),
        )
        if self._language != "en":
            return f"{verb} {thing}" if self._language != "de" else f"{thing} {verb}", effect
        # A name may be as vague as "manage", and then only the description tells.
        name = rng.choice(
            [f"{verb} {thing}"] * 4 + [f"{thing} {verb}", thing, f"{rng.choice(['set', 'manage', 'do'])} {thing}"]
        )
        said = _third_person(verb) if rng.random() < 0.3 else verb
        description = (
            f"{said} {rng.choice(['a', 'the', 'all', 'one or more'])} {thing} {rng.choice(self._table['details'])}"
        )
        if effect == "reads" and rng.random() < 0.2:  # it only says what comes back
            description = " ".join(
                [rng.choice(["the", "current", "details of a", "", ""]), thing, rng.choice(self._table["details"])]
            )
            name = rng.choice([name, thing])
        elif effect == "reads" and rng.random() < 0.2:
            description = self.expand(rng.choice(self._table["computations"]), {})
            name = rng.choice([description, description, description.split()[0]])
        whole = f"{name}: {description.strip()}."
        return rng.choices([f"{verb} {thing}", f"{description.strip()}.", whole], [15, 25, 60])[0], effect

    def of_reply(self, part: str, name: str = "") -> str:
        """Words that go around the values of a reply. `name` is a parameter's."""
        return self.expand(self._rng.choice(self._table["replies"][part]), {"parameter": name})

    def around(self, command: str, act: str) -> str | None:
        """A user's own command in a frame of this speech act. None if no frame can hold it."""
        words, frames = command.rstrip(".!").split(), self._table["frames"][act]
        words = words[1:] if words[0].lower() == "please" and len(words) > 1 else words
        forms = {"do": " ".join([words[0].lower(), *words[1:]])}
        if self._language == "en" and words[0].lower() in self._verbs:
            forms = _english(self._verbs[words[0].lower()], " ".join(words[1:]), "", self._rng)
            forms = {key: form for key, form in forms.items() if key not in ("thing", "done", "terse")}
        else:  # it may be no imperative, so it can only be quoted
            frames = [frame for frame in frames if '"{do}"' in frame]
        known = {*forms, *self._table["fillers"], "n"}
        frames = [
            frame for frame in frames if (slots := set(re.findall(r"{(\w+)}", frame))) <= known and slots & set(forms)
        ]
        if act == "action":  # any command may follow small talk, if that has no value in it
            openings = [opening for opening in self._table["before"] if "{" not in opening]
            frames += [f"{self._rng.choice(openings)} {{do}}"] * max(len(frames) // 2, 1)
            frames += [frame for frame in frames if "n't" in frame] * 2  # these look most like negations
        return self.expand(self._rng.choice(frames), forms) if frames else None

    @cached_property
    def _verbs(self) -> dict[str, str]:
        listed = [action.partition(":")[0] for action in self._table["actions"]]
        verbs = [verb for effect in EFFECTS[1:] for verb in self._table["effects"][effect] if " " not in verb]
        return {verb.partition("/")[0]: verb for verb in (*verbs, *listed)}

    def expand(self, frame: str, forms: dict[str, str]) -> str:
        def choose(group: re.Match[str]) -> str:
            is_omitted = group[2] is not None and self._rng.random() < 0.5
            return "" if is_omitted else self._rng.choice((group[1] or group[2] or "").split("|"))

        def fill(slot: re.Match[str]) -> str:
            if slot[1] == "n":
                return str(self._rng.choice([2, 3, 4, 5, 10, 21, 45, 120, 350]))
            return forms.get(slot[1]) or str(self._rng.choice(self._table["fillers"][slot[1]]))

        while _GROUP.search(frame):
            frame = _GROUP.sub(choose, frame)
        for _ in range(2):  # an action has fillers of its own
            frame = re.sub(
                r"{(\w+)}",
                lambda slot: fill(slot) if slot[1] in (*forms, *self._table["fillers"], "n") else slot[0],
                frame,
            )
        return re.sub(r" +", " ", frame).replace(" ,", ",").strip(" ,")

    def _pick(self, part: str) -> str:
        return self.expand(self._rng.choice(self._table[part]), {})

    def _action(self) -> dict[str, str]:
        action = self._rng.choice(self._table["actions"])
        if self._language == "en":
            verb, _, objects = action.partition(": ")
            thing, _, rest = self._rng.choice(objects.split("; ")).partition(" + ")
            return _english(verb, thing, rest, self._rng)
        forms = dict(zip(("do", "to_do", "thing", "done", "you_do", "did"), action.split(" | "), strict=False))
        verb, _, rest = forms["do"].partition(" ")
        if self._language == "fr":
            ne, pas = "n’" if verb[0] in "aeéo" else "ne ", self._rng.choice(["pas", "jamais", "surtout pas"])
            return forms | {"negated": f"{ne}{verb} {pas} {rest}"}
        *middle, last = rest.split()
        is_particle, no = last in ("ein", "aus", "auf", "ab"), self._rng.choice(["nicht", "bitte nicht", "niemals"])
        negated = [verb, *middle, no, last] if is_particle else [verb, rest, no]
        return forms | {"negated": " ".join(negated), "verb": forms["to_do"].split()[-1]}


def mistyped(text: str, rng: random.Random) -> str:
    """With two letters swapped, or one dropped; as often near the start, where the verb is, as anywhere else."""
    place = rng.randrange(1, min(len(text), rng.choice([6, len(text)])))
    pair = text[place : place + 2]
    return text[:place] + rng.choice([pair[::-1], pair[::-1], pair[1:]]) + text[place + 2 :] if pair.isalpha() else text


def _third_person(verb: str) -> str:
    first, space, rest = verb.partition(" ")
    return re.sub(r"(?<=[^aeiou])y$", "ie", first) + "e" * first.endswith(("sh", "ch", "s", "x")) + "s" + space + rest


def _english(listed: str, thing: str, rest: str, rng: random.Random) -> dict[str, str]:
    verb, *irregular = listed.split("/")
    stem = verb + verb[-1] if verb in _DOUBLED else verb.removesuffix("e")
    past = irregular[0] if irregular else re.sub(r"(?<=[^aeiou])y$", "i", stem) + "ed"
    participle = irregular[-1] if irregular else past
    is_particle = rest in ("on", "off", "up", "down", "out", "away") and rng.random() < 0.6
    tail = f"{rest} {thing}" if is_particle else f"{thing} {rest}".strip()
    bare = re.sub(r"\b(the|a|an|my|to|for)\b ", "", f"{thing} {rest}")
    return {
        "do": f"{verb} {tail}",
        "does": f"{_third_person(verb)} {tail}",
        "doing": f"{stem}ing {tail}",
        "did": f"{past} {tail}",
        "have_done": f"{participle} {tail}",
        "thing": thing,
        "done": f"{participle} {rest}".strip(),
        "terse": bare if rest and rng.random() < 0.6 else f"{verb} {bare}",
    }
