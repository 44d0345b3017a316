"""The numbers of rows at which dense algebra gives way to approximations."""

EXACT_ROWS = 3000
"""Up to here, a fitted model's evidence and posterior are exact. Beyond, a search is shorter."""
EXACT_FIT_ROWS = 1280
"""Up to here, a search fits its finalists to all rows at once."""
EXACT_SCREEN_ROWS = 256
"""Up to here, it does so for every candidate."""
SAMPLE_ROWS = 2000
"""Of longer data, descriptions and figures use this many rows."""
CONTEXT_ROWS = 1536
"""A prediction in a longer series is conditioned on this many."""
BLOCK_ROWS = 512
"""The rows in a block of the Vecchia approximation."""
