"""The encoder and the heads of `tagger/heads.py` in torch, over padded batches."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from fsm_call.encoder.tagger.heads import LENGTHS, NEVER, SPAN_BIAS, Rows, literal_choices
from fsm_call.encoder.tagger.pieces import Pieces
from fsm_call.encoder.tagger.slots import Slot
from fsm_call.encoder.tagger.words import CASINGS


class Encoded(NamedTuple):
    words: Tensor  # [batch, words, dim] each word's first token
    sentence: Tensor  # [batch, dim]
    is_word: Tensor  # [batch, words]


class QuickDropout(nn.Module):
    """Dropout whose masks are windows of one long random row. Drawing each anew takes a third of a CPU's step."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self._share, self._row = share, torch.empty(0)

    def forward(self, rows: Tensor) -> Tensor:
        if not self.training:
            return rows
        if len(self._row) < 2 * rows.numel():
            self._row = (torch.rand(4 * rows.numel(), device=rows.device) >= self._share) / (1 - self._share)
        start = int(torch.randint(len(self._row) - rows.numel(), ()))
        return rows * self._row[start : start + rows.numel()].view(rows.shape).to(rows.dtype)


def with_quick_dropout(encoder: Any) -> Any:
    """The encoder with quick dropout after its products, and none on its attention."""
    for module in list(encoder.modules()):
        if isinstance(dropout := getattr(module, "dropout", None), nn.Dropout):
            module.dropout = nn.Dropout(0.0) if hasattr(module, "query") else QuickDropout(dropout.p)
    return encoder


class TaggerNetwork(nn.Module):
    def __init__(self, encoder: Any, pieces: Pieces, slots: Mapping[str, Sequence[Slot]]) -> None:
        super().__init__()
        self.encoder, self.pieces, self._slots = encoder, pieces, [*slots.values(), (), ()]
        rows, dim = Rows.of(slots), encoder.config.hidden_size
        self.own_rows, self.shared_rows, self.option_rows = (nn.Buffer(torch.tensor(t), persistent=False) for t in rows)
        own, shared, options = (int(table.max()) + 2 for table in rows)  # the last row of each weight is padding
        self.casing = nn.Parameter(torch.zeros(CASINGS, encoder.get_input_embeddings().embedding_dim))
        self.functions = nn.Linear(dim, len(self._slots))
        self.own_spans = nn.Parameter(torch.zeros(own, 3, dim + 1))  # start, inside, end
        self.shared_spans = nn.Parameter(torch.zeros(shared, 3, dim + 1))
        self.lengths = nn.Parameter(torch.zeros(shared, LENGTHS))
        self.options = nn.Parameter(torch.zeros(options, dim + 1))
        self.literal = nn.Parameter(torch.tensor(4.0))

    def encode(self, batch: Sequence[Sequence[str]], in_bfloat16: bool = False) -> Encoded:
        ids_, cased_, first = map(self._padded, zip(*map(self.pieces.inputs, batch), strict=True))
        embedded = self.encoder.get_input_embeddings()(ids_.clamp(min=0)) + _rows(self.casing, cased_.clamp(min=0))
        with torch.autocast(embedded.device.type, torch.bfloat16, in_bfloat16):
            hidden = self.encoder(inputs_embeds=embedded, attention_mask=ids_ >= 0).last_hidden_state.float()
        sentence = (hidden * (ids_ >= 0)[..., None]).sum(1) / (ids_ >= 0).sum(1, keepdim=True)
        at_words = hidden.gather(1, first.clamp(min=0)[..., None].expand(-1, -1, hidden.shape[-1]))
        return Encoded(at_words, sentence, first >= 0)

    def _padded(self, rows: Sequence[list[int]]) -> Tensor:
        width = max(map(len, rows))
        return torch.tensor([row + [-1] * (width - len(row)) for row in rows], device=self.casing.device)

    def span_scores(self, encoded: Encoded, functions: Tensor) -> Tensor:
        """[batch, first word, last word, slot], against zero for words that are in no span."""
        own, shared = self.own_rows[functions], self.shared_rows[functions]
        weights = _rows(self.own_spans, own) + _rows(self.shared_spans, shared)
        start, inside, end = torch.einsum("bwd,bskd->kbws", _with_bias(encoded.words), weights)
        through = inside.cumsum(1)
        places = torch.arange(start.shape[1], device=start.device)
        length = places - places[:, None]
        by_length = _rows(_rows(self.lengths, shared).permute(2, 0, 1), length.clamp(0, LENGTHS - 1)).permute(
            2, 0, 1, 3
        )
        scores = (start + inside - through)[:, :, None] + (through + end)[:, None] + by_length + SPAN_BIAS
        is_possible = (length >= 0)[None, :, :, None] & encoded.is_word[:, None, :, None] & (own >= 0)[:, None, None]
        return scores.masked_fill(~is_possible, NEVER)

    def option_scores(self, encoded: Encoded, functions: Tensor, batch: Sequence[Sequence[str]]) -> Tensor:
        """[batch, slot, option]"""
        rows = self.option_rows[functions]
        scores = torch.einsum("bwd,bsod->bsow", _with_bias(encoded.words), _rows(self.options, rows))
        spelled = torch.zeros(scores.shape)
        for index, (function, words) in enumerate(zip(functions.tolist(), batch, strict=True)):
            for slot, option, word in literal_choices(self._slots[function], words):
                spelled[index, slot, option, word] = 1
        scores = scores + self.literal * spelled.to(scores.device)
        return scores.masked_fill(~encoded.is_word[:, None, None], NEVER).logsumexp(-1).masked_fill(rows < 0, NEVER)


def _rows(table: Tensor, ids: Tensor) -> Tensor:
    """`table[ids]`, whose gradient torch would add up in another order each time."""
    return table.index_select(0, ids.flatten() % len(table)).view(*ids.shape, *table.shape[1:])


def _with_bias(hidden: Tensor) -> Tensor:
    return nn.functional.pad(hidden, (0, 1), value=1.0)


def log_partition(scores: Tensor) -> Tensor:
    """[batch] the log of the summed weight of every set of spans that don't overlap."""
    ending = scores.logsumexp(-1)
    totals = ending.new_zeros((len(ending), 1))  # for each count of words so far
    for last in range(ending.shape[1]):
        ways = torch.cat([totals + ending[:, : last + 1, last], totals[:, -1:]], 1)
        totals = torch.cat([totals, ways.logsumexp(1, keepdim=True)], 1)
    return totals[:, -1]


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
