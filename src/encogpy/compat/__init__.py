"""Other libraries' interfaces on this engine, so that their programs run by changing the import."""
