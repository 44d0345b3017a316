"""A Gaussian process over a table's columns, in basis functions: any likelihood, linear in rows."""
