"""Start a tagger's network from a trained one, whose functions and slots may differ."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch

from fsm_call.encoder.tagger.heads import Rows
from fsm_call.encoder.tagger.slots import Slot
from fsm_call.encoder.tagger.tagging import Tagger
from fsm_call.jsontext import spell
from fsm_call.training.network import TaggerNetwork


def _rows_by_meaning(slots: Mapping[str, Sequence[Slot]]) -> dict[str, dict[object, int]]:
    """For each weight of the heads, the row that each function, slot or option has in it."""
    rows, classes = Rows.of(slots), {name: row for row, name in enumerate([*slots, None, ""])}
    own, shared, options = dict[object, int](), dict[object, int](), dict[object, int]()
    for function, (name, listed) in enumerate(slots.items()):
        for place, slot in enumerate(listed):
            own[name, slot.path], shared[slot.path] = rows.own[function, place], rows.shared[function, place]
            meanings = [("read",), ("derived",), *slot.scales, *map(spell, slot.constants)]
            options |= {
                (name, slot.path, o): row for o, row in zip(meanings, rows.options[function, place], strict=False)
            }
    by_class = dict.fromkeys(("functions.weight", "functions.bias"), dict[object, int](classes.items()))
    return by_class | {"own_spans": own, "shared_spans": shared, "lengths": shared, "options": options}


@torch.no_grad()
def inherit(network: TaggerNetwork, slots: Mapping[str, Sequence[Slot]], earlier: Tagger) -> None:
    """What is new keeps the weights that it starts with."""
    trained, weights = earlier.trained, network.state_dict()
    for name in trained.body.keys() & network.encoder.state_dict().keys():
        weights[f"encoder.{name}"].copy_(torch.from_numpy(np.array(trained.body[name], np.float32)))
    old, new = _rows_by_meaning(earlier.slots), _rows_by_meaning(slots)
    for name, stored in trained.weights.items():
        given = torch.from_numpy(np.array(stored, np.float32))
        if name not in new:
            weights[name].copy_(given.reshape(weights[name].shape))
        for meaning in old.get(name, {}).keys() & new.get(name, {}).keys():
            weights[name][new[name][meaning]] = given[old[name][meaning]]
