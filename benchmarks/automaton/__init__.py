"""A step, a compile and conformance, beside the other constraint engines. No weights are needed."""
