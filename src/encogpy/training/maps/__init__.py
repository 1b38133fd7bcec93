"""Trainers whose units compete for rows: maps, counterpropagation and k-means."""
