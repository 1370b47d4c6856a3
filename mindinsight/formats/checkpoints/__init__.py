"""Checkpoints of MindSpore and PyTorch, read without either."""
