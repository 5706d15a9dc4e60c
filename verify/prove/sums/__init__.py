"""Sums, products and expectations."""
