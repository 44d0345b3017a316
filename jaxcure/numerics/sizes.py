"""The numbers of rows at which dense algebra gives way to approximations."""

EXACT_ROWS = 3000
"""Up to here, a fitted model's evidence and posterior are exact. Beyond, a search is shorter."""
EXACT_FIT_ROWS = 1280
"""Up to here, a kernel is fitted to all of a table's rows at once, and can be sampled."""
EXACT_SERIES_ROWS = 768
"""Up to here, a search of a series fits its finalists to all rows at once."""
EXACT_SCREEN_ROWS = 256
"""Up to here, it does so for every candidate."""
SAMPLE_ROWS = 2000
"""Of longer data, descriptions and figures use this many rows."""
CONTEXT_ROWS = 1536
"""A prediction in a longer series is conditioned on this many."""
BLOCK_ROWS = 512
"""The rows in a block of the Vecchia approximation."""
SHARED_ROWS = 160
"""A forecast scores its whole population exactly on up to this many rows."""
FORECAST_ROWS = 700
"""It is conditioned on this many of the latest rows."""
SPECTRUM_ROWS = 1024
"""Of a longer series, it scores the spectrum of this many."""
HISTORY_ROWS = 30_000
"""It learns long cycles, drivers and holidays from this many."""
