"""Training, in Keras 3. Needs the `train` extra; only `retina-filters train` imports it."""
