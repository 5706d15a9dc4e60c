"""Coordinates, the simplex, and norms other than the Euclidean."""
