"""Choosing the columns and rows of a table that a question is about."""
