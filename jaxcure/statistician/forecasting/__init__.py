"""Forecasts by Bayesian averaging over a population of kernels. `fitting` is the way in."""
