"""The whole job on one photograph, and its picture."""
