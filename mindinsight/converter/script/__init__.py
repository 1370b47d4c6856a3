"""Arranging steps into classes, and writing those as Python."""
