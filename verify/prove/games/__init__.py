"""The values of games."""
