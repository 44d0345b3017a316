"""The greedy search over kernels."""
