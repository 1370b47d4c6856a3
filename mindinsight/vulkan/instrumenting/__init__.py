"""Rewriting a shader so that it counts what it does."""
