"""Finding the right point: extrema, existence claims and limit arguments."""
