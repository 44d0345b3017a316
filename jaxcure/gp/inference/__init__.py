"""The engines that condition a Gaussian process on data."""
