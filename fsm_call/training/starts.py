"""What a tagger's network starts as: a pretrained encoder, or a trained tagger, whose functions may differ."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from transformers import AutoConfig, AutoModel

from fsm_call.encoder.bases import BASES
from fsm_call.encoder.checker.inputs import Feature
from fsm_call.encoder.checker.network import shipped_update
from fsm_call.encoder.tagger.heads import Rows
from fsm_call.encoder.tagger.pieces import Pieces
from fsm_call.encoder.tagger.slots import Slot
from fsm_call.encoder.tagger.tagging import Tagger
from fsm_call.encoder.tagger.words import CASINGS
from fsm_call.errors import ModelError
from fsm_call.jsontext import spell
from fsm_call.models.checkpoint.files import Part
from fsm_call.models.checkpoint.names import resolve
from fsm_call.models.checkpoint.pretrained import pretrained
from fsm_call.models.checkpoint.tokenizer import Tokenizer
from fsm_call.training.checker.network import merge
from fsm_call.training.network import TaggerNetwork, with_quick_dropout

# On such short texts the plain attention is the faster one, above all backward.
_OPTIONS = {"dtype": torch.float32, "attn_implementation": "eager"}


def pieces_of(encoder: str) -> Pieces:
    return Pieces(Tokenizer(resolve(encoder, Part.TOKENIZER | Part.WEIGHTS)).backend)


def from_encoder(encoder: str, pieces: Pieces, slots: Mapping[str, Sequence[Slot]]) -> TaggerNetwork:
    """Where the checker has the same base, the tagger starts as that, and so knows where values begin and end."""
    try:
        body = pretrained(AutoModel, resolve(encoder, Part.TOKENIZER | Part.WEIGHTS), **_OPTIONS)
        network = TaggerNetwork(with_quick_dropout(body), pieces, slots)
    except Exception as error:  # transformers raises many kinds
        raise ModelError.loading(encoder, "encoder", error) from error
    if base := next((base for base, name in BASES.items() if name == encoder), None):
        merge(network.encoder, update := shipped_update(base))
        features = torch.tensor(update["features"]).float()
        network.casing.data = features[:CASINGS] + features[Feature.WORD] + features[Feature.PLAIN]
    return network


def from_tagger(earlier: Tagger, slots: Mapping[str, Sequence[Slot]]) -> TaggerNetwork:
    """With that one's encoder, and with new heads."""
    trained = earlier.trained
    body = AutoModel.from_config(AutoConfig.for_model(**trained.config), **_OPTIONS)
    body.load_state_dict({name: torch.tensor(weight) for name, weight in trained.body.items()}, strict=False)
    return TaggerNetwork(with_quick_dropout(body), trained.pieces, slots)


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
def inherit_heads(network: TaggerNetwork, slots: Mapping[str, Sequence[Slot]], earlier: Tagger) -> None:
    """What is new keeps the weights that it starts with."""
    trained, weights = earlier.trained, network.state_dict()
    old, new = _rows_by_meaning(earlier.slots), _rows_by_meaning(slots)
    for name, stored in trained.weights.items():
        given = torch.from_numpy(np.array(stored, np.float32))
        if name not in new:
            weights[name].copy_(given.reshape(weights[name].shape))
        for meaning in old.get(name, {}).keys() & new.get(name, {}).keys():
            weights[name][new[name][meaning]] = given[old[name][meaning]]
