"""One plain network, which `fit` trains when an option shapes it."""
