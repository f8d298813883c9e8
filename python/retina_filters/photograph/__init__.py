"""What one photograph is like: its field of view, scale and quality; and drawing on it."""
