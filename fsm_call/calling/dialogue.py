"""Decide on a request, which may answer the last decision: with a value, a correction, a choice, a yes or a no."""

from collections.abc import Iterable
from dataclasses import replace

from fsm_call.calling.calibration import Calibration
from fsm_call.calling.calls import Caller
from fsm_call.calling.decide import Decider
from fsm_call.calling.decision import Decision, Previous
from fsm_call.calling.guidance import Guidance
from fsm_call.calling.learned import LearnedProposer, filled_in
from fsm_call.calling.questions import asking_for, question_for
from fsm_call.calling.request import Reply, Request
from fsm_call.calling.restraint import acts_of, effects, is_asked_for
from fsm_call.calling.weighing import Intent, Reviewed, has_a_favourite, weigh, without_a_call
from fsm_call.compiler.conformity import call_text
from fsm_call.compiler.functions.call import Call
from fsm_call.compiler.narrowing import settle, subset, without_required
from fsm_call.encoder.similarity import Similarity
from fsm_call.errors import PromptError
from fsm_call.jsontext import spell
from fsm_call.judging.replies import is_assent, is_refusal
from fsm_call.models.runtime.sequence import Work
from fsm_call.proposal import Argument, Proposal
from fsm_call.values.identifiers import spaced
from fsm_call.values.kinds import field_of

_PLAIN = 0.7  # the probability from which a reply is taken for a yes, a no or a correction
_OTHER_FUNCTION = 0.9  # and the tagger's, from which it leaves a question unanswered and starts something else
_NEARER = 0.05  # in cosine, that a reply must be to one option than to the other


class Dialogue:
    def __init__(
        self,
        caller: Caller,
        decider: Decider,
        learned: LearnedProposer | None,
        similarity: Similarity,
        guidance: Guidance,
        calibration: Calibration,
    ) -> None:
        self._guidance, self._calibration = guidance, calibration
        self._caller, self._decider, self._learned, self._similarity = caller, decider, learned, similarity

    def decide(self, request: Request) -> Work[Decision]:
        previous, functions = request.previous, request.offered.outline.signatures
        if previous and previous.name:
            self._check(request, previous)
            decision = yield from self._after_a_call(request, previous)
        elif previous and previous.prompt and functions.keys() & previous.options:
            decision = yield from self._after_options(request, previous)
        else:
            decision = yield from self._afresh(request)
        return replace(
            decision,
            question=question_for(decision, functions, request.options.thresholds),
            prompt=decision.prompt or request.prompt,
        )

    def completed_by_guesses(self, request: Request, call: Call) -> Work[Reply]:
        """For a caller that must have a whole call. The guesses stay in `missing`."""
        if self._learned and not self._learned.model.has_language_model:
            known = {key: Argument(value, 1.0, "previous") for key, value in call.parameters.items()}
            return Reply(
                calls=[self._guidance.review(request).call(filled_in(request.offered, Proposal(call.name, known)))]
            )
        every = subset(request.offered.compiled, (call.name,))
        turn = yield from self._caller.open(
            request, call.name, (whole := settle(every, call.name, call.parameters)) or every
        )
        written = yield from turn.propose()
        known = {key: Argument(value, 1.0, "previous") for key, value in call.parameters.items() if whole}
        return turn.reply([self._guidance.review(request).call(replace(written, arguments=written.arguments | known))])

    def _check(self, request: Request, previous: Previous) -> None:
        outline = request.offered.outline
        if previous.name is None or previous.name not in outline.signatures:
            raise PromptError(f'"previous" names {spell(previous.name)}, which is not among the functions')
        if not without_required(outline).accepts(call_text(outline, previous.name, previous.parameters)):
            raise PromptError(f'"previous" has a parameter or a value that {previous.name} doesn\'t take')

    def _afresh(self, request: Request) -> Work[Decision]:
        if not (self._learned and (taggings := self._learned.tag_each(request))):
            return (yield from self._decider.decide(request))
        intent, proposals = self._learned.intent(request, taggings), []
        thresholds = request.options.thresholds
        if (
            len(taggings) > 1
            or without_a_call(intent, thresholds).status == "call"
            or has_a_favourite(intent, thresholds)
        ):
            for tagging in taggings:
                proposals.append((yield from self._learned.propose(request, tagging, may_lack=True))[0])
        names = [tagging.proposal.name for tagging in taggings]
        return self._weighed(
            request,
            intent._replace(is_command=intent.is_command * self._learned.is_asked_for(request, names)),
            proposals,
        )

    def _weighed(self, request: Request, intent: Intent, proposals: list[Proposal]) -> Decision:
        calls = [Reviewed.by(self._guidance.review(request), proposal) for proposal in proposals]
        intent = intent._replace(is_destructive="destroys" in effects(request, (call.call.name for call in calls)))
        return weigh(intent, calls, self._calibration, request.options.thresholds)

    def _settled(self, request: Request, proposal: Proposal, is_command: float = 1.0) -> Decision:
        """The function is beyond doubt."""
        functions = {name: float(name == proposal.name) for name in request.offered.outline.signatures}
        return self._weighed(request, Intent(is_command, functions), [proposal])

    def _cancelled(self, request: Request, chance: float) -> Decision:
        return Decision("not_a_command", 1 - chance, 0.0, dict.fromkeys(request.offered.outline.signatures, 0.0))

    def _after_a_call(self, request: Request, previous: Previous) -> Work[Decision]:
        acts, function = acts_of(request), request.offered.outline.signatures[str(previous.name)]
        is_yes, is_no = is_assent(request.prompt, function=function.name), is_refusal(request.prompt)
        if (
            (is_yes or is_no)
            and len(previous.missing) == 1
            and field_of(function.parameters, previous.missing[0]).types == {"boolean"}
        ):
            given = {previous.missing[0]: Argument(is_yes, 1.0, "previous")}
            return self._settled(request, _merged(previous, Proposal(function.name, given)))
        if (is_no and previous.is_open) or (
            acts["negation"] >= _PLAIN and effects(request, [function.name]) != {"reads"}
        ):
            return self._cancelled(request, acts["refusal"] + acts["negation"])
        if is_yes and previous.is_open:
            decision = self._settled(request, _merged(previous._replace(unsure=()), Proposal(function.name, {})))
            return replace(decision, is_confirmed=decision.status == "call" and not previous.unsure)
        fresh, is_correction = None, acts["correction"] >= 0.5
        awaits_a_value = bool(previous.missing or previous.unsure or is_correction)
        # Only a tagger that was trained on replies can tell an answer from another request by itself.
        if not (awaits_a_value and self._learned and self._learned.model.takes_replies):
            fresh = yield from self._afresh(request)
            if acts["question"] >= _PLAIN or (not is_correction and _stands_alone(fresh, previous)):
                return self._completed(request, fresh, previous)
        answer = yield from self._answer(request, previous)
        if answer is None or not answer.arguments:
            return self._completed(request, fresh or (yield from self._afresh(request)), previous)
        # After a finished call nothing was asked, so a remark or a question that has a value in it calls nothing.
        is_command = (
            1.0
            if previous.missing or previous.unsure
            else is_asked_for(request, [function.name], self._guidance.index(request.offered.outline))
        )
        return replace(self._settled(request, _merged(previous, answer), is_command), prompt=previous.prompt)

    def _answer(self, request: Request, previous: Previous) -> Work[Proposal | None]:
        """The values that a reply gives. None if it is about another function."""
        name, asked = str(previous.name), [*previous.missing, *previous.unsure]
        if self._learned and (tagging := self._learned.tag_reply(request, name, asked)):
            if tagging.is_command * tagging.functions[name] < (1 - _OTHER_FUNCTION if asked else 0.5):
                return None
            proposal, _ = yield from self._learned.propose(request, tagging, may_lack=True)
        elif self._learned and not self._learned.model.has_language_model:
            return None
        else:
            question = asking_for(request.offered.outline.signatures[name], asked) if asked else None
            said = [
                (previous.prompt or spaced(name), "user"),
                (question or spell(previous.parameters), "assistant"),
                (request.prompt, "user"),
            ]
            exchange = replace(request, messages=[{"role": role, "content": text} for text, role in said])
            allowed = without_required(subset(request.offered.compiled, (name,)))
            proposal = yield from (yield from self._caller.open(exchange, name, allowed)).propose()
        # The model repeats earlier values and makes others up. Those of the reply have words there, or were asked for.
        given = {
            key: new
            for key, new in proposal.arguments.items()
            if new.span or new.options and (key in asked or new.source == "tagger")
        }
        return replace(
            proposal,
            arguments=given,
            absences={k: p for k, p in proposal.absences.items() if k not in previous.parameters},
        )

    def _completed(self, request: Request, fresh: Decision, previous: Previous) -> Decision:
        """In "Move it to Friday", what is missing may be a value of the last call."""
        if not (
            fresh.call and fresh.proposal and (shared := [key for key in fresh.missing if key in previous.parameters])
        ):
            return fresh
        # The same request again with no value, such as a second "delete a task", is asked about.
        if fresh.name == previous.name and not fresh.call.parameters:
            return fresh
        proposal = replace(fresh.proposal, arguments=fresh.proposal.arguments | _kept(previous, shared))
        outline = request.offered.outline
        if (
            not without_required(outline).accepts(call_text(outline, proposal.name, proposal.values))
            or request.offered.lists.get(proposal.name, {}).keys() & shared
            and previous.name not in request.offered.lists
        ):
            return fresh
        return self._weighed(request, Intent(fresh.is_command, fresh.functions), [proposal])

    def _after_options(self, request: Request, previous: Previous) -> Work[Decision]:
        acts, outline = acts_of(request), request.offered.outline
        options = [name for name in previous.options if name in outline.signatures]
        if (chance := acts["refusal"] + acts["negation"]) >= _PLAIN:
            return self._cancelled(request, chance)
        numbers = [
            mention.readings[0].readings[0] for mention in request.evidence[0].mentions if mention.sort == "amount"
        ]
        prompt = previous.prompt
        if is_assent(request.prompt):
            name = options[0]
        elif (
            numbers and numbers[0] in range(1, len(options) + 1) and len(request.prompt.split()) <= 3
        ):  # "the second one"
            name = options[int(numbers[0]) - 1]
        else:
            fresh = yield from self._afresh(request)
            cosines = dict(
                zip(outline.signatures, self._similarity.match(outline, request.prompt).cosines, strict=True)
            )
            name, *others = sorted(options, key=cosines.__getitem__, reverse=True)
            is_nearer = cosines[name] >= max(cosines.values()) - _NEARER and all(
                cosines[name] - cosines[other] >= _NEARER for other in others
            )
            if fresh.status == "call" or (fresh.name not in options if fresh.name else not is_nearer):
                return fresh
            name, prompt = fresh.name or name, f"{prompt} {request.prompt}"
        original = replace(request, messages=[{"role": "user", "content": prompt}], previous=None)
        if self._learned and (tagging := self._learned.tag_reply(original, name, None)):
            proposal, _ = yield from self._learned.propose(original, tagging, may_lack=True)
        else:
            turn = yield from self._caller.open(original, name, subset(request.offered.compiled, (name,)))
            proposal = yield from turn.propose()
        return replace(self._settled(original, proposal), prompt=prompt, spans={})


def _stands_alone(fresh: Decision, previous: Previous) -> bool:
    """While a question is open, that takes a sure call to another function."""
    is_sure, is_other = fresh.status == "call", bool(fresh.call) and fresh.name != previous.name
    return is_sure and is_other if previous.missing else is_sure or is_other


def _kept(previous: Previous, keys: Iterable[str]) -> dict[str, Argument]:
    """A value that was in doubt stays so until it is given again or confirmed."""
    return {key: Argument(previous.parameters[key], 0.5 if key in previous.unsure else 1.0, "previous") for key in keys}


def _merged(previous: Previous, answer: Proposal) -> Proposal:
    return replace(answer, arguments=_kept(previous, previous.parameters) | answer.arguments)
