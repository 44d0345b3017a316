"""Steps and bends in a series, weighed against every way in which it could merely wander."""
