"""Analyses of a computation graph, whatever format it came in."""
