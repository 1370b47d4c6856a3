"""The HTTP front: routes parse, call an analysis, and serialise."""
