"""The untuned `fit`: its error and time beside gradient boosting, and how its costs grow."""
