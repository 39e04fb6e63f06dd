"""A model's files, its tokenizer and its chat template. None of them needs torch."""
