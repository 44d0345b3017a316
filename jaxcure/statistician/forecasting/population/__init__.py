"""The prior over kernels, and its posterior given a series."""
