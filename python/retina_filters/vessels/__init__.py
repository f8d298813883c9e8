"""The vessel graph: centre lines, junctions and widths."""
