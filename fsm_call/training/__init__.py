"""From examples to a trained tagger, in a folder that `--model` takes."""
