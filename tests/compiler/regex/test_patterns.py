"""Patterns against Node's RegExp."""

import json
import random
import shutil
import subprocess

import pytest
import regex

import fsm_call
from fsm_call.compiler.regex.search import Pattern
from tests.support import call_text, compile_value, takes

ATOMS = [
    "a",
    "b",
    "1",
    ".",
    r"\d",
    r"\w",
    r"\W",
    r"\s",
    r"\S",
    "[ab]",
    "[^a]",
    r"[\d\n]",
    '"',
    r"\\",
    "é",
    "😀",
    r"\u{1F600}",
    r"\x61",
    "[^]",
]
ALPHABET = 'aaabb1 \n"\\é😀\u2028\xa0٣_'
NODE = """
const cases = JSON.parse(require("fs").readFileSync(0, "utf8"));
const finds = (pattern, text) => {  // V8 would also try between the halves of a surrogate pair
  return new RegExp(`^[^]*?(?:${pattern})`, "u").test(text);
};
console.log(JSON.stringify(cases.map(([pattern, texts]) => texts.map((text) => finds(pattern, text)))));
"""


def random_pattern(rng, depth=0):
    def term():
        roll = rng.random()
        if roll < 0.15:
            return rng.choice(["^", "$", r"\b", r"\B"])
        if roll < 0.25 and depth < 2:
            return f"(?{rng.choice('=!')}{random_pattern(rng, depth + 1)})"
        atom = f"({random_pattern(rng, depth + 1)})" if roll < 0.4 and depth < 2 else rng.choice(ATOMS)
        return atom + rng.choice(["", "", "", "*", "+", "?", "{2}", "{0,2}", "{1,}", "*?"])

    def option():
        return rng.choice(["", "^"]) + "".join(term() for _ in range(rng.randint(1, 3))) + rng.choice(["", "", "$"])

    return "|".join(option() for _ in range(rng.choice([1, 1, 2])))


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is absent")
@pytest.mark.slow
def test_patterns_agree_with_node():
    rng = random.Random(0)
    fixed = [
        r"^\p{Lu}\p{Ll}*$",
        r"^\P{L}+$",
        r"\p{Script=Arabic}",
        r"^((?!ab).)*$",
        r"^(?=.*\d)(?=.*a).{3,}$",
        r"\ud83d\ude00",
        r"\cJ",
    ]
    patterns = fixed + [random_pattern(rng) for _ in range(300)]
    cases = [(p, ["".join(rng.choices(ALPHABET, k=rng.randint(0, 5))) for _ in range(40)] + ["Éa"]) for p in patterns]
    verdicts = json.loads(
        subprocess.run(["node", "-e", NODE], input=json.dumps(cases), text=True, capture_output=True, check=True).stdout
    )
    for (pattern, texts), wanted in zip(cases, verdicts, strict=True):
        automaton = compile_value({"type": ["string", "null"], "pattern": pattern})
        printed = regex.compile(automaton.regex)
        assert [takes(automaton, text) for text in texts] == wanted, pattern
        assert [Pattern(pattern).finds(text) for text in texts] == wanted, pattern
        assert [bool(printed.fullmatch(call_text({"v": text}))) for text in texts] == wanted, pattern


@pytest.mark.parametrize(
    ("pattern", "good", "bad"), [(r"^[\w-.]+$", "a-b.c", "a b"), ("^a{$", "a{", "a"), (r"^\-\@$", "-@", "")]
)
def test_loose_spellings_that_real_schemas_use(pattern, good, bad):
    automaton = compile_value({"type": "string", "pattern": pattern})
    assert takes(automaton, good) and not takes(automaton, bad)


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        (r"(a)\1", "backreference"),
        ("(?<=a)b", "lookbehind"),
        ("(?x)a", "group"),
        ("[a", "unclosed"),
        ("a)", "unmatched"),
    ]
    + [("*a", "nothing to repeat"), (r"a\Q", "unknown escape"), (r"\p{Nope}", "property"), ("[z-a]", "out of order")]
    + [("(" * 60 + ")" * 60, "limit"), ("a" * 20_001, "limit")],
    ids=lambda value: value[:20],
)
def test_what_no_automaton_can_check_is_refused(pattern, cause):
    with pytest.raises(fsm_call.InputError, match=f'f.v: "pattern" .*{cause}'):
        compile_value({"type": "string", "pattern": pattern})
