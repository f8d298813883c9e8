"""Training. Needs the `train` extra; only `retina-filters train` imports it."""
