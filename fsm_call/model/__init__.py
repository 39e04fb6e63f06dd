"""How the decoder sees a model: its protocols, and adapters for models that only give logits."""
