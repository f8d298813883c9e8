"""Slow, plain statements of the core routines, for the tests to compare with."""
