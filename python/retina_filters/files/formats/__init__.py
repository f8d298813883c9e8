"""One decoder for each family of picture formats."""
