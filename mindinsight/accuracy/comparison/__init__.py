"""Comparing two dumps, call by call."""
