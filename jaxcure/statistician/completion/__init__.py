"""Filling the gaps of a table: each column is modelled from the others."""
