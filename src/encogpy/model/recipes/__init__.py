"""The networks that `fit` builds, and how it trains them."""
