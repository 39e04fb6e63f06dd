"""What answers, in numpy, against what was trained, in torch."""

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from fsm_call.encoder.tagger.heads import Heads, literal_choices
from fsm_call.encoder.tagger.pieces import Pieces
from fsm_call.encoder.tagger.slots import Slot, Unreadable
from fsm_call.training.network import TaggerNetwork

ROOM = Slot(path=("room",), kind="choice", choices=("hall", "attic"), constants=("hall", "attic"))
SLOTS = {"a": [ROOM], "b": [], "c": [Slot(path=("n",), kind="number", scales=(60,)), ROOM]}


@torch.no_grad()
def test_the_heads_agree():
    torch.manual_seed(0)
    config = AutoConfig.for_model("bert", hidden_size=12, intermediate_size=12, num_hidden_layers=1)
    pieces = Pieces(AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2").backend_tokenizer)
    network = TaggerNetwork(AutoModel.from_config(config), pieces, SLOTS).eval()
    for weight in network.parameters():
        weight.normal_()
    heads = Heads({name: weight.numpy() for name, weight in network.state_dict().items()}, SLOTS)
    words = ["heat", "the", "Attic", "for", "2", "hours", "and", "then", "some", "more", "please"]
    encoded = network.encode([words])
    assert np.allclose(heads.functions(encoded.sentence[0].numpy()), network.functions(encoded.sentence), atol=1e-4)
    for number, slots in enumerate(SLOTS.values()):
        vectors, chosen = encoded.words[0].numpy(), torch.tensor([number])
        wanted = network.span_scores(encoded, chosen)[0, ..., : len(slots)]
        assert np.allclose(heads.spans(vectors, number), wanted, atol=1e-3)
        wanted = network.option_scores(encoded, chosen, [words])[0]
        assert np.allclose(heads.options(vectors, number, words), wanted, atol=1e-3)


@pytest.mark.parametrize(("word", "choice"), [("Indiana", "India"), ("office", "off")])
def test_a_longer_word_does_not_name_a_choice(word, choice):
    slot = Slot(path=("v",), kind="choice", choices=(choice,), constants=(choice,))
    assert (slot.read(choice.upper()), literal_choices([slot], [word, choice])) == (choice, [(0, 2, 1)])
    with pytest.raises(Unreadable):
        slot.read(word)
