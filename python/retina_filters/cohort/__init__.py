"""Many photographs into one result folder, resumably."""
