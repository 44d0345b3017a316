"""The model of a table: what y is, how its inputs act, and what to say of them."""
