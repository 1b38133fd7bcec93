"""Reading and encoding tables, and a `Model` on raw rows."""
