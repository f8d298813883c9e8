"""Traits of a vessel mask, and the columns that hold them."""
