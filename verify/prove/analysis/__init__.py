"""Convex and smooth functions, gradients, exp and log."""
