"""GPUs, 16-bit floats, and architectures that only transformers knows."""
