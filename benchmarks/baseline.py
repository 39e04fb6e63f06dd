"""The baseline of the model benchmarks: transformers `generate` with xgrammar, greedy."""

import copy
import json
from typing import Any

import torch
import xgrammar
from transformers import AutoModelForCausalLM, AutoTokenizer
from xgrammar.contrib.hf import LogitsProcessor


class Baseline:
    def __init__(self, name: str, device: str = "cpu") -> None:
        self.tokenizer: Any = AutoTokenizer.from_pretrained(name, padding_side="left")
        self.model: Any = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).to(device)
        vocabulary = xgrammar.TokenizerInfo.from_huggingface(self.tokenizer, vocab_size=self.model.config.vocab_size)
        self.compiler = xgrammar.GrammarCompiler(vocabulary)

    def grammar(self, schema: dict[str, Any]) -> Any:
        return self.compiler.compile_json_schema(json.dumps(schema), any_whitespace=False, separators=(", ", ": "))

    @torch.inference_mode()
    def prefill(self, tokens: list[int]) -> Any:
        return self.model(torch.tensor([tokens]), use_cache=True, logits_to_keep=1).cache

    @torch.inference_mode()
    def generate(
        self,
        prompts: list[list[int]],
        grammars: list[Any],
        max_tokens: int,
        prefix: Any = None,
        stop: Any = None,
    ) -> list[str]:
        """Decode one batch, freely if no grammars. A text that ended keeps its end token.

        `prefix` is the KV cache of tokens that start every prompt.
        """
        shared = prefix.get_seq_length() if prefix else 0
        width = max(map(len, prompts))
        rows, masks = [], []
        for tokens in prompts:  # the padding goes after the shared prefix, which keeps its cache valid
            gap = width - len(tokens)
            rows.append(tokens[:shared] + [self.tokenizer.pad_token_id] * gap + tokens[shared:])
            masks.append([1] * shared + [0] * gap + [1] * (len(tokens) - shared))
        if prefix:
            prefix = copy.deepcopy(prefix)
            prefix.batch_repeat_interleave(len(prompts))
        output = self.model.generate(
            input_ids=torch.tensor(rows, device=self.model.device),
            attention_mask=torch.tensor(masks, device=self.model.device),
            cache=prefix,
            logits_processor=[LogitsProcessor(grammars)] if grammars else [],
            stopping_criteria=[stop] if stop else None,
            max_new_tokens=max_tokens,
            do_sample=False,
            pad_token_id=self.tokenizer.pad_token_id,
        )
        end = self.tokenizer.eos_token
        return ["".join(text.partition(end)[:2]) for text in self.tokenizer.batch_decode(output[:, width:])]
