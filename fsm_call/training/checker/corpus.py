"""The checker's labelled requests. `corpus/README.md` describes their format."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fsm_call.compiler.functions.example import Example
from fsm_call.proposal import Argument, Proposal, Span, Turn, extent
from fsm_call.signature import Effect, Parameter, Signature
from fsm_call.values.evidence import Evidence
from fsm_call.values.identifiers import spaced
from fsm_call.values.kinds import field_of
from fsm_call.values.linking import grounded
from fsm_call.values.names import names_of
from fsm_call.values.setting import Place

FOLDER = Path(__file__).with_name("corpus")
SETTING = Place("UTC", "en_US").at("2031-03-12T09:00")
_LINE = re.compile(r"(?:(>)|\?(\w+))?([+-]) (.+)")
_MARK = re.compile(r"\[([\w,]+)(?:(\^)|=([^:\]]+))?:([^\[\]]+)\]| ?\{(\w+)=([^{}]+)\}")
_FORMATS = {"date": "date", "time": "time", "datetime": "date-time", "duration": "duration"}


class Labelled(NamedTuple):
    """A text and a call, and whether the call does all that the text asks and nothing else."""

    text: str
    function: Signature
    proposal: Proposal
    is_right: bool
    turn: Turn = "request"
    asked: tuple[str, ...] = ()
    has_all_spans: bool = True  # so that a value without one has no words in the text


class App(NamedTuple):
    language: str
    functions: list[Signature]
    effects: dict[str, Effect]
    requests: list[Labelled]


def read_corpus(paths: Iterable[Path]) -> list[App]:
    return [app for path in paths for app in (_pairs if path.suffix == ".jsonl" else _apps)(path)]


def _apps(path: Path) -> Iterator[App]:
    for block in re.split(r"(?m)^#.*\n", path.read_text("utf-8"))[1:]:
        app = App(path.name[:2], [], {}, [])
        for head, *lines in (part.splitlines() for part in re.split(r"(?m)^@ ", block)[1:]):
            name, effect, description = head.split(" | ")
            parameters = (_parameter(*line.strip().split(" | ")) for line in lines if line.startswith(" "))
            app.functions.append(function := Signature(name, description, tuple(parameters)))
            app.effects[name] = effect  # type: ignore[assignment]
            app.requests.extend(_labelled(found, function) for found in map(_LINE.fullmatch, lines) if found)
        yield from [app] if app.requests else []


def _parameter(name: str, kind: str, description: str) -> Parameter:
    kind, _, listed = kind.partition(":")
    choices = (False, True) if kind == "boolean" else tuple(filter(None, map(str.strip, listed.split(","))))
    types = frozenset(["boolean" if kind == "boolean" else "number" if kind in ("number", "change") else "string"])
    found = Parameter(
        name.rstrip("!"), description + " RRULE" * (kind == "repeat"), name[-1] == "!", types, choices, {}
    )
    if kind == "list":
        return found._replace(types=frozenset(["array"]), choices=(), items=found)
    return found._replace(patterns=(_FORMATS[kind],) if kind in _FORMATS else ())


def _choice(words: str, parameter: Parameter) -> Any:
    if parameter.types == {"boolean"}:
        return words.lower() not in ("false", "no", "off")
    return next(iter(names_of(parameter.names).match(words)), words) if parameter.names else words


def _labelled(line: re.Match[str], function: Signature) -> Labelled:
    text, done, arguments, items = "", 0, dict[str, Argument](), dict[str, list[tuple[Span, Any]]]()
    for mark in _MARK.finditer(line[4]):
        text, done = text + line[4][done : mark.start()], mark.end()
        if mark[5]:
            arguments[mark[5]] = Argument(_choice(mark[6], field_of(function.parameters, mark[5])), 1.0, "tagger")
            continue
        span, text = (len(text), len(text + mark[4])), text + mark[4]
        for key in mark[1].split(","):
            parameter = field_of(function.parameters, key)
            value = mark[4] if mark[2] else _choice(mark[3] or mark[4], parameter)
            if parameter.items and value in parameter.names:
                own = items[key] = [*items.get(key, ()), (span, value)]
                found = Argument(
                    [value for _, value in own], 1.0, "tagger", extent([at for at, _ in own]), items=tuple(own)
                )
            elif key in arguments and arguments[key].span:  # a day that stands apart from its time
                found = arguments[key]._replace(borrows=(*arguments[key].borrows, span))
            else:
                found = Argument([] if parameter.items else value, 1.0, "previous" if mark[2] else "tagger", span)
            arguments[key] = found
    turn: Turn = "amendment" if line[1] else "answer" if line[2] else "request"
    proposal, asked = Proposal(function.name, arguments), (line[2],) if line[2] else ()
    return Labelled((text + line[4][done:]).rstrip(), function, proposal, line[3] == "+", turn, asked)


def _pairs(path: Path) -> Iterator[App]:
    """Each line has a function without a schema, and some calls with requests that mean them and near ones."""
    rows = list(map(json.loads, path.read_text("utf-8").splitlines()))
    for first in range(0, len(rows), 6):
        app = App("en", [], {}, [])
        for row in rows[first : first + 6]:
            values = {key: value for call in row["calls"] for key, value in call["arguments"].items()}
            function = Signature(row["name"], row["description"], tuple(map(_parameter_like, values, values.values())))
            app.functions.append(function)
            for call, verdict in ((call, verdict) for call in row["calls"] for verdict in ("yes", "no")):
                for text in call[verdict]:
                    proposal = grounded_call(function, call["arguments"], Evidence(text, SETTING))
                    if all(a.span or _is_short_word(a.value) for a in proposal.arguments.values()):
                        app.requests.append(Labelled(text, function, proposal, verdict == "yes", has_all_spans=False))
        yield app


def _parameter_like(name: str, value: Any) -> Parameter:
    kind = "boolean" if isinstance(value, bool) else "number" if isinstance(value, int | float) else "text"
    return _parameter(name, kind, "")


def _is_short_word(value: Any) -> bool:
    """Whether it may be a boolean or an enum's value, which a request needn't spell."""
    return isinstance(value, bool) or (isinstance(value, str) and spaced(value).replace(" ", "", 1).isalpha())


def grounded_call(function: Signature, values: dict[str, Any], request: Evidence) -> Proposal:
    arguments = {
        key: grounded(Argument(value, 1.0, "tagger"), field_of(function.parameters, key), request)
        for key, value in values.items()
    }
    return Proposal(function.name, arguments)


def app_of(functions: Sequence[Signature], examples: Iterable[Example], language: str = "en") -> App:
    """From examples. One that must call nothing is a wrong request for each function."""
    by_name, app = {function.name: function for function in functions}, App(language, list(functions), {}, [])
    for example in examples:
        if not example.calls:
            app.requests.extend(Labelled(example.prompt, f, Proposal(f.name, {}), False) for f in functions[:8])
            continue
        function, request = by_name[example.calls[0].name], Evidence(example.prompt, SETTING.at(example.now))
        proposal = grounded_call(function, example.calls[0].parameters, request)
        parameters = [(field_of(function.parameters, key), argument) for key, argument in proposal.arguments.items()]
        has_all_spans = all(argument.span or parameter.choices for parameter, argument in parameters)
        app.requests.append(Labelled(example.prompt, function, proposal, True, has_all_spans=has_all_spans))
    return app
