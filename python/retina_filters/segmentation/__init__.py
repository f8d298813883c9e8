"""Vessel masks, by the network and by the classical methods."""
