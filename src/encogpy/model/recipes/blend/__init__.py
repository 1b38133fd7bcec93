"""The untuned model: families of networks, trained on folds and blended into one network."""
