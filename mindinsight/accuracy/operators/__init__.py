"""Calling a dump's operators again: against a float64 reference, or on perturbed inputs."""
