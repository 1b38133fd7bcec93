"""A table and its cells, from a file or from memory."""
