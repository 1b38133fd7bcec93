"""The peers for tables and models."""
