"""The decoder's constants. Benchmarks and tests vary them; docs/benchmarks.md says what each is worth."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    # These change the speed, and in float32 never the result.
    pass_tokens: int = 192  # no prompt joins a pass that is this full
    held_tokens: int = 6144  # nor while the batch is set to hold this many in its KV caches
    draft_tokens: int = 48  # for a lone prompt; a batch is filled up to twice this
    sparse_head: bool = True
    shared_prefix: bool = True

    # These change what the model sees or which token wins. Penalties are in logits.
    forced_runs: bool = True
    name_bias: float = 3.0  # for each word of the request that a function explains less than the best one does
    copy_bias: float = 2.5  # against a value that stops being a piece of the request
    repeat_penalty: float = 6.0  # against text that loops
    mention_bias: float = 4.0  # against leaving out what the request mentions, or listing more than it does
    doubt: float = 0.8  # an optional value that the request doesn't hold is left out below this probability
    faint: float = 0.2  # and below this even if it does, unless the request mentions the parameter
    listing_tokens: int = 3000  # past this, each prompt gets a shortlist
    shortlist: int = 8


GREEDY = {"name_bias": 0.0, "copy_bias": 0.0, "repeat_penalty": 0.0, "mention_bias": 0.0, "doubt": 0.0, "faint": 0.0}
