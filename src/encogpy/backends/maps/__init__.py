"""The map kernels, for any number of rows: winners, neighbourhoods and updates."""
