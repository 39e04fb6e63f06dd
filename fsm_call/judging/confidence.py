"""From the signals of some candidates to probabilities."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fsm_call.judging import policy
from fsm_call.judging.findings import Candidate, Findings, Signals


class Weights(NamedTuple):
    """Fitted by `eval --fit`."""

    call: Sequence[float]  # one for each of `Signals`
    command: Sequence[float]  # one for each of `command_signals`


class Weighed(NamedTuple):
    ranked: list[tuple[float, Candidate]]  # each with its confidence, the best first
    is_command: float
    functions: dict[str, float]  # the probability of each, if one fits; the likeliest first

    def mass(self, name: str) -> float:
        """The probability that one of this function's candidates is right."""
        return sum(confidence for confidence, candidate in self.ranked if candidate.proposal.name == name)


def chance(log_odds: float) -> float:
    return 0.5 * (1 + math.tanh(log_odds / 2))


def score(signals: Sequence[float], weights: Sequence[float]) -> float:
    """The log odds that some signals give."""
    return min(math.fsum(signal * weight for signal, weight in zip(signals, weights, strict=True)), 50.0)


def log_odds(candidate: Candidate, weights: Weights) -> float:
    """That a candidate is right, if it has no rival. An unchecked, atypical or denied one gets even odds at best."""
    trust = policy.TRUST.get(candidate.proposal.source)
    found = candidate.signals.check + trust if trust else score(candidate.signals, weights.call)
    found += policy.TYPICAL_GAIN if candidate.is_typical and candidate.effect == "reads" else 0.0
    may_act = candidate.is_checked and candidate.is_typical is not False and not candidate.is_denied
    return found if may_act else min(found, 0.0)


def command_signals(findings: Findings) -> list[float]:
    """What says that a text is a command at all, even if no candidate has its values right."""
    best = Signals._make(map(max, zip(*(candidate.signals for candidate in findings.candidates), strict=True)))
    return [
        1.0,
        best.check,
        best.fit,
        best.command,
        best.opening,
        best.is_agreed,
        findings.candidates[0].signals.no_denial,
    ]


def weigh(findings: Findings, weights: Weights) -> Weighed:
    """The candidates exclude each other, so they share a softmax with the case that none is right."""
    odds = [math.exp(log_odds(candidate, weights)) for candidate in findings.candidates]
    if not findings.is_learned:  # nobody has taught that a question or a prohibition may change something here
        odds = [_vetoed(own, candidate) for own, candidate in zip(odds, findings.candidates, strict=True)]
    pairs = zip(odds, findings.candidates, strict=True)
    ranked = sorted(((own / (1 + sum(odds)), candidate) for own, candidate in pairs), key=lambda entry: -entry[0])
    is_right = sum(confidence for confidence, _ in ranked)
    is_command = chance(score(command_signals(findings), weights.command)) if ranked else 0.0
    is_command = max(min(is_command, _ceiling(ranked[0][1], findings.is_learned)), is_right) if ranked else 0.0
    return Weighed(ranked, is_command, _functions(findings.functions, ranked, is_command))


def _vetoed(odds: float, candidate: Candidate) -> float:
    """The odds of a language model's call are at most those that the guard gives it."""
    if candidate.proposal.source in policy.TRUST or candidate.may_be_asked >= 1:
        return odds
    return min(odds, candidate.may_be_asked / (1 - candidate.may_be_asked))


def _ceiling(best: Candidate, is_learned: bool) -> float:
    """The most that speaks for a command, if the guard denies it, or if a tagger and the checker both do."""
    return min(best.may_be_asked, chance(max(best.signals.command, best.signals.fit)) if is_learned else 1.0)


def _functions(
    prior: Mapping[str, float], ranked: list[tuple[float, Candidate]], is_command: float
) -> dict[str, float]:
    """A function's right candidates count for it. What they leave of `is_command` goes by the first proposer."""
    if not is_command:
        return dict(prior)
    rest = is_command - sum(confidence for confidence, _ in ranked)
    found = {candidate.proposal.name: 0.0 for _, candidate in ranked}
    found |= {name: rest * share / is_command for name, share in prior.items()}
    for confidence, candidate in ranked:
        found[candidate.proposal.name] += confidence / is_command
    if rest <= 0:  # a function that wasn't tried isn't ruled out by that
        tried = {candidate.proposal.name for _, candidate in ranked}
        untried = {name: share * (1 - is_command) for name, share in prior.items() if name not in tried}
        found = {name: share * (1 - sum(untried.values())) for name, share in found.items()} | untried
    return dict(sorted(found.items(), key=lambda entry: -entry[1]))
