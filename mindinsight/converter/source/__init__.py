"""Rewriting PyTorch source for MindSpore, without running it."""
