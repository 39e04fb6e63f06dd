"""Every number that decides a status, each with its reason. The fitted weights are in `calibration.py`."""

from collections.abc import Mapping
from dataclasses import dataclass

from fsm_call.proposal import Origin
from fsm_call.signature import Effect


@dataclass(frozen=True)
class Thresholds:
    """The numbers that a user may set."""

    reject: float = 0.3  # `is_command` below this is no command; under a half, since asking costs less than ignoring
    accept: float = 0.7  # from here on, it is worth a question; a call needs as much confidence
    choice: float = 0.8  # the probability that makes a function or an argument certain
    margin: float = 0.2  # and its lead over the next

    @property
    def confidence(self) -> float:
        """The least that a call needs, unless a calibration says otherwise."""
        return min(self.accept, self.choice)


# Below this probability, a value that nobody stated is a guess. A language model's probabilities run too high.
GUESS: dict[Origin, float] = {"language model": 0.9, "fallback": 0.5, "tagger": 0.5}
# The checker must be this sure to overrule code: that a choice needs no words, or that a date is only an aside.
VOUCHED = 0.8
# Likelier than not.
EVEN = 0.5
# From this confidence on, no further candidate could take the first one's place, so none is looked for.
SETTLED = 0.9
# How many functions get a candidate, and how many variants a proposal gets. Each one is a chance for a false pass.
FUNCTIONS_TRIED, VARIANTS = 3, 8
# For the same reason, a choice that has no words gets this many rivals, and a missing one is only guessed among so few.
OTHER_CHOICES, FEW_CHOICES = 2, 4
# A model without a tool format writes its calls in a list, and goes on in it too readily.
SURE_IN_A_LIST = 0.99
# A logit says no more past this, and one signal must not outvote all the others.
STRONGEST = 6.0
# What these sources add to the checker's log odds. An example settles the matter, and a large model nearly does.
TRUST: dict[Origin, float] = {"example": 2 * STRONGEST, "fallback": 4.0}
# So many real examples show how a function is asked for. `learn` applies this number and the next.
ENOUGH_EXAMPLES = 30
# A request that is further from them than all but this share of them is asked about, since it is often for a
# neighbouring task that the app lacks.
ATYPICAL_SHARE = 0.1
# The log odds that a nearer request gains, if its function only reads: a detail that the call lacks does no harm there.
TYPICAL_GAIN = 2.0
# Under this `is_command`, a text is plainly no command, and isn't sent to a fallback.
PLAINLY_NONE = 0.05
# Where a definition doesn't say what a function does, doubt goes to the graver effect.
_SURELY_READS, _MAY_READ, _MAY_DESTROY = 0.8, 0.1, 0.3


def likely_effect(whole: Mapping[Effect, float], by_description: Mapping[Effect, float]) -> Effect:
    """The effect to assume, given the probability of each by the name and the description, and by that alone."""
    if whole["reads"] >= _SURELY_READS and by_description["reads"] >= _MAY_READ:
        return "reads"
    return "destroys" if max(whole["destroys"], by_description["destroys"]) >= _MAY_DESTROY else "changes"


def least_for_an_agent(effect: Effect, follows_result: bool, thresholds: Thresholds, least_to_decide: float) -> float:
    """The probability of being asked for that a call needs under `auto`. Reading is harmless, and so is a next step."""
    if effect == "destroys":
        return least_to_decide
    return 0.0 if effect == "reads" or follows_result else thresholds.reject
