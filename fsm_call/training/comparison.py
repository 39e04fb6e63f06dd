"""Keep a result out of its folder if it is worse than what is there, or than no teaching."""

import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from fsm_call.batch.evaluate.matching import equal_but_for_case
from fsm_call.compiler.automaton import CompiledSet
from fsm_call.compiler.functions.example import Example
from fsm_call.encoder.similarity import Similarity
from fsm_call.encoder.tagger.filling import Filler
from fsm_call.encoder.tagger.folder import LearnedModel, read_folder
from fsm_call.errors import InputError, ModelError
from fsm_call.models.checkpoint.names import is_learned
from fsm_call.training.report import Learned
from fsm_call.values.evidence import Evidence
from fsm_call.values.setting import Place


class Comparison:
    def __init__(
        self, compiled: CompiledSet, held: Sequence[Example], unaware: LearnedModel, result: LearnedModel
    ) -> None:
        """`unaware` is the result as it was before it was trained on the `held` examples."""
        self._compiled, self._unaware, self._result = compiled, unaware, result
        self._held = [example for example in held if example.calls]

    def refuse_if_worse(self, output: Path, similarity: Similarity, learned: Learned) -> None:
        if rival := self._better_folder(output) or self._better_untaught(similarity, learned):
            cure = (
                "more --minutes"
                if learned.steps < learned.planned_steps
                else "more examples, or correct the wrong ones"
            )
            raise ModelError(f"{output}: is left as it was, since {rival}; give it {cure}, or name another folder")

    def _better_folder(self, output: Path) -> str | None:
        with suppress(InputError):  # anything is better than a damaged one
            if is_learned(output):
                old = read_folder(output)
                known = {example.prompt for example in old.examples}
                # Where the old folder was trained on an example, the new one is judged after the same.
                ours = [self._verdicts(self._result if e.prompt in known else self._unaware, e)[1] for e in self._held]
                return _lead("it gets", [self._verdicts(old, example)[1] for example in self._held], ours)
        return None

    def _better_untaught(self, similarity: Similarity, learned: Learned) -> str | None:
        names = list(self._compiled.signatures)
        nearest = [
            names[similarity.match(self._compiled, e.prompt).cosines.argmax()] == e.calls[0].name for e in self._held
        ]
        ours = [self._verdicts(self._unaware, example)[0] for example in self._held]
        if lead := _lead("with no teaching, the encoder gets the function of", nearest, ours):
            return lead
        if not (learned.before and learned.after):
            return None
        missed = [{miss["prompt"] for miss in report.misses} for report in (learned.before, learned.after)]
        tried = self._held[: min(learned.tried(report) for report in (learned.before, learned.after))]
        theirs, ours = ([example.prompt not in prompts for example in tried] for prompts in missed)
        return _lead("with no teaching, the language model gets", theirs, ours)

    def _verdicts(self, model: LearnedModel, example: Example) -> tuple[bool, bool]:
        """Whether the tagger has the function right, and all the values that it settles."""
        (call,), functions = example.calls, self._compiled.signatures
        if not (scored := model.tagger.score(example.prompt)) or scored.name != call.name:
            return False, False
        found = model.tagger.tag(
            scored, Filler(functions[call.name], Evidence(example.prompt, Place().at(example.now)), {})
        )
        return True, equal_but_for_case(
            found.proposal.values, {k: v for k, v in call.parameters.items() if k not in found.derived}
        )


def _lead(words: str, theirs: Sequence[bool], ours: Sequence[bool]) -> str | None:
    """In words, if it is more than chance would give: two standard deviations, by the sign test."""
    wins, losses = (sum(a and not b for a, b in zip(*sides, strict=True)) for sides in ((theirs, ours), (ours, theirs)))
    is_clear = wins - losses > 2 * math.sqrt(wins + losses)
    return (
        f"{words} {sum(theirs)} of {len(theirs)} held-back examples right, and the result {sum(ours)}"
        if is_clear
        else None
    )
