"""Trained models: their file, their inputs, and running them."""
