"""The links among all the columns of a table."""
