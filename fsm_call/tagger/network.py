"""The encoder with its three heads: the function, the spans of each slot, and each slot's option."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from fsm_call.tagger.slots import Slot, choice_words, names_choice
from fsm_call.tagger.words import CASINGS, casing

LONGEST = 256  # tokens of a request; what such encoders are trained on
NEVER = -1e4
_LENGTHS = 8  # spans longer than this share a bias


class Encoded(NamedTuple):
    words: Tensor  # [batch, words, dim] each word's first token
    sentence: Tensor  # [batch, dim]
    is_word: Tensor  # [batch, words]


class TaggerNetwork(nn.Module):
    def __init__(self, encoder: Any, tokenizer: Any, slots: Mapping[str, Sequence[Slot]]) -> None:
        """`slots` has each function's. The two classes after the last function are "no command" and "several"."""
        super().__init__()
        self.encoder = encoder
        self.tokenizer = tokenizer
        self._slots = [*slots.values(), (), ()]
        self._pieces = lru_cache(maxsize=50_000)(self._pieces_of)
        marks = tokenizer.encode("", add_special_tokens=True).ids
        self._opening, self._closing = marks[:-1], marks[-1:]
        every, dim = [slot for own in self._slots for slot in own], encoder.config.hidden_size
        # Parameters of one name share weights across functions, so that each learns from the others' examples.
        paths = {path: index for index, path in enumerate(dict.fromkeys(slot.path for slot in every))}
        self.casing = nn.Parameter(torch.zeros(CASINGS, encoder.get_input_embeddings().embedding_dim))
        self.functions = nn.Linear(dim, len(self._slots))
        self.own_spans = nn.Parameter(torch.zeros(len(every) + 1, 3, dim + 1))  # start, inside, end
        self.shared_spans = nn.Parameter(torch.zeros(len(paths) + 1, 3, dim + 1))
        self.lengths = nn.Parameter(torch.zeros(len(paths) + 1, _LENGTHS))
        self.options = nn.Parameter(torch.zeros(sum(slot.options for slot in every) + 1, dim + 1))
        self.literal = nn.Parameter(torch.tensor(4.0))

        # For each function, its slots' and their options' rows. The last row of each weight is padding.
        widest, most = max(map(len, self._slots)) or 1, max((slot.options for slot in every), default=2)
        own, shared = torch.full((2, len(self._slots), widest), -1)
        options, row, option_row = torch.full((len(self._slots), widest, most), -1), 0, 0
        for function, listed in enumerate(self._slots):
            for place, slot in enumerate(listed):
                own[function, place], shared[function, place] = row, paths[slot.path]
                options[function, place, : slot.options] = torch.arange(option_row, option_row + slot.options)
                row, option_row = row + 1, option_row + slot.options
        self.own_rows, self.shared_rows, self.option_rows = (
            nn.Buffer(t, persistent=False) for t in (own, shared, options)
        )

    def _pieces_of(self, word: str) -> list[int]:
        pieces: list[int] = self.tokenizer.encode(word, add_special_tokens=False).ids[:12]
        return pieces or self._closing

    def count_tokens(self, words: Sequence[str]) -> int:
        return sum(len(self._pieces(word)) for word in words) + len(self._opening) + 1

    def fits(self, words: Sequence[str]) -> bool:
        return 0 < len(words) < LONGEST and self.count_tokens(words) <= LONGEST

    def encode(self, batch: Sequence[Sequence[str]]) -> Encoded:
        tokens, casings, firsts = [], [], []
        for words in batch:
            ids, cased, starts = list(self._opening), [0] * len(self._opening), []
            for word in words:
                starts.append(len(ids))
                ids += self._pieces(word)
                cased += [casing(word)] * (len(ids) - starts[-1])
            tokens.append(ids + self._closing)
            casings.append([*cased, 0])
            firsts.append(starts)
        ids_, cased_, first = (self._padded(rows) for rows in (tokens, casings, firsts))
        embedded = self.encoder.get_input_embeddings()(ids_.clamp(min=0)) + self.casing[cased_.clamp(min=0)]
        hidden = self.encoder(inputs_embeds=embedded, attention_mask=ids_ >= 0).last_hidden_state
        sentence = (hidden * (ids_ >= 0)[..., None]).sum(1) / (ids_ >= 0).sum(1, keepdim=True)
        at_words = hidden.gather(1, first.clamp(min=0)[..., None].expand(-1, -1, hidden.shape[-1]))
        return Encoded(at_words, sentence, first >= 0)

    def _padded(self, rows: list[list[int]]) -> Tensor:
        width = max(map(len, rows))
        return torch.tensor([row + [-1] * (width - len(row)) for row in rows], device=self.casing.device)

    def span_scores(self, encoded: Encoded, functions: Tensor) -> Tensor:
        """[batch, first word, last word, slot], against zero for words that are in no span."""
        own, shared = self.own_rows[functions], self.shared_rows[functions]
        weights = self.own_spans[own] + self.shared_spans[shared]
        start, inside, end = torch.einsum("bwd,bskd->kbws", _with_bias(encoded.words), weights)
        through = inside.cumsum(1)
        places = torch.arange(start.shape[1], device=start.device)
        length = places - places[:, None]
        by_length = self.lengths[shared][:, :, length.clamp(0, _LENGTHS - 1)].permute(0, 2, 3, 1)
        scores = (start + inside - through)[:, :, None] + (through + end)[:, None] + by_length - 3
        is_possible = (length >= 0)[None, :, :, None] & encoded.is_word[:, None, :, None] & (own >= 0)[:, None, None]
        return scores.masked_fill(~is_possible, NEVER)

    def option_scores(self, encoded: Encoded, functions: Tensor, batch: Sequence[Sequence[str]]) -> Tensor:
        """[batch, slot, option]. One word is often the whole reason for an option, so the strongest ones count."""
        rows = self.option_rows[functions]
        scores = torch.einsum("bwd,bsod->bsow", _with_bias(encoded.words), self.options[rows])
        spelled = torch.zeros(scores.shape)
        for index, (function, words) in enumerate(zip(functions.tolist(), batch, strict=True)):
            for slot, option, word in _literal_choices(self._slots[function], [word.lower() for word in words]):
                spelled[index, slot, option, word] = 1
        scores = scores + self.literal * spelled.to(scores.device)
        return scores.masked_fill(~encoded.is_word[:, None, None], NEVER).logsumexp(-1).masked_fill(rows < 0, NEVER)


def _with_bias(hidden: Tensor) -> Tensor:
    return nn.functional.pad(hidden, (0, 1), value=1.0)


def _literal_choices(slots: Sequence[Slot], words: list[str]) -> list[tuple[int, int, int]]:
    """The slot, the option and the first word of each choice that the request spells out."""
    return [
        (place, slot.constant_option(index), first)
        for place, slot in enumerate(slots)
        for index, choice in enumerate(slot.constants if slot.kind == "choice" else ())
        if (own := choice_words(choice))
        for first, word in enumerate(words)
        if word.startswith(own[0]) and names_choice(words[first : first + len(own)], choice)
    ]


def log_partition(scores: Tensor) -> Tensor:
    """[batch] the log of the summed weight of every set of spans that don't overlap."""
    ending = scores.logsumexp(-1)
    totals = ending.new_zeros((len(ending), 1))  # for each count of words so far
    for last in range(ending.shape[1]):
        ways = torch.cat([totals + ending[:, : last + 1, last], totals[:, -1:]], 1)
        totals = torch.cat([totals, ways.logsumexp(1, keepdim=True)], 1)
    return totals[:, -1]
