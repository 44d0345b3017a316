"""Classifiers of a pair's shape: the `learned` scorer, and those of the default verdict."""
