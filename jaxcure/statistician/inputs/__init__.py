"""A caller's columns as the numbers that kernels see, and back."""
