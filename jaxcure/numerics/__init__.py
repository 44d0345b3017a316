"""Precision scope, batching, factorisation, the optimiser and the compilation cache."""
