"""The optic disc, the fovea, and arteries and veins."""
