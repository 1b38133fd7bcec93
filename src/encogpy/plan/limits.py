"""The largest network."""

MAX_WEIGHTS = 2**28
MAX_NEURONS = 2**24
MAX_TABLE_ROWS = 2**24  # in one look-up, so that float32 can number them
