"""Threads, memory, start-up, files and clusters."""
