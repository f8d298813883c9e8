"""How well a result agrees with a label."""
