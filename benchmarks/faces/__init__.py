"""The jobs on `encogpy.compat`, each with the library that it imitates as its peer."""
