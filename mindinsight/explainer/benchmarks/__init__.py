"""Scores that say how far a method can be trusted."""
