"""The map kernels, for any number of rows: the nearest units, and neighbourhoods."""
