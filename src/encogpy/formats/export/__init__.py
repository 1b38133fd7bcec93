"""Formats that are only written: what a model computes, for another runtime to compute."""
